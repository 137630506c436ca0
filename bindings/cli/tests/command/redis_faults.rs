//! A fault before each request in turn of `push`, `pull` and `dedup --redis`.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Output;
use std::thread;

use bloomwire::{BloomFilter, RedisFilter};
use bloomwire_tests::RedisServer;
use redis::Commands;

use crate::{Folder, assert_refused, numbered};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    CommandKilled,
    ConnectionDropped,
    RedisKilled,
    RedisFull,
}
use Fault::*;

const SHARD_KEYS: [&str; 3] = ["name", "name:shard:1", "name:shard:2"];

/// A server that keeps its writes when killed, and filters `old` and `new` of different sizes.
/// Both have the numbers below 1,000.
struct Scene {
    server: RedisServer,
    folder: Folder,
}

impl Scene {
    fn new() -> Self {
        let options = ["--appendonly", "yes", "--appendfsync", "no"];
        let server = RedisServer::start_with("redis-server", &options).unwrap();
        let folder = Folder::new();
        folder.ok("build --shards 3 -n 2000 -o old", numbered(0..1000));
        folder.ok("build --shards 3 -n 2000 -o more", numbered(1000..2000));
        folder.ok("build --shards 3 -o new", numbered(0..3000));
        Self { server, folder }
    }

    #[track_caller]
    fn ok(&self, arguments: &str, input: &str) -> Vec<u8> {
        self.folder.ok(&arguments.replace("URL", &self.server.url()), input)
    }

    /// For each request: empties Redis, runs `prepare`, runs `arguments` with the fault before
    /// that request, and calls `verify`.
    fn at_each_request(
        &mut self,
        fault: Fault,
        [prepare, arguments]: [&str; 2],
        mut verify: impl FnMut(&Self, Output),
    ) {
        for requests in 0.. {
            println!("{arguments}: {fault:?} after {requests} requests");
            self.server.ask("FLUSHALL").unwrap();
            self.ok(prepare, "");
            let (output, was_reached) = self.run_with(fault, requests, arguments);
            self.server.ask("CONFIG SET maxmemory 0").unwrap();
            if !was_reached {
                assert!(output.status.success() && requests > 5);
                return verify(self, output);
            }
            match fault {
                CommandKilled => assert!(!output.status.success()),
                RedisFull if output.status.success() => {}
                RedisFull => assert_refused(&output, "Redis is out of memory"),
                ConnectionDropped | RedisKilled => assert_refused(&output, "Redis"),
            }
            verify(self, output);
        }
    }

    /// Relays the command's requests, and says whether it sent enough to meet the fault.
    fn run_with(&mut self, fault: Fault, requests: usize, arguments: &str) -> (Output, bool) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("redis://{}", listener.local_addr().unwrap());
        let mut command = self.folder.command(&arguments.replace("URL", &url));
        let printed = File::create(self.folder.path("printed")).unwrap();
        let mut child = command.stdout(printed).spawn().unwrap();
        let client = listener.accept().unwrap().0;
        let redis = TcpStream::connect(("127.0.0.1", self.server.port())).unwrap();
        [&client, &redis].iter().for_each(|stream| stream.set_nodelay(true).unwrap());
        let (mut parser, mut relayed, mut was_reached) = (redis::Parser::new(), 0, false);
        thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut &redis, &mut &client));
            while let Ok(request) = parser.parse_value(&client) {
                if relayed == requests {
                    was_reached = true;
                    match fault {
                        CommandKilled => child.kill().unwrap(),
                        ConnectionDropped => {}
                        RedisKilled => self.server.kill_and_restart().unwrap(),
                        RedisFull => drop(self.server.ask("CONFIG SET maxmemory 1").unwrap()),
                    }
                    if fault != RedisFull {
                        break;
                    }
                }
                let words: Vec<Vec<u8>> = redis::from_redis_value(request).unwrap();
                (&redis).write_all(&redis::Cmd::new().arg(words).get_packed_command()).unwrap();
                relayed += 1;
            }
            // Redis hangs up once it has run all that was relayed. It may be gone already.
            let _ = redis.shutdown(Shutdown::Write);
        });
        drop(client);
        let output = child.wait_with_output().unwrap();
        (Output { stdout: self.folder.read("printed"), ..output }, was_reached)
    }

    fn assert_finds(&self, keys: std::ops::Range<u32>) {
        let redis = &mut self.server.connect().unwrap();
        let filter = RedisFilter::open(redis, "name").unwrap();
        assert!(!filter.contains_many(redis, keys).unwrap().contains(&false));
    }

    /// Which of `old` and `new` each shard in Redis is, bit for bit.
    fn shards(&self) -> [&'static str; 3] {
        std::array::from_fn(|shard| {
            let value: Vec<u8> = self.server.connect().unwrap().get(SHARD_KEYS[shard]).unwrap();
            let is_from = |file: &&str| {
                let filter = BloomFilter::load(self.folder.path(file)).unwrap();
                let bitmap = filter.bitmap();
                value.starts_with(bitmap.chunks(bitmap.len() / 3).nth(shard).unwrap())
            };
            ["old", "new"].into_iter().find(is_from).expect("a whole shard")
        })
    }

    /// Does what time would to the leases, and says how many seconds the longest had left.
    fn end_leases(&self) -> Option<i64> {
        let redis = &mut self.server.connect().unwrap();
        let keys: Vec<String> = redis.keys("*").unwrap();
        let staged = keys.iter().filter(|key| !SHARD_KEYS.contains(&key.as_str()));
        let end = |key| {
            let left: i64 = redis.ttl(key).unwrap();
            assert!(left > 0, "{key} would stay for ever");
            redis.del::<_, ()>(key).unwrap();
            left
        };
        staged.map(end).max()
    }
}

