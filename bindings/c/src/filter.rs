//! A filter's life, single keys, and operations on whole filters.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::sync::Arc;

use bloomwire::{BloomFilter, SharedFilter};

use crate::params::{bloomwire_params, bloomwire_stats, validated};
use crate::pointers::{items, put, required};
use crate::status::{Outcome, answer, bloomwire_answer, bloomwire_status, status};

/// A filter. It is opaque, and any number of threads may use it at once.
pub struct bloomwire_filter(SharedFilter);

#[inline(always)]
pub(crate) fn open(filter: Option<&bloomwire_filter>) -> Outcome<&SharedFilter> {
    required(filter, "filter").map(|filter| &filter.0)
}

/// Keeps a filter alive for an operation, even if the caller frees it first.
pub(crate) struct Retained(Arc<bloomwire_filter>);

impl Retained {
    /// `filter` must be null, or a filter that has not been freed.
    pub unsafe fn new(filter: *const bloomwire_filter) -> Outcome<Self> {
        required((!filter.is_null()).then_some(()), "local")?;
        // SAFETY: `create` made it from an `Arc`, of which the caller still has a share.
        unsafe {
            Arc::increment_strong_count(filter);
            Ok(Self(Arc::from_raw(filter)))
        }
    }
}

impl Deref for Retained {
    type Target = SharedFilter;

    fn deref(&self) -> &SharedFilter {
        &self.0.0
    }
}

/// Hands the filter that `make` gives to the caller.
pub(crate) fn create(
    out: Option<&mut MaybeUninit<*mut bloomwire_filter>>,
    make: impl FnOnce() -> Outcome<SharedFilter>,
) -> bloomwire_status {
    status(|| put(out, || Ok(Arc::into_raw(Arc::new(bloomwire_filter(make()?))).cast_mut())))
}

/// Makes an empty filter for `capacity` distinct keys at a false-positive rate of `error_rate`.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_filter_new(
    capacity: u64,
    error_rate: f64,
    out: Option<&mut MaybeUninit<*mut bloomwire_filter>>,
) -> bloomwire_status {
    create(out, || Ok(BloomFilter::new(capacity, error_rate)?.into_shared()))
}

/// Makes an empty filter with these parameters.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_filter_with_params(
    params: Option<&bloomwire_params>,
    out: Option<&mut MaybeUninit<*mut bloomwire_filter>>,
) -> bloomwire_status {
    create(out, || Ok(BloomFilter::with_params(validated(params)?)?.into_shared()))
}

/// Makes an independent, changeable copy in memory.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_filter_copy(
    filter: Option<&bloomwire_filter>,
    out: Option<&mut MaybeUninit<*mut bloomwire_filter>>,
) -> bloomwire_status {
    create(out, || Ok(open(filter)?.copy()?.into_shared()))
}

/// Frees a filter, which no other thread may be using. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_free(filter: *mut bloomwire_filter) {
    if !filter.is_null() {
        // SAFETY: `create` made it from an `Arc`, and the caller gives up its share.
        drop(unsafe { Arc::from_raw(filter) });
    }
}

/// Adds a key, and answers whether it is new. A false positive makes a new key look seen.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_add(
    filter: Option<&bloomwire_filter>,
    key: *const c_void,
    key_size: usize,
) -> bloomwire_answer {
    // SAFETY: the header's rule for a pointer with a size.
    answer(|| Ok(open(filter)?.add(unsafe { items(key.cast::<u8>(), key_size, "key")? })?))
}

/// Answers no if the key was never added; yes if it was, or on a false positive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_contains(
    filter: Option<&bloomwire_filter>,
    key: *const c_void,
    key_size: usize,
) -> bloomwire_answer {
    // SAFETY: the header's rule for a pointer with a size.
    answer(|| Ok(open(filter)?.try_contains(unsafe { items(key.cast::<u8>(), key_size, "key")? })?))
}

/// `bloomwire_filter_add` of the number's decimal text.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_filter_add_int64(
    filter: Option<&bloomwire_filter>,
    key: i64,
) -> bloomwire_answer {
    answer(|| Ok(open(filter)?.add(key)?))
}

/// `bloomwire_filter_contains` of the number's decimal text.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_filter_contains_int64(
    filter: Option<&bloomwire_filter>,
    key: i64,
) -> bloomwire_answer {
    answer(|| Ok(open(filter)?.try_contains(key)?))
}

/// `bloomwire_filter_add` of the number's decimal text.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_filter_add_uint64(
    filter: Option<&bloomwire_filter>,
    key: u64,
) -> bloomwire_answer {
    answer(|| Ok(open(filter)?.add(key)?))
}

/// `bloomwire_filter_contains` of the number's decimal text.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_filter_contains_uint64(
    filter: Option<&bloomwire_filter>,
    key: u64,
) -> bloomwire_answer {
    answer(|| Ok(open(filter)?.try_contains(key)?))
}

/// Adds all the keys of `other`, which must have the same shape.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_filter_union_with(
    filter: Option<&bloomwire_filter>,
    other: Option<&bloomwire_filter>,
) -> bloomwire_status {
    status(|| Ok(open(filter)?.union_with(&required(other, "other")?.0)?))
}

/// Keeps only what `other`, which must have the same shape, finds too.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_filter_intersect_with(
    filter: Option<&bloomwire_filter>,
    other: Option<&bloomwire_filter>,
) -> bloomwire_status {
    status(|| Ok(open(filter)?.intersect_with(&required(other, "other")?.0)?))
}

/// Answers whether two filters have the same shape and bits.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_filter_equals(
    filter: Option<&bloomwire_filter>,
    other: Option<&bloomwire_filter>,
) -> bloomwire_answer {
    answer(|| Ok(*open(filter)? == required(other, "other")?.0))
}

/// Forgets every key. One that another thread adds meanwhile may be forgotten too.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_filter_clear(filter: Option<&bloomwire_filter>) -> bloomwire_status {
    status(|| Ok(open(filter)?.clear()?))
}

/// The filter's shape and the request it was sized for.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_filter_params(
    filter: Option<&bloomwire_filter>,
    out: Option<&mut MaybeUninit<bloomwire_params>>,
) -> bloomwire_status {
    status(|| put(out, || Ok((*open(filter)?.params()).into())))
}

/// How full the filter is. This reads the whole bitmap.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_filter_stats(
    filter: Option<&bloomwire_filter>,
    out: Option<&mut MaybeUninit<bloomwire_stats>>,
) -> bloomwire_status {
    status(|| put(out, || Ok(open(filter)?.stats().into())))
}
