//! `create`, `publish` and `rebuild`, beside other callers.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use bloomwire::remote::{Environment, RedisError, RedisErrorKind::*, RemoteFilter};
use bloomwire::{ErrorKind, Params, RedisFilter};
use redis::Commands;

use crate::stepping::{Delivery, Run};
use crate::support::*;

#[test]
fn one_racer_fills_a_new_filter_and_nobody_sees_it_half_full() {
    on_each_server(|server, redis| {
        let (fills, barrier) = (AtomicU64::new(0), Barrier::new(8));
        let source = || {
            fills.fetch_add(1, SeqCst);
            assert_fails(RedisFilter::open(&mut server.connect().unwrap(), "f"), Missing);
            rows(0..20_000)
        };
        let race = || {
            let redis = &mut server.connect().unwrap();
            barrier.wait();
            let filter =
                RedisFilter::create_from(redis, "f", sharded(3), DEFAULTS, source).unwrap();
            assert_has(redis, &filter, 0..20_000);
        };
        thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(race)));
        assert_eq!(fills.into_inner(), 1);
        assert_eq!(RedisFilter::create(redis, "f", 5, 0.5).unwrap().params(), sharded(3));
        assert_eq!(key_names(redis, "*"), ["f", "f:shard:1", "f:shard:2"]);
    });
}

#[test]
fn handles_follow_a_publish_at_another_size() {
    on_each_server(|_, redis| {
        let filter = filled(redis, 3);
        for (capacity, rate) in [(500_000, 1e-9), (300, 0.01)] {
            let params = Params::plan(capacity, rate, Some(3)).unwrap();
            RedisFilter::publish(redis, "f", &filter_of(params, 5000..5100), DEFAULTS).unwrap();
            filter.add_many(redis, 5100..5200).unwrap();
            assert_eq!(filter.params(), params);
            assert_eq!(filter.snapshot(redis).unwrap(), filter_of(params, 5000..5200));
        }
        for params in [sharded(2), sharded(3).with_seed(1)] {
            let published = RedisFilter::publish(redis, "f", &filter_of(params, 0..1), DEFAULTS);
            assert_fails(published, Filter(ErrorKind::Incompatible));
        }
        assert_has(redis, &filter, 5000..5200);
    });
}

#[test]
fn a_rebuild_holds_its_source_and_what_was_added_meanwhile_and_no_more() {
    on_each_server(|server, redis| {
        let (filter, other) = (filled(redis, 3), &mut server.connect().unwrap());
        for (capacity, rate) in [(None, None), (Some(90_000), Some(0.01))] {
            let writer = RedisFilter::open(other, "f").unwrap();
            let local = filter_of(writer.params(), 9000..9100);
            let source = || {
                assert!(writer.add(other, 5000).is_ok());
                writer.add_many(other, 5001..5100).unwrap();
                writer.update(other, 5100..9000).unwrap();
                if capacity.is_some() {
                    assert_fails(writer.merge(other, &local), Busy);
                    writer.update(other, 9000..9100).unwrap();
                } else {
                    writer.merge(other, &local).unwrap();
                }
                assert_fails(writer.rebuild(other, None, None, DEFAULTS, || rows(0..0)), Busy);
                assert_fails(RedisFilter::publish(other, "f", &local, DEFAULTS), Busy);
                rows(4000..5000)
            };
            filter.rebuild(redis, capacity, rate, DEFAULTS, source).unwrap();
            assert_eq!(filter.params().capacity(), capacity.unwrap_or(20_000));
            assert_eq!(writer.snapshot(other).unwrap(), filter_of(filter.params(), 4000..9100));
        }
    });
}

#[test]
fn rebuilds_under_load_give_no_error_and_lose_no_key() {
    on_each_server(|server, redis| {
        let (filter, stored) = (filled(redis, 3), AtomicU64::new(1000));
        thread::scope(|scope| {
            let load = scope.spawn(|| {
                let redis = &mut server.connect().unwrap();
                let filter = RedisFilter::open(redis, "f").unwrap();
                for _ in 0..200 {
                    let start = stored.fetch_add(10, SeqCst);
                    filter.add_many(redis, start..start + 10).unwrap();
                    assert_has(redis, &filter, 0..start + 10);
                }
            });
            for round in 0.. {
                // One rebuild for each round of the load at most, however slowly that runs.
                let seen = stored.load(SeqCst);
                let capacity = Some(20_000 + round % 3 * 10_000);
                let source = || rows(0..stored.load(SeqCst));
                filter.rebuild(redis, capacity, None, DEFAULTS, source).unwrap();
                eventually(|| (stored.load(SeqCst) > seen || load.is_finished()).then_some(()));
                if load.is_finished() {
                    break;
                }
            }
        });
        assert_has(redis, &filter, 0..3000);
    });
}

