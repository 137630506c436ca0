//! Adding, checking and copying, on a server with nothing wrong.

use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use bloomwire::remote::{Options, RedisErrorKind};
use bloomwire::{BloomFilter, ErrorKind, Params, RedisFilter};
use redis::Commands;

use crate::support::*;

#[test]
fn every_path_gives_the_answers_and_bytes_of_a_filter_in_memory() {
    on_each_server(|server, redis| {
        for (rate, shards, seed) in [(0.01, 1, 0), (1e-9, 1, u64::MAX), (1e-4, 5, 7)] {
            let params = Params::plan(300_000, rate, Some(shards)).unwrap().with_seed(seed);
            let filter = RedisFilter::create_with(redis, "f", params, DEFAULTS).unwrap();
            let mut local = BloomFilter::with_params(params).unwrap();
            for key in ["", "布隆", "", "42"] {
                assert_eq!(filter.add(redis, key).unwrap(), local.add(key));
            }
            for count in [0, 1, 4, 5, 255, 5000] {
                let repeats: Vec<u64> = (0..count).chain(0..count).collect();
                assert_eq!(filter.add_many(redis, &repeats).unwrap(), local.add_many(&repeats));
            }
            for keys in [0..0, 6000..6200, 10_000..300_000] {
                filter.update(redis, keys.clone()).unwrap();
                local.update(keys);
            }
            for keys in [0..0, 4900..5100, 299_900..300_100, 0..400_000] {
                assert!(
                    filter.contains_many(redis, keys.clone()).unwrap() == local.contains_many(keys)
                );
            }
            assert_eq!(
                filter.snapshot(redis).unwrap().to_bytes().unwrap(),
                local.to_bytes().unwrap()
            );
            assert_eq!(filter.stats(redis).unwrap().fill_ratio, local.stats().fill_ratio);
            filter.delete(redis).unwrap();
            assert_eq!(server.ask("DBSIZE").unwrap(), "0");
        }
    });
}

#[test]
fn one_key_is_one_round_trip_and_a_large_batch_moves_the_bitmap() {
    on_each_server(|server, _| {
        let redis = &mut Prefixed::new(server.connect().unwrap(), "app:");
        let filter = filled(redis, 3);
        // The first use of a script also sends its source.
        assert!(!filter.add(redis, 0).unwrap() && filter.contains(redis, 0).unwrap());
        redis.requests = 0;
        assert!(filter.add(redis, "new").unwrap());
        assert!(filter.contains(redis, "new").unwrap());
        assert_eq!(redis.requests, 2);
        filter.update(redis, 0..20_000).unwrap();
        assert_has(redis, &filter, 0..20_000);
        // The one witness is checked before the bitmaps are sent, and each shard gets one after.
        assert_eq!(redis.requests, 2 + (1 + 3 + 3) + 3);
    });
}

#[test]
fn of_32_workers_that_add_one_key_exactly_one_is_told_new() {
    on_each_server(|server, redis| {
        let (filter, barrier) = (filled(redis, 1), Barrier::new(32));
        let work = || {
            let redis = &mut server.connect().unwrap();
            barrier.wait();
            Vec::from_iter((1000..1020).filter(|&key| filter.add(redis, key).unwrap()))
        };
        let mut new = thread::scope(|scope| {
            [(); 32].map(|()| scope.spawn(work)).map(|one| one.join().unwrap()).concat()
        });
        new.sort();
        assert_eq!(new, Vec::from_iter(1000..1020));
    });
}

#[test]
fn the_value_is_the_stored_form_and_getbit_agrees_with_positions() {
    on_each_server(|_, redis| {
        let params = filled(redis, 1).params();
        let value: Vec<u8> = redis.get("f").unwrap();
        assert_eq!(BloomFilter::from_bytes(&value).unwrap(), filter_of(params, 0..1000));
        for offset in (0..10).flat_map(|key| params.positions(key)) {
            assert!(redis.getbit::<_, bool>("f", offset as usize).unwrap());
        }
    });
}

#[test]
fn a_file_that_a_user_set_is_read_as_it_is_and_unsealed_by_the_first_write() {
    on_each_server(|_, redis| {
        let file = filter_of(sharded(1), 0..1000).to_bytes().unwrap();
        let () = redis.set("f", &file).unwrap();
        let [reader, writer, late] = [(); 3].map(|()| RedisFilter::open(redis, "f").unwrap());
        assert_has(redis, &reader, 0..1000);
        assert_eq!(redis.get::<_, Vec<u8>>("f").unwrap(), file);
        assert!(writer.add(redis, 1000).unwrap());
        assert!(late.add(redis, 1001).unwrap());
        assert_has(redis, &reader, 0..1002);
        let value: Vec<u8> = redis.get("f").unwrap();
        assert_eq!(BloomFilter::from_bytes(&value).unwrap(), filter_of(sharded(1), 0..1002));

        let () = redis.set("f", &file).unwrap();
        assert_fails(writer.contains(redis, 1000), RedisErrorKind::Replaced);
    });
}

