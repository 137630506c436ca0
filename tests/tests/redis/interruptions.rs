//! Every operation, cut short, failed or garbled at each of its requests in turn.

use std::sync::Arc;

use bloomwire::RedisFilter;
use bloomwire::remote::{Outcome, RedisError, RedisErrorKind, RedisResult, RemoteFilter};
use redis::{Commands, Connection};

use crate::stepping::{Delivery, Run, SEEDED, hashes};
use crate::support::*;

const SHARDS: u32 = 2;

struct Case {
    name: &'static str,
    start: fn(&RemoteFilter) -> Run,
    /// If it succeeds, "f" has the keys below this.
    keys: u64,
}

const fn case(name: &'static str, keys: u64, start: fn(&RemoteFilter) -> Run) -> Case {
    Case { name, start, keys }
}

fn local() -> Arc<bloomwire::BloomFilter> {
    Arc::new(filter_of(sharded(SHARDS), 0..2000))
}

const CASES: [Case; 13] = [
    case("open", 1000, |_| Run::new(RemoteFilter::open(b"f", SEEDED))),
    case("create", 1000, |_| {
        Run::new(RemoteFilter::create(b"new", sharded(SHARDS), DEFAULTS, true, SEEDED))
    }),
    case("publish", 2000, |_| Run::new(RemoteFilter::publish(b"f", local(), DEFAULTS, SEEDED))),
    case("rebuild", 2000, |f| Run::new(f.rebuild(Some(30_000), None, DEFAULTS))),
    case("rebuild in chunks", 2000, |f| Run::new(f.rebuild(Some(700_000), None, DEFAULTS))),
    case("merge", 2000, |f| Run::new(f.merge(local()))),
    case("add", 1100, |f| Run::new(f.add_many(hashes(1000..1100)))),
    case("update", 2000, |f| Run::new(f.update(hashes(1000..2000)))),
    case("contains", 1000, |f| Run::new(f.contains_many(hashes(0..100)))),
    case("contains in bulk", 1000, |f| Run::new(f.contains_many(hashes(0..1000)))),
    case("snapshot", 1000, |f| Run::new(f.snapshot())),
    case("stats", 1000, |f| Run::new(f.stats())),
    case("expire", 1000, |f| Run::new(f.expire(Some(HOUR)))),
];

/// Empties the server but for "f", and gives that and the case's operation on it.
fn begin(redis: &mut Connection, case: &Case) -> (RedisFilter, Run) {
    let () = redis.flushall().unwrap();
    let filter = filled(redis, SHARDS);
    let run = (case.start)(filter.remote());
    (filter, run)
}

/// `result` is `None` for an operation whose own keys are not owed.
fn check(
    redis: &mut Connection,
    case: &Case,
    filter: &RedisFilter,
    result: Option<RedisResult<Outcome>>,
) {
    let went_back = matches!(filter.contains_many(redis, 0..100), Err(RedisError::WentBack { .. }));
    assert!(!went_back || result.is_none());
    let filter = &if went_back { RedisFilter::open(redis, "f").unwrap() } else { filter.clone() };
    assert_has(redis, filter, 0..if matches!(result, Some(Ok(_))) { case.keys } else { 1000 });
    assert_nothing_leaks(redis);
    match result {
        Some(Ok(Outcome::Answers(found))) if case.name != "add" => assert!(!found.contains(&false)),
        Some(Ok(Outcome::Snapshot(copy))) => assert_eq!(copy, filter_of(sharded(SHARDS), 0..1000)),
        _ => {}
    }
    match RedisFilter::open(redis, "new") {
        Ok(new) => assert_has(redis, &new, 0..2000),
        Err(error) => assert_eq!(error.kind(), RedisErrorKind::Missing),
    }
    filter.add_many(redis, 5000..5020).unwrap();
    assert_has(redis, filter, 5000..5020);
}

