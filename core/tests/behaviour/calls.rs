//! Edge cases and bad arguments.

use std::borrow::Cow;

use bloomwire::ErrorKind::{Incompatible, InvalidArgument};
use bloomwire::{BloomFilter, KeyRef, Params, Shape};

use crate::{assert_fails, count_true, finds_all, sample};

const SHAPE: Shape = Shape { blocks: 4, rounds: 2, shards: 3, seed: 0 };

fn shaped(shape: Shape) -> bloomwire::Result<Params> {
    Params::from_parts(shape, 1, 0.5)
}

#[test]
fn an_empty_filter_contains_nothing_and_an_empty_batch_answers_nothing() {
    let mut filter = BloomFilter::new(1, 0.5).unwrap();
    filter.update(0..0);
    assert!(filter.add_many(0..0).is_empty() && filter.contains_many(0..0).is_empty());
    assert!(filter.is_empty() && !filter.contains(""));
    assert_eq!(count_true(filter.contains_many(0..10_000)), 0);
    let stats = filter.stats();
    assert_eq!((stats.estimated_count, stats.fill_ratio, stats.current_error_rate), (0, 0.0, 0.0));
    assert!(!stats.over_capacity);
}

#[test]
fn a_repeat_within_a_batch_is_seen() {
    let mut filter = BloomFilter::new(10, 0.001).unwrap();
    assert_eq!(filter.add_many(["a", "b", "a"]), [true, true, false]);
}

#[test]
fn every_spelling_of_a_key_is_one_key() {
    let filter = sample(100);
    let spellings: [&dyn bloomwire::Key; 12] = [
        &42i8,
        &42u16,
        &42i32,
        &42u32,
        &42usize,
        &42isize,
        &"42",
        b"42",
        &String::from("42"),
        &Cow::from("42"),
        &Box::<str>::from("42"),
        &b"42".to_vec(),
    ];
    assert!(spellings.iter().all(|key| filter.positions(key) == filter.positions(42u64)));
    assert_eq!(filter.positions(-1i8), filter.positions("-1"));
    for outside in [1 << 64, -(1 << 63) - 1] {
        assert_fails(KeyRef::try_from(outside), InvalidArgument, "-2^63 to 2^64-1");
    }
}

#[test]
fn impossible_requests_name_their_cause() {
    assert_fails(BloomFilter::new(0, 0.01), InvalidArgument, "capacity must be at least 1");
    for rate in [0.0, -0.0, 1.0, -1.0, 5.0, f64::NAN, f64::INFINITY] {
        assert_fails(BloomFilter::new(10, rate), InvalidArgument, "above 0 and below 1");
    }
    for (capacity, rate) in [(1, 5e-324), (1, 1e-20), (1_000_000, 1e-14)] {
        assert_fails(BloomFilter::new(capacity, rate), InvalidArgument, "too low");
    }
    for capacity in [10u64.pow(12), 10u64.pow(18), u64::MAX] {
        assert_fails(BloomFilter::new(capacity, 0.01), InvalidArgument, "256 GiB");
    }
    for shards in [0, Shape::MAX_SHARDS + 1, u32::MAX] {
        assert_fails(Params::plan(10, 0.01, Some(shards)), InvalidArgument, "shards must be");
    }
}

#[test]
fn invalid_shapes_name_their_field() {
    for (shape, cause) in [
        (Shape { blocks: 0, ..SHAPE }, "blocks must be"),
        (Shape { blocks: u64::MAX, ..SHAPE }, "blocks must be"),
        (Shape { rounds: 0, ..SHAPE }, "rounds must be"),
        (Shape { rounds: 257, ..SHAPE }, "rounds must be"),
        (Shape { shards: 0, ..SHAPE }, "shards must be"),
        (Shape { blocks: Shape::MAX_BLOCKS, ..SHAPE }, "256 GiB"),
    ] {
        assert_fails(shaped(shape), InvalidArgument, cause);
    }
}

