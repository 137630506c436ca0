//! usage: billion [SERVER]
//!
//! Loads a billion keys at 1% into a cluster of its own, checks a sample, and reports for how long
//! each kind of script held a server.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::error::Error;
use std::time::Instant;

use bloomwire::{Params, RedisFilter, remote::Options};
use bloomwire_tests::RedisCluster;
use redis::{Value, cluster::ClusterClient, cmd};

const KEYS: u64 = 1_000_000_000;
const ERROR_RATE: f64 = 0.01;
const SHARDS: u32 = 48;
const SAMPLE: u64 = 500_000;
/// Enough to make each shard's bitmap cheaper to move than its blocks.
const BULK: u64 = 6_000_000;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    let program = std::env::args_os().nth(1).unwrap_or("redis-server".into());
    let cluster = RedisCluster::start(program, false)?;
    for node in &cluster.nodes {
        for (name, value) in [("slowlog-log-slower-than", 50), ("slowlog-max-len", 1_000_000)] {
            cmd("CONFIG").arg("SET").arg(name).arg(value).exec(&mut node.connect()?)?;
        }
    }
    let redis = &mut ClusterClient::new([cluster.nodes[0].url()])?.get_connection()?;
    let params = Params::plan(KEYS, ERROR_RATE, Some(SHARDS))?;
    let version = cluster.nodes[0].info("redis_version").unwrap_or_default();
    println!("Redis {version}, {} MB in {SHARDS} shards", params.bitmap_len() / 1_000_000);

    let filter = phase(&cluster, "load a billion keys", || {
        let source = || (0..KEYS).map(Ok::<_, Infallible>);
        Ok(RedisFilter::create_from(redis, "billion", params, Options::default(), source)?)
    })?;
    let sizes = cluster.nodes.iter().map(|node| cmd("DBSIZE").query(&mut node.connect()?));
    println!("shards on each node: {:?}", sizes.collect::<Result<Vec<u32>, _>>()?);

    phase(&cluster, "check a sample", || {
        let members = (0..SAMPLE).map(|index| index * (KEYS / SAMPLE));
        assert!(!filter.contains_many(redis, members)?.contains(&false), "a member is absent");
        let strangers = filter.contains_many(redis, KEYS..KEYS + SAMPLE)?;
        let rate = strangers.iter().filter(|&&found| found).count() as f64 / SAMPLE as f64;
        println!("all {SAMPLE} members found, and {:.3}% of as many strangers", rate * 100.0);
        assert!(rate < ERROR_RATE * 1.1, "too many false positives");
        Ok(())
    })?;
    phase(&cluster, "count", || {
        println!("estimated count: {}", filter.stats(redis)?.estimated_count);
        Ok(())
    })?;
    phase(&cluster, "add by block", || Ok(filter.add_many(redis, KEYS..KEYS + SAMPLE)?))?;
    phase(&cluster, "add and check in bulk", || {
        filter.update(redis, KEYS..KEYS + BULK)?;
        assert!(!filter.contains_many(redis, KEYS..KEYS + BULK)?.contains(&false));
        Ok(())
    })?;
    phase(&cluster, "replace by a small filter", || {
        let source = || (0..SAMPLE).map(Ok::<_, Infallible>);
        Ok(filter.rebuild(redis, Some(SAMPLE), None, Options::default(), source)?)
    })
}

/// Runs `work`, and prints its time and what it left in the servers' slow logs.
fn phase<T>(cluster: &RedisCluster, name: &str, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    let start = Instant::now();
    let result = work()?;
    println!("{name}: {:.1} s", start.elapsed().as_secs_f64());
    let mut times: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    for node in &cluster.nodes {
        let redis = &mut node.connect()?;
        let entries: Vec<Vec<Value>> = cmd("SLOWLOG").arg("GET").arg(1_000_000).query(redis)?;
        cmd("SLOWLOG").arg("RESET").exec(redis)?;
        for entry in entries {
            let microseconds: f64 = redis::from_redis_value_ref(&entry[2])?;
            let words: Vec<Vec<u8>> = redis::from_redis_value_ref(&entry[3])?;
            if words[0].starts_with(b"EVAL") {
                times.entry(script_name(&words[4..])).or_default().push(microseconds / 1000.0);
            }
        }
    }
    for (script, mut times) in times {
        times.sort_by(f64::total_cmp);
        let [median, high, longest] = [50, 99, 100].map(|at| times[(times.len() - 1) * at / 100]);
        let count = times.len();
        println!(
            "  {script:8} {count:5} over 50 µs: median {median:.1} ms, 99% {high:.1}, longest {longest:.1}"
        );
    }
    Ok(result)
}

/// The log has only a script's hash, but its arguments give it away.
fn script_name(arguments: &[Vec<u8>]) -> String {
    match arguments {
        [] | [_] => "inspect",
        [_, suffix, _, _, _, _, _, _] if suffix.starts_with(b":left") => "fill",
        [_, suffix, ..] if suffix.starts_with(b":left") => "write",
        [_, suffix, _, _] if suffix.starts_with(b":staging") => "swap",
        [_, suffix, ..] if suffix.starts_with(b":staging") => "stage",
        [_, command, ..] => str::from_utf8(command).unwrap_or("read"),
    }
    .into()
}
