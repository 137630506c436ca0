//! Filters and the guard in the Redis on port `REDIS_PORT`. Prints rows for the report.

use std::cell::Cell;
use std::time::Duration;

use bloomwire::guard::{Digest, Guard};
use bloomwire::remote::Options;
use bloomwire::{Params, RedisFilter, RedisGuard};
use bloomwire_benches::race::{ERROR_RATE, OURS, count, race, timed};
use bloomwire_benches::{Workload, url};
use redis::Connection;

/// The keys that a filter holds before it is timed, which give a growing one several layers.
const HELD: usize = 100_000;
const CALLS_A_TURN: usize = 500;
const BATCH: usize = 1000;
const BATCHES_A_TURN: usize = 10;
const ROUND_TRIP: &str = "floor: one round trip";

/// Gives keys that have not been used yet.
struct Unused(Cell<u64>);

impl Unused {
    fn take(&self, count: usize) -> Vec<String> {
        let first = self.0.replace(self.0.get() + count as u64);
        (first..self.0.get()).map(url).collect()
    }
}

fn pings(redis: &mut Connection, count: usize) -> Duration {
    timed(|| (0..count).for_each(|_| redis::cmd("PING").exec(redis).unwrap()))
}

fn measure_filter(redis: &mut Connection, kind: &str, params: Params, unused: &Unused) {
    let filter = RedisFilter::create_with(redis, kind, params, Options::default()).unwrap();
    let Workload { added, probes } = Workload::new(HELD, url);
    filter.update(redis, &added).unwrap();
    let checked = |redis: &mut Connection, keys: &[String], time| {
        assert!(!filter.contains_many(redis, keys).unwrap().contains(&false), "{kind} lost a key");
        time
    };
    let add = |redis: &mut Connection| {
        let keys = unused.take(CALLS_A_TURN);
        let time = timed(|| count(&keys, |key| filter.add(redis, key).unwrap()));
        checked(redis, &keys, time)
    };
    let look_up = |redis: &mut Connection| {
        timed(|| count(&probes[..CALLS_A_TURN], |key| filter.contains(redis, key).unwrap()))
    };
    let add_batches = |redis: &mut Connection| {
        let keys = unused.take(BATCHES_A_TURN * BATCH);
        let time =
            timed(|| keys.chunks(BATCH).for_each(|keys| filter.update(redis, keys).unwrap()));
        checked(redis, &keys, time)
    };
    let look_up_batches = |redis: &mut Connection| {
        let batches = probes.chunks(BATCH).take(BATCHES_A_TURN);
        timed(|| batches.for_each(|keys| _ = filter.contains_many(redis, keys).unwrap()))
    };
    let mut measure = |call, mode, calls, size, run: &dyn Fn(&mut Connection) -> Duration| {
        let case = format!("Rust on Redis\turls\t1M\t{call}\t{mode}, {kind}");
        race(
            &case,
            calls * size,
            redis,
            &[(OURS, run), (ROUND_TRIP, &|redis| pings(redis, calls))],
        );
    };
    measure("add", "one", CALLS_A_TURN, 1, &add);
    measure("lookup", "one", CALLS_A_TURN, 1, &look_up);
    measure("add", "batch of 1,000", BATCHES_A_TURN, BATCH, &add_batches);
    measure("lookup", "batch of 1,000", BATCHES_A_TURN, BATCH, &look_up_batches);
    filter.delete(redis).unwrap();
}

fn measure_guard(redis: &mut Connection, unused: &Unused) {
    let (guard, window) = (RedisGuard::new("bench"), Guard::DEFAULT_WINDOW);
    let all_first = |is_first: &mut dyn FnMut(&String) -> bool| {
        let keys = unused.take(CALLS_A_TURN);
        timed(|| assert_eq!(count(&keys, is_first), keys.len()))
    };
    let first = |redis: &mut Connection| {
        all_first(&mut |key| guard.first(redis, Digest::of(key), window).unwrap())
    };
    let set = |redis: &mut Connection| {
        all_first(&mut |key| {
            let mut set = redis::cmd("SET");
            set.arg(key).arg(1).arg("NX").arg("PX").arg(window.as_millis() as u64);
            set.query(redis).unwrap()
        })
    };
    race(
        "Rust on Redis\turls\t-\tfirst\tone",
        CALLS_A_TURN,
        redis,
        &[
            (OURS, &first),
            ("baseline: SET NX PX", &set),
            (ROUND_TRIP, &|redis| pings(redis, CALLS_A_TURN)),
        ],
    );
}

fn main() {
    let port = std::env::var("REDIS_PORT").expect("REDIS_PORT is not set");
    let client = redis::Client::open(format!("redis://127.0.0.1:{port}/")).unwrap();
    let redis = &mut client.get_connection().unwrap();
    let unused = Unused(Cell::new(2 * HELD as u64));
    println!("# Rust on Redis: redis-rs over loopback, on filters that start with {HELD} keys");
    for (kind, params) in [
        ("fixed", Params::new(1_000_000, ERROR_RATE)),
        ("growing", Params::growing(Params::DEFAULT_INITIAL_CAPACITY, ERROR_RATE)),
        ("window", Params::window(1_000_000, ERROR_RATE, Duration::from_secs(3600))),
    ] {
        measure_filter(redis, kind, params.unwrap(), &unused);
    }
    measure_guard(redis, &unused);
}
