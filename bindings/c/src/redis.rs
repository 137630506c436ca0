//! Filters in Redis. Each call gives an operation, which `operation.rs` drives.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::time::Duration;

use bloomwire::remote::{Environment, Options, RemoteFilter};

use crate::filter::{Retained, bloomwire_filter};
use crate::keys::bloomwire_keys;
use crate::operation::{bloomwire_operation, start, start_on_keys};
use crate::params::{bloomwire_params, validated};
use crate::pointers::{items, put, required};
use crate::status::{Outcome, bloomwire_status, status};

/// A filter in Redis. It has no connection: its calls give operations, whose requests you send.
pub struct bloomwire_redis_filter(pub(crate) RemoteFilter);

/// The settings of a create, a publish or a rebuild. A null pointer stands for all zeros.
#[repr(C)]
pub struct bloomwire_redis_options {
    /// Seconds until the filter expires. With 0 a new one never does, and an old one keeps its TTL.
    pub ttl: f64,
    /// Seconds that the caller may go without progress, or 0 for the default.
    pub lease: f64,
}

pub(crate) fn unless_zero(seconds: f64) -> Option<Duration> {
    (seconds != 0.0).then(|| Options::seconds(seconds))
}

fn settings(options: Option<&bloomwire_redis_options>) -> Options {
    let convert = |given: &bloomwire_redis_options| Options {
        ttl: unless_zero(given.ttl),
        lease: unless_zero(given.lease),
    };
    options.map(convert).unwrap_or_default()
}

fn open(filter: Option<&bloomwire_redis_filter>) -> Outcome<&RemoteFilter> {
    Ok(&required(filter, "filter")?.0)
}

/// Opens the filter called `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_redis_open(
    name: *const c_void,
    name_size: usize,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || {
        // SAFETY: the header's rule for a pointer with a size.
        let name = unsafe { items(name.cast(), name_size, "name")? };
        Ok(RemoteFilter::open(name, Environment::SYSTEM))
    })
}

/// Makes the filter, or opens it if `name` has one, whatever its parameters. With `from_source` a
/// new one is filled from `BLOOMWIRE_STEP_KEYS` before anyone can see it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_redis_create(
    name: *const c_void,
    name_size: usize,
    params: Option<&bloomwire_params>,
    options: Option<&bloomwire_redis_options>,
    from_source: bool,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || {
        // SAFETY: the header's rule for a pointer with a size.
        let name = unsafe { items(name.cast(), name_size, "name")? };
        Ok(RemoteFilter::create(
            name,
            validated(params)?,
            settings(options),
            from_source,
            Environment::SYSTEM,
        ))
    })
}

/// Makes `local` the contents of `name`, which may be new. The operation keeps `local` alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_redis_publish(
    name: *const c_void,
    name_size: usize,
    local: *const bloomwire_filter,
    options: Option<&bloomwire_redis_options>,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || {
        // SAFETY: the header's rules for pointers.
        let (name, local) =
            unsafe { (items(name.cast(), name_size, "name")?, Retained::new(local)?) };
        Ok(RemoteFilter::publish(name, local, settings(options), Environment::SYSTEM))
    })
}

/// Replaces the contents by the keys from `BLOOMWIRE_STEP_KEYS` and those that anyone adds
/// meanwhile. A `capacity` or `error_rate` of 0 keeps the present one.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_redis_filter_rebuild(
    filter: Option<&bloomwire_redis_filter>,
    capacity: u64,
    error_rate: f64,
    options: Option<&bloomwire_redis_options>,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || {
        Ok(open(filter)?.rebuild(
            (capacity != 0).then_some(capacity),
            (error_rate != 0.0).then_some(error_rate),
            settings(options),
        ))
    })
}

/// Adds each key in order, and answers which were new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_redis_filter_add_many(
    filter: Option<&bloomwire_redis_filter>,
    keys: Option<&bloomwire_keys>,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    // SAFETY: the header's rules for a batch.
    unsafe { start_on_keys(filter, keys, RemoteFilter::add_many, out) }
}

/// Adds all the keys, in the fastest way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_redis_filter_update(
    filter: Option<&bloomwire_redis_filter>,
    keys: Option<&bloomwire_keys>,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    // SAFETY: the header's rules for a batch.
    unsafe { start_on_keys(filter, keys, RemoteFilter::update, out) }
}

/// Answers which keys may be present.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_redis_filter_contains_many(
    filter: Option<&bloomwire_redis_filter>,
    keys: Option<&bloomwire_keys>,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    // SAFETY: the header's rules for a batch.
    unsafe { start_on_keys(filter, keys, RemoteFilter::contains_many, out) }
}

/// Adds all the keys of `local`, which must have the same shape. The operation keeps it alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_redis_filter_merge(
    filter: Option<&bloomwire_redis_filter>,
    local: *const bloomwire_filter,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || {
        // SAFETY: the header's rules for pointers.
        Ok(open(filter)?.merge(unsafe { Retained::new(local)? }))
    })
}

/// Copies the filter into memory.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_redis_filter_snapshot(
    filter: Option<&bloomwire_redis_filter>,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || Ok(open(filter)?.snapshot()))
}

/// Finds how full the filter is.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_redis_filter_stats(
    filter: Option<&bloomwire_redis_filter>,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || Ok(open(filter)?.stats()))
}

/// Finds the time until the filter expires.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_redis_filter_ttl(
    filter: Option<&bloomwire_redis_filter>,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || Ok(open(filter)?.ttl()))
}

/// Deletes the filter from Redis.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_redis_filter_delete(
    filter: Option<&bloomwire_redis_filter>,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || Ok(open(filter)?.delete()))
}

/// Makes the filter expire after `seconds`, or with 0 never.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_redis_filter_expire(
    filter: Option<&bloomwire_redis_filter>,
    seconds: f64,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || Ok(open(filter)?.expire(unless_zero(seconds))))
}

/// The parameters as last seen, which a rebuild or a publish can change.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_redis_filter_params(
    filter: Option<&bloomwire_redis_filter>,
    out: Option<&mut MaybeUninit<bloomwire_params>>,
) -> bloomwire_status {
    status(|| put(out, || Ok(open(filter)?.params().into())))
}

/// Frees the handle, and leaves Redis as it is. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_redis_filter_free(filter: *mut bloomwire_redis_filter) {
    if !filter.is_null() {
        // SAFETY: it was made from a box, and the caller gives it up.
        drop(unsafe { Box::from_raw(filter) });
    }
}
