//! Runs an operation on a redis-rs connection.

use alloc::{string::ToString, vec, vec::Vec};
use core::convert::Infallible;

use redis::{Cmd, ConnectionLike, Value};

use crate::remote::{
    Input, Operation, RedisError, RedisResult, Reply, Request, SOURCE_CHUNK, SourceError, Step,
};
use crate::{Key, hash_key};

pub(super) fn run<T>(
    redis: &mut impl ConnectionLike,
    operation: Operation<'_, T>,
) -> RedisResult<T> {
    run_with_source(redis, operation, || None::<Result<u64, Infallible>>)
}

pub(super) fn run_with_source<T, Keys, K: Key, E: Into<SourceError>>(
    redis: &mut impl ConnectionLike,
    mut operation: Operation<'_, T>,
    source: impl FnOnce() -> Keys,
) -> RedisResult<T>
where
    Keys: IntoIterator<Item = Result<K, E>>,
{
    let mut keys = core::iter::once_with(source).flatten();
    let (mut input, mut source_error) = (Input::Nothing, None);
    loop {
        input = match operation.resume(input) {
            Step::Send(requests) => Input::Replies(send(redis, &requests)),
            Step::Keys { params } => {
                let seed = params.shape().seed;
                let hashes =
                    keys.by_ref().take(SOURCE_CHUNK).map(|key| key.map(|key| hash_key(key, seed)));
                match hashes.collect::<Result<Vec<_>, _>>() {
                    Ok(hashes) if hashes.is_empty() => Input::SourceEnded,
                    Ok(hashes) => Input::Hashes(hashes),
                    Err(error) => {
                        source_error = Some(error.into());
                        Input::SourceFailed
                    }
                }
            }
            Step::Wait(time) => {
                std::thread::sleep(time);
                Input::Nothing
            }
            Step::Done(result) => {
                return source_error.map_or(result, |cause| Err(RedisError::Source(cause)));
            }
        };
    }
}

fn send(redis: &mut impl ConnectionLike, requests: &[Request]) -> Vec<Reply> {
    if requests.len() == 1 || !redis.supports_pipelining() {
        return requests
            .iter()
            .map(|request| reply(redis.req_command(&command(request))))
            .collect();
    }
    let mut packed = Vec::new();
    requests.iter().for_each(|request| command(request).write_packed_command(&mut packed));
    match redis.req_packed_commands(&packed, 0, requests.len()) {
        Ok(values) => values.into_iter().map(|value| reply(Ok(value))).collect(),
        Err(error) => vec![Err(error.to_string()); requests.len()],
    }
}

fn command(request: &Request) -> Cmd {
    let mut command = redis::cmd(if request.by_hash { "EVALSHA" } else { "EVAL" });
    command.arg(request.script).arg(request.keys.len()).arg(&request.keys).arg(&request.arguments);
    command
}

fn reply(value: redis::RedisResult<Value>) -> Reply {
    match value.and_then(Value::extract_error).map_err(|error| error.to_string())? {
        Value::BulkString(bytes) => Ok(bytes),
        _ => Ok(Vec::new()),
    }
}
