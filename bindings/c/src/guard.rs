//! The guard. Each call gives an operation, which `operation.rs` drives.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use bloomwire::Key;
use bloomwire::guard::{Claim, Digest, Guard, LocalLimits, Ticket};
use bloomwire::remote::{self, Environment, Options};

use crate::keys::{Visit, bloomwire_keys, visit};
use crate::operation::{bloomwire_operation, out_of_turn, start};
use crate::pointers::{items, put, required};
use crate::status::{Outcome, bloomwire_status, status};

/// The seconds that other languages use for the window of a `first` when none is given.
pub const BLOOMWIRE_DEFAULT_WINDOW: f64 = 10.0;
/// Likewise, for the lease of a `claim` or an `extend`.
pub const BLOOMWIRE_DEFAULT_LEASE: f64 = 30.0;
/// Likewise, for how long a `complete` keeps its result.
pub const BLOOMWIRE_DEFAULT_KEEP: f64 = 86400.0;
/// The longest result, in bytes.
pub const BLOOMWIRE_MAX_RESULT: usize = 16777216;
const _: () = assert!(
    BLOOMWIRE_DEFAULT_WINDOW == Guard::DEFAULT_WINDOW.as_secs_f64()
        && BLOOMWIRE_DEFAULT_LEASE == Guard::DEFAULT_LEASE.as_secs_f64()
        && BLOOMWIRE_DEFAULT_KEEP == Guard::DEFAULT_KEEP.as_secs_f64()
        && BLOOMWIRE_MAX_RESULT == Guard::MAX_RESULT
);

/// Makes a repeated request take effect once. Any number of threads may use it at once.
pub struct bloomwire_guard(Guard);

/// The proof of owning a claim. It may be copied, even to another process.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bloomwire_ticket {
    /// The key's digest and a random token.
    pub bytes: [u8; 48],
}

/// One of the `BLOOMWIRE_CLAIM_` numbers.
pub type bloomwire_claim_state = u32;

/// The caller owns the key until it completes or releases it, or its lease ends.
pub const BLOOMWIRE_CLAIM_ACQUIRED: bloomwire_claim_state = 1;
/// Another caller owns it.
pub const BLOOMWIRE_CLAIM_IN_PROGRESS: bloomwire_claim_state = 2;
/// An owner has completed it.
pub const BLOOMWIRE_CLAIM_DONE: bloomwire_claim_state = 3;
/// It is owned or done under another fingerprint.
pub const BLOOMWIRE_CLAIM_CONFLICT: bloomwire_claim_state = 4;

/// What a caller found when it claimed a key.
#[repr(C)]
pub struct bloomwire_claim {
    /// Which it was.
    pub state: bloomwire_claim_state,
    /// If acquired, the ticket, and otherwise zeros.
    pub ticket: bloomwire_ticket,
    /// If done, the result, which is valid until the operation is freed.
    pub result: *const c_void,
    /// The result's length in bytes.
    pub result_size: usize,
}

fn hand_over(
    out: Option<&mut MaybeUninit<*mut bloomwire_guard>>,
    make: impl FnOnce() -> Outcome<Guard>,
) -> bloomwire_status {
    status(|| put(out, || Ok(Box::into_raw(Box::new(bloomwire_guard(make()?))))))
}

fn open(guard: Option<&bloomwire_guard>) -> Outcome<&Guard> {
    Ok(&required(guard, "guard")?.0)
}

fn owner(ticket: Option<&bloomwire_ticket>) -> Outcome<Ticket> {
    Ok(Ticket::from_bytes(required(ticket, "ticket")?.bytes))
}

struct Parts;

impl Visit for Parts {
    type Output = Digest;

    fn visit(self, parts: impl Iterator<Item: Key> + Send) -> Outcome<Digest> {
        Ok(Digest::of_parts(parts))
    }
}

/// Makes a guard whose keys in Redis start with `name_space` and a colon. A null one is "bloomwire".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_guard_new(
    name_space: *const c_void,
    size: usize,
    out: Option<&mut MaybeUninit<*mut bloomwire_guard>>,
) -> bloomwire_status {
    hand_over(out, || {
        // SAFETY: the header's rule for a pointer with a size.
        let given = unsafe { items(name_space.cast(), size, "name_space")? };
        let name_space =
            if name_space.is_null() { Guard::DEFAULT_NAMESPACE.as_bytes() } else { given };
        Ok(Guard::redis(name_space, Environment::SYSTEM))
    })
}

