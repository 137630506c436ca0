//! Redisson's and the Spring recipe's filters, live. Their owners are played by the commands that
//! they send; `bindings/java/interop` runs the real ones.

use std::collections::BTreeMap;
use std::ops::Range;

use bloomwire::remote::{Options, Owner, RedisErrorKind::*, RedisResult};
use bloomwire::{BloomFilter, Codec, ErrorKind, Funnel, KeyType, Params, RedisFilter, Scheme};
use bloomwire_tests::RedisCluster;
use redis::cluster::ClusterClient;
use redis::{Commands, Connection, cmd};

use crate::support::*;

const KRYO: Owner = Owner::Redisson { codec: Some(Codec::Kryo5), key_type: Some(KeyType::String) };
const UNKNOWN: Owner = Owner::Redisson { codec: None, key_type: None };

fn redisson(capacity: u64) -> Params {
    Params::redisson(capacity, 0.0001, Codec::Kryo5, KeyType::String).unwrap()
}

fn try_init(redis: &mut Connection, params: Params) {
    let fields = [("size", params.bits()), ("hashIterations", params.hashes().into())];
    let () = redis.hset_multiple("{f}:config", &fields).unwrap();
}

fn set_bits(redis: &mut Connection, params: Params, keys: Range<u64>) {
    for offset in keys.flat_map(|key| params.positions(key)) {
        let () = redis.setbit("f", offset as usize, true).unwrap();
    }
}

fn open(redis: &mut Connection, owner: Owner, members: &[&str]) -> RedisResult<RedisFilter> {
    RedisFilter::open_foreign(redis, "f", owner, members, false)
}

fn flush(redis: &mut Connection) {
    cmd("FLUSHALL").exec(redis).unwrap();
}

