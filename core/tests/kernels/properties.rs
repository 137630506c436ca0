//! Random and boundary inputs through every path of every kernel, against the naive reference.

use bloomwire::{BloomFilter, Kernel, Key, KeyRef, Shape, hash_key, hash_keys, set_max_threads};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use xxhash_rust::xxh3::xxh3_64;

use crate::naive::{self, Naive};
use crate::{empty, params};

const SEEDS: [u64; 5] = [0, 1, 0xFFFF_FFFF, 0x0123_4567_89AB_CDEF, u64::MAX];

/// Large enough that a few hundred keys leave it sparse, so that a wrong bit shows.
const fn roomy(seed: u64) -> Shape {
    Shape { blocks: 257, rounds: 1, shards: 1, seed }
}

/// Adds the first two thirds of `keys` by every path, then asks for all of them by every path.
fn check<K: Key + Sync>(shape: Shape, keys: &[K]) {
    let expected: Vec<_> = keys.iter().map(|key| naive::hash(key.as_key(), shape.seed)).collect();
    let mut hashes = vec![7];
    hash_keys(keys, shape.seed, &mut hashes);
    assert!(hashes[0] == 7 && hashes.len() == keys.len() + 1, "hash_keys must append");
    for (index, key) in keys.iter().enumerate() {
        assert_eq!(hash_key(key, shape.seed), expected[index], "{:?} alone", key.as_key());
        assert_eq!(hashes[index + 1], expected[index], "{:?} at {index}", key.as_key());
    }

    let added = &keys[..keys.len() - keys.len() / 3];
    let hashed = || expected.iter().map(|&hash| KeyRef::Hashed(hash));
    let mut model = Naive::new(shape);
    let new: Vec<_> = hashed().take(added.len()).map(|key| model.add(key)).collect();
    let found: Vec<_> = hashed().map(|key| model.contains(key)).collect();
    for kernel in Kernel::available() {
        // Not `assert_eq`, which would print megabytes.
        let ensure = |holds: bool, path: &str| assert!(holds, "{path}: {kernel:?}, {shape:?}");
        let [mut single, mut many, mut updated, mut extended] =
            [(); 4].map(|()| empty(shape, kernel));
        ensure(added.iter().map(|key| single.add(key)).eq(new.iter().copied()), "add");
        ensure(many.add_many(added) == new, "add_many");
        updated.update(added);
        extended.extend(added);
        ensure(single.bitmap() == model.bitmap, "bits of add");
        ensure(many.bitmap() == model.bitmap, "bits of add_many");
        ensure(updated.bitmap() == model.bitmap, "bits of update");
        ensure(extended.bitmap() == model.bitmap, "bits of extend");
        ensure(keys.iter().map(|key| single.contains(key)).eq(found.iter().copied()), "contains");
        ensure(single.contains_many(keys) == found, "contains_many");
        ensure(single.contains_many(hashed()) == found, "contains_many of hashes");

        let [one, many, updated] = [(); 3].map(|()| empty(shape, kernel).into_shared());
        ensure(added.iter().map(|key| one.add(key).unwrap()).eq(new.iter().copied()), "shared add");
        ensure(many.add_many(added).unwrap() == new, "shared add_many");
        updated.update(added).unwrap();
        ensure(one == single && many == single && updated == single, "shared bits");
        ensure(keys.iter().map(|key| one.contains(key)).eq(found.iter().copied()), "shared lookup");
        ensure(one.contains_many(keys) == found, "shared contains_many");
    }
}

fn noise(index: u64) -> u64 {
    xxh3_64(&index.to_le_bytes())
}

fn noisy_bytes(index: u64, len: usize) -> Vec<u8> {
    (0..).flat_map(|word| noise(index << 20 | word).to_le_bytes()).take(len).collect()
}

/// A number of exactly `digits` digits, from 1 to 20.
fn with_digits(digits: u32, random: u64) -> u64 {
    let (low, high) = (10u64.pow(digits - 1), 10u64.checked_pow(digits).unwrap_or(u64::MAX));
    low + random % (high - low)
}

fn shapes() -> impl Strategy<Value = Shape> {
    let blocks = prop_oneof![1..4u64, 1..300u64, 1000..2100u64];
    let rounds = prop_oneof![3 => Just(1), 2 => 2..5u32, 1 => 1..=Shape::MAX_ROUNDS];
    let shards = prop_oneof![Just(1), 2..5u32];
    (blocks, rounds, shards, prop_oneof![Just(0), any::<u64>()])
        .prop_map(|(blocks, rounds, shards, seed)| Shape { blocks, rounds, shards, seed })
}

fn byte_keys() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let spread = prop_oneof![Just(1usize), Just(4), Just(40), Just(130), Just(300), Just(1300)];
    // Few enough different keys that some repeat within a chunk.
    let picks = vec(0..2000u64, 0..900);
    (prop_oneof![Just(0), 0..250usize], spread, picks).prop_map(|(shortest, spread, picks)| {
        let key = |pick| noisy_bytes(pick, shortest + noise(pick) as usize % spread);
        picks.into_iter().map(key).collect()
    })
}