/// Makes a guard that only this process sees, whose operations are done at their first step. At a
/// limit it refuses, and forgets nothing. 0 takes the default: a million keys, 256 MiB of results.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_guard_local(
    max_keys: usize,
    max_result_bytes: usize,
    out: Option<&mut MaybeUninit<*mut bloomwire_guard>>,
) -> bloomwire_status {
    let or = |given, default| if given > 0 { given } else { default };
    let limits = LocalLimits {
        keys: or(max_keys, LocalLimits::DEFAULT.keys),
        result_bytes: or(max_result_bytes, LocalLimits::DEFAULT.result_bytes),
    };
    hand_over(out, || Ok(Guard::local(limits, Environment::SYSTEM)))
}

/// Frees a guard, and leaves Redis as it is. Its operations stay usable. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_guard_free(guard: *mut bloomwire_guard) {
    if !guard.is_null() {
        // SAFETY: `hand_over` made it from a box, and the caller gives it up.
        drop(unsafe { Box::from_raw(guard) });
    }
}

/// Answers yes to exactly one caller in `window` seconds; take that one answer with
/// `bloomwire_operation_take_answers`. The batch `key` holds the parts of one key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_guard_first(
    guard: Option<&bloomwire_guard>,
    key: Option<&bloomwire_keys>,
    window: f64,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    // SAFETY: the header's rules for a batch.
    start(out, || Ok(open(guard)?.first(unsafe { visit(key, Parts)? }, Options::seconds(window))))
}

/// Tries to own the key, whose parts are the batch `key`, for `lease` seconds. `fingerprint` holds
/// the parts of what the request asks for, or is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_guard_claim(
    guard: Option<&bloomwire_guard>,
    key: Option<&bloomwire_keys>,
    fingerprint: Option<&bloomwire_keys>,
    lease: f64,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || {
        // SAFETY: the header's rules for a batch.
        let digest = |parts| unsafe { visit(parts, Parts) };
        let fingerprint = if fingerprint.is_some() { digest(fingerprint)? } else { Digest::none() };
        Ok(open(guard)?.claim(digest(key)?, fingerprint, Options::seconds(lease)))
    })
}

/// Makes the lease end `lease` seconds from now. Like a complete or a release, its operation fails
/// with `BLOOMWIRE_ERROR_CLAIM_LOST` unless the ticket still owns its key.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_guard_extend(
    guard: Option<&bloomwire_guard>,
    ticket: Option<&bloomwire_ticket>,
    lease: f64,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || Ok(open(guard)?.extend(owner(ticket)?, Options::seconds(lease))))
}

/// Ends the claim, and gives `result` to those who claim the key within `keep` seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_guard_complete(
    guard: Option<&bloomwire_guard>,
    ticket: Option<&bloomwire_ticket>,
    result: *const c_void,
    result_size: usize,
    keep: f64,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || {
        // SAFETY: the header's rule for a pointer with a size.
        let result: &[u8] = unsafe { items(result.cast(), result_size, "result")? };
        // One byte too many is enough for the refusal.
        let result = result[..result.len().min(Guard::MAX_RESULT + 1)].into();
        Ok(open(guard)?.complete(owner(ticket)?, result, Options::seconds(keep)))
    })
}

/// Ends the claim, so that the next caller acquires the key.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_guard_release(
    guard: Option<&bloomwire_guard>,
    ticket: Option<&bloomwire_ticket>,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || Ok(open(guard)?.release(owner(ticket)?)))
}

/// Gives the result of a claim.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_operation_take_claim(
    operation: Option<&mut bloomwire_operation>,
    out: Option<&mut MaybeUninit<bloomwire_claim>>,
) -> bloomwire_status {
    let take = || {
        let Some(remote::Outcome::Claim(claim)) = &required(operation, "operation")?.result else {
            return out_of_turn();
        };
        let (state, bytes, result) = match claim {
            Claim::Acquired(ticket) => (BLOOMWIRE_CLAIM_ACQUIRED, ticket.to_bytes(), &[][..]),
            Claim::InProgress => (BLOOMWIRE_CLAIM_IN_PROGRESS, [0; _], &[][..]),
            Claim::Done(result) => (BLOOMWIRE_CLAIM_DONE, [0; _], &result[..]),
            Claim::Conflict => (BLOOMWIRE_CLAIM_CONFLICT, [0; _], &[][..]),
        };
        let (ticket, result_size) = (bloomwire_ticket { bytes }, result.len());
        Ok(bloomwire_claim { state, ticket, result: result.as_ptr().cast(), result_size })
    };
    status(|| put(out, take))
}
