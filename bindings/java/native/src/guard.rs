//! The guard. Each call starts an operation, which `redis.rs` steps.

use std::slice;

use bloomwire_c::*;
use jni_sys::jint;

use crate::env::{Array, Env, Outcome};
use crate::keys::{packed, read_chunk};
use crate::redis::{Operation, start};

/// The address of a guard.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
struct Guard(u64);

impl Guard {
    fn get(&self) -> Option<&bloomwire_guard> {
        // SAFETY: it came from `guardNew` or `guardLocal`, and Java keeps it alive until the call
        // returns.
        unsafe { (self.0 as *const bloomwire_guard).as_ref() }
    }
}

fn read_ticket(env: Env, ticket: &Array<u8>) -> Outcome<bloomwire_ticket> {
    let mut bytes = [0; _];
    let given = env.read(ticket, 0, bytes.len() as jint)?;
    bytes.copy_from_slice(&given);
    Ok(bloomwire_ticket { bytes })
}

fn claim_of(env: Env, operation: Operation) -> Outcome<bloomwire_claim> {
    env.output(|out| bloomwire_operation_take_claim(operation.get(), out))
}

natives! {
    fn guardNew(env, namespace: Array<u8>) -> Guard {
        let name = env.read_all(&namespace)?;
        // SAFETY: the pointer comes with its own length.
        let new = env.output(|out| unsafe { bloomwire_guard_new(name.as_ptr().cast(), name.len(), out) });
        Ok(Guard(new? as u64))
    }

    fn guardLocal(env, keys: u64, bytes: u64) -> Guard {
        Ok(Guard(env.output(|out| bloomwire_guard_local(keys as usize, bytes as usize, out))? as u64))
    }

    fn freeGuard(_env, guard: Guard) -> () {
        // SAFETY: Java frees a guard once, when no call is using it.
        unsafe { bloomwire_guard_free(guard.0 as *mut bloomwire_guard) };
        Ok(())
    }

    fn guardFirst(
        env, guard: Guard, data: Array<u8>, ends: Array<u32>, count: jint, window: f64
    ) -> Operation {
        let (data, ends) = read_chunk(env, &data, &ends, count)?;
        let key = packed(&data, &ends);
        // SAFETY: the batch describes these vectors.
        start(env, |out| unsafe { bloomwire_guard_first(guard.get(), Some(&key), window, out) })
    }

    fn guardClaim(
        env, guard: Guard, key: Array<u8>, key_ends: Array<u32>, key_count: jint,
        print: Array<u8>, print_ends: Array<u32>, print_count: jint, lease: f64
    ) -> Operation {
        let key = read_chunk(env, &key, &key_ends, key_count)?;
        let print = read_chunk(env, &print, &print_ends, print_count)?;
        let (key, print) = (packed(&key.0, &key.1), packed(&print.0, &print.1));
        // SAFETY: the batches describe those vectors, which live to the end of the call.
        start(env, |out| unsafe {
            bloomwire_guard_claim(guard.get(), Some(&key), Some(&print), lease, out)
        })
    }

    fn guardExtend(env, guard: Guard, ticket: Array<u8>, lease: f64) -> Operation {
        let ticket = read_ticket(env, &ticket)?;
        start(env, |out| bloomwire_guard_extend(guard.get(), Some(&ticket), lease, out))
    }

    fn guardComplete(
        env, guard: Guard, ticket: Array<u8>, result: Array<u8>, len: jint, keep: f64
    ) -> Operation {
        let ticket = read_ticket(env, &ticket)?;
        // One byte too many is enough for the refusal.
        let result = env.read(&result, 0, len.min(BLOOMWIRE_MAX_RESULT as jint + 1))?;
        let (bytes, len) = (result.as_ptr().cast(), result.len());
        // SAFETY: the pointer comes with its own length.
        start(env, |out| unsafe {
            bloomwire_guard_complete(guard.get(), Some(&ticket), bytes, len, keep, out)
        })
    }

    fn guardRelease(env, guard: Guard, ticket: Array<u8>) -> Operation {
        let ticket = read_ticket(env, &ticket)?;
        start(env, |out| bloomwire_guard_release(guard.get(), Some(&ticket), out))
    }

    fn claimState(env, operation: Operation) -> jint {
        Ok(claim_of(env, operation)?.state as jint)
    }

    fn claimTicket(env, operation: Operation) -> Array<u8> {
        env.array(&claim_of(env, operation)?.ticket.bytes)
    }

    fn claimResult(env, operation: Operation) -> Array<u8> {
        let claim = claim_of(env, operation)?;
        // SAFETY: the result comes with its size, and is valid until the operation is freed.
        env.array(unsafe { slice::from_raw_parts(claim.result.cast::<u8>(), claim.result_size) })
    }
}