/// Calls `interrupt` on each case after 0, 1, 2 and so on steps, until the case ends sooner.
fn at_every_step(
    redis: &mut Connection,
    interrupt: impl Fn(&mut Connection, Run) -> Option<RedisResult<Outcome>>,
) {
    fastrand::seed(1);
    for case in &CASES {
        for steps in 0.. {
            let (filter, mut run) = begin(redis, case);
            if (0..steps).any(|_| run.step(redis, Delivery::Once, 0..2000).is_some()) {
                break;
            }
            println!("{} after {steps} steps", case.name);
            let result = interrupt(redis, run);
            check(redis, case, &filter, result);
        }
    }
}

fn misdeliver(redis: &mut Connection, mut run: Run, delivery: Delivery) -> RedisResult<Outcome> {
    run.step(redis, delivery, 0..2000).unwrap_or_else(|| run.finish(redis, Delivery::Once, 0..2000))
}

#[test]
fn every_request_may_be_sent_twice() {
    on_each_server(|_, redis| {
        for case in &CASES {
            let (filter, mut run) = begin(redis, case);
            let outcome = run.finish(redis, Delivery::Twice, 0..2000).expect(case.name);
            check(redis, case, &filter, Some(Ok(outcome)));
            assert_eq!(key_names(redis, "*:staging:*"), [""; 0]);
        }
    });
}

#[test]
fn an_operation_may_be_dropped_or_cut_off_at_any_step() {
    on_each_server(|_, redis| {
        at_every_step(redis, |_, _| None);
        at_every_step(redis, |redis, mut run| {
            Some(run.finish(redis, Delivery::RequestLost, 0..2000))
        });
    });
}

#[test]
fn one_lost_request_or_reply_leaves_no_key_behind() {
    on_each_server(|_, redis| {
        for delivery in [Delivery::RequestLost, Delivery::ReplyLost] {
            at_every_step(redis, |redis, run| {
                let result = misdeliver(redis, run, delivery);
                assert_eq!(key_names(redis, "*:staging:*"), [""; 0]);
                assert!([0, SHARDS as usize].contains(&key_names(redis, "new*").len()));
                Some(result)
            });
        }
    });
}

/// A replica that lacks the last writes takes over, and the client carries on with it unawares.
#[test]
fn a_failover_at_any_step_loses_no_replicated_key() {
    on_each_server(|_, redis| {
        at_every_step(redis, |redis, mut run| {
            let mut roll_back = redis::pipe();
            roll_back.flushall();
            for name in key_names(redis, "*") {
                let ttl = redis.pttl::<_, i64>(&name).unwrap().max(0);
                let value: Vec<u8> = redis::cmd("DUMP").arg(&name).query(redis).unwrap();
                roll_back.cmd("RESTORE").arg((name, ttl, value));
            }
            let is_over = (0..2).any(|_| run.step(redis, Delivery::Once, 0..2000).is_some());
            roll_back.exec(redis).unwrap();
            if !is_over {
                _ = run.finish(redis, Delivery::Once, 0..2000);
            }
            None
        });
    });
}

const GARBLERS: [fn(Vec<u8>) -> Vec<u8>; 8] = [
    |_| Vec::new(),
    |_| b"+".to_vec(),
    |_| b"!".to_vec(),
    |_| b"~".to_vec(),
    |reply| reply[..reply.len() - 1].to_vec(),
    |reply| [&reply[..], b"\0"].concat(),
    // A client that decodes replies as text.
    |reply| String::from_utf8_lossy(&reply).as_bytes().to_vec(),
    |_| [b'+'].into_iter().chain((0..fastrand::u8(..60)).map(|_| fastrand::u8(..))).collect(),
];

#[test]
fn a_garbled_reply_is_never_a_wrong_answer() {
    // What is made of a reply does not depend on the server.
    let server = bloomwire_tests::RedisServer::start().unwrap();
    let redis = &mut server.connect().unwrap();
    for garbled in GARBLERS.map(Delivery::Garbled) {
        at_every_step(redis, |redis, run| Some(misdeliver(redis, run, garbled)));
        for case in &CASES {
            let (filter, mut run) = begin(redis, case);
            let result = run.finish(redis, garbled, 0..2000);
            check(redis, case, &filter, Some(result));
        }
    }
}
