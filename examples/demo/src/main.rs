//! `bloomwire-demo FILTER PRESENT ABSENT` puts a filter's bitmap in a throwaway Redis, and fails
//! unless `GETBIT` finds every key of one list and none of the other. It prints Redis's version.

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use bloomwire::{BloomFilter, Params};
use bloomwire_tests::RedisServer;
use redis::{Connection, RedisResult, TypedCommands};

const KEYS_A_PIPELINE: usize = 1000;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [filter, present, absent] = &arguments[..] else {
        return Err("usage: bloomwire-demo FILTER PRESENT ABSENT".into());
    };
    let filter = BloomFilter::load(filter)?;
    let server = RedisServer::start()?;
    let mut redis = server.connect()?;
    let shard_len = shard_bits(filter.params()) as usize / 8;
    for (shard, bitmap) in filter.bitmap().chunks(shard_len).enumerate() {
        redis.set(shard, bitmap)?;
    }

    for (list, expected) in [(present, true), (absent, false)] {
        let text = fs::read_to_string(list)?;
        for keys in text.lines().collect::<Vec<_>>().chunks(KEYS_A_PIPELINE) {
            let answers = ask(&mut redis, filter.params(), keys)?;
            if let Some(index) = answers.iter().position(|&answer| answer != expected) {
                return Err(format!("Redis and the command disagree on {:?}", keys[index]).into());
            }
        }
    }
    println!("{}", server.info("redis_version").ok_or("Redis gave no version")?);
    Ok(())
}

/// Whether Redis has every bit of each key.
fn ask(redis: &mut Connection, params: &Params, keys: &[&str]) -> RedisResult<Vec<bool>> {
    let mut pipeline = redis::pipe();
    for position in keys.iter().flat_map(|key| params.positions(key)) {
        pipeline.getbit(position / shard_bits(params), (position % shard_bits(params)) as usize);
    }
    let bits: Vec<bool> = pipeline.query(redis)?;
    Ok(bits.chunks(bits.len() / keys.len()).map(|bits| !bits.contains(&false)).collect())
}

fn shard_bits(params: &Params) -> u64 {
    params.bits() / u64::from(params.shape().shards)
}
