//! Bloomwire beside the fastest Rust filters, hashing included. Prints rows for `report.py`.
//!
//! Arguments, if any, keep only the cases whose label contains them all, such as `urls 100M`.

use std::hash::Hash;
use std::hint::black_box;

use bloomwire::{BloomFilter, Key, SharedFilter, hash_key};
use bloomwire_benches::race::{CAPACITIES, ERROR_RATE, count, race};
use bloomwire_benches::{Workload, id, text, url};
use xxhash_rust::xxh3::xxh3_64;

/// What Parquet's split-block filter needs for that rate.
const SBBF_BITS_A_KEY: usize = 17;

/// Peers hash an integer's eight bytes, their fastest way, while Bloomwire hashes its digits.
trait PeerKey: Key + Hash + Sync {
    fn xxh3(&self) -> u64;

    /// The hash of the bytes that Bloomwire hashes, through the usual libraries.
    #[inline(always)]
    fn xxh3_of_text(&self) -> u64 {
        self.xxh3()
    }
}

impl PeerKey for &str {
    #[inline(always)]
    fn xxh3(&self) -> u64 {
        xxh3_64(self.as_bytes())
    }
}

impl PeerKey for u64 {
    #[inline(always)]
    fn xxh3(&self) -> u64 {
        xxh3_64(&self.to_le_bytes())
    }

    #[inline(always)]
    fn xxh3_of_text(&self) -> u64 {
        xxh3_64(itoa::Buffer::new().format(*self).as_bytes())
    }
}

struct Filters {
    owned: BloomFilter,
    shared: SharedFilter,
    sbbf: sbbf_rs_safe::Filter,
    fastbloom: fastbloom::BloomFilter<foldhash::fast::FixedState>,
}

impl Filters {
    /// Filters that lack `room` keys of their capacity, since lookups cost more in a full one.
    fn nearly_full(capacity: usize, room: usize) -> Self {
        let ours = || BloomFilter::new(capacity as u64, ERROR_RATE).unwrap();
        let fastbloom = fastbloom::BloomFilter::with_false_pos(ERROR_RATE);
        let mut filters = Self {
            owned: ours(),
            shared: ours().into_shared(),
            sbbf: sbbf_rs_safe::Filter::new(SBBF_BITS_A_KEY, capacity),
            fastbloom: fastbloom.hasher(Default::default()).expected_items(capacity),
        };
        let fillers = 1 << 40..(1 << 40) + (capacity - room) as u64;
        filters.owned.update(fillers.clone());
        filters.shared.union_with(&filters.owned).unwrap();
        for filler in fillers {
            filters.sbbf.insert_hash(filler.xxh3());
            filters.fastbloom.insert(&filler);
        }
        filters
    }

    fn duplicate(&self) -> Self {
        Self {
            owned: self.owned.clone(),
            shared: self.owned.clone().into_shared(),
            sbbf: self.sbbf.clone(),
            fastbloom: self.fastbloom.clone(),
        }
    }
}

type Run<K> = bloomwire_benches::race::Run<Filters, K>;

fn on_all_cores(work: impl FnOnce() -> usize) -> usize {
    bloomwire::set_max_threads(0);
    let result = work();
    bloomwire::set_max_threads(1);
    result
}

fn update<K: PeerKey>(filters: &mut Filters, keys: &[K]) -> usize {
    filters.owned.update(keys);
    0
}

fn contains_many<K: PeerKey>(filters: &mut Filters, keys: &[K]) -> usize {
    black_box(filters.owned.contains_many(keys)).len()
}

fn adds<K: PeerKey>() -> Vec<Run<K>> {
    vec![
        ("one", "bloomwire", |f, keys| count(keys, |key| f.owned.add(key))),
        ("batch", "bloomwire", update),
        ("one, shared", "bloomwire", |f, keys| count(keys, |key| f.shared.add(key).unwrap())),
        ("batch, shared", "bloomwire", |f, keys| f.shared.update(keys).map(|()| 0).unwrap()),
        ("batch, all cores", "bloomwire", |f, keys| on_all_cores(|| update(f, keys))),
        ("*", "sbbf-rs-safe", |f, keys| count(keys, |key| f.sbbf.insert_hash(key.xxh3()))),
        ("*", "fastbloom", |f, keys| count(keys, |key| f.fastbloom.insert(key))),
    ]
}

fn lookups<K: PeerKey>() -> Vec<Run<K>> {
    vec![
        ("one", "bloomwire", |f, keys| count(keys, |key| f.owned.contains(key))),
        ("batch", "bloomwire", contains_many),
        ("batch, all cores", "bloomwire", |f, keys| on_all_cores(|| contains_many(f, keys))),
        ("*", "sbbf-rs-safe", |f, keys| count(keys, |key| f.sbbf.contains_hash(key.xxh3()))),
        ("*", "fastbloom", |f, keys| count(keys, |key| f.fastbloom.contains(key))),
    ]
}

/// What no filter with our keys could beat, one key at a time.
fn hash_alone<K: PeerKey>() -> [Run<K>; 2] {
    [
        ("one", "bloomwire", |_, keys| count(keys, |key| black_box(hash_key(key, 0)) == 0)),
        ("one", "XXH3 of the text", |_, keys| {
            count(keys, |key| black_box(key.xxh3_of_text()) == 0)
        }),
    ]
}

/// Keys lie end to end, as when read from a file. Scattered ones would slow the peers more.
fn measure_text(label: &str, start: &Filters, count: usize, make: fn(u64) -> String) {
    let texts = with_absent(count, make).map(|keys| keys.join("\n"));
    measure(label, start, texts.each_ref().map(|text| text.lines().collect()));
}

fn with_absent<K>(count: usize, make: fn(u64) -> K) -> [Vec<K>; 3] {
    let Workload { added, probes } = Workload::new(count, make);
    [added, probes, (2 * count as u64..3 * count as u64).map(make).collect()]
}

fn measure<K: PeerKey>(label: &str, start: &Filters, [added, probes, absent]: [Vec<K>; 3]) {
    let (count, mut filters) = (absent.len(), start.duplicate());
    race(&format!("Rust\t{label}\tadd"), &mut filters, &added, &adds());
    race(&format!("Rust\t{label}\tlookup"), &mut filters, &probes, &lookups());
    race(&format!("Rust\t{label}\thash alone"), &mut filters, &probes, &hash_alone());

    let rates = lookups().into_iter().filter(|(mode, ..)| !mode.starts_with("batch")).map(
        |(_, contender, run)| {
            format!("{contender} {:.5}", run(&mut filters, &absent) as f64 / count as f64)
        },
    );
    let rates = rates.collect::<Vec<_>>().join(", ");
    println!("# Rust, {}: false-positive rates: {rates}", label.replace('\t', ", "));
}

fn main() {
    bloomwire::set_max_threads(1);
    let words: Vec<String> = std::env::args().skip(1).collect();
    println!("# Rust: kernel {}", bloomwire::Kernel::best().name());
    for (size, capacity, count) in CAPACITIES {
        let start = std::cell::LazyCell::new(|| Filters::nearly_full(capacity, count));
        for input in ["urls", "text", "ids"] {
            let label = format!("{input}\t{size}");
            match input {
                _ if !words.iter().all(|word| label.contains(word)) => {}
                "urls" => measure_text(&label, &start, count, url),
                "text" => measure_text(&label, &start, count, text),
                _ => measure(&label, &start, with_absent(count, id)),
            }
        }
    }
}