fn without_trailing_zeros(bitmap: &[u8]) -> &[u8] {
    &bitmap[..bitmap.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

#[test]
fn every_way_of_adding_leaves_what_setbit_would() {
    on_each_server(|_, redis| {
        let params = redisson(300_000);
        try_init(redis, params);
        assert_fails(open(redis, KRYO, &[]), Missing);
        assert_fails(RedisFilter::create_with(redis, "f", params, DEFAULTS), Missing);
        let filter = RedisFilter::open_foreign(redis, "f", KRYO, &[], true).unwrap();
        assert!(!filter.contains(redis, 0).unwrap() && filter.snapshot(redis).unwrap().is_empty());
        filter.expire(redis, Some(HOUR)).unwrap();
        assert!(filter.add(redis, 0).unwrap() && !filter.add(redis, "0").unwrap());
        assert!(redis.pttl::<_, i64>("f").unwrap() > 0);
        let answers = filter.add_many(redis, (0..1000).chain([999])).unwrap();
        assert!(!answers[0] && !answers[1..1000].contains(&false) && !answers[1000]);
        filter.update(redis, 1000..1010).unwrap();
        filter.update(redis, 1010..50_000).unwrap();
        filter.merge(redis, &filter_of(params, 50_000..50_010)).unwrap();
        set_bits(redis, params, 50_010..50_020);

        let expected = filter_of(params, 0..50_020);
        let stored: Vec<u8> = redis.get("f").unwrap();
        assert!(stored == without_trailing_zeros(expected.bitmap()));
        assert_eq!(filter.snapshot(redis).unwrap(), expected);
        assert_eq!(filter.stats(redis).unwrap().estimated_count, expected.stats().estimated_count);
        for keys in [50_000..50_040, 40_000..60_000] {
            let keys = || keys.clone().chain([5, 5, 70_000, 70_000]);
            assert_eq!(
                filter.contains_many(redis, keys()).unwrap(),
                expected.contains_many(keys())
            );
        }
        assert!(filter.ttl(redis).unwrap().is_some());
        assert_eq!(key_names(redis, "*"), ["f", "{f}:config"]);
        filter.delete(redis).unwrap();
        assert!(key_names(redis, "*").is_empty());
    });
}

#[test]
fn create_writes_redissons_config_and_allocates_the_bitmap() {
    on_each_server(|_, redis| {
        let options = Options { ttl: Some(HOUR), lease: None };
        RedisFilter::create_with(redis, "f", redisson(1000), options).unwrap();
        let config: BTreeMap<String, String> = redis.hgetall("{f}:config").unwrap();
        assert_eq!(
            format!("{config:?}"),
            r#"{"expectedInsertions": "1000", "falseProbability": "1.0E-4", "hashIterations": "13", "size": "19170"}"#
        );
        assert_eq!(redis.strlen::<_, u64>("f").unwrap(), 2397);
        assert!(["f", "{f}:config"].iter().all(|key| redis.pttl::<_, i64>(key).unwrap() > 0));
        let again = RedisFilter::create_with(redis, "f", redisson(5), DEFAULTS).unwrap();
        assert_eq!(again.params(), redisson(1000));
        assert_fails(RedisFilter::open(redis, "f"), Foreign);
        assert_fails(
            again.rebuild(redis, None, None, DEFAULTS, || rows(0..1)),
            Filter(ErrorKind::Unsupported),
        );

        let () = redis.set("other", "someone's text").unwrap();
        assert_fails(RedisFilter::create_with(redis, "other", redisson(5), DEFAULTS), Foreign);
        let local = filter_of(redisson(5), 0..5);
        assert_fails(RedisFilter::publish(redis, "other", &local, DEFAULTS), Foreign);
        assert_eq!(redis.get::<_, String>("other").unwrap(), "someone's text");
        let () = redis.set("file", local.to_bytes().unwrap()).unwrap();
        assert_fails(RedisFilter::open(redis, "file"), Foreign);
    });
}

#[test]
fn a_known_member_gives_the_encoding_or_a_refusal() {
    on_each_server(|_, redis| {
        for (&codec, &key_type) in
            Codec::ALL.iter().flat_map(|c| KeyType::ALL.iter().map(move |t| (c, t)))
        {
            flush(redis);
            let params = Params::redisson(1000, 0.001, codec, key_type).unwrap();
            try_init(redis, params);
            set_bits(redis, params, 0..10);
            let filter = open(redis, UNKNOWN, &["7"]).unwrap();
            assert_has(redis, &filter, 0..10);
            assert_eq!(filter.params().positions(-5), params.positions(-5));
        }
        let invalid = Filter(ErrorKind::InvalidArgument);
        assert_fails(open(redis, UNKNOWN, &[]), invalid);
        assert_fails(open(redis, UNKNOWN, &["7", "70"]), invalid);
        assert_fails(open(redis, KRYO, &["7"]), invalid);
        let () = redis.set("f", vec![0xFF_u8; 1798]).unwrap();
        assert_fails(open(redis, UNKNOWN, &["7"]), invalid);
    });
}

#[test]
fn a_known_member_claims_no_more_than_it_shows() {
    on_each_server(|_, redis| {
        let mut publish = |rate, codec, keys: &[String], members: &[&str]| {
            flush(redis);
            let params = Params::redisson(1000, rate, codec, KeyType::String).unwrap();
            let mut filter = BloomFilter::with_params(params).unwrap();
            filter.update(keys);
            RedisFilter::publish(redis, "f", &filter, DEFAULTS).unwrap();
            open(redis, UNKNOWN, members).map(|filter| filter.params())
        };
        let keys = ["7", "a", "😀"].map(String::from);
        for (codec, member, found) in [
            (Codec::String, "7", Codec::String),
            (Codec::Json, "😀", Codec::Json),
            (Codec::Json3, "😀", Codec::Json3),
            (Codec::Json3, "a", Codec::JsonBmp),
        ] {
            let params = publish(0.01, codec, &keys, &[member]).unwrap();
            assert_eq!(params.scheme(), Scheme::Redisson(found, KeyType::String));
            assert_eq!(params.try_positions("😀").is_err(), found == Codec::JsonBmp);
        }
        let full: Vec<_> = (0..1000).map(|serial| format!("k{serial}")).collect();
        let doubtful = publish(0.03, Codec::Kryo5, &full, &["k1", "k1"]);
        assert_fails(doubtful, Filter(ErrorKind::InvalidArgument));
        publish(0.03, Codec::Kryo5, &full, &["k1", "k2", "k3"]).unwrap();
    });
}

#[test]
fn the_spring_recipe_is_opened_by_its_numbers() {
    on_each_server(|_, redis| {
        let owner = |capacity| Owner::SpringRecipe { capacity, error_rate: 0.01, funnel: None };
        let params = Params::spring_recipe(1000, 0.01, Funnel::Utf8Twice).unwrap();
        assert_fails(open(redis, owner(1000), &["7"]), Missing);
        set_bits(redis, params, 0..100);
        for wrong in [500, 2000] {
            let funnel = Some(Funnel::Utf8Twice);
            let named = Owner::SpringRecipe { capacity: wrong, error_rate: 0.01, funnel };
            assert_fails(open(redis, named, &[]), Filter(ErrorKind::InvalidArgument));
            assert_fails(open(redis, owner(wrong), &["7"]), Filter(ErrorKind::InvalidArgument));
        }
        let filter = open(redis, owner(1000), &["7"]).unwrap();
        assert_eq!(filter.params().scheme(), Scheme::SpringRecipe(Funnel::Utf8Twice));
        filter.add_many(redis, 100..200).unwrap();
        let snapshot = filter.snapshot(redis).unwrap();
        assert_eq!(snapshot, filter_of(params, 0..200));
        assert_fails(RedisFilter::publish(redis, "f", &snapshot, DEFAULTS), Foreign);
        let copy = RedisFilter::publish(redis, "copy", &snapshot, DEFAULTS).unwrap();
        assert_has(redis, &copy, 0..200);
        assert_eq!(key_names(redis, "*"), ["copy", "f"]);
        let () = redis.del("f").unwrap();
        assert_fails(filter.contains(redis, 7), Missing);
    });
}

#[test]
fn a_lost_filter_is_an_error_even_once_it_is_begun_again() {
    type Loss = fn(&mut Connection, Params);
    let losses: [(Loss, _); 5] = [
        (|redis, _| redis.del("f").unwrap(), Missing),
        (|redis, _| redis.del("{f}:config").unwrap(), Missing),
        (|redis, _| try_init(redis, redisson(7)), Replaced),
        (
            |redis, params| {
                let () = redis.del("f").unwrap();
                set_bits(redis, params, 500..1500);
            },
            Replaced,
        ),
        (
            |redis, params| {
                flush(redis);
                RedisFilter::create_with(redis, "f", params, DEFAULTS).unwrap();
            },
            Replaced,
        ),
    ];
    on_each_server(|_, redis| {
        for (lose, kind) in losses {
            flush(redis);
            let params = redisson(1000);
            let writer = RedisFilter::create_with(redis, "f", params, DEFAULTS).unwrap();
            writer.add(redis, 1).unwrap();
            let reader = open(redis, KRYO, &[]).unwrap();
            lose(redis, params);
            let before: Option<Vec<u8>> = redis.get("f").unwrap();
            for filter in [&writer, &reader] {
                assert_fails(filter.add(redis, 1), kind);
                assert_fails(filter.update(redis, 0..5000), kind);
                assert_fails(filter.contains(redis, 1), kind);
                assert_fails(filter.contains_many(redis, 0..5000), kind);
                assert_fails(filter.stats(redis), kind);
            }
            assert_eq!(redis.get::<_, Option<Vec<u8>>>("f").unwrap(), before);
            assert_eq!(writer.delete(redis).is_ok(), kind == Missing);
            assert_eq!(key_names(redis, "*").is_empty(), kind == Missing);
        }
    });
}

#[test]
fn open_handles_follow_a_publish_of_the_same_size() {
    on_each_server(|_, redis| {
        let params = redisson(500_000);
        let first = RedisFilter::publish(redis, "f", &filter_of(params, 0..100), DEFAULTS).unwrap();
        assert_has(redis, &first, 0..100);
        first.expire(redis, Some(HOUR)).unwrap();
        let next = filter_of(params, 100..200);
        RedisFilter::publish(redis, "f", &next, DEFAULTS).unwrap();
        assert_has(redis, &first, 100..200);
        assert!(redis.get::<_, Vec<u8>>("f").unwrap() == next.bitmap());
        assert!(first.ttl(redis).unwrap().is_some());
        let resized = RedisFilter::publish(redis, "f", &filter_of(redisson(9), 0..1), DEFAULTS);
        assert_fails(resized, Filter(ErrorKind::Incompatible));
        let guava = BloomFilter::with_params(Params::guava(9, 0.1, Funnel::Int).unwrap()).unwrap();
        assert_fails(
            RedisFilter::publish(redis, "g", &guava, DEFAULTS),
            Filter(ErrorKind::Unsupported),
        );
        assert_eq!(key_names(redis, "*"), ["f", "{f}:config"]);
    });
}

#[test]
fn it_works_in_a_cluster_and_behind_a_prefix() {
    let cluster = RedisCluster::start(programs().last().unwrap(), false).unwrap();
    let client = ClusterClient::new([cluster.nodes[0].url()]).unwrap();
    for (prefix, name, config) in
        [("", "f", "{f}:config"), ("app:", "f", "{app:f}:config"), ("", "{a}b", "{a}b:config")]
    {
        let redis = &mut Prefixed::new(eventually(|| client.get_connection().ok()), prefix);
        let filter =
            RedisFilter::publish(redis, name, &filter_of(redisson(9000), 0..9), DEFAULTS).unwrap();
        filter.update(redis, 9..5000).unwrap();
        filter.add(redis, 5000).unwrap();
        assert_has(redis, &filter, 0..5001);
        assert!(client.get_connection().unwrap().exists::<_, bool>(config).unwrap());
    }
}

#[test]
fn a_publish_under_another_encoding_is_an_error_and_never_a_miss() {
    on_each_server(|_, redis| {
        let under = |codec, key_type| {
            filter_of(Params::redisson(1000, 0.0001, codec, key_type).unwrap(), 0..100)
        };
        let (kryo, text) =
            (under(Codec::Kryo5, KeyType::String), under(Codec::String, KeyType::String));
        let incompatible = Filter(ErrorKind::Incompatible);
        let reader = RedisFilter::create_with(redis, "f", *kryo.params(), DEFAULTS).unwrap();
        // Nothing records the codec of a filter that was only created.
        let writer = RedisFilter::publish(redis, "f", &text, DEFAULTS).unwrap();
        assert_fails(reader.contains(redis, 7), incompatible);
        assert_fails(reader.add(redis, 7), incompatible);
        assert_fails(RedisFilter::create_with(redis, "f", *kryo.params(), DEFAULTS), incompatible);
        assert_fails(RedisFilter::publish(redis, "f", &kryo, DEFAULTS), incompatible);
        RedisFilter::publish(redis, "f", &under(Codec::String, KeyType::Long), DEFAULTS).unwrap();
        assert_has(redis, &writer, 0..100);
    });
}
