//! Filters in Redis: starting an operation, stepping it, and taking its result.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::slice;

use bloomwire_c::*;
use jni_sys::jint;

use crate::env::{Array, Env, Outcome};
use crate::filter::{Filter, make, stats_to_java};
use crate::gathered::Gathered;
use crate::keys::{ADD, UPDATE};
use crate::params::{from_java, to_java};

/// The address of a handle on a filter in Redis.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
struct Remote(u64);

impl Remote {
    fn get(&self) -> Option<&bloomwire_redis_filter> {
        // SAFETY: it came from `takeRemote`, and Java keeps it alive until the call returns.
        unsafe { (self.0 as *const bloomwire_redis_filter).as_ref() }
    }
}

/// The address of an operation.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct Operation(u64);

impl Operation {
    pub fn get<'call>(self) -> Option<&'call mut bloomwire_operation> {
        // SAFETY: it came from `start`, and one Java thread uses it and then frees it.
        unsafe { (self.0 as *mut bloomwire_operation).as_mut() }
    }
}

pub fn start(
    env: Env,
    call: impl FnOnce(Option<&mut MaybeUninit<*mut bloomwire_operation>>) -> bloomwire_status,
) -> Outcome<Operation> {
    Ok(Operation(env.output(call)? as u64))
}

/// The kind, the wait and the number of requests. Then for each request whether it is by hash,
/// its numbers of keys and of words, and each word's address and size.
fn describe(step: &bloomwire_step) -> Vec<u64> {
    let mut fields = vec![step.kind.into(), step.wait_ms, step.request_count as u64];
    // SAFETY: a step's pointers come with their lengths, and are valid until the next step.
    unsafe {
        for request in slice::from_raw_parts(step.requests, step.request_count) {
            let count = request.word_count;
            fields.extend([request.by_hash.into(), request.key_count as u64, count as u64]);
            for word in 0..count {
                fields.extend([*request.words.add(word) as u64, *request.sizes.add(word) as u64]);
            }
        }
    }
    fields
}

