//! Growing filters and windows in Redis.

use std::thread;
use std::time::{Duration, Instant};

use bloomwire::remote::{Options, RedisErrorKind::*};
use bloomwire::{BloomFilter, ErrorKind, Params, RedisFilter};
use bloomwire_tests::RedisCluster;
use redis::cluster::ClusterClient;
use redis::{Commands, Connection, cmd};

use crate::support::*;

fn growing() -> Params {
    Params::growing(10, 1e-9).unwrap().with_seed(5)
}

fn window(length: Duration) -> Params {
    Params::window(20_000, 1e-9, length).unwrap()
}

fn create(redis: &mut Connection, params: Params) -> RedisFilter {
    cmd("FLUSHALL").exec(redis).unwrap();
    RedisFilter::create_with(redis, "f", params, Options { ttl: Some(HOUR), lease: None }).unwrap()
}

/// Moves a window's slices by `periods`, as if the server's clock had moved the other way. Slices
/// keep their places, so only a multiple of five gives a state that adds can follow.
fn shift(redis: &mut Connection, periods: i64) {
    let head: Vec<u8> = redis.getrange("f", 0, 39).unwrap();
    let moved = |period| match i64::from_le_bytes(period) {
        0 => [0; 8],
        period => (period + periods).to_le_bytes(),
    };
    let head: Vec<u8> = head.as_chunks().0.iter().copied().flat_map(moved).collect();
    let () = redis.setrange("f", 0, head).unwrap();
}

#[test]
fn both_kinds_have_every_call() {
    on_each_server(|_, redis| {
        for params in [growing(), window(HOUR)] {
            let filter = create(redis, params);
            let early = RedisFilter::open(redis, "f").unwrap();
            assert!(filter.add(redis, 0).unwrap() && !filter.add(redis, 0).unwrap());
            let answers = filter.add_many(redis, (0..3000).chain([7, 2999])).unwrap();
            assert_eq!(answers.iter().filter(|&&new| new).count(), 2999);
            filter.update(redis, 0..5000).unwrap();
            for keys in [4999..5001, 4900..5100, 0..10_000] {
                let expected: Vec<_> = keys.clone().map(|key| key < 5000).collect();
                assert!(early.contains_many(redis, keys).unwrap() == expected);
            }
            let (snapshot, stats) = (early.snapshot(redis).unwrap(), early.stats(redis).unwrap());
            assert!(
                !snapshot.contains_many(0..5000).contains(&false)
                    && *snapshot.params() == early.params()
            );
            assert!(stats.estimated_count.abs_diff(5000) < 50);
            assert_eq!(stats.estimated_count, snapshot.stats().estimated_count);
            assert!((stats.fill_ratio - snapshot.stats().fill_ratio).abs() < 1e-9);
            let names = key_names(redis, "*");
            assert_eq!(names.len() as u32, 1 + early.params().layers());
            assert!(names.iter().all(|name| redis.pttl::<_, i64>(name).unwrap() > 0));
            early.expire(redis, None).unwrap();
            assert!(names.iter().all(|name| redis.pttl::<_, i64>(name).unwrap() == -1));
            assert_eq!(filter.ttl(redis).unwrap(), None);

            let unsupported = Filter(ErrorKind::Unsupported);
            assert_fails(RedisFilter::publish(redis, "f", &snapshot, DEFAULTS), unsupported);
            assert_fails(filter.merge(redis, &snapshot), unsupported);
            filter.delete(redis).unwrap();
            assert!(key_names(redis, "*").is_empty());
            let copy = RedisFilter::publish(redis, "f", &snapshot, DEFAULTS).unwrap();
            assert!(copy.snapshot(redis).unwrap() == snapshot && key_names(redis, "*") == names);
            assert!(!copy.add_many(redis, 5000..20_000).unwrap().contains(&false));
            assert_has(redis, &copy, 0..20_000);
        }
    });
}

#[test]
fn a_name_keeps_its_kind() {
    on_each_server(|_, redis| {
        let fixed = Params::new(9, 0.1).unwrap();
        create(redis, window(HOUR));
        for other in [growing(), window(2 * HOUR)] {
            assert_fails(
                RedisFilter::create_with(redis, "f", other, DEFAULTS),
                Filter(ErrorKind::Incompatible),
            );
        }
        assert_fails(RedisFilter::create_with(redis, "f", fixed, DEFAULTS), Foreign);
        let filter = create(redis, fixed);
        assert_fails(RedisFilter::create_with(redis, "f", growing(), DEFAULTS), Foreign);
        let local = BloomFilter::with_params(growing()).unwrap();
        assert_fails(filter.merge(redis, &local), Filter(ErrorKind::Unsupported));
        let () = redis.set("file", local.to_bytes().unwrap()).unwrap();
        assert_fails(RedisFilter::open(redis, "file"), Foreign);
        let filled =
            RedisFilter::create_from(redis, "g", growing(), DEFAULTS, || rows(0..900)).unwrap();
        assert_has(redis, &filled, 0..900);
    });
}

