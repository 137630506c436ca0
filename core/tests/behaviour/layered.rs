//! Growing filters and windows in memory.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use bloomwire::{BloomFilter, ErrorKind, Kernel, Params, SharedFilter};
use proptest::prelude::*;

use crate::{assert_fails, count_true, finds_all, pieces};

const MINUTE: Duration = Duration::from_secs(60);
const START_MS: u64 = 1_800_000_000_000;

thread_local!(static NOW_MS: Cell<u64> = const { Cell::new(START_MS) });

fn on_test_clock(filter: BloomFilter) -> BloomFilter {
    filter.with_clock(|| Duration::from_millis(NOW_MS.get()))
}

fn growing(capacity: u64, error_rate: f64) -> BloomFilter {
    BloomFilter::with_params(Params::growing(capacity, error_rate).unwrap().with_seed(3)).unwrap()
}

fn window(capacity: u64, error_rate: f64) -> BloomFilter {
    on_test_clock(BloomFilter::window(capacity, error_rate, MINUTE).unwrap())
}

fn measured_rate(filter: &BloomFilter, probes: u64) -> f64 {
    count_true(filter.contains_many(1 << 40..(1 << 40) + probes)) as f64 / probes as f64
}

#[test]
fn the_rate_holds_as_a_filter_grows() {
    for (capacity, keys, rate) in [(100, 5000, 0.01), (1, 1000, 0.01), (4096, 4_096_000, 0.001)] {
        let mut filter = growing(capacity, rate);
        let new = count_true(filter.add_many(0..keys));
        let (measured, stats) = (measured_rate(&filter, 2_000_000), filter.stats());
        println!(
            "{capacity} to {keys} keys at {rate}: {measured} in {} layers",
            filter.params().layers()
        );
        assert!(finds_all(&filter, 0..keys) && measured < rate && stats.estimated_count == new);
        assert!((stats.current_error_rate / measured - 1.0).abs() < 0.3 && !stats.over_capacity);
        let params = *filter.params();
        filter.update(0..keys);
        assert_eq!(*filter.params(), params);
    }
}

#[test]
fn the_rate_holds_up_to_a_ceiling_of_over_a_billion() {
    for capacity in [1, 100, Params::DEFAULT_INITIAL_CAPACITY, 100_000_000] {
        for rate in [0.1, 1e-3, 1e-9] {
            let params = Params::growing(capacity, rate).unwrap();
            assert!(
                params.ceiling() > 1_000_000_000 && params.error_rate_at(params.ceiling()) <= rate
            );
        }
    }
    let params = Params::growing(4096, 1e-13).unwrap();
    assert!(params.ceiling() < 1_000_000 && params.error_rate_at(params.ceiling()) <= 1e-13);
    assert_fails(Params::growing(1 << 30, 1e-13), ErrorKind::InvalidArgument, "too low");
    assert_fails(
        Params::window(9, 0.1, Duration::ZERO),
        ErrorKind::InvalidArgument,
        "1 millisecond",
    );
}

#[test]
fn batches_and_single_keys_agree_on_every_kernel() {
    let keys = || (0..6000u64).map(|serial| serial * serial % 4001);
    for kernel in Kernel::available() {
        for empty in [growing(7, 1e-9), growing(7, 0.3), window(3000, 1e-6)] {
            let (mut batched, mut singly) =
                (empty.clone().with_kernel(kernel), empty.with_kernel(kernel));
            assert!(
                batched.add_many(keys()) == keys().map(|key| singly.add(key)).collect::<Vec<_>>()
            );
            assert!(batched == singly);
            let found: Vec<_> = (0..9000).map(|key| singly.contains(key)).collect();
            assert!(batched.contains_many(0..9000) == found);
        }
    }
}

#[test]
fn a_key_is_found_for_the_window_and_gone_by_five_quarters_of_it() {
    for moment in [0, 1, 7500, 14_999, 15_000] {
        NOW_MS.set(START_MS + moment);
        let mut filter = window(1000, 1e-6);
        assert_eq!(filter.add_many(["once", "renewed"]), [true, true]);
        NOW_MS.set(START_MS + moment + 59_999);
        assert!(filter.contains("once") && !filter.add("renewed"));
        assert_eq!(filter.stats().estimated_count, 2);
        NOW_MS.set(START_MS + moment + 75_000);
        assert_eq!(filter.contains_many(["once", "renewed"]), [false, true]);
        NOW_MS.set(START_MS + moment + 59_999 + 75_000);
        assert!(filter.is_empty() && filter.add("renewed"));
    }
}