natives! {
    fn redisOpen(env, name: Array<u8>) -> Operation {
        let name = env.read_all(&name)?;
        // SAFETY: the pointer comes with its own length.
        start(env, |out| unsafe { bloomwire_redis_open(name.as_ptr().cast(), name.len(), out) })
    }

    fn redisCreate(
        env, name: Array<u8>, fields: Array<u64>, ttl: f64, lease: f64, from_source: bool
    ) -> Operation {
        let (name, params) = (env.read_all(&name)?, from_java(env, &fields)?);
        let (text, options) = (name.as_ptr().cast(), bloomwire_redis_options { ttl, lease });
        // SAFETY: the pointer comes with its own length.
        start(env, |out| unsafe {
            bloomwire_redis_create(text, name.len(), Some(&params), Some(&options), from_source, out)
        })
    }

    fn redisPublish(env, name: Array<u8>, local: Filter, ttl: f64) -> Operation {
        let (name, options) = (env.read_all(&name)?, bloomwire_redis_options { ttl, lease: 0.0 });
        // SAFETY: the name comes with its own length, and Java keeps the filter alive.
        start(env, |out| unsafe {
            bloomwire_redis_publish(name.as_ptr().cast(), name.len(), local.raw(), Some(&options), out)
        })
    }

    fn redisRebuild(env, filter: Remote, capacity: u64, rate: f64, lease: f64) -> Operation {
        let options = Some(&bloomwire_redis_options { ttl: 0.0, lease });
        start(env, |out| bloomwire_redis_filter_rebuild(filter.get(), capacity, rate, options, out))
    }

    fn redisKeys(env, filter: Remote, operation: jint, keys: Gathered) -> Operation {
        let call = match operation {
            UPDATE => bloomwire_redis_filter_update,
            ADD => bloomwire_redis_filter_add_many,
            _ => bloomwire_redis_filter_contains_many,
        };
        // SAFETY: the batch describes the gathered keys, which Java keeps alive.
        start(env, |out| unsafe { call(filter.get(), Some(&keys.batch()), out) })
    }

    fn redisMerge(env, filter: Remote, local: Filter) -> Operation {
        // SAFETY: Java keeps the local filter alive.
        start(env, |out| unsafe { bloomwire_redis_filter_merge(filter.get(), local.raw(), out) })
    }

    fn redisSnapshot(env, filter: Remote) -> Operation {
        start(env, |out| bloomwire_redis_filter_snapshot(filter.get(), out))
    }

    fn redisStats(env, filter: Remote) -> Operation {
        start(env, |out| bloomwire_redis_filter_stats(filter.get(), out))
    }

    fn redisTtl(env, filter: Remote) -> Operation {
        start(env, |out| bloomwire_redis_filter_ttl(filter.get(), out))
    }

    fn redisExpire(env, filter: Remote, seconds: f64) -> Operation {
        start(env, |out| bloomwire_redis_filter_expire(filter.get(), seconds, out))
    }

    fn redisDelete(env, filter: Remote) -> Operation {
        start(env, |out| bloomwire_redis_filter_delete(filter.get(), out))
    }

    fn redisParams(env, filter: Remote) -> Array<u64> {
        to_java(env, env.output(|out| bloomwire_redis_filter_params(filter.get(), out))?)
    }

    fn freeRemote(_env, filter: Remote) -> () {
        // SAFETY: Java frees a handle once, when no call is using it.
        unsafe { bloomwire_redis_filter_free(filter.0 as *mut bloomwire_redis_filter) };
        Ok(())
    }

    fn step(env, operation: Operation) -> Array<u64> {
        env.array(&describe(&env.output(|out| bloomwire_operation_step(operation.get(), out))?))
    }

    fn word(env, address: u64, size: u64) -> Array<u8> {
        // SAFETY: the last step gave this address with this size.
        env.array(unsafe { slice::from_raw_parts(address as *const u8, size as usize) })
    }

    fn reply(env, operation: Operation, index: jint, is_error: bool, data: Array<u8>) -> bool {
        let data = env.read_all(&data)?;
        let (bytes, len) = (data.as_ptr().cast::<c_void>(), data.len());
        // SAFETY: the pointer comes with its own length.
        env.check(unsafe {
            bloomwire_operation_reply(operation.get(), index as usize, is_error, bytes, len)
        })
    }

    fn giveKeys(env, operation: Operation, keys: Gathered) -> bool {
        // SAFETY: the batch describes the gathered keys, which Java keeps alive.
        env.check(unsafe { bloomwire_operation_keys(operation.get(), Some(&keys.batch())) })
    }

    fn endKeys(env, operation: Operation, failed: bool) -> bool {
        env.check(bloomwire_operation_end_keys(operation.get(), failed))
    }

    fn takeRemote(env, operation: Operation) -> Remote {
        let filter = env.output(|out| bloomwire_operation_take_redis_filter(operation.get(), out))?;
        Ok(Remote(filter as u64))
    }

    fn takeFilter(env, operation: Operation) -> Filter {
        make(env, |out| bloomwire_operation_take_filter(operation.get(), out))
    }

    fn takeAnswers(env, operation: Operation, count: jint) -> Array<bool> {
        let mut answers = env.answers(count as usize)?;
        // SAFETY: the pointer comes with its own length.
        env.check(unsafe {
            bloomwire_operation_take_answers(operation.get(), answers.as_mut_ptr(), answers.len())
        })?;
        env.array(&answers)
    }

    fn takeStats(env, operation: Operation) -> Array<u64> {
        stats_to_java(env, env.output(|out| bloomwire_operation_take_stats(operation.get(), out))?)
    }

    fn takeTtl(env, operation: Operation) -> i64 {
        env.output(|out| bloomwire_operation_take_ttl(operation.get(), out))
    }

    fn freeOperation(_env, operation: Operation) -> () {
        // SAFETY: Java frees an operation once, after its last use.
        unsafe { bloomwire_operation_free(operation.0 as *mut bloomwire_operation) };
        Ok(())
    }
}
