//! Races on a shared filter. Filters are small and runs short, so that writers keep colliding.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread;

use bloomwire::{BloomFilter, Kernel, Params, Shape, SharedFilter};

use crate::{count_true, finds_all};

const KEYS: u64 = 300;
const RACES: u64 = 150;

/// Blocks and rounds at which writers often meet in one block.
const CROWDED: [(u64, u32); 3] = [(4, 1), (16, 3), (300, 4)];
/// Blocks and rounds at which none of the keys is a false positive, under one lock or several.
const SPARSE: [(u64, u32); 3] = [(100, 1), (300, 1), (300, 4)];

/// Adds the keys, and gives those that it was told are new.
type Writer = fn(&SharedFilter, Range<u64>) -> Vec<u64>;

const ADD: Writer = |filter, keys| keys.filter(|key| filter.add(key).unwrap()).collect();
const ADD_MANY: Writer = |filter, keys| {
    let keys: Vec<_> = keys.collect();
    let answers = keys.chunks(7).flat_map(|keys| filter.add_many(keys).unwrap());
    keys.iter().zip(answers).filter_map(|(&key, new)| new.then_some(key)).collect()
};
const UPDATE: Writer = |filter, keys| {
    keys.collect::<Vec<_>>().chunks(7).for_each(|keys| filter.update(keys).unwrap());
    Vec::new()
};
const UNION: Writer = |filter, keys| {
    let mut other = BloomFilter::with_params(*filter.params()).unwrap();
    for keys in keys.collect::<Vec<_>>().chunks(30) {
        other.update(keys);
        filter.union_with(&other).unwrap();
        other.clear();
    }
    Vec::new()
};

/// Races the two writers many times, on every kernel and each of `shapes`.
/// `judge` gets the keys that were called new, in order, and the filter.
fn race(
    shapes: [(u64, u32); 3],
    writers: [(Writer, Range<u64>); 2],
    judge: impl Fn(&[u64], &SharedFilter),
) {
    for kernel in Kernel::available() {
        for (blocks, rounds) in shapes {
            let shape = Shape { blocks, rounds, shards: 1, seed: 0 };
            let params = Params::from_parts(shape, KEYS, 0.001).unwrap();
            let empty = |_| BloomFilter::with_params(params).unwrap().with_kernel(kernel);
            let filters: Vec<_> = (0..RACES).map(empty).map(BloomFilter::into_shared).collect();
            let arrivals = AtomicU64::new(0);
            let run = |(write, keys): &(Writer, Range<u64>)| -> Vec<_> {
                let lap = |(lap, filter): (u64, _)| {
                    // A barrier that sleeps would wake one writer after the other had finished.
                    arrivals.fetch_add(1, SeqCst);
                    (0..1 << 14).find(|_| arrivals.load(SeqCst) >= 2 * lap);
                    while arrivals.load(SeqCst) < 2 * lap {
                        thread::yield_now();
                    }
                    write(filter, keys.clone())
                };
                (1..).zip(&filters).map(lap).collect()
            };
            let (ours, theirs) = thread::scope(|scope| {
                let rival = scope.spawn(|| run(&writers[1]));
                (run(&writers[0]), rival.join().unwrap())
            });
            for ((mut new, theirs), filter) in ours.into_iter().zip(theirs).zip(&filters) {
                new.extend(theirs);
                new.sort_unstable();
                judge(&new, filter);
            }
        }
    }
}

#[test]
fn no_bit_is_lost() {
    for writers in [[ADD, ADD], [ADD, ADD_MANY], [ADD, UPDATE], [ADD, UNION], [UPDATE, UNION]] {
        race(CROWDED, [(writers[0], 0..KEYS / 2), (writers[1], KEYS / 2..KEYS)], |_, filter| {
            assert!(*filter == crate::filled(*filter.params()), "{:?}", filter.kernel());
        });
    }
}

#[test]
fn exactly_one_adder_is_told_new() {
    for writers in [[ADD, ADD], [ADD, ADD_MANY], [ADD_MANY, ADD_MANY]] {
        race(SPARSE, writers.map(|writer| (writer, 0..KEYS)), |new, filter| {
            assert!(new.iter().copied().eq(0..KEYS), "{:?}: {new:?}", filter.kernel());
        });
    }
}

#[test]
fn an_adder_is_told_new_of_its_own_keys_beside_writers_that_give_no_answers() {
    for rival in [UPDATE, UNION] {
        race(SPARSE, [(ADD, 0..KEYS), (rival, KEYS / 2..KEYS)], |new, filter| {
            assert!(new.iter().copied().take(KEYS as usize / 2).eq(0..KEYS / 2));
            assert!(finds_all(filter, 0..KEYS));
        });
    }
}

#[test]
fn readers_never_miss_a_key_whose_add_has_returned() {
    const COUNT: u64 = 100_000;
    for kernel in Kernel::available() {
        let filter = BloomFilter::new(COUNT, 1e-5).unwrap().with_kernel(kernel).into_shared();
        let added = AtomicU64::new(0);
        thread::scope(|scope| {
            let writer = scope.spawn(|| {
                for key in 0..COUNT {
                    filter.add(key).unwrap();
                    added.store(key + 1, SeqCst);
                }
            });
            scope.spawn(|| filter.update(COUNT..COUNT + 140_000).unwrap());
            while !writer.is_finished() {
                let done = added.load(SeqCst);
                assert!((done.saturating_sub(50)..done).all(|key| filter.contains(key)));
                // A snapshot taken during writes must still pass its own seal.
                let snapshot = BloomFilter::from_bytes(&filter.to_bytes().unwrap()).unwrap();
                assert_eq!(count_true(snapshot.contains_many(0..done)), done);
            }
        });
        assert!(finds_all(&filter, 0..COUNT + 140_000));
    }
}

#[test]
fn a_batch_whose_keys_panic_or_use_the_filter_leaves_it_working() {
    let filter = BloomFilter::new(1_000_000, 0.001).unwrap().into_shared();
    for count in [1000, 400_000] {
        let keys = (0..count).inspect(|&key| assert!(key != count - 9, "the caller's own fault"));
        assert!(std::panic::catch_unwind(|| filter.update(keys)).is_err());
        let keys = (0..count).inspect(|key| _ = filter.add(key + count).unwrap());
        filter.update(keys).unwrap();
        assert!(finds_all(&filter, 0..2 * count));
    }
}
