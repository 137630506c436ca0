//! Short, right uses of the C interface, with their replies recorded from a real server.

use bloomwire_c::{BLOOMWIRE_STEP_KEYS, BLOOMWIRE_STEP_SEND};
use bloomwire_tests::RedisServer;
use redis::Connection;

use crate::c::{Host, calls, check};
use crate::put_piece;

/// A script is calls with commas between: each a name, and the first bytes of its arguments.
/// `run` drives the first operation to its end.
const PARAMS: [&str; 7] =
    ["plan", "plan 0 3", "growing 0 3", "window", "redisson", "spring_recipe", "guava"];

const IN_MEMORY: [&str; 10] = [
    "add, contains, add 1, contains 1, add 2, contains 2, add 3, contains 3, add 4, contains 4",
    "add_many 0 0 6, contains_many 0 0 1, update 0 0 2, contains_many 0 0 3",
    "add_many 1, contains_many 1 0 2, update 1 0 1",
    "update 0 0 0 41, inspect, describe, clear, free",
    "add, copy 0 1, add 1 1 9, combine 0 0 1, combine 2 0 1, combine 1 1 0",
    "update, export, import",
    "update, export 1, import 1",
    "update, export 2, import 2",
    "positions",
    "new, add",
];

/// Each follows an open.
const IN_REDIS: [&str; 9] = [
    "on_keys, run, take 2, redis_params",
    "on_keys 1, keys, let_go 1, run, take 2 0 0 7",
    "on_keys 2, run, let_go",
    "on_filter, run, take 1, contains",
    "on_filter 1, run, take 3",
    "on_filter 4, run, on_filter 2, run, take 4",
    "on_filter 3, run",
    "with_params, on_filter 5, free, run",
    "on_filter 6, run",
];

const ON_A_FREE_NAME: [&str; 4] = [
    "create, run, take",
    "create 0 1, run, take",
    "create 1, run, take",
    "with_params, publish, free, run, take",
];

const ON_A_GUARD: [&str; 3] = [
    "on_guard, let_go 2, run, take 2 0 0 2",
    "on_guard 1, run, take 5, on_guard 2, run, on_guard 3, run, on_guard 1, run, take 5",
    "on_guard 1, run, take 5, on_guard 4, run",
];

struct Recorder<'a> {
    redis: &'a mut Connection,
    host: Host,
    seed: Vec<u8>,
}

impl Recorder<'_> {
    fn call(&mut self, name: &str, arguments: &[u8]) {
        let index = calls().position(|call| call.0 == name).expect("there is such a call") as u8;
        self.seed.push(index);
        put_piece(&mut self.seed, arguments);
        self.host.call(index, arguments);
    }

    fn run(&mut self) {
        let mut has_given_keys = false;
        loop {
            self.call("step", &[]);
            match self.host.operations[0].step.take() {
                Some((BLOOMWIRE_STEP_SEND, requests)) => {
                    for (words, index) in requests.iter().zip(1..) {
                        let reply = redis::Cmd::new().arg(words).query::<Vec<u8>>(self.redis);
                        let start = [0, index, reply.is_err().into(), 0];
                        let reply = reply.unwrap_or_else(|error| error.to_string().into());
                        self.call("reply", &[&start[..], &reply].concat());
                    }
                }
                Some((BLOOMWIRE_STEP_KEYS, _)) if has_given_keys => self.call("end_keys", &[]),
                Some((BLOOMWIRE_STEP_KEYS, _)) => {
                    self.call("keys", &[]);
                    has_given_keys = true;
                }
                _ => return,
            }
        }
    }
}

fn record(redis: &mut Connection, script: &str) -> Vec<u8> {
    let mut recorder = Recorder { redis, host: Host::default(), seed: Vec::new() };
    for call in script.split(", ") {
        let mut words = call.split(' ');
        match words.next().unwrap() {
            "run" => recorder.run(),
            name => {
                recorder.call(name, &words.map(|word| word.parse().unwrap()).collect::<Vec<_>>())
            }
        }
    }
    recorder.seed
}

/// A RedisBloom dump of one layer: 64 bits, for 4 keys with 2 hashes.
fn redisbloom_call() -> String {
    let words =
        |words: &[u64]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let chain = [words(&[0]), [1u32, 5, 2].map(u32::to_le_bytes).concat()];
    let layer = [
        words(&[8, 64, 0, 0.01f64.to_bits(), 16f64.to_bits()]),
        2u32.to_le_bytes().into(),
        words(&[4]),
        vec![0],
    ];
    let header = [chain.concat(), layer.concat()].concat();
    let arguments =
        [&[2, 0, 2, 0, header.len() as u8 + 1], &header[..], &[10, 0, 9], &[0; 8]].concat();
    arguments.iter().fold("from_redisbloom".into(), |call, byte| format!("{call} {byte}"))
}

pub fn seeds() -> Vec<Vec<u8>> {
    let server = RedisServer::start().unwrap();
    let redis = &mut server.connect().unwrap();
    let mut seeds = Vec::new();
    // Not every kind has every call, and a reply that echoes a random token does not play back.
    let mut add = |before: &str, script: &str| {
        redis::cmd("FLUSHALL").exec(redis).unwrap();
        record(redis, before);
        seeds.extend(Some(record(redis, script)).filter(|seed| check(seed)));
    };
    for (params, open) in PARAMS.into_iter().zip([0, 0, 0, 0, 1, 2, 0]) {
        let publish = format!("{params}, with_params, update, publish, run");
        IN_MEMORY.iter().for_each(|calls| add(params, &format!("{params}, with_params, {calls}")));
        IN_REDIS.iter().for_each(|calls| {
            add(&publish, &format!("open {open}, run, take, redis_params, {calls}"))
        });
        ON_A_FREE_NAME.iter().for_each(|calls| add(params, &format!("{params}, {calls}")));
    }
    for guard in ["guard", "guard 1"] {
        ON_A_GUARD.iter().for_each(|calls| add(guard, &format!("{guard}, {calls}")));
    }
    add("plan", "with_params, add, save, load 0 0 0 1, load 1 0 0 2, settings");
    add("plan", &format!("{}, add, inspect", redisbloom_call()));

    let mut unused: Vec<_> = calls().map(|call| call.0).zip(0..).collect();
    for mut seed in seeds.iter().map(Vec::as_slice) {
        while let Some(&index) = seed.split_off_first() {
            crate::take_piece(&mut seed);
            unused.retain(|call| call.1 != index);
        }
    }
    assert!(unused.is_empty(), "no seed has these calls: {unused:?}");
    seeds
}
