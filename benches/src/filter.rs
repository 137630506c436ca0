//! What the benchmarks ask of a filter, and how the crate's own filters do it.

use std::hash::Hash;
use std::hint::black_box;
use std::sync::Mutex;

use bloomwire::{BloomFilter, Key, Kind, Params, SharedFilter};

use crate::race::{ERROR_RATE, count};

pub enum Value<'a> {
    Text(&'a str),
    Number(u64),
}

pub trait TimedKey: Key + Hash + Sync {
    fn value(&self) -> Value<'_>;
}

impl TimedKey for &str {
    #[inline(always)]
    fn value(&self) -> Value<'_> {
        Value::Text(self)
    }
}

impl TimedKey for u64 {
    #[inline(always)]
    fn value(&self) -> Value<'_> {
        Value::Number(*self)
    }
}

/// The loops are methods, so that the calls in them are inlined as in a user's program.
pub trait Filter<K> {
    /// Forgets what was added since the start, so that every turn adds new keys.
    fn restore(&mut self);

    fn add(&mut self, key: &K) -> bool;

    fn contains(&self, key: &K) -> bool;

    /// The size, if its accuracy is to be reported.
    fn bits(&self) -> Option<u64> {
        None
    }

    fn add_each(&mut self, keys: &[K]) -> usize {
        count(keys, |key| self.add(key))
    }

    /// What sharing it between threads takes, for a filter that has one owner.
    fn add_each_locked(&mut self, keys: &[K]) -> usize {
        let locked = Mutex::new(self);
        count(keys, |key| black_box(&locked).lock().unwrap().add(key))
    }

    fn count_present(&self, keys: &[K]) -> usize {
        count(keys, |key| self.contains(key))
    }

    /// Comes, untimed, before each call on batches, with the same arguments.
    fn lay_out(&mut self, _keys: &[K], _size: usize) {}

    fn add_batches(&mut self, keys: &[K], _size: usize) {
        self.add_each(keys);
    }

    fn look_up_batches(&mut self, keys: &[K], _size: usize, take: &mut dyn FnMut(&[bool])) {
        take(&keys.iter().map(|key| self.contains(key)).collect::<Vec<_>>());
    }
}

/// A filter, and the state that it goes back to.
pub struct Restorable<F, Start = F> {
    pub now: F,
    pub start: Start,
}

impl<F: Clone> Restorable<F> {
    pub fn new(start: F) -> Self {
        Self { now: start.clone(), start }
    }
}

pub type Owned = Restorable<BloomFilter>;
pub type Shared = Restorable<SharedFilter, BloomFilter>;

impl Shared {
    pub fn shared(start: &BloomFilter) -> Self {
        Self { now: start.clone().into_shared(), start: start.clone() }
    }
}

/// Keys that no workload has.
pub fn fillers(count: usize) -> std::ops::Range<u64> {
    1 << 40..(1 << 40) + count as u64
}

/// A fixed filter that holds `held` fillers.
pub fn filled(capacity: usize, held: usize) -> BloomFilter {
    let mut filter = BloomFilter::new(capacity as u64, ERROR_RATE).unwrap();
    filter.update(fillers(held));
    filter
}

/// Whether an intersection can restore it, which keeps its pages and is quicker than a copy.
pub fn is_plain(params: &Params) -> bool {
    params.kind() == Kind::Fixed && params.is_native()
}

impl<K: TimedKey> Filter<K> for Owned {
    fn restore(&mut self) {
        if is_plain(self.start.params()) {
            self.now.intersect_with(&self.start).unwrap();
        } else {
            self.now = self.start.clone();
        }
    }

    #[inline(always)]
    fn add(&mut self, key: &K) -> bool {
        self.now.add(key)
    }

    #[inline(always)]
    fn contains(&self, key: &K) -> bool {
        self.now.contains(key)
    }

    fn bits(&self) -> Option<u64> {
        Some(self.now.params().bits())
    }

    fn add_batches(&mut self, keys: &[K], size: usize) {
        keys.chunks(size).for_each(|batch| self.now.update(batch));
    }

    fn look_up_batches(&mut self, keys: &[K], size: usize, take: &mut dyn FnMut(&[bool])) {
        keys.chunks(size).for_each(|batch| take(&self.now.contains_many(batch)));
    }
}

impl<K: TimedKey> Filter<K> for Shared {
    fn restore(&mut self) {
        self.now.intersect_with(&self.start).unwrap();
    }

    #[inline(always)]
    fn add(&mut self, key: &K) -> bool {
        self.now.add(key).unwrap()
    }

    #[inline(always)]
    fn contains(&self, key: &K) -> bool {
        self.now.contains(key)
    }

    fn add_batches(&mut self, keys: &[K], size: usize) {
        keys.chunks(size).for_each(|batch| self.now.update(batch).unwrap());
    }
}
