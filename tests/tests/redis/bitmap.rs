//! A filter's bytes are a Redis bitmap, in both directions, on a real server.

use bloomwire::{BloomFilter, Params};
use bloomwire_tests::RedisServer;
use redis::{Commands, Connection};

use crate::support::filter_of;

/// Runs `test` on filters of one round, of several, and of several shards.
fn for_each_shape(test: impl Fn(&mut Connection, Params)) {
    let server = RedisServer::start().unwrap();
    let mut redis = server.connect().unwrap();
    for (rate, shards, seed) in [(0.01, 1, 0), (1e-6, 1, u64::MAX), (1e-4, 3, 7)] {
        test(&mut redis, Params::plan(1000, rate, Some(shards)).unwrap().with_seed(seed));
        redis::cmd("FLUSHDB").exec(&mut redis).unwrap();
    }
}

fn get_bits(redis: &mut Connection, offsets: impl Iterator<Item = u64>) -> Vec<bool> {
    let mut pipeline = redis::pipe();
    for offset in offsets {
        pipeline.getbit("filter", offset as usize);
    }
    pipeline.query(redis).unwrap()
}

fn get(redis: &mut Connection, name: &str) -> Vec<u8> {
    redis.get(name).unwrap()
}

fn set(redis: &mut Connection, name: &str, value: &[u8]) {
    redis.set(name, value).unwrap()
}

#[test]
fn getbit_reads_our_bitmap_and_our_stored_form() {
    for_each_shape(|redis, params| {
        let filter = filter_of(params, 0..1000);
        for value in [filter.bitmap(), &filter.to_bytes().unwrap()] {
            set(redis, "filter", value);
            let every_bit = get_bits(redis, 0..params.bits());
            assert!(filter.bits().unwrap().iter().by_vals().eq(every_bit));

            let bits = get_bits(redis, (0..3000).flat_map(|key| filter.positions(key)));
            let keys = bits.chunks(8 * params.shape().rounds as usize);
            let answers: Vec<_> = keys.map(|bits| !bits.contains(&false)).collect();
            assert_eq!(answers[..1000], [true; 1000]);
            assert_eq!(answers, filter.contains_many(0..3000));
        }
        assert_eq!(BloomFilter::from_bytes(&get(redis, "filter")).unwrap(), filter);
    });
}

#[test]
fn we_read_what_setbit_wrote() {
    for_each_shape(|redis, params| {
        for count in [1, 1000] {
            let mut pipeline = redis::pipe();
            for offset in (0..count).flat_map(|key| params.positions(key)) {
                pipeline.setbit("filter", offset as usize, true);
            }
            pipeline.exec(redis).unwrap();
            let value = get(redis, "filter");
            let loaded = BloomFilter::from_bitmap(&value, params, true).unwrap();
            assert_eq!(loaded.bitmap(), filter_of(params, 0..count).bitmap());
            if count == 1 {
                let unpadded = BloomFilter::from_bitmap(&value, params, false);
                assert!(unpadded.unwrap_err().to_string().contains("trailing zeros"));
            }
        }
    });
}

#[test]
fn bitop_gives_our_union_and_intersection() {
    for_each_shape(|redis, params| {
        let (left, right) = (filter_of(params, 0..600), filter_of(params, 400..1000));
        set(redis, "left", left.bitmap());
        set(redis, "right", right.bitmap());
        let mut pipeline = redis::pipe();
        pipeline.bit_or("either", &["left", "right"]).bit_and("both", &["left", "right"]);
        pipeline.exec(redis).unwrap();
        assert_eq!(get(redis, "either"), (&left | &right).unwrap().bitmap());
        assert_eq!(get(redis, "either"), filter_of(params, 0..1000).bitmap());
        assert_eq!(get(redis, "both"), (&left & &right).unwrap().bitmap());
    });
}