#[test]
fn a_lost_layer_or_head_is_an_error() {
    on_each_server(|_, redis| {
        for params in [growing(), window(HOUR)] {
            for lost in ["f", "f:layer:0:*", "f:layer:2:*"] {
                let filter = create(redis, params);
                filter.update(redis, 0..200).unwrap();
                let lost = key_names(redis, lost);
                let () = redis.del(lost).unwrap();
                assert_fails(filter.contains(redis, 1), Missing);
                assert_fails(filter.contains_many(redis, 0..50_000), Missing);
                assert_fails(filter.add(redis, 1000), Missing);
                assert_fails(filter.stats(redis), Missing);
                assert_fails(RedisFilter::open(redis, "f"), Missing);
                filter.delete(redis).unwrap();
                assert!(key_names(redis, "*").is_empty());
                RedisFilter::create_with(redis, "f", params, DEFAULTS).unwrap();
                assert_fails(filter.contains(redis, 1), Replaced);
                assert_fails(filter.delete(redis), Replaced);
            }
        }
    });
}

#[test]
fn a_window_goes_by_the_servers_clock_and_survives_a_step_back() {
    on_each_server(|_, redis| {
        let filter = create(redis, window(10_000 * HOUR));
        filter.update(redis, 0..300).unwrap();
        shift(redis, -4);
        assert_has(redis, &filter, 0..3);
        assert_has(redis, &filter, 0..300);
        shift(redis, -1);
        assert!(!filter.contains(redis, 0).unwrap() && filter.snapshot(redis).unwrap().is_empty());
        assert!(filter.add(redis, 1).unwrap() && !filter.contains(redis, 0).unwrap());
        shift(redis, 10);
        assert!(!filter.add(redis, 1).unwrap() && filter.add(redis, 2).unwrap());
        assert_has(redis, &filter, 1..3);
    });
}

#[test]
fn clients_race_through_growth_and_rotation() {
    on_each_server(|server, redis| {
        let length = Duration::from_millis(400);
        for params in [growing(), window(length)] {
            let (filter, start) = (create(redis, params), Instant::now());
            let is_window = params.window_length().is_some();
            let race = |size: u64| {
                let redis = &mut server.connect().unwrap();
                let (filter, mut new) = (RedisFilter::open(redis, "f").unwrap(), Vec::new());
                for first in (0..3000).step_by(size as usize) {
                    let (keys, began) = (first..first + size, Instant::now());
                    let answers = filter.add_many(redis, keys.clone()).unwrap();
                    let found = filter.contains_many(redis, keys.clone()).unwrap();
                    assert!(!found.contains(&false) || is_window && began.elapsed() > length);
                    let told_new = keys.zip(answers).filter(|(_, new)| *new);
                    new.extend(told_new.map(|(key, _)| (key, began, Instant::now())));
                }
                new
            };
            let mut new: Vec<_> = thread::scope(|scope| {
                let racers = [1, 1, 3, 10, 100, 1000].map(|size| scope.spawn(move || race(size)));
                racers.into_iter().flat_map(|racer| racer.join().unwrap()).collect()
            });
            new.sort_unstable();
            // A window may rightly forget a key between two callers, but no sooner than its length.
            for pair in new.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
                assert!(is_window && pair[0].2.max(pair[1].2) - pair[0].1 > length);
            }
            new.dedup_by_key(|(key, ..)| *key);
            assert_eq!(new.len(), 3000);
            if is_window {
                eventually(|| (!filter.contains(redis, 2999).unwrap()).then_some(()));
                assert!(start.elapsed() > length && key_names(redis, "*").len() == 6);
            }
        }
    });
}

#[test]
fn layers_share_their_heads_slot_behind_any_prefix() {
    let cluster = RedisCluster::start(programs().last().unwrap(), false).unwrap();
    let client = ClusterClient::new([cluster.nodes[0].url()]).unwrap();
    for (prefix, name, params) in
        [("", "a{b", growing()), ("app:", "f", growing()), ("app:", "w", window(HOUR))]
    {
        let redis = &mut Prefixed::new(eventually(|| client.get_connection().ok()), prefix);
        let filter =
            RedisFilter::publish(redis, name, &filter_of(params, 0..100), DEFAULTS).unwrap();
        filter.update(redis, 100..1000).unwrap();
        assert_has(redis, &filter, 0..1000);
    }
}

#[test]
fn a_window_survives_a_rotation_while_its_slot_migrates() {
    let cluster = RedisCluster::start(programs().last().unwrap(), false).unwrap();
    let mut nodes: Vec<_> = cluster.nodes.iter().map(|node| node.connect().unwrap()).collect();
    let create = |redis| RedisFilter::create_with(redis, "f", window(HOUR), DEFAULTS).ok();
    let (owner, filter) =
        nodes.iter_mut().map(create).enumerate().find_map(|(at, made)| Some((at, made?))).unwrap();
    let other: String = cmd("CLUSTER").arg("MYID").query(&mut nodes[(owner + 1) % 3]).unwrap();
    let redis = &mut nodes[owner];
    let slot: u16 = cmd("CLUSTER").arg("KEYSLOT").arg("f").query(redis).unwrap();
    cmd("CLUSTER").arg("SETSLOT").arg(slot).arg("MIGRATING").arg(other).exec(redis).unwrap();
    let added = filter.add(redis, 1).is_ok();
    cmd("CLUSTER").arg("SETSLOT").arg(slot).arg("STABLE").exec(redis).unwrap();
    assert_eq!(filter.contains(redis, 1).unwrap(), added);
}

#[test]
fn a_denied_expiry_leaves_no_layer_behind() {
    on_each_server(|_, redis| {
        cmd("ACL").arg(&["SETUSER", "default", "-pexpire"]).exec(redis).unwrap();
        let options = Options { ttl: Some(HOUR), lease: None };
        assert_fails(RedisFilter::create_with(redis, "f", growing(), options), Denied);
        assert!(key_names(redis, "*").is_empty());
    });
}
