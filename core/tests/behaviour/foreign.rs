//! The foreign schemes in memory, against output recorded from their owners.

use bloomwire::{BloomFilter, Codec, ErrorKind, Funnel, KeyRef, KeyType, Params, append_wtf8};
use proptest::prelude::*;
use serde_json::Value;

use crate::{assert_fails, count_true, finds_all};

fn from_hex(hex: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
    (0..hex.len()).step_by(2).map(byte).collect()
}

fn redisson(codec: Codec, key_type: KeyType) -> Params {
    Params::redisson(1000, 0.01, codec, key_type).unwrap()
}

type Chunks = Vec<(u64, Vec<u8>)>;

pub fn dumps() -> Vec<(Value, Chunks)> {
    let dumps: Vec<Value> =
        serde_json::from_str(include_str!("../../../tests/vectors/redisbloom.json")).unwrap();
    let chunk = |pair: &Value| (pair[0].as_u64().unwrap(), from_hex(pair[1].as_str().unwrap()));
    let with_chunks = |dump: Value| {
        let chunks = dump["chunks"].as_array().unwrap().iter().map(chunk).collect();
        (dump, chunks)
    };
    dumps.into_iter().map(with_chunks).collect()
}

fn one_of_each() -> Vec<BloomFilter> {
    let params = [
        redisson(Codec::Kryo5, KeyType::String),
        redisson(Codec::Json, KeyType::Long),
        Params::guava(1000, 0.01, Funnel::Utf16).unwrap(),
        Params::spring_recipe(1000, 0.01, Funnel::Utf8Twice).unwrap(),
    ];
    let mut filters: Vec<_> = params.map(|params| BloomFilter::with_params(params).unwrap()).into();
    filters.extend(dumps().iter().map(|(_, chunks)| BloomFilter::from_redisbloom(chunks).unwrap()));
    filters
}

#[test]
fn keys_hash_as_redissons_codecs_and_hash_do() {
    let rows = include_str!("../../../tests/vectors/redisson.csv").lines().skip(1);
    assert_eq!(rows.clone().count(), 429);
    for row in rows {
        let [codec, java_type, value, _, first, second] = row.split(',').collect::<Vec<_>>()[..]
        else {
            panic!("{row}");
        };
        let key_type = java_type.replace("Integer", "int").parse().unwrap();
        let mut text = Vec::new();
        let keys = if key_type == KeyType::String {
            let bytes = from_hex(value);
            append_wtf8(bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes), &mut text);
            vec![KeyRef::Bytes(&text)]
        } else {
            vec![KeyRef::Signed(value.parse().unwrap()), KeyRef::Bytes(value.as_bytes())]
        };
        for key in keys {
            let mut words = Vec::new();
            redisson(codec.parse().unwrap(), key_type).hash_keys([key], &mut words).unwrap();
            let expected = [first, second].map(|hex| u64::from_str_radix(hex, 16).unwrap());
            assert_eq!(words, expected, "{row:.80}");
        }
    }
}

#[test]
fn offsets_are_the_owners() {
    let hello = |codec| redisson(codec, KeyType::String).positions("hello");
    assert_eq!(hello(Codec::Kryo5), [7241, 4714, 22, 7080, 2388, 9446, 4754]);
    assert_eq!(hello(Codec::Marshalling), [2444, 171, 267, 7579, 438, 7750, 7846]);
    let recipe = |funnel| Params::spring_recipe(1000, 0.01, funnel).unwrap();
    assert_eq!(recipe(Funnel::Utf8).positions("hello"), [815, 7030, 5291, 1923, 3662, 5401, 2444]);
    assert_eq!(recipe(Funnel::Utf8Twice).positions("ab"), recipe(Funnel::Utf8).positions("abab"));
}

#[test]
fn guavas_form_is_written_and_read() {
    let recorded = from_hex("01070000000200100000090000048000004000002000");
    let mut filter =
        BloomFilter::with_params(Params::guava(10, 0.01, Funnel::Utf8).unwrap()).unwrap();
    filter.add("hello");
    assert_eq!(filter.to_guava().unwrap(), recorded);
    assert_eq!(BloomFilter::from_guava(&recorded, Funnel::Utf8).unwrap(), filter);
    assert_fails(crate::sample(10).to_guava(), ErrorKind::Unsupported, "Guava's scheme");
}