#[test]
fn the_rate_holds_with_every_slice_at_capacity() {
    let mut filter = window(50_000, 0.01);
    let params = *filter.params();
    for slice in 0..12 {
        NOW_MS.set(START_MS + slice * 15_000);
        filter.update(slice * 50_000..(slice + 1) * 50_000);
    }
    assert!(measured_rate(&filter, 2_000_000) < 0.0105 && finds_all(&filter, 350_000..600_000));
    assert_eq!(*filter.params(), params);
}

#[test]
fn both_kinds_are_stored_and_carry_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("filter");
    for mut filter in [growing(100, 1e-6), window(20_000, 1e-6)] {
        filter.update(0..1000);
        NOW_MS.set(NOW_MS.get() + 20_000);
        filter.update(1000..5000);
        filter.save(&path).unwrap();
        let bytes = filter.to_bytes().unwrap();
        assert!(bytes == std::fs::read(&path).unwrap() && bytes == pieces(&filter));
        let mapped =
            BloomFilter::mmap(&path).unwrap().with_clock(|| Duration::from_millis(NOW_MS.get()));
        assert!(mapped == filter && finds_all(&mapped, 0..5000) && mapped.add(1).is_err());
        let mut loaded = on_test_clock(BloomFilter::load(&path).unwrap());
        assert_eq!((loaded.params(), loaded.stats()), (filter.params(), filter.stats()));
        assert!(loaded.add_many(4000..20_000) == filter.add_many(4000..20_000) && loaded == filter);
        for at in [0, bytes.len() / 2, bytes.len() - 30] {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1;
            assert_fails(BloomFilter::from_bytes(&damaged), ErrorKind::Format, "corrupt");
        }

        let refused = [
            (&filter | &loaded).map(drop),
            crate::sample(9).union_with(&filter),
            filter.try_bitmap().map(drop),
            filter.params().try_positions(1).map(drop),
            BloomFilter::from_bitmap(&[], *filter.params(), true).map(drop),
        ];
        for call in refused {
            assert_fails(call, ErrorKind::Unsupported, "no single bitmap");
        }
        filter.clear();
        assert!(filter.is_empty() && filter == BloomFilter::with_params(*loaded.params()).unwrap());
        assert!(!filter.add_many(0..20_000).contains(&false) && finds_all(&filter, 0..20_000));
    }
}

#[test]
fn threads_race_through_growth_and_one_is_told_that_a_key_is_new() {
    let (filter, new) = (growing(10, 1e-9).into_shared(), AtomicU64::new(0));
    thread::scope(|scope| {
        for size in [1, 1, 100, 5000] {
            let (filter, new) = (&filter, &new);
            scope.spawn(move || {
                for start in (0..100_000).step_by(size) {
                    let keys = start..start + size as u64;
                    let answers = if size > 1 {
                        filter.add_many(keys.clone())
                    } else {
                        filter.add(start).map(|new| vec![new])
                    };
                    new.fetch_add(count_true(answers.unwrap()), SeqCst);
                    assert!(finds_all(filter, keys));
                }
            });
        }
        (0..50).for_each(|_| _ = BloomFilter::from_bytes(&filter.to_bytes().unwrap()).unwrap());
    });
    assert_eq!((new.into_inner(), filter.stats().estimated_count), (100_000, 100_000));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::with_cases(300)
    })]

    /// Keys age by the latest time that the filter has seen, so a step back loses none.
    #[test]
    fn a_window_matches_a_map_of_times(steps in prop::collection::vec((-40_000..50_000i64, 0..12u64), 1..60)) {
        NOW_MS.set(START_MS);
        let (mut filter, mut added, mut latest) = (window(100, 1e-9), HashMap::new(), 0);
        for (step, key) in steps {
            NOW_MS.set(NOW_MS.get().saturating_add_signed(step));
            latest = NOW_MS.get().max(latest);
            filter.add(key);
            added.insert(key, latest);
            for (key, time) in &added {
                let age = latest - time;
                prop_assert!((60_001..75_000).contains(&age) || filter.contains(key) == (age <= 60_000));
            }
        }
    }
}

#[test]
fn keys_added_during_a_save_count_against_the_layers_room() {
    /// Adds keys once the first piece has been written.
    struct Meddler<'a>(&'a SharedFilter, Vec<u8>);

    impl Write for Meddler<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(0..400).unwrap();
            self.1.write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let filter = growing(100, 1e-9).into_shared();
    filter.update(0..101).unwrap();
    let mut out = Meddler(&filter, Vec::new());
    filter.write_to(&mut out).unwrap();
    assert_eq!(BloomFilter::from_bytes(&out.1).unwrap().stats().estimated_count, 400);
}