fn push_over_a_live_filter(fault: Fault) {
    let (mut scene, mut states) = (Scene::new(), BTreeSet::new());
    let runs = ["push old URL name", "push new URL name --lease 1000"];
    scene.at_each_request(fault, runs, |scene, output| {
        let shards = scene.shards();
        assert!(shards == ["new"; 3] || !output.status.success());
        states.insert(shards);
        scene.assert_finds(0..1000);
        assert!(scene.end_leases().is_none_or(|left| left > 300));
        scene.ok("push new URL name", "");
        assert!(scene.ok("pull URL name -o -", "") == scene.folder.read("new"));
    });
    // Swaps need no memory, and a Redis that is killed may not have read them yet.
    let meets_every_swap = matches!(fault, CommandKilled | ConnectionDropped);
    assert!(states.len() >= if meets_every_swap { 4 } else { 2 }, "{states:?}");
}

#[test]
fn a_push_that_is_killed_leaves_whole_shards() {
    push_over_a_live_filter(CommandKilled);
}

#[test]
fn a_push_that_redis_fails_leaves_whole_shards() {
    [ConnectionDropped, RedisKilled, RedisFull].into_iter().for_each(push_over_a_live_filter);
}

#[test]
fn the_next_push_is_told_about_the_lease() {
    let mut scene = Scene::new();
    scene.ok("push old URL name", "");
    scene.run_with(CommandKilled, 10, "push new URL name");
    scene.folder.refuses(&format!("push new {} name", scene.server.url()), "", "--lease");
}

#[test]
fn a_merge_that_fails_loses_no_key() {
    let mut scene = Scene::new();
    for fault in [CommandKilled, ConnectionDropped, RedisFull] {
        let runs = ["push old URL name", "push more URL name --merge"];
        scene.at_each_request(fault, runs, |scene, output| {
            scene.assert_finds(0..if output.status.success() { 2000 } else { 1000 });
        });
    }
}

#[test]
fn a_pull_that_fails_leaves_the_old_file() {
    let mut scene = Scene::new();
    for fault in [ConnectionDropped, RedisKilled, RedisFull] {
        scene.folder.write("f", scene.folder.read("old"));
        let runs = ["push new URL name", "pull URL name -o f"];
        scene.at_each_request(fault, runs, |Scene { folder, .. }, output| {
            let expected = if output.status.success() { "new" } else { "old" };
            assert!(folder.read("f") == folder.read(expected));
            folder.write("f", folder.read("old"));
        });
    }
}

#[test]
fn a_dedup_that_fails_loses_no_line() {
    // Enough for a batch to take two requests.
    let list = numbered(0..600);
    let dedup = "dedup list --redis URL --name name";
    for prepare in ["dedup --redis URL --name name", "dedup --redis URL --name name -n 100k"] {
        for fault in [ConnectionDropped, RedisKilled, RedisFull] {
            // A new server, since a restart replays all that the old one was ever sent.
            let mut scene = Scene::new();
            scene.folder.write("list", &list);
            scene.at_each_request(fault, [prepare, dedup], |scene, output| {
                let rest = scene.ok(dedup, "");
                assert!(rest.is_empty() || !output.status.success());
                let printed = String::from_utf8([output.stdout, rest].concat()).unwrap();
                assert!(BTreeSet::from_iter(printed.lines()) == list.lines().collect());
            });
        }
    }
}