#[test]
fn a_merge_loses_no_concurrent_add() {
    on_each_server(|server, redis| {
        let params = Params::new(1_000_000, 1e-4).unwrap();
        let filter = RedisFilter::create_with(redis, "f", params, DEFAULTS).unwrap();
        let local = filter_of(params, 2000..100_000);
        thread::scope(|scope| {
            let adder = scope.spawn(|| {
                let redis = &mut server.connect().unwrap();
                (0..2000).for_each(|key| _ = filter.add(redis, key).unwrap());
            });
            filter.merge(redis, &local).unwrap();
            while !adder.is_finished() {
                filter.merge(redis, &local).unwrap();
            }
        });
        assert_eq!(filter.snapshot(redis).unwrap(), filter_of(params, 0..100_000));
        let other = filter_of(params.with_seed(1), 0..1);
        assert_fails(filter.merge(redis, &other), RedisErrorKind::Filter(ErrorKind::Incompatible));
    });
}

#[test]
fn an_expired_filter_leaves_no_key() {
    on_each_server(|_, redis| {
        let options = Options { ttl: Some(Duration::from_secs(1)), lease: None };
        let filter = RedisFilter::create_with(redis, "f", sharded(3), options).unwrap();
        let error = eventually(|| filter.update(redis, 0..100).err());
        assert_eq!(error.kind(), RedisErrorKind::Missing);
        eventually(|| key_names(redis, "*").is_empty().then_some(()));
    });
}

#[test]
fn every_shard_keeps_its_ttl_through_every_write() {
    on_each_server(|_, redis| {
        let filter = filled(redis, 3);
        assert_eq!(filter.ttl(redis).unwrap(), None);
        for ttl in [Some(HOUR), None] {
            filter.expire(redis, ttl).unwrap();
            let local = filter_of(sharded(3), 0..5000);
            RedisFilter::publish(redis, "f", &local, DEFAULTS).unwrap();
            filter.merge(redis, &local).unwrap();
            let () = redis.del("f:shard:1").unwrap();
            filter.rebuild(redis, Some(30_000), None, DEFAULTS, || rows(0..10)).unwrap();
            filter.add_many(redis, 0..100).unwrap();
            filter.update(redis, 0..9000).unwrap();
            for name in ["f", "f:shard:1", "f:shard:2"] {
                let expected = if ttl.is_some() { 1000..=3600 } else { -1..=-1 };
                assert!(expected.contains(&redis.ttl::<_, i64>(name).unwrap()), "{name}");
            }
            assert_eq!(filter.ttl(redis).unwrap().is_some(), ttl.is_some());
        }
        let invalid = RedisErrorKind::Filter(ErrorKind::InvalidArgument);
        assert_fails(filter.expire(redis, Some(Duration::ZERO)), invalid);
    });
}

#[test]
fn room_for_800_million_keys_is_sharded_by_default() {
    on_each_server(|_, redis| {
        let filter = RedisFilter::create(redis, "f", 800_000_000, 0.01).unwrap();
        assert_eq!(key_names(redis, "*"), ["f", "f:shard:1"]);
        assert_eq!(filter.add_many(redis, 0..100).unwrap(), [true; 100]);
        assert_has(redis, &filter, 0..100);
        assert_eq!(filter.contains_many(redis, 100..200).unwrap(), [false; 100]);
    });
}

#[test]
fn script_flush_in_the_middle_of_a_call_goes_unnoticed() {
    on_each_server(|server, redis| {
        let filter = filled(redis, 3);
        let source = || {
            rows(0..20_000).step_by(2).inspect(|&key| {
                if key == Ok(10_000) {
                    server.ask("SCRIPT FLUSH").unwrap();
                }
            })
        };
        filter.rebuild(redis, None, None, DEFAULTS, source).unwrap();
        server.ask("SCRIPT FLUSH").unwrap();
        let new = filter.add_many(redis, 0..20_000).unwrap();
        assert!(new == [false, true].repeat(10_000));
    });
}

#[test]
fn the_keys_of_a_large_batch_share_their_reads() {
    let server = bloomwire_tests::RedisServer::start().unwrap();
    let redis = &mut server.connect().unwrap();
    let filter = RedisFilter::create(redis, "f", 100_000, 0.001).unwrap();
    filter.add_many(redis, 0..100_000).unwrap();
    let counts = server.ask("INFO commandstats").unwrap();
    let reads = counts.split("cmdstat_getrange:calls=").nth(1).unwrap().split(',').next().unwrap();
    assert!(reads.parse::<u64>().unwrap() < 2 * filter.params().shape().blocks, "{reads}");
}