#[test]
fn redisbloom_dumps_give_the_servers_answers() {
    for (dump, chunks) in dumps() {
        let [added, probed] = ["added", "probed"].map(|name| dump[name].as_u64().unwrap());
        let keys =
            || (0..added + probed).map(|n| format!("{}{n}", dump["prefix"].as_str().unwrap()));
        let false_positives = dump["false_positives"].as_array().unwrap().iter();
        let expected: Vec<_> =
            (0..added).chain(false_positives.map(|n| n.as_u64().unwrap())).collect();
        let filter = BloomFilter::from_redisbloom(&chunks).unwrap();
        let stored = BloomFilter::from_bytes(&filter.to_bytes().unwrap()).unwrap();
        for answers in
            [stored.contains_many(keys()), keys().map(|key| filter.contains(key)).collect()]
        {
            let found: Vec<_> =
                (0..).zip(answers).filter(|(_, found)| *found).map(|(n, _)| n).collect();
            assert_eq!(found, expected);
        }
        assert_eq!(filter.params().error_rate(), dump["reserve"][0].as_f64().unwrap());
        assert!(filter.stats().estimated_count.abs_diff(added) < added / 20);
        let ended = [chunks, vec![(0, Vec::new())]].concat();
        assert_eq!(BloomFilter::from_redisbloom(&ended).unwrap(), filter);
    }
}

#[test]
fn every_scheme_has_every_call() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("filter");
    for mut filter in one_of_each() {
        filter.clear();
        let (mut singly, shared) = (filter.clone(), filter.clone().into_shared());
        assert_eq!(filter.add_many([1, 2, 1]), [true, true, false]);
        filter.update(0..700);
        (0..700).for_each(|key| _ = singly.add(key.to_string()));
        shared.update(0..700).unwrap();
        assert!(singly == filter && shared == filter && finds_all(&filter, 0..700));
        filter.save(&path).unwrap();
        assert_eq!(crate::pieces(&filter), std::fs::read(&path).unwrap());
        let (loaded, mapped) =
            (BloomFilter::load(&path).unwrap(), BloomFilter::mmap(&path).unwrap());
        assert!(loaded == filter && mapped == filter && loaded.params() == filter.params());
        assert_eq!(mapped.stats(), filter.stats());
        if filter.params().layers() > 1 {
            assert_fails(&filter & &loaded, ErrorKind::Unsupported, "several layers");
            assert_fails(
                filter.params().try_positions(1),
                ErrorKind::Unsupported,
                "several layers",
            );
            continue;
        }
        assert!(
            count_true(filter.contains_many(1000..11_000)) < 60 && !filter.stats().over_capacity
        );
        assert!(filter.positions(5).iter().all(|&offset| filter.bits().unwrap()[offset as usize]));
        assert_eq!(
            BloomFilter::from_bitmap(filter.bitmap(), *filter.params(), false).unwrap(),
            filter
        );
        singly.update(700..3000);
        assert!((&filter | &singly).unwrap() == singly && singly.stats().over_capacity);
    }
}

#[test]
fn filters_that_place_keys_differently_do_not_combine() {
    let filter = |params| BloomFilter::with_params(params).unwrap();
    let kryo = filter(redisson(Codec::Kryo5, KeyType::String));
    for (other, cause) in [
        (Params::new(1000, 0.01).unwrap(), "scheme (redisson and native)"),
        (redisson(Codec::Fst, KeyType::String), "codec (kryo5 and fst)"),
        (redisson(Codec::Kryo5, KeyType::Long), "key type (string and long)"),
        (Params::redisson(1001, 0.01, Codec::Kryo5, KeyType::String).unwrap(), "size in bits"),
    ] {
        assert_fails(&kryo | &filter(other), ErrorKind::Incompatible, cause);
        assert_ne!(kryo, filter(other));
    }
}

