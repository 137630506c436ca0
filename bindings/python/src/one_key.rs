//! `add`, `contains` and `in`, called by CPython directly.
//!
//! PyO3's wrappers parse arguments, count attachments and catch panics, which together cost
//! about as much as a lookup. A usual key needs none of that.

use std::ffi::{CStr, c_int};
use std::ptr::null_mut;

use bloomwire::{Key, SharedFilter};
use pyo3::{ffi, prelude::*, types::PyType};

use crate::keys::Hashed;
use crate::{errors::exception, filter::BloomFilter, keys};

const ADD_DOC: &CStr = c"add($self, key, /)\n--\n\n\
    Adds `key`, and says whether it is new. A false positive makes a new key look seen.";
const CONTAINS_DOC: &CStr = c"contains($self, key, /)\n--\n\n\
    False if `key` was never added; True if it was, or on a false positive.";

pub fn install(class: &Bound<'_, PyType>) -> PyResult<()> {
    let methods: [(_, ffi::PyCFunction, _); 2] =
        [(c"add", add, ADD_DOC), (c"contains", contains, CONTAINS_DOC)];
    for (name, function, doc) in methods {
        let definition = Box::leak(Box::new(ffi::PyMethodDef {
            ml_name: name.as_ptr(),
            ml_meth: ffi::PyMethodDefPointer { PyCFunction: function },
            ml_flags: ffi::METH_O,
            ml_doc: doc.as_ptr(),
        }));
        // SAFETY: the definition lives for ever, and the call gives a new reference or an error.
        let method = unsafe {
            let method = ffi::PyDescr_NewMethod(class.as_type_ptr(), definition);
            Bound::from_owned_ptr_or_err(class.py(), method)?
        };
        class.setattr(&*name.to_string_lossy(), method)?;
    }
    // SAFETY: a heap type has its own sequence slots, and no other thread has this one yet.
    unsafe { (*(*class.as_type_ptr()).tp_as_sequence).sq_contains = Some(contains_slot) };
    Ok(())
}

type Object = *mut ffi::PyObject;

unsafe extern "C" fn add(this: Object, key: Object) -> Object {
    // SAFETY: CPython calls a method attached, with live objects and `this` of its class.
    unsafe { answer::<true>(this, key).map_or(null_mut(), |new| boolean(new)) }
}

unsafe extern "C" fn contains(this: Object, key: Object) -> Object {
    // SAFETY: as in `add`.
    unsafe { answer::<false>(this, key).map_or(null_mut(), |found| boolean(found)) }
}

unsafe extern "C" fn contains_slot(this: Object, key: Object) -> c_int {
    // SAFETY: as in `add`.
    unsafe { answer::<false>(this, key) }.map_or(-1, c_int::from)
}

/// Gives `None` with an exception set if the call fails.
///
/// # Safety
/// The thread is attached, both objects are live, and `this` is a `BloomFilter`.
#[inline(always)]
unsafe fn answer<const ADDS: bool>(this: Object, key: Object) -> Option<bool> {
    // SAFETY: the caller's promises.
    unsafe {
        let this = Borrowed::from_ptr_or_opt(Python::assume_attached(), this).unwrap_unchecked();
        let this = this.cast_unchecked::<BloomFilter>();
        let filter = &this.get().0;
        // Each type of key is asked in one place only, so that the compiler inlines it there.
        if let Some(bytes) = keys::read_ascii(key).or_else(|| keys::read_bytes(key)) {
            ask::<ADDS>(filter, bytes).map_err(raise).ok()
        } else if let Some(number) = keys::integer::read_usual(key) {
            ask::<ADDS>(filter, number).map_err(raise).ok()
        } else if ffi::PyUnicode_CheckExact(key) != 0
            && let params = filter.params()
            && params.is_native()
            && let Some(text) = keys::read_str(key)
        {
            let hash = text.hash(params.shape().seed).map_err(raise).ok()?;
            ask::<ADDS>(filter, Hashed(hash)).map_err(raise).ok()
        } else {
            answer_plain::<ADDS>(filter, key)
        }
    }
}

/// Kept apart, since the fewer instructions a call takes, the more calls' cache misses overlap.
///
/// # Safety
/// The thread is attached and `key` is live.
#[inline(never)]
unsafe fn answer_plain<const ADDS: bool>(filter: &SharedFilter, key: Object) -> Option<bool> {
    // SAFETY: the caller's promises.
    let Some(plain) = (unsafe { keys::read(key) }) else {
        // SAFETY: likewise.
        return unsafe { answer_unusual::<ADDS>(filter, key) };
    };
    let keeps_surrogates = filter.params().scheme().keeps_surrogates();
    let answer = plain.with_key(keeps_surrogates, |key| ask::<ADDS>(filter, key));
    answer.map_err(raise).ok()?.map_err(raise).ok()
}

/// # Safety
/// `key` is a live object.
#[cold]
unsafe fn answer_unusual<const ADDS: bool>(filter: &SharedFilter, key: Object) -> Option<bool> {
    attached(|py| {
        // SAFETY: the caller's promise.
        let key = unsafe { Borrowed::from_ptr(py, key) };
        let answer = keys::with_key(&key, filter.params(), |key| ask::<ADDS>(filter, key));
        answer.map_err(|error| error.restore(py)).ok()
    })
}

#[inline(always)]
fn ask<const ADDS: bool>(filter: &SharedFilter, key: impl Key) -> bloomwire::Result<bool> {
    if ADDS { filter.add(key) } else { filter.try_contains(key) }
}

#[cold]
fn raise(error: impl Into<bloomwire::Error>) {
    attached(|py| exception(error.into()).restore(py));
}

/// Tells PyO3 that CPython has called us. `Python::attach` would panic during shutdown.
fn attached<T>(work: impl FnOnce(Python<'_>) -> T) -> T {
    // SAFETY: everything in this file runs on a thread that is attached.
    unsafe { Python::attach_unchecked(work) }
}

/// # Safety
/// The thread is attached.
#[inline(always)]
unsafe fn boolean(value: bool) -> Object {
    // SAFETY: both objects always exist. Answers are hard to predict, so a branch would be slow.
    unsafe {
        ffi::Py_NewRef(std::hint::select_unpredictable(value, ffi::Py_True(), ffi::Py_False()))
    }
}