#[test]
fn combining_unlike_filters_names_the_difference_and_changes_nothing() {
    let filter = |shape| crate::filled(shaped(shape).unwrap());
    for (shape, cause) in [
        (Shape { seed: 9, ..SHAPE }, "seed (0 and 9)"),
        (Shape { blocks: 5, ..SHAPE }, "size in blocks (4 and 5)"),
        (Shape { rounds: 1, ..SHAPE }, "rounds (2 and 1)"),
        (Shape { blocks: 3, shards: 4, ..SHAPE }, "shards (3 and 4)"),
    ] {
        let (mut ours, shared, theirs) =
            (filter(SHAPE), filter(SHAPE).into_shared(), filter(shape));
        assert_fails(&ours | &theirs, Incompatible, cause);
        assert_fails(&ours & &theirs, Incompatible, cause);
        assert_fails(ours.is_subset(&theirs), Incompatible, cause);
        assert_fails(ours.union_with(&theirs), Incompatible, cause);
        assert_fails(shared.intersect_with(&theirs), Incompatible, cause);
        assert!(ours != theirs && ours == filter(SHAPE) && shared == ours);
    }
}

#[test]
fn a_copy_is_independent() {
    let mut original = sample(1000);
    let copy = original.copy().unwrap();
    original.clear();
    assert!(original.is_empty() && finds_all(&copy, 0..1000));
}

#[test]
fn a_raw_bitmap_must_have_its_length_unless_padded() {
    let params = shaped(SHAPE).unwrap();
    assert_fails(BloomFilter::from_bitmap(&[1], params, false), InvalidArgument, "`pad`");
    assert_fails(BloomFilter::from_bitmap(&[1; 769], params, true), InvalidArgument, "769 bytes");
    let padded = BloomFilter::from_bitmap(&[0x40], params, true).unwrap();
    assert!(padded.bits().unwrap().iter_ones().eq([1]));
    assert_fails(padded.bitmap_into(&mut [0; 767]), InvalidArgument, "needs 768");
    assert_fails(padded.to_bytes_into(&mut [0; 768]), InvalidArgument, "needs 864");
}

#[test]
fn positions_stay_in_range_and_uniform_past_32_bits() {
    const KEYS: u64 = 64_000;
    for (blocks, shards) in [((1 << 22) + 1, 1), ((1 << 23) + 1, 1), (1 << 32, 1), (1 << 22, 1000)]
    {
        let params = shaped(Shape { blocks, shards, ..SHAPE }).unwrap();
        // An offset out of range would index past the last part.
        let (mut parts, mut places) = ([0.0; 64], [0.0; 64]);
        for positions in (0..KEYS).map(|key| params.positions(key)) {
            parts[(positions[8] * 64 / params.bits()) as usize] += 1.0;
            places[(positions[15] % 64) as usize] += 1.0;
        }
        for counts in [parts, places] {
            let mean = KEYS as f64 / 64.0;
            let chi_squared: f64 = counts.iter().map(|n| (n - mean) * (n - mean) / mean).sum();
            // With 63 degrees of freedom, chance passes this once in 50,000 times.
            assert!(chi_squared < 120.0, "{chi_squared} for {params:?}");
        }
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_bitmap_past_32_bits_has_its_bits_where_positions_says() {
    // Pages are touched only when written, so this takes far less memory than its 1 GiB.
    let params = shaped(Shape { blocks: 1 << 24, rounds: 1, shards: 1, seed: 0 }).unwrap();
    let mut filter = BloomFilter::with_params(params).unwrap();
    filter.update(0..32);
    let offsets: Vec<_> = (0..32).flat_map(|key| filter.positions(key)).collect();
    assert!(offsets.iter().any(|&offset| offset > 1 << 32));
    assert!(offsets.iter().all(|&offset| filter.bits().unwrap()[offset as usize]));
    assert!(finds_all(&filter, 0..32));
}
