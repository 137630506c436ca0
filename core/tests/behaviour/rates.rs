//! Measured false-positive rates. `--nocapture` shows them.

use bloomwire::{BloomFilter, Key, Params};

use crate::{count_true, filled, finds_all};

/// Past every key that is added.
const ABSENT: u64 = 1 << 40;

/// Holds a full filter to its rate. Small ones scatter, so they are averaged over seeds.
fn check_rate(capacity: u64, rate: f64, shards: Option<u32>) {
    let params = Params::plan(capacity, rate, shards).unwrap();
    let seeds = (2_000_000 / capacity).clamp(1, 400);
    let probes = (1000.0 / rate).clamp(1e6, 5e7) as u64 / seeds;
    let measure = |seed| {
        let filter = filled(params.with_seed(seed));
        assert!(finds_all(&filter, capacity.saturating_sub(1_000_000)..capacity));
        count_true(filter.contains_many(ABSENT..ABSENT + probes)) as f64
    };
    let hits: Vec<f64> = (0..seeds).map(measure).collect();
    let (total, expected) = (hits.iter().sum::<f64>(), rate * (seeds * probes) as f64);
    let scatter: f64 = hits.iter().map(|hits| (hits - total / seeds as f64).powi(2)).sum();
    let ratio = total / expected;
    println!("{capacity} keys, {rate:e}, {shards:?}: {total} of {expected:.0} hits, {ratio:.3}");
    assert!(total <= expected + 4.0 * expected.max(scatter).sqrt(), "{params:?}");
}

#[test]
fn rates_hold_from_one_key_to_a_million() {
    for capacity in [1, 10, 100, 1000, 10_000, 1_000_000] {
        for rate in [1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6] {
            check_rate(capacity, rate, None);
        }
    }
}

#[test]
fn rates_hold_at_a_hundred_million_keys() {
    for rate in [1e-1, 1e-3, 1e-6] {
        check_rate(100_000_000, rate, None);
    }
}

#[test]
fn rates_hold_in_small_shards() {
    for (capacity, rate, shards) in [(1000, 1e-4, 16), (30_000, 1e-3, 1024), (100_000, 1e-5, 1024)]
    {
        check_rate(capacity, rate, Some(shards));
    }
}

#[test]
fn tiny_filters_meet_a_very_low_rate() {
    for capacity in [1, 2, 10, 100] {
        let filter = filled(Params::new(capacity, 1e-7).unwrap());
        assert!(count_true(filter.contains_many(ABSENT..ABSENT + 300_000)) <= 2);
    }
}

fn check_pattern<K: Key>(key: impl Fn(u64) -> K + Sync) {
    for rate in [1e-2, 1e-4] {
        let mut filter = BloomFilter::new(300_000, rate).unwrap();
        filter.update((0..300_000).map(&key));
        let hits = count_true(filter.contains_many((300_000..1_300_000).map(&key))) as f64;
        let expected = rate * 1e6;
        assert!((hits - expected).abs() <= 5.0 * expected.sqrt(), "{hits} hits at {rate}");
    }
}

#[test]
fn patterned_keys_get_the_asked_rate() {
    check_pattern(|id| id);
    check_pattern(|id| id << 32);
    check_pattern(|id| (id as u32).to_le_bytes());
    check_pattern(u64::to_be_bytes);
    check_pattern(|id| format!("user:{id:012}"));
    check_pattern(|id| format!("https://shop.example.com/catalogue/garden/tools/item?id={id}"));
    let prefix = "https://example.com/".repeat(15);
    check_pattern(|id| format!("{prefix}{id}"));
}
