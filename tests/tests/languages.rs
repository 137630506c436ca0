//! Every language places keys alike, writes the same bytes and reads every other's file.
//!
//! Each has a small program in `languages/` that runs these tab-separated lines from standard
//! input:
//!
//! ```text
//! text xUTF16BE xUTF8 | bytes xHEX | integer DECIMAL   appends a key
//! positions BLOCKS ROUNDS SHARDS SEED                  prints a line of offsets for each key
//! build CAPACITY RATE SHARDS SEED FILE                 adds half singly, half as a batch; saves
//! check FILE                                           loads; prints a 1 or 0 for each key
//! redis-add PORT NAME                                  adds singly and in batches
//! redis-check PORT NAME                                prints a 1 or 0 for each key
//! redis-snapshot PORT NAME FILE                        saves a snapshot
//! redisson-add PORT NAME MEMBER                        as redis-add, opening by a known member
//! redisson-check PORT NAME MEMBER                      as redis-check, likewise
//! guard-race PORT NAMESPACE RACERS                     waits for all; prints which keys it won
//! ```

use std::fmt::Write as _;
use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use bloomwire::guard::{Claim, Digest};
use bloomwire::{
    BloomFilter, Codec, Funnel, KeyType, Params, RedisFilter, RedisGuard, remote::Options,
};
use bloomwire_tests::RedisServer;
use redis::Commands;
use serde_json::Value;

/// Each binding's folder, with the program that its `run` task is given.
const LANGUAGES: [(&str, &str); 5] = [
    ("c", "c.c"),
    ("java", "Languages.java"),
    ("php", "php.php"),
    ("python", "python.py"),
    ("wasm", "node.cjs"),
];
/// One round; several rounds, in shards, with a seed that no double or signed integer holds.
const REQUESTS: [(f64, u32, u64); 2] = [(0.01, 1, 0), (1e-6, 3, u64::MAX - 1)];
const CAPACITY: u64 = 10_000;

/// A run may build its binding and its program, which two must not do at once.
static TURN: Mutex<()> = Mutex::new(());

fn run(binding: &str, program: &str, job: &str) -> String {
    let _turn = TURN.lock();
    run_built(binding, program, job)
}

fn run_built(binding: &str, program: &str, job: &str) -> String {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(job.as_bytes()).and_then(|()| input.rewind()).unwrap();
    let output = Command::new(tests.join("../bindings").join(binding).join("tasks.sh"))
        .arg("run")
        .arg(tests.join("languages").join(program))
        .stdin(input)
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    assert!(output.status.success(), "{program} failed");
    String::from_utf8(output.stdout).unwrap()
}