fn numbers() -> impl Strategy<Value = Vec<u64>> {
    let spread = prop_oneof![Just(0), Just(1), 0..20u32];
    (1..=20u32, spread).prop_flat_map(|(fewest, spread)| {
        let number = (fewest..=(fewest + spread).min(20), any::<u64>());
        vec(number.prop_map(|(digits, random)| with_digits(digits, random)), 0..900)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 500,
        ..ProptestConfig::default()
    })]

    #[test]
    fn byte_keys_match(shape in shapes(), keys in byte_keys()) {
        check(shape, &keys);
    }

    #[test]
    fn integer_keys_match(shape in shapes(), keys in numbers()) {
        check(shape, &keys);
        check(shape, &keys.iter().map(|&key| key as i64).collect::<Vec<_>>());
        check(shape, &keys.iter().map(|&key| (key as i64).wrapping_neg()).collect::<Vec<_>>());
    }

    #[test]
    fn mixed_kinds_of_key_match(shape in shapes(), texts in byte_keys(), numbers in numbers()) {
        let keys = texts.iter().zip(numbers).map(|(text, number)| match noise(number) % 4 {
            0 => KeyRef::Bytes(text),
            1 => KeyRef::Unsigned(number),
            2 => KeyRef::Signed((number as i64).wrapping_neg()),
            _ => KeyRef::Hashed(number),
        });
        check(shape, &keys.collect::<Vec<_>>());
    }

    #[test]
    fn positions_match_up_to_the_largest_shape(shape in shapes(), scale in 0..32u32, key: u64) {
        let blocks = ((Shape::MAX_BLOCKS / u64::from(shape.shards)) >> scale).max(1);
        let shape = Shape { blocks, ..shape };
        assert_eq!(params(shape).positions(key), naive::positions(key.as_key(), shape));
    }

    #[test]
    fn whole_bitmap_operations_match(shape in shapes(), ours in numbers(), theirs in numbers()) {
        let model = |keys: &[u64]| {
            let mut model = Naive::new(shape);
            for key in keys {
                model.add(key.as_key());
            }
            model
        };
        for kernel in Kernel::available() {
            check_whole_bitmaps(shape, kernel, &model(&ours), &model(&theirs));
        }
    }
}

fn check_whole_bitmaps(shape: Shape, kernel: Kernel, ours: &Naive, theirs: &Naive) {
    let filter = |bitmap: &[u8]| {
        BloomFilter::from_bitmap(bitmap, params(shape), false).unwrap().with_kernel(kernel)
    };
    let pairs = || ours.bitmap.iter().zip(&theirs.bitmap);
    let either: Vec<_> = pairs().map(|(ours, theirs)| ours | theirs).collect();
    let both: Vec<_> = pairs().map(|(ours, theirs)| ours & theirs).collect();
    let (mut left, right) = (filter(&ours.bitmap), filter(&theirs.bitmap));
    assert!((&left | &right).unwrap().bitmap() == either, "{kernel:?}");
    assert!((&left & &right).unwrap().bitmap() == both, "{kernel:?}");
    assert_eq!(left == right, ours.bitmap == theirs.bitmap);
    assert_eq!(left.is_subset(&right).unwrap(), both == ours.bitmap);
    assert!(left.is_subset(&filter(&either)).unwrap());

    let (stats, ones) = (left.stats(), naive::ones(&ours.bitmap));
    assert_eq!(left.is_empty(), ones == 0);
    assert_eq!(stats.fill_ratio, f64::from(ones) / left.params().bits() as f64);
    assert!((stats.current_error_rate - ours.error_rate()).abs() <= 1e-9 * ours.error_rate());
    assert!(left.bits().unwrap().iter_ones().all(|offset| ours.bit(offset as u64)));

    let shared = left.clone().into_shared();
    let mut copied = vec![0xFF; either.len()];
    shared.union_with(&right).unwrap();
    shared.bitmap_into(&mut copied).unwrap();
    assert!(copied == either, "{kernel:?}");
    shared.intersect_with(&left).unwrap();
    shared.union_with(&shared).unwrap();
    assert_eq!(shared, left);
    shared.clear().unwrap();
    left.clear();
    assert!(shared == left && naive::ones(left.bitmap()) == 0);
}

#[test]
fn comparisons_see_any_single_bit() {
    let shape = Shape { blocks: 3, ..roomy(0) };
    for (kernel, bit) in Kernel::available().flat_map(|k| (0..1536).map(move |bit| (k, bit))) {
        let mut one_bit = Naive::new(shape);
        one_bit.bitmap[bit / 8] = 0x80 >> (bit % 8);
        check_whole_bitmaps(shape, kernel, &one_bit, &Naive::new(shape));
    }
}

