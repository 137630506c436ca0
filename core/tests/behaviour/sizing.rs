//! From a request to a shape, and from a bitmap back to a count.

use std::f64::consts::LN_2;

use bloomwire::{BloomFilter, Params};
use serde_json::{Value, json};

use crate::filled;

#[test]
fn every_sizing_vector_is_reproduced() {
    let vectors: Vec<Value> =
        serde_json::from_str(include_str!("../../../tests/vectors/sizing.json")).unwrap();
    assert!(vectors.len() > 100);
    for vector in vectors {
        let text = |name: &str| vector[name].as_str().unwrap();
        let shards = vector["shards"].as_u64().map(|shards| shards as u32);
        let (capacity, rate) = (text("capacity").parse(), text("error_rate").parse());
        let shape = Params::plan(capacity.unwrap(), rate.unwrap(), shards).ok().map(|params| {
            assert!(params.error_rate_at(params.capacity()) <= params.error_rate(), "{vector}");
            let shape = params.shape();
            json!({ "blocks": shape.blocks, "rounds": shape.rounds, "shards": shape.shards })
        });
        assert_eq!(json!(shape), vector["shape"], "{vector}");
    }
}

#[test]
fn size_stays_near_the_textbook_filters() {
    let mut worst = (0.0, 0, 0.0);
    for capacity in [10_000, 10_007, 12_345, 30_000, 1_000_000, 100_000_000, 1_000_000_000] {
        for step in 0..=1000 {
            let rate = 0.03 * (1e-9f64 / 0.03).powf(f64::from(step) / 1000.0);
            let textbook = capacity as f64 * -rate.ln() / (LN_2 * LN_2);
            let ratio = Params::new(capacity, rate).unwrap().bits() as f64 / textbook;
            if ratio > worst.0 {
                worst = (ratio, capacity, rate);
            }
        }
    }
    println!("worst (ratio, capacity, rate): {worst:?}");
    assert!(worst.0 <= 1.11);
}

#[test]
fn the_default_is_the_fewest_shards_that_fit_in_redis() {
    let fits = |params: Params| params.shape().blocks * 64 + 96 <= 512 << 20;
    for rate in [0.1, 1e-3, 2.5e-4, 1e-6] {
        for capacity in (1..400).map(|step| step * step * 400_000) {
            let params = Params::new(capacity, rate).unwrap();
            let fewer = Params::plan(capacity, rate, Some(params.shape().shards - 1));
            assert!(fits(params) && !fewer.is_ok_and(fits), "{params:?}");
        }
    }
}

#[test]
fn statistics_follow_the_keys() {
    for (rate, shards) in [(0.1, 1), (1e-3, 1), (1e-3, 5), (1e-6, 1), (1e-6, 5)] {
        let params = Params::plan(200_000, rate, Some(shards)).unwrap();
        let mut filter = BloomFilter::with_params(params).unwrap();
        for count in [1, 10, 1000, 100_000, 200_000, 210_000, 400_000] {
            filter.update(0..count);
            let stats = filter.stats();
            assert!(stats.estimated_count.abs_diff(count) <= count / 100, "{count}: {stats:?}");
            assert_eq!(stats.over_capacity, count > 200_000, "{count}: {stats:?}");
            let ratio = stats.current_error_rate / params.error_rate_at(count);
            assert!(count < 100_000 || (0.85..1.15).contains(&ratio), "{count}: {stats:?}");
        }
    }
}

#[test]
fn over_capacity_is_false_at_capacity_and_true_well_past_it() {
    for capacity in (1..=40).chain([64, 100, 333, 1000, 5000]) {
        for (rate, shards) in [(0.5, 1), (0.1, 1), (1e-3, 1), (1e-3, 16), (1e-6, 1), (1e-9, 3)] {
            let params = Params::plan(capacity, rate, Some(shards)).unwrap();
            for params in (0..300).map(|seed| params.with_seed(seed)) {
                let mut filter = filled(params);
                assert!(!filter.stats().over_capacity, "{params:?}: {:?}", filter.stats());
                filter.update(capacity..3 * capacity + 2);
                assert!(filter.stats().over_capacity, "{params:?}: {:?}", filter.stats());
            }
        }
    }
}

#[test]
fn over_capacity_stays_true_all_the_way_to_a_full_bitmap() {
    for (capacity, rate) in [(1, 0.01), (100, 0.5), (1000, 0.01), (300, 1e-6)] {
        let mut filter = filled(Params::new(capacity, rate).unwrap());
        filter.update(capacity..2 * capacity + 2);
        let mut keys = 0..;
        while filter.stats().fill_ratio < 1.0 {
            assert!(filter.stats().over_capacity, "{filter:?}: {:?}", filter.stats());
            filter.add(keys.next().unwrap());
        }
    }
}

#[test]
fn a_filter_with_every_bit_set_says_that_it_is_full() {
    for (capacity, rate) in [(1, 0.5), (1000, 0.999), (100_000, 1e-6)] {
        let params = Params::new(capacity, rate).unwrap();
        let ones = vec![0xFF; params.bitmap_len() as usize];
        let stats = BloomFilter::from_bitmap(&ones, params, false).unwrap().stats();
        assert_eq!((stats.fill_ratio, stats.current_error_rate), (1.0, 1.0));
        assert!(stats.over_capacity && (400..1 << 32).contains(&stats.estimated_count));
        assert_eq!((params.error_rate_at(0), params.error_rate_at(u64::MAX)), (0.0, 1.0));
    }
}