fn vectors() -> Value {
    serde_json::from_str(include_str!("../vectors/native.json")).unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

/// Keys as a job's lines, and as the bytes that are hashed.
#[derive(Default)]
struct Keys {
    lines: String,
    hashed: Vec<Vec<u8>>,
}

impl Keys {
    fn of_vectors() -> Self {
        let mut keys = Self::default();
        for key in items(&vectors()["keys"]) {
            let hashed = key["hashed"].as_str().unwrap();
            let line = match (key["utf16be"].as_str(), key["integer"].as_str()) {
                (Some(text), _) => format!("text\tx{text}\tx{hashed}"),
                (_, Some(integer)) => format!("integer\t{integer}"),
                _ => format!("bytes\tx{hashed}"),
            };
            keys.push(&line, hex::decode(hashed).unwrap());
        }
        keys
    }

    fn push(&mut self, line: &str, hashed: Vec<u8>) {
        writeln!(self.lines, "{line}").unwrap();
        self.hashed.push(hashed);
    }

    /// The line that a check of `filter` must print.
    fn answers(&self, filter: &BloomFilter) -> String {
        let found = filter.contains_many(&self.hashed).into_iter();
        found.map(|found| if found { '1' } else { '0' }).chain(['\n']).collect()
    }

    fn push_made_up(&mut self, serials: std::ops::Range<i64>) {
        for serial in serials {
            let text = match serial % 4 {
                0 => {
                    let integer = serial.pow(1 + serial as u32 % 3) * (1 - serial % 8 / 2);
                    self.push(&format!("integer\t{integer}"), integer.to_string().into());
                    continue;
                }
                1 => format!("https://example.com/{}{serial}", "a/".repeat(serial as usize % 150)),
                2 => format!("用户{serial}😀"),
                _ => format!("café {serial}"),
            };
            let units: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            self.push(
                &format!("text\tx{}\tx{}", hex::encode(units), hex::encode(&text)),
                text.into(),
            );
        }
    }
}

#[test]
fn every_language_agrees_with_the_vectors_and_with_every_other() {
    let folder = tempfile::tempdir().unwrap();
    let file = |writer: &str, request: usize| folder.path().join(format!("{writer}-{request}"));
    let mut keys = Keys::of_vectors();

    let (mut job, mut positions) = (keys.lines.clone(), String::new());
    for case in items(&vectors()["cases"]) {
        let [blocks, rounds, shards] = ["blocks", "rounds", "shards"].map(|name| &case[name]);
        let seed = case["seed"].as_str().unwrap();
        writeln!(job, "positions\t{blocks}\t{rounds}\t{shards}\t{seed}").unwrap();
        for offsets in items(&case["positions"]) {
            let offsets: Vec<_> = items(offsets).map(Value::to_string).collect();
            writeln!(positions, "{}", offsets.join(" ")).unwrap();
        }
    }

    // The vectors' keys come twice, so that they are added both singly and in the batch.
    let known = keys.lines.len();
    keys.push_made_up(0..8000);
    job = job + &keys.lines[known..] + &keys.lines[..known];
    let filters = REQUESTS.map(|(rate, shards, seed)| {
        let params = Params::plan(CAPACITY, rate, Some(shards)).unwrap().with_seed(seed);
        let mut filter = BloomFilter::with_params(params).unwrap();
        filter.update(&keys.hashed);
        filter
    });
    for (request, filter) in filters.iter().enumerate() {
        filter.save(file("rust", request)).unwrap();
    }
    for (binding, program) in LANGUAGES {
        let mut job = job.clone();
        for (request, (rate, shards, seed)) in REQUESTS.into_iter().enumerate() {
            let path = file(binding, request);
            writeln!(job, "build\t{CAPACITY}\t{rate}\t{shards}\t{seed}\t{}", path.display())
                .unwrap();
        }
        assert!(run(binding, program, &job) == positions, "{program} misses the vectors");
        for (request, filter) in filters.iter().enumerate() {
            let written = fs::read(file(binding, request)).unwrap();
            assert!(written == filter.to_bytes().unwrap(), "{program} writes other bytes");
            assert_eq!(&BloomFilter::load(file(binding, request)).unwrap(), filter);
        }
    }

    // With strangers among the keys, the false positives must agree too.
    keys.push_made_up(8000..16_000);
    let (mut job, mut answers) = (keys.lines.clone(), String::new());
    for writer in LANGUAGES.map(|(binding, _)| binding).into_iter().chain(["rust"]) {
        for (request, filter) in filters.iter().enumerate() {
            writeln!(job, "check\t{}", file(writer, request).display()).unwrap();
            answers += &keys.answers(filter);
        }
    }
    for (binding, program) in LANGUAGES {
        assert!(run(binding, program, &job) == answers, "{program} answers differently");
    }
}

#[test]
fn the_command_writes_and_reads_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let [list, ours, theirs] = ["list", "ours", "theirs"].map(|name| folder.path().join(name));
    let mut keys = Keys::default();
    keys.push_made_up(0..CAPACITY as i64);
    let text = [keys.hashed.join(&b'\n'), vec![b'\n']].concat();
    fs::write(&list, &text).unwrap();
    let command = |subcommand: &str, arguments: &[&Path]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--quiet", "--package", "bloomwire-cli", "--"]);
        let output = cargo.args(subcommand.split(' ')).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    command(&format!("build --capacity {CAPACITY} --output"), &[&ours, &list]);

    let (lines, rate) = (&keys.lines, Params::DEFAULT_ERROR_RATE);
    let job = format!(
        "{lines}build\t{CAPACITY}\t{rate}\t1\t0\t{}\ncheck\t{}\n",
        theirs.display(),
        ours.display()
    );
    for (binding, program) in LANGUAGES {
        assert!(run(binding, program, &job).trim_end() == "1".repeat(keys.hashed.len()));
        assert!(fs::read(&theirs).unwrap() == fs::read(&ours).unwrap(), "{program} differs");
        assert!(command("check", &[&theirs, &list]) == text);
        fs::remove_file(&theirs).unwrap();
    }
}

