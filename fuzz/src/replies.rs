//! What Redis replies. An input picks a filter and a call, and then has each reply in turn.

use std::sync::Arc;
use std::time::Duration;

use bloomwire::guard::{Claim, Digest, Guard};
use bloomwire::remote::{
    Environment, Input, Operation, Options, Owner, RedisResult, RemoteFilter, Reply, Request, Step,
};
use bloomwire::{BloomFilter, Codec, Funnel, KeyType, Params};
use bloomwire_tests::RedisServer;

use crate::works::assert_works;
use crate::{mend_checks, put_piece, take_byte, take_piece};

const KINDS: u8 = 6;
const CALLS: u8 = 14;
const NAME: &[u8] = b"f";
const MINUTE: Duration = Duration::from_secs(60);
/// Seeded, so that a recorded conversation fits when it is played back.
const ENVIRONMENT: Environment =
    Environment { now: || Duration::ZERO, fill_randomly: fastrand::fill };

struct Host<Send>(Send);

impl<Send: FnMut(&Request) -> Reply> Host<Send> {
    fn run<T>(&mut self, mut operation: Operation<'_, T>) -> RedisResult<T> {
        let (mut input, mut has_given_keys) = (Input::Nothing, false);
        for _ in 0..100_000 {
            input = match operation.resume(input) {
                Step::Send(requests) => Input::Replies(requests.iter().map(&mut self.0).collect()),
                Step::Keys { .. } if std::mem::replace(&mut has_given_keys, true) => {
                    Input::SourceEnded
                }
                Step::Keys { params } => Input::Hashes(hashes(params, 10)?),
                Step::Wait(_) => Input::Nothing,
                Step::Done(result) => return result,
            };
        }
        panic!("the operation never ends")
    }

    fn converse(&mut self, kind: u8, call: u8) -> RedisResult<()> {
        fastrand::seed(1);
        let (kind, options) = (kind % KINDS, Options::default());
        let params = match kind {
            0 => Params::new(40, 0.01),
            1 => Params::plan(40, 1e-4, Some(2)),
            2 => Params::growing(4, 0.1),
            3 => Params::window(40, 0.1, 1000 * MINUTE),
            4 => Params::redisson(40, 0.001, Codec::Kryo5, KeyType::Long),
            _ => Params::spring_recipe(40, 0.001, Funnel::Utf8),
        }?;
        let mut local = BloomFilter::with_params(params)?;
        local.update(0..10);
        let local = Arc::new(local);
        let publish = || RemoteFilter::publish(NAME, local.clone(), options, ENVIRONMENT);
        let create =
            |from_source| RemoteFilter::create(NAME, params, options, from_source, ENVIRONMENT);
        let (call, open) =
            (call % CALLS, |owner| RemoteFilter::open_foreign(NAME, owner, 0..5, false));
        if call == 0 {
            return self.run(create(kind < 4)).and_then(|_| self.run(create(false))).map(drop);
        }
        self.run(publish())?;
        let filter = self.run(match kind {
            4 => open(Owner::Redisson { codec: None, key_type: None }),
            5 => open(Owner::SpringRecipe { capacity: 40, error_rate: 0.001, funnel: None }),
            _ => RemoteFilter::open(NAME, ENVIRONMENT),
        })?;
        let keys = |count| hashes(filter.params(), count);
        match call {
            1 => assert_eq!(self.run(filter.add_many(keys(30)?))?.len(), 30),
            2 => assert_eq!(self.run(filter.contains_many(keys(3)?))?.len(), 3),
            3 => assert_eq!(self.run(filter.contains_many(keys(300)?))?.len(), 300),
            4 => self.run(filter.update(keys(300)?))?,
            5 => assert_works(self.run(filter.snapshot())?),
            6 => assert!(!self.run(filter.stats())?.current_error_rate.is_nan()),
            7 => self.run(filter.expire(Some(MINUTE))).and(self.run(filter.ttl())).map(drop)?,
            8 => self.run(filter.merge(local.clone()))?,
            9 => self.run(filter.rebuild(Some(80), None, options))?,
            10 => self.run(filter.delete())?,
            11 | 12 => {
                self.run(if call == 11 { publish() } else { create(false) })?;
                assert_eq!(self.run(filter.add_many(keys(3)?))?.len(), 3);
            }
            _ => self.guard()?,
        }
        Ok(())
    }

    fn guard(&mut self) -> RedisResult<()> {
        let (guard, key) = (Guard::redis(NAME, ENVIRONMENT), Digest::of(7));
        self.run(guard.first(key, MINUTE))?;
        if let Claim::Acquired(ticket) = self.run(guard.claim(key, Digest::none(), MINUTE))? {
            self.run(guard.extend(ticket, MINUTE))?;
            self.run(guard.complete(ticket, b"result".into(), MINUTE))?;
        }
        self.run(guard.claim(key, Digest::none(), MINUTE)).map(drop)
    }
}

fn hashes(params: Params, count: u64) -> RedisResult<Vec<u64>> {
    let mut hashes = Vec::new();
    params.hash_keys(0..count, &mut hashes)?;
    Ok(hashes)
}

/// A reply is a byte that says whether it is an error, and then its text.
pub fn check(mut input: &[u8]) -> bool {
    let (kind, call) = (take_byte(&mut input), take_byte(&mut input));
    let mut host = Host(|_: &Request| {
        if input.is_empty() {
            return Err("the connection was closed".into());
        }
        let (is_error, mut reply) = (take_byte(&mut input) == 1, take_piece(&mut input).to_vec());
        mend_checks(&mut reply);
        if is_error { Err(String::from_utf8_lossy(&reply).into()) } else { Ok(reply) }
    });
    host.converse(kind, call).map_err(|error| assert!(!error.to_string().is_empty())).is_ok()
}

/// Every call on every kind, recorded from a real server.
pub fn seeds() -> Vec<Vec<u8>> {
    let server = RedisServer::start().unwrap();
    let redis = &mut server.connect().unwrap();
    let mut record = |kind, call| {
        let mut seed = vec![kind, call];
        redis::cmd("FLUSHALL").exec(redis).unwrap();
        let mut host = Host(|request: &Request| {
            let mut command = redis::cmd(if request.by_hash { "EVALSHA" } else { "EVAL" });
            command.arg((request.script, request.keys.len(), &request.keys, &request.arguments));
            let reply: Reply = command.query(redis).map_err(|error| error.to_string());
            seed.push(reply.is_err().into());
            put_piece(&mut seed, reply.as_ref().map_or_else(|text| text.as_bytes(), Vec::as_slice));
            reply
        });
        host.converse(kind, call).is_ok().then_some(seed)
    };
    (0..KINDS * CALLS).filter_map(|index| record(index / CALLS, index % CALLS)).collect()
}
