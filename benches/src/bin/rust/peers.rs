//! The other Rust filters at their fastest settings.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use bloomwire_benches::filter::{Filter, Restorable, TimedKey, Value, fillers};
use bloomwire_benches::race::ERROR_RATE;
use foldhash::fast::FixedState;
use growable_bloom_filter::GrowableBloom;
use xxhash_rust::xxh3::xxh3_64;

pub const SBBF: &str = "sbbf-rs-safe";
pub const FASTBLOOM: &str = "fastbloom";

/// What Parquet's split-block filter needs for our error rate.
const SBBF_BITS_A_KEY: usize = 17;

/// Peers hash an integer's eight bytes, their fastest way, while Bloomwire hashes its digits.
#[inline(always)]
pub fn xxh3(key: &impl TimedKey) -> u64 {
    match key.value() {
        Value::Text(text) => xxh3_64(text.as_bytes()),
        Value::Number(number) => xxh3_64(&number.to_le_bytes()),
    }
}

pub fn empty_sbbf(capacity: usize) -> sbbf_rs_safe::Filter {
    sbbf_rs_safe::Filter::new(SBBF_BITS_A_KEY, capacity)
}

pub fn load_sbbf(path: &Path) -> sbbf_rs_safe::Filter {
    let mut file = File::open(path).unwrap();
    let mut filter = sbbf_rs_safe::Filter::new(8, file.metadata().unwrap().len() as usize);
    file.read_exact(filter.as_bytes_mut()).unwrap();
    filter
}

pub struct Sbbf(pub Restorable<sbbf_rs_safe::Filter>);

impl Sbbf {
    pub fn filled(capacity: usize, held: usize) -> Self {
        let mut filter = empty_sbbf(capacity);
        fillers(held).for_each(|key| _ = filter.insert_hash(xxh3(&key)));
        Self(Restorable::new(filter))
    }

    /// It syncs, as Bloomwire's `save` does.
    pub fn save(&self, path: &Path) {
        let mut file = File::create(path).unwrap();
        file.write_all(self.0.now.as_bytes()).unwrap();
        file.sync_all().unwrap();
    }
}

impl<K: TimedKey> Filter<K> for Sbbf {
    fn restore(&mut self) {
        self.0.now.as_bytes_mut().copy_from_slice(self.0.start.as_bytes());
    }

    #[inline(always)]
    fn add(&mut self, key: &K) -> bool {
        self.0.now.insert_hash(xxh3(key))
    }

    #[inline(always)]
    fn contains(&self, key: &K) -> bool {
        self.0.now.contains_hash(xxh3(key))
    }

    fn bits(&self) -> Option<u64> {
        Some(8 * self.0.now.as_bytes().len() as u64)
    }
}

pub struct Fastbloom(pub Restorable<fastbloom::BloomFilter<FixedState>>);

impl Fastbloom {
    pub fn filled(capacity: usize, held: usize) -> Self {
        let builder = fastbloom::BloomFilter::with_false_pos(ERROR_RATE);
        let mut filter = builder.hasher(FixedState::default()).expected_items(capacity);
        fillers(held).for_each(|key| _ = filter.insert(&key));
        Self(Restorable::new(filter))
    }
}

impl<K: TimedKey> Filter<K> for Fastbloom {
    fn restore(&mut self) {
        self.0.now.intersect(&self.0.start);
    }

    #[inline(always)]
    fn add(&mut self, key: &K) -> bool {
        self.0.now.insert(key)
    }

    #[inline(always)]
    fn contains(&self, key: &K) -> bool {
        self.0.now.contains(key)
    }

    fn bits(&self) -> Option<u64> {
        Some(self.0.now.num_bits() as u64)
    }
}

pub struct Growable(GrowableBloom);

impl Growable {
    /// It starts as small as ours.
    pub fn empty() -> Self {
        Self(GrowableBloom::new(ERROR_RATE, bloomwire::Params::DEFAULT_INITIAL_CAPACITY as usize))
    }
}

impl<K: TimedKey> Filter<K> for Growable {
    fn restore(&mut self) {
        *self = Self::empty();
    }

    #[inline(always)]
    fn add(&mut self, key: &K) -> bool {
        self.0.insert(key)
    }

    #[inline(always)]
    fn contains(&self, key: &K) -> bool {
        self.0.contains(key)
    }
}