#[test]
fn each_language_adds_to_redis_and_all_the_others_find_the_keys() {
    let (server, folder) = (RedisServer::start().unwrap(), tempfile::tempdir().unwrap());
    let (redis, port) = (&mut server.connect().unwrap(), server.port());
    let mut filters = REQUESTS.map(|(rate, shards, seed)| {
        let params = Params::plan(CAPACITY, rate, Some(shards)).unwrap().with_seed(seed);
        let name = format!("共享:{shards}");
        let remote = RedisFilter::create_with(redis, &name, params, Options::default()).unwrap();
        (name, remote, BloomFilter::with_params(params).unwrap())
    });
    let mut all = Keys::of_vectors();
    for (_, remote, local) in &mut filters {
        remote.update(redis, &all.hashed).unwrap();
        local.update(&all.hashed);
    }
    for (start, (binding, program)) in (0..).step_by(1600).zip(LANGUAGES) {
        let mut keys = Keys::default();
        keys.push_made_up(start..start + 1600);
        let mut job = keys.lines.clone();
        for (name, _, local) in &mut filters {
            writeln!(job, "redis-add\t{port}\t{name}").unwrap();
            local.update(&keys.hashed);
        }
        assert_eq!(run(binding, program, &job), "");
    }

    // The keys that were added, and as many strangers.
    all.push_made_up(0..2 * 1600 * LANGUAGES.len() as i64);
    for (binding, program) in LANGUAGES {
        let file = |name: &str| folder.path().join(format!("{binding}-{}", hex::encode(name)));
        let (mut job, mut answers) = (all.lines.clone(), String::new());
        for (name, _, local) in &filters {
            writeln!(job, "redis-check\t{port}\t{name}").unwrap();
            writeln!(job, "redis-snapshot\t{port}\t{name}\t{}", file(name).display()).unwrap();
            answers += &all.answers(local);
        }
        assert!(run(binding, program, &job) == answers, "{program} answers differently");
        for (name, _, local) in &filters {
            let snapshot = fs::read(file(name)).unwrap();
            assert!(snapshot == local.to_bytes().unwrap(), "{program} takes another snapshot");
        }
    }
    for (_, remote, local) in &filters {
        assert_eq!(&remote.snapshot(redis).unwrap(), local);
    }
}

#[test]
fn every_language_shares_a_filter_of_redissons_and_loads_each_foreign_scheme() {
    let (server, folder) = (RedisServer::start().unwrap(), tempfile::tempdir().unwrap());
    let (redis, port) = (&mut server.connect().unwrap(), server.port());
    let params = Params::redisson(CAPACITY, 0.01, Codec::Kryo5, KeyType::String).unwrap();
    let mut live = BloomFilter::with_params(params).unwrap();
    live.add("known");
    let remote = RedisFilter::publish(redis, "live", &live, Options::default()).unwrap();
    for (start, (binding, program)) in (0..).step_by(1600).zip(LANGUAGES) {
        let mut keys = Keys::default();
        keys.push_made_up(start..start + 1600);
        live.update(&keys.hashed);
        let job = format!("{}redisson-add\t{port}\tlive\tknown\n", keys.lines);
        assert_eq!(run(binding, program, &job), "");
    }
    assert_eq!(remote.snapshot(redis).unwrap(), live);

    let dumps: Value = serde_json::from_str(include_str!("../vectors/redisbloom.json")).unwrap();
    let chunk =
        |pair: &Value| (pair[0].as_u64().unwrap(), hex::decode(pair[1].as_str().unwrap()).unwrap());
    let chunks: Vec<_> = items(&dumps[0]["chunks"]).map(chunk).collect();
    let stored = [
        BloomFilter::from_redisbloom(&chunks),
        Params::redisson(1000, 0.01, Codec::Json, KeyType::String)
            .and_then(BloomFilter::with_params),
        Params::guava(1000, 0.01, Funnel::Utf16).and_then(BloomFilter::with_params),
        Params::spring_recipe(1000, 0.01, Funnel::Utf8Twice).and_then(BloomFilter::with_params),
    ];
    let mut all = Keys::default();
    all.push_made_up(0..2 * 1600 * LANGUAGES.len() as i64);
    let mut job = format!("{}redisson-check\t{port}\tlive\tknown\n", all.lines);
    let mut answers = all.answers(&live);
    for mut filter in stored.map(Result::unwrap) {
        let path = folder.path().join(filter.params().scheme().name());
        filter.update(&all.hashed[..1000]);
        filter.save(&path).unwrap();
        writeln!(job, "check\t{}", path.display()).unwrap();
        answers += &all.answers(&filter);
    }
    for (binding, program) in LANGUAGES {
        assert!(run(binding, program, &job) == answers, "{program} answers differently");
    }
}

