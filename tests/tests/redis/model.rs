//! Operations that interleave request by request, at random, while keys are evicted, leases end
//! and the network misbehaves. Whatever happens, no handle may deny a key whose add succeeded.
//!
//! Keys are numbered as their adds begin. A source gives those that have begun when it is
//! called, so any later key survives only if the rebuild captures it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use bloomwire::remote::{Outcome, RedisResult, RemoteFilter, Request};
use bloomwire::{Params, RedisFilter};
use redis::{Commands, Connection};

use crate::stepping::{Delivery, Run, SEEDED, deliver, hashes};
use crate::support::*;

const SEEDS_A_SERVER: u64 = 16;
const STEPS: usize = 1500;
const CALLERS: usize = 4;

struct Call {
    name: &'static str,
    run: Run,
    /// Owed from the moment that it succeeds.
    adds: Range<u64>,
}

#[derive(Default)]
struct World {
    shards: u32,
    handles: Vec<RemoteFilter>,
    calls: Vec<Call>,
    begun: u64,
    owed: Vec<u64>,
    /// Copies of requests, held up on connections that their clients gave up on.
    delayed: Vec<Request>,
    successes: BTreeMap<&'static str, usize>,
}

impl World {
    fn params(&self) -> Params {
        let shapes = [(20_000, 1e-3), (20_000, 1e-6), (50_000, 1e-4), (150_000, 1e-4)];
        let (capacity, rate) = fastrand::choice(shapes).unwrap();
        Params::plan(capacity, rate, Some(self.shards)).unwrap()
    }

    fn handle(&self) -> Option<RemoteFilter> {
        let back = if fastrand::u8(..8) == 0 { fastrand::usize(..4) } else { 0 };
        self.handles.iter().nth_back(back).cloned()
    }

    fn new_keys(&mut self, count: u64) -> Range<u64> {
        self.begun += count;
        self.begun - count..self.begun
    }

    fn begin(&mut self) {
        let (params, first) = (self.params(), self.begun);
        let (name, run) = match (fastrand::u8(..20), self.handle()) {
            (0, _) => {
                let local = Arc::new(filter_of(params, 0..self.begun));
                ("publish", Run::new(RemoteFilter::publish(b"f", local, DEFAULTS, SEEDED)))
            }
            (1..3, _) | (_, None) => {
                ("create", Run::new(RemoteFilter::create(b"f", params, DEFAULTS, true, SEEDED)))
            }
            (3..5, Some(filter)) => ("rebuild", Run::new(filter.rebuild(None, None, DEFAULTS))),
            (5..7, Some(filter)) => {
                let (capacity, rate) = (Some(params.capacity()), Some(params.error_rate()));
                ("resize", Run::new(filter.rebuild(capacity, rate, DEFAULTS)))
            }
            (7..9, Some(filter)) => {
                let local = Arc::new(filter_of(filter.params(), self.new_keys(20)));
                ("merge", Run::new(filter.merge(local)))
            }
            (9, Some(filter)) => {
                let keys = self.new_keys(300 * u64::from(self.shards));
                ("update", Run::new(filter.update(hashes(keys))))
            }
            (10..12, Some(filter)) => {
                let keys = self.owed.iter().rev().take(fastrand::choice([50, 5000]).unwrap());
                ("contains", Run::new(filter.contains_many(hashes(keys.copied()))))
            }
            (_, Some(filter)) => {
                let keys = self.new_keys(fastrand::u64(1..20));
                ("add", Run::new(filter.add_many(hashes(keys))))
            }
        };
        // A publish replaces keys by design, until it has begun to capture them.
        let may_be_replaced = self.calls.iter().any(|call| call.name == "publish");
        let adds = if may_be_replaced { 0..0 } else { first..self.begun };
        self.calls.push(Call { name, run, adds });
    }

    fn advance(&mut self, redis: &mut Connection, index: usize, delivery: Delivery) {
        let run = &mut self.calls[index].run;
        let result = run.step(redis, delivery, 0..self.begun);
        if let Delivery::Twice | Delivery::ReplyLost = delivery {
            self.delayed.extend(run.last.take());
        }
        let Some(result) = result else { return };
        let call = self.calls.swap_remove(index);
        let Ok(outcome) = result else { return };
        *self.successes.entry(call.name).or_default() += 1;
        self.owed.extend(call.adds);
        match outcome {
            Outcome::Filter(filter) => self.handles.push(filter),
            Outcome::Answers(found) if call.name == "contains" => assert!(!found.contains(&false)),
            _ => {}
        }
    }

    fn check(&self, redis: &mut Connection, filter: &RemoteFilter) -> RedisResult<()> {
        let mut run = Run::new(filter.contains_many(hashes(self.owed.iter().copied())));
        let Outcome::Answers(found) = run.finish(redis, Delivery::Once, 0..0)? else { panic!() };
        assert_eq!(self.owed.iter().zip(found).find(|(_, found)| !found), None);
        Ok(())
    }

    fn step(&mut self, redis: &mut Connection) {
        if self.calls.len() < CALLERS {
            self.begin();
        }
        let index = fastrand::usize(..self.calls.len());
        match fastrand::u16(..1000) {
            0..2 => remove_one(redis, "*"),
            2..12 => remove_one(redis, "*:staging:*"),
            12..15 => drop(self.calls.swap_remove(index)),
            15..20 => self.advance(redis, index, Delivery::RequestLost),
            20..25 => self.advance(redis, index, Delivery::ReplyLost),
            25..45 => {
                assert_nothing_leaks(redis);
                _ = self.handle().map(|filter| self.check(redis, &filter));
            }
            45..100 if !self.delayed.is_empty() => {
                let request = self.delayed.swap_remove(fastrand::usize(..self.delayed.len()));
                _ = deliver(redis, &request, Delivery::Once);
            }
            100..200 => self.advance(redis, index, Delivery::Twice),
            _ => self.advance(redis, index, Delivery::Once),
        }
    }

    /// Once the callers have stopped and their leases have ended, the name can be put right.
    fn recover(&mut self, redis: &mut Connection) {
        self.calls.clear();
        self.handles.iter().for_each(|filter| _ = self.check(redis, filter));
        key_names(redis, "*:staging:*").iter().for_each(|name| redis.del(name).unwrap());
        let local = filter_of(self.params(), 0..self.begun);
        let filter = RedisFilter::publish(redis, "f", &local, DEFAULTS).unwrap();
        assert_eq!(filter.snapshot(redis).unwrap(), local);
        assert_eq!(key_names(redis, "*").len(), self.shards as usize);
        filter.delete(redis).unwrap();
    }
}

fn remove_one(redis: &mut Connection, pattern: &str) {
    if let Some(name) = fastrand::choice(key_names(redis, pattern)) {
        let () = redis.del(name).unwrap();
    }
}

#[test]
fn no_interleaving_loses_a_key() {
    let mut successes = BTreeMap::new();
    for (program, first) in programs().zip((0..).step_by(SEEDS_A_SERVER as usize)) {
        let server = bloomwire_tests::RedisServer::start_with(program, &[]).unwrap();
        let redis = &mut server.connect().unwrap();
        for seed in first..first + SEEDS_A_SERVER {
            println!("seed {seed}");
            fastrand::seed(seed);
            let mut world = World { shards: fastrand::u32(1..4), successes, ..World::default() };
            (0..STEPS).for_each(|_| world.step(redis));
            world.recover(redis);
            successes = world.successes;
        }
    }
    println!("{successes:?}");
    assert!(successes.len() == 8 && successes.values().all(|&count| count >= 10));
}