#[test]
fn a_key_that_the_owner_could_not_have_is_an_error() {
    let cases: [(Params, &[&[u8]], &str); 4] = [
        (
            redisson(Codec::Kryo5, KeyType::Long),
            &[b"abc", b"", b"007", b"+7", b"-0", b"7 "],
            "longs",
        ),
        (Params::guava(10, 0.01, Funnel::Int).unwrap(), &[b"2147483648"], "ints"),
        (redisson(Codec::Fst, KeyType::String), &[b"caf\xE9", b"\xED\xA0"], "not UTF-8"),
        (redisson(Codec::String, KeyType::String), &[b"\xED\xA0\x80"], "lone surrogate"),
    ];
    for (params, keys, cause) in cases {
        let mut filter = BloomFilter::with_params(params).unwrap();
        for &key in keys {
            assert_fails(filter.try_contains(key), ErrorKind::InvalidArgument, cause);
            assert_fails(filter.try_contains_many([key]), ErrorKind::InvalidArgument, cause);
            assert_fails(filter.try_add_many([b"1", key]), ErrorKind::InvalidArgument, cause);
        }
        assert!(filter.is_empty());
        assert_fails(filter.try_update([b"1", keys[0]]), ErrorKind::InvalidArgument, cause);
        assert!(filter.contains(1));
    }
    assert_fails("kryo".parse::<Codec>(), ErrorKind::InvalidArgument, "kryo5 marshalling");
}

#[test]
fn damaged_foreign_files_are_refused_by_name() {
    let guava = |data: &[u8], cause| {
        assert_fails(BloomFilter::from_guava(data, Funnel::Utf8), ErrorKind::Format, cause);
    };
    guava(b"", "empty");
    guava(b"<html>Not found</html>", "HTML");
    guava(&[1, 7, 0], "inside its header");
    guava(&[0xAC, 0xED, 0, 5, 0x73, 0x72, 0], "serialized Java object");
    guava(&[1, 7, 0x7F, 0xFF, 0xFF, 0xFF, 0], "not 17179869176");
    guava(&[1, 7, 0xFF, 0xFF, 0xFF, 0xFF], "impossible");
    guava(&[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0], "impossible");
    guava(&crate::sample(1).to_bytes().unwrap(), "Bloomwire filter");

    let (_, chunks) = dumps().remove(0);
    let redisbloom = |change: &dyn Fn(&mut Chunks), cause| {
        let mut chunks = chunks.clone();
        change(&mut chunks);
        assert_fails(BloomFilter::from_redisbloom(&chunks), ErrorKind::Format, cause);
    };
    redisbloom(&Vec::clear, "first chunk");
    redisbloom(&|chunks| _ = chunks.pop(), "truncated");
    redisbloom(&|chunks| _ = chunks.remove(2), "missing");
    redisbloom(&|chunks| chunks.swap(1, 2), "out of order");
    redisbloom(&|chunks| _ = chunks[0].1.pop(), "damaged");
    redisbloom(&|chunks| chunks[0].1[20 + 52] = 10, "before 2.2");
    redisbloom(&|chunks| chunks[0].1[12] = 1, "before 2.2");
    redisbloom(&|chunks| _ = chunks[0].1.drain(16..20), "before 2.2");
    redisbloom(&|chunks| (chunks[0].1[20 + 4], chunks[0].1[28 + 4]) = (4, 32), "truncated");
    redisbloom(&|chunks| chunks[0].1[20 + 43] = 1, "impossible");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn a_changed_header_is_refused_or_gives_a_working_filter(changes: [(u8, u8); 2]) {
        let mut chunks = DUMP.clone();
        let mut guava = from_hex("01070000000200100000090000048000004000002000");
        for (at, byte) in changes {
            chunks[0].1[usize::from(at) % 232] = byte;
            guava[usize::from(at) % 8] = byte;
        }
        let read = [BloomFilter::from_redisbloom(&chunks), BloomFilter::from_guava(&guava, Funnel::Long)];
        for mut filter in read.into_iter().flatten() {
            filter.add(7);
            prop_assert!(filter.contains(7) && filter.stats().fill_ratio > 0.0);
            prop_assert_eq!(BloomFilter::from_bytes(&filter.to_bytes().unwrap()).unwrap(), filter);
        }
    }
}

static DUMP: std::sync::LazyLock<Chunks> = std::sync::LazyLock::new(|| dumps().remove(0).1);