#[test]
fn callers_in_every_language_race_for_each_key_and_one_wins() {
    let server = RedisServer::start().unwrap();
    let (redis, racers) = (&mut server.connect().unwrap(), LANGUAGES.len() + 1);
    let mut keys = Keys::default();
    keys.push_made_up(0..2000);
    let job = format!("{}guard-race\t{}\t商店\t{racers}\n", keys.lines, server.port());
    let _turn = TURN.lock();
    let lines: Vec<String> = thread::scope(|scope| {
        let mut others = Vec::new();
        for (binding, program) in LANGUAGES {
            let job = &job;
            let racer = scope.spawn(move || run_built(binding, program, job));
            // One at a time up to the starting line.
            while redis.get::<_, Option<usize>>("ready").unwrap().unwrap_or(0) == others.len()
                && !racer.is_finished()
            {
                thread::sleep(Duration::from_millis(5));
            }
            others.push(racer);
        }
        let () = redis.set("ready", racers).unwrap();
        let (guard, minute) = (RedisGuard::new("商店"), Duration::from_secs(60));
        let (mut firsts, mut claims) = (String::new(), String::new());
        // From the other end, so that it meets the others even if it starts ahead of them.
        for key in keys.hashed.iter().rev().map(Digest::of) {
            let first = guard.first(redis, key, minute).unwrap();
            let claim = guard.claim(redis, key, Digest::of("f"), minute).unwrap();
            firsts.insert(0, if first { '1' } else { '0' });
            claims.insert(0, if claim == Claim::InProgress { '0' } else { '1' });
        }
        let printed = others.into_iter().map(|racer| racer.join().unwrap());
        printed
            .chain([format!("{firsts}\n{claims}\n")])
            .map(|lines| lines.replace('\n', ""))
            .collect()
    });
    for call in 0..2 * keys.hashed.len() {
        assert_eq!(lines.iter().filter(|line| line.as_bytes()[call] == b'1').count(), 1, "{call}");
    }
}

#[test]
fn every_language_shares_and_loads_a_growing_filter_and_a_window() {
    let (server, folder) = (RedisServer::start().unwrap(), tempfile::tempdir().unwrap());
    let (redis, port) = (&mut server.connect().unwrap(), server.port());
    let day = Duration::from_secs(86_400);
    let filters = [Params::growing(10, 1e-9), Params::window(CAPACITY, 1e-9, day)].map(|params| {
        let (params, options) = (params.unwrap().with_seed(7), Options::default());
        let name = params.kind().name();
        (name, RedisFilter::create_with(redis, name, params, options).unwrap())
    });
    for (start, (binding, program)) in (0..).step_by(1600).zip(LANGUAGES) {
        let mut keys = Keys::default();
        keys.push_made_up(start..start + 1600);
        let adds = filters.each_ref().map(|(name, _)| format!("redis-add\t{port}\t{name}\n"));
        assert_eq!(run(binding, program, &(keys.lines + &adds.concat())), "");
    }

    let (mut all, added) = (Keys::default(), 1600 * LANGUAGES.len());
    all.push_made_up(0..2 * added as i64);
    for (binding, program) in LANGUAGES {
        let (mut job, mut answers) = (all.lines.clone(), String::new());
        for (name, remote) in &filters {
            let (file, snapshot) = (folder.path().join(name), remote.snapshot(redis).unwrap());
            assert!(!snapshot.contains_many(&all.hashed[..added]).contains(&false));
            writeln!(job, "redis-check\t{port}\t{name}").unwrap();
            writeln!(job, "redis-snapshot\t{port}\t{name}\t{0}\ncheck\t{0}", file.display())
                .unwrap();
            answers += &all.answers(&snapshot).repeat(2);
        }
        assert!(run(binding, program, &job) == answers, "{program} answers differently");
        for (name, remote) in &filters {
            let snapshot = remote.snapshot(redis).unwrap().to_bytes().unwrap();
            assert!(fs::read(folder.path().join(name)).unwrap() == snapshot, "{program} differs");
        }
    }
}