#[test]
fn a_key_that_lacks_any_one_of_its_bits_is_absent() {
    for rounds in 1..=3 {
        let shape = Shape { rounds, ..roomy(0) };
        for offset in naive::positions(42.as_key(), shape) {
            let mut bitmap = vec![0xFF; params(shape).bitmap_len() as usize];
            bitmap[offset as usize / 8] ^= 0x80 >> (offset % 8);
            for kernel in Kernel::available() {
                let filter = BloomFilter::from_bitmap(&bitmap, params(shape), false).unwrap();
                let mut filter = filter.with_kernel(kernel);
                assert!(!filter.contains(42), "{kernel:?}");
                assert_eq!(filter.contains_many([42; 20]), [false; 20], "{kernel:?}");
                assert!(filter.clone().add(42), "{kernel:?}");
                assert!(filter.add_many([42; 20]).into_iter().eq((0..20).map(|at| at == 0)));
            }
        }
    }
}

#[test]
fn every_key_length_matches_alone_and_mixed() {
    let lengths = || (0..=260).chain([511, 512, 1023, 1024, 1025, 2049, 70_000]);
    for seed in SEEDS {
        for len in lengths() {
            check(roomy(seed), &(0..30).map(|key| noisy_bytes(key, len)).collect::<Vec<_>>());
        }
        check(roomy(seed), &lengths().map(|len| noisy_bytes(1, len)).collect::<Vec<_>>());
    }
}

#[test]
fn every_batch_length_matches() {
    let texts: Vec<_> = (0..1025).map(|key| noisy_bytes(key, noise(key) as usize % 140)).collect();
    let numbers: Vec<u64> = (5_000_000..5_001_025).collect();
    for len in (0..100).chain(250..262).chain(380..390).chain(510..515).chain(767..771) {
        check(roomy(0), &texts[..len]);
        check(Shape { rounds: 2, shards: 3, ..roomy(9) }, &numbers[..len]);
        check(roomy(0), &numbers[1025 - len..]);
    }
}

#[test]
fn integers_match_around_every_power_of_ten_and_two() {
    let powers = (0..20).map(|n| 10i128.pow(n)).chain([31, 32, 52, 53, 63, 64].map(|n| 1 << n));
    for edge in powers.flat_map(|power| [power, -power]) {
        // Runs that end at the edge, start at it, and cross it.
        for run in [edge - 300..edge, edge..edge + 300, edge - 21..edge + 40, edge - 1..edge + 40] {
            for shape in SEEDS.map(roomy) {
                check(shape, &run.clone().flat_map(u64::try_from).collect::<Vec<_>>());
                check(shape, &run.clone().flat_map(i64::try_from).collect::<Vec<_>>());
            }
        }
    }
}

#[test]
fn one_odd_key_anywhere_in_a_uniform_batch_matches() {
    for digits in 1..=20 {
        for at in 0..40 {
            let mut keys: Vec<_> = (0..40).map(|key| with_digits(digits, noise(key))).collect();
            keys[at] = with_digits(1 + at as u32 % 20, noise(at as u64));
            check(roomy(3), &keys);
        }
    }
}

#[test]
fn every_group_of_four_digits_matches_in_every_place() {
    for place in [1, 10u64.pow(4), 10u64.pow(8), 10u64.pow(12), 10u64.pow(15)] {
        for below in [0, place - 1] {
            let keys: Vec<_> = (0..10_000).map(|group| group * place + below).collect();
            check(Shape { blocks: 2000, ..roomy(0) }, &keys);
        }
    }
}

#[test]
fn batches_spread_over_threads_match() {
    set_max_threads(3);
    let numbers: Vec<_> = (0..330_001).map(|key| noise(key) >> (key % 64)).collect();
    check(Shape { blocks: 40_000, ..roomy(0) }, &numbers);
    let texts: Vec<_> =
        numbers.iter().map(|key| format!("https://e.example/{key}").into()).collect();
    check::<Vec<u8>>(Shape { blocks: 5000, rounds: 2, shards: 3, seed: 5 }, &texts);
}

/// Claims a length that it does not have.
struct Liar {
    next: u64,
    len: u64,
    claimed: usize,
}

impl Iterator for Liar {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        self.next += 1;
        (self.next <= self.len).then_some(self.next)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.claimed, Some(self.claimed))
    }
}

#[test]
fn wrong_size_hints_change_no_answer() {
    set_max_threads(3);
    let shape = Shape { blocks: 9000, ..roomy(0) };
    for len in [0, 1, 256, 4096, 150_000, 262_144] {
        let mut model = Naive::new(shape);
        let new: Vec<_> = (1..=len).map(|key| model.add(key.as_key())).collect();
        let found: Vec<_> = (1..=2 * len).map(|key| model.contains(key.as_key())).collect();
        for claimed in [0, 300, 140_000, 262_144, 1_000_000] {
            let keys = |len| Liar { next: 0, len, claimed };
            let [mut updated, mut many] = [(); 2].map(|()| empty(shape, Kernel::best()));
            let shared = empty(shape, Kernel::best()).into_shared();
            updated.update(keys(len));
            shared.update(keys(len)).unwrap();
            assert!(updated.bitmap() == model.bitmap && shared == updated, "{len} as {claimed}");
            assert!(many.add_many(keys(len)) == new, "{len} as {claimed}");
            assert!(updated.contains_many(keys(2 * len)) == found, "{len} as {claimed}");
        }
    }
}
