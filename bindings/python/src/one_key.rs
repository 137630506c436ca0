//! `add`, `contains` and `in`, called by CPython directly.
//!
//! PyO3's wrappers parse arguments, count attachments and catch panics, which together cost
//! about as much as a lookup. A usual key needs none of that.

use std::ffi::{CStr, c_int};
use std::ptr::null_mut;

use pyo3::{ffi, prelude::*, types::PyType};

use crate::keys::{self, Hashed};
use crate::{errors::exception, filter::BloomFilter};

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
    unsafe {
        let Some((filter, key)) = unpack(this, key) else { return null_mut() };
        match filter.0.add(key) {
            Ok(new) => boolean(new),
            Err(error) => {
                raise(|| exception(error));
                null_mut()
            }
        }
    }
}

unsafe extern "C" fn contains(this: Object, key: Object) -> Object {
    // SAFETY: as in `add`.
    unsafe { unpack(this, key).map_or(null_mut(), |(filter, key)| boolean(filter.0.contains(key))) }
}

unsafe extern "C" fn contains_slot(this: Object, key: Object) -> c_int {
    // SAFETY: as in `add`.
    unsafe { unpack(this, key) }.map_or(-1, |(filter, key)| filter.0.contains(key).into())
}

/// Gives `None` with an exception set if the key is refused.
///
/// # Safety
/// The thread is attached, both objects outlive `'a`, and `this` is a `BloomFilter`.
#[inline(always)]
unsafe fn unpack<'a>(this: Object, key: Object) -> Option<(&'a BloomFilter, Hashed)> {
    // SAFETY: the caller's promises.
    unsafe {
        let py = Python::assume_attached();
        let this = Borrowed::from_ptr_or_opt(py, this).unwrap_unchecked();
        let filter: &BloomFilter = &*std::ptr::from_ref(this.cast_unchecked::<BloomFilter>().get());
        // With the usual seed as a constant, the hash's secrets are too.
        let hash = match filter.seed() {
            0 => keys::hash_plain(key, 0),
            seed => keys::hash_plain(key, seed),
        };
        Some((filter, hash.or_else(|| hash_unusual(key, filter.seed()))?))
    }
}

/// # Safety
/// `key` is a live object.
#[cold]
unsafe fn hash_unusual(key: Object, seed: u64) -> Option<Hashed> {
    Python::attach(|py| {
        // SAFETY: the caller's promise.
        let key = unsafe { Borrowed::from_ptr(py, key) };
        keys::hash(&key, seed).map_err(|error| error.restore(py)).ok()
    })
}

#[cold]
fn raise(error: impl FnOnce() -> PyErr) {
    Python::attach(|py| error().restore(py));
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
