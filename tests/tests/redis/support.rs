//! Servers, connections and checks that the tests share.

use std::convert::Infallible;
use std::fmt::Debug;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use bloomwire::remote::{Options, RedisErrorKind, RedisResult};
use bloomwire::{BloomFilter, Params, RedisFilter};
use bloomwire_tests::RedisServer;
use redis::{Arg, Cmd, Commands, Connection, ConnectionLike, Value};

pub const DEFAULTS: Options = Options { ttl: None, lease: None };
pub const HOUR: Duration = Duration::from_secs(3600);

pub fn programs() -> impl Iterator<Item = PathBuf> {
    let paths = std::env::var_os("REDIS_SERVERS").expect("run by tests/tasks.sh test");
    let paths: Vec<_> = std::env::split_paths(&paths).collect();
    paths.into_iter().inspect(|path| println!("on {}", path.display()))
}

pub fn on_each_server(test: impl Fn(&RedisServer, &mut Connection)) {
    for program in programs() {
        let server = RedisServer::start_with(program, &[]).unwrap();
        test(&server, &mut server.connect().unwrap());
    }
}

pub fn sharded(shards: u32) -> Params {
    Params::plan(20_000, 1e-6, Some(shards)).unwrap()
}

pub fn filter_of(params: Params, keys: Range<u64>) -> BloomFilter {
    let mut filter = BloomFilter::with_params(params).unwrap();
    filter.update(keys);
    filter
}

/// The filter "f", with the keys 0 to 999.
pub fn filled(redis: &mut impl ConnectionLike, shards: u32) -> RedisFilter {
    RedisFilter::create_from(redis, "f", sharded(shards), DEFAULTS, || rows(0..1000)).unwrap()
}

pub fn rows(keys: Range<u64>) -> impl Iterator<Item = Result<u64, Infallible>> {
    keys.map(Ok)
}

#[track_caller]
pub fn assert_has(redis: &mut impl ConnectionLike, filter: &RedisFilter, keys: Range<u64>) {
    let answers = filter.contains_many(redis, keys.clone()).unwrap();
    assert_eq!(keys.zip(answers).find(|(_, found)| !found), None);
}

#[track_caller]
pub fn assert_fails<T: Debug>(result: RedisResult<T>, kind: RedisErrorKind) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
}

pub fn key_names(redis: &mut Connection, pattern: &str) -> Vec<String> {
    let mut names: Vec<String> = redis.keys(pattern).unwrap();
    names.sort();
    names
}

/// No scratch key outlives its script, and every staging key will expire.
#[track_caller]
pub fn assert_nothing_leaks(redis: &mut Connection) {
    for name in key_names(redis, "*") {
        assert!(!name.contains(":left:") && !name.contains(":right:"), "{name} is left");
        assert!(!name.contains(":staging:") || redis.pttl::<_, i64>(&name).unwrap() != -1);
    }
}

#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A client that puts a prefix before each script's key, and counts what it sends.
pub struct Prefixed<C> {
    inner: C,
    prefix: &'static str,
    pub requests: usize,
}

impl<C> Prefixed<C> {
    pub fn new(inner: C, prefix: &'static str) -> Self {
        Self { inner, prefix, requests: 0 }
    }
}

impl<C: ConnectionLike> ConnectionLike for Prefixed<C> {
    fn req_command(&mut self, command: &Cmd) -> redis::RedisResult<Value> {
        let mut prefixed = Cmd::new();
        for (index, word) in command.args_iter().enumerate() {
            let Arg::Simple(word) = word else { panic!("scripts have no cursor") };
            let prefix = if index == 3 { self.prefix } else { "" };
            prefixed.arg([prefix.as_bytes(), word].concat());
        }
        self.requests += 1;
        self.inner.req_command(&prefixed)
    }

    fn supports_pipelining(&self) -> bool {
        false
    }

    fn req_packed_command(&mut self, _: &[u8]) -> redis::RedisResult<Value> {
        panic!("a packed command would miss its prefix")
    }

    fn req_packed_commands(
        &mut self,
        _: &[u8],
        _: usize,
        _: usize,
    ) -> redis::RedisResult<Vec<Value>> {
        panic!("packed commands would miss their prefix")
    }

    fn get_db(&self) -> i64 {
        self.inner.get_db()
    }

    fn check_connection(&mut self) -> bool {
        self.inner.check_connection()
    }

    fn is_open(&self) -> bool {
        self.inner.is_open()
    }
}