#[test]
fn a_source_that_fails_leaves_the_filter_as_it_was() {
    on_each_server(|_, redis| {
        let source = || [Ok(1), Err("the database is down")];
        let created = RedisFilter::create_from(redis, "f", sharded(3), DEFAULTS, source);
        assert!(created.unwrap_err().to_string().ends_with("the database is down"));
        assert_eq!(key_names(redis, "*"), [""; 0]);
        let filter = filled(redis, 3);
        assert_fails(filter.rebuild(redis, Some(99), None, DEFAULTS, source), Failed);
        assert_eq!(key_names(redis, "*").len(), 3);
        filter.add_many(redis, 1000..1100).unwrap();
        assert_eq!(filter.snapshot(redis).unwrap(), filter_of(sharded(3), 0..1100));
    });
}

#[test]
fn an_abandoned_rebuild_expires_and_can_never_finish_late() {
    on_each_server(|_, redis| {
        let filter = filled(redis, 3);
        let mut stalled = Run::new(filter.remote().rebuild(Some(50_000), None, DEFAULTS));
        while !stalled.has_read_source() {
            stalled.step(redis, Delivery::Once, 0..1000);
        }
        filter.add_many(redis, 1000..1100).unwrap();
        let staged = key_names(redis, "*:staging:*");
        assert_eq!(staged.len(), 3);
        for name in staged {
            assert!((1..=300).contains(&redis.ttl::<_, i64>(&name).unwrap()));
            let () = redis.pexpire(name, 1).unwrap();
        }
        eventually(|| (key_names(redis, "*").len() == 3).then_some(()));
        filter.add_many(redis, 1100..1200).unwrap();
        let next = filter.rebuild(redis, None, None, DEFAULTS, || rows(0..1200));
        let late = stalled.finish(redis, Delivery::Once, 0..0);
        assert!(matches!((next, late), (Ok(()), Err(RedisError::LeaseLost { .. }))));
        assert_eq!(filter.snapshot(redis).unwrap(), filter_of(sharded(3), 0..1200));
    });
}

#[test]
fn delete_takes_an_abandoned_rebuild_with_it() {
    on_each_server(|_, redis| {
        let filter = filled(redis, 3);
        let mut stalled = Run::new(filter.remote().rebuild(None, None, DEFAULTS));
        while !stalled.has_read_source() {
            stalled.step(redis, Delivery::Once, 0..1000);
        }
        filter.delete(redis).unwrap();
        assert_eq!(key_names(redis, "*"), [""; 0]);
        assert_fails(stalled.finish(redis, Delivery::Once, 0..0), Busy);
        assert_eq!(key_names(redis, "*"), [""; 0]);
    });
}

#[test]
fn a_long_upload_renews_its_lease_as_it_goes() {
    on_each_server(|_, redis| {
        let local = filter_of(Params::new(4_000_000, 0.001).unwrap(), 0..10_000);
        let environment = Environment { now: slow_clock, ..Environment::SYSTEM };
        let mut run = Run::new(RemoteFilter::publish(b"f", Arc::new(local), DEFAULTS, environment));
        let mut renewals = 0;
        while run.step(redis, Delivery::Once, 0..0).is_none() {
            for name in key_names(redis, "*:staging:*") {
                renewals += u32::from(redis.ttl::<_, i64>(&name).unwrap() <= 300);
                let () = redis.expire(name, 9000).unwrap();
            }
        }
        assert!(renewals >= 7, "{renewals} for 7 MiB");
    });
}

/// A minute passes between any two readings.
fn slow_clock() -> Duration {
    static SECONDS: AtomicU64 = AtomicU64::new(0);
    Duration::from_secs(SECONDS.fetch_add(60, SeqCst))
}
