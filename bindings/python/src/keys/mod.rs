//! Python objects as keys.
//!
//! A *plain* key is an immutable one that can be read without running Python code: a `str`,
//! `bytes`, or an `int` in range. `bloomwire._keys.plain` converts or refuses everything else.

pub mod integer;
pub mod iterable;
pub mod padding;
pub mod utf8;

use std::slice::from_raw_parts;

use bloomwire::{Error, Key, KeyRef, Params};
use pyo3::{ffi, intern, prelude::*};

use crate::memory::{self, Refused};
use crate::{errors::exception, imports::KEYS};
use utf8::Text;

type Object = *mut ffi::PyObject;

/// A key that has been hashed with the seed of the filter it is meant for.
#[derive(Clone, Copy)]
pub struct Hashed(pub u64);

impl Key for Hashed {
    #[inline(always)]
    fn as_key(&self) -> KeyRef<'_> {
        KeyRef::Hashed(self.0)
    }
}

/// What a plain key holds.
pub enum Plain<'a> {
    Ready(KeyRef<'a>),
    /// Text that is not yet UTF-8.
    Text(Text<'a>),
}

impl Plain<'_> {
    #[inline(always)]
    pub fn with_key<T>(
        self,
        keeps_surrogates: bool,
        work: impl FnOnce(KeyRef<'_>) -> T,
    ) -> Result<T, Refused> {
        match self {
            Self::Ready(key) => Ok(work(key)),
            Self::Text(text) => {
                text.with_bytes(keeps_surrogates, |bytes| work(KeyRef::Bytes(bytes)))
            }
        }
    }
}

/// Runs `work` on any key, as a filter with `params` takes it.
pub fn with_key<T>(
    key: &Bound<'_, PyAny>,
    params: &Params,
    work: impl FnOnce(KeyRef<'_>) -> bloomwire::Result<T>,
) -> PyResult<T> {
    convert(key, params.scheme().keeps_surrogates(), work)?.map_err(exception)
}

/// The bytes that are the same key.
pub fn to_vec(key: &Bound<'_, PyAny>, keeps_surrogates: bool) -> PyResult<Vec<u8>> {
    convert(key, keeps_surrogates, |key| match key {
        KeyRef::Bytes(bytes) => {
            let mut copy = memory::with_capacity(bytes.len())?;
            copy.extend_from_slice(bytes);
            Ok(copy)
        }
        KeyRef::Signed(number) => Ok(number.to_string().into()),
        KeyRef::Unsigned(number) => Ok(number.to_string().into()),
        _ => unreachable!("a plain key is not a hash"),
    })?
}

/// Runs `work` on any key.
pub fn convert<T>(
    key: &Bound<'_, PyAny>,
    keeps_surrogates: bool,
    work: impl FnOnce(KeyRef<'_>) -> T,
) -> PyResult<T> {
    let key = plain(key.clone())?;
    // SAFETY: `key` is live.
    Ok(unsafe { read(key.as_ptr()) }.expect("the key is plain").with_key(keeps_surrogates, work)?)
}

/// The same key as a plain one.
#[inline]
fn plain(key: Bound<'_, PyAny>) -> PyResult<Bound<'_, PyAny>> {
    // SAFETY: a `Bound` is live, and proves that the thread is attached.
    let is_plain = |key: &Bound<'_, PyAny>| unsafe { read(key.as_ptr()) }.is_some();
    if is_plain(&key) {
        return Ok(key);
    }
    let key = KEYS.call(key.py(), intern!(key.py(), "plain"), (&key,))?;
    if is_plain(&key) { Ok(key) } else { Err(exception(Error::IntegerRange)) }
}

/// # Safety
/// The thread is attached and `key` outlives `'a`.
#[inline(always)]
pub unsafe fn read<'a>(key: Object) -> Option<Plain<'a>> {
    // SAFETY: each type is checked before its layout is used, and all three are immutable.
    unsafe {
        if let Some(bytes) = read_ascii(key).or_else(|| read_bytes(key)) {
            Some(Plain::Ready(KeyRef::Bytes(bytes)))
        } else if ffi::PyLong_CheckExact(key) != 0 {
            integer::read(key).map(Plain::Ready)
        } else if ffi::PyUnicode_Check(key) != 0 {
            read_str(key).map(Plain::Text)
        } else if ffi::PyBytes_Check(key) != 0 {
            Some(Plain::Ready(KeyRef::Bytes(contents(key))))
        } else {
            None
        }
    }
}

/// An exact `bytes`.
///
/// # Safety
/// `key` outlives `'a`.
#[inline(always)]
pub unsafe fn read_bytes<'a>(key: Object) -> Option<&'a [u8]> {
    // SAFETY: the type is checked.
    unsafe { (ffi::PyBytes_CheckExact(key) != 0).then(|| contents(key)) }
}

/// # Safety
/// `bytes` is a `bytes` that outlives `'a`.
#[inline(always)]
unsafe fn contents<'a>(bytes: Object) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe { from_raw_parts(ffi::PyBytes_AS_STRING(bytes).cast(), ffi::Py_SIZE(bytes) as usize) }
}

/// The usual `str`, whose ASCII follows its header.
///
/// # Safety
/// `key` outlives `'a`.
#[inline(always)]
pub unsafe fn read_ascii<'a>(key: Object) -> Option<&'a [u8]> {
    // SAFETY: the type is checked, and a compact ASCII string has its length in bytes at `text`.
    unsafe {
        if ffi::PyUnicode_CheckExact(key) == 0 {
            return None;
        }
        let text = key.cast::<ffi::PyASCIIObject>().add(1).cast::<u8>();
        #[cfg(not(Py_3_14))]
        let is_ascii = ffi::PyUnicode_IS_COMPACT_ASCII(key) != 0;
        // From 3.14 the flags are private, but no other text starts right after the header.
        #[cfg(Py_3_14)]
        let is_ascii = ffi::PyUnicode_DATA(key) == text.cast();
        is_ascii.then(|| from_raw_parts(text, ffi::PyUnicode_GET_LENGTH(key) as usize))
    }
}

/// Reads the string's own storage. Asking CPython for UTF-8 would leave a copy on the object.
///
/// # Safety
/// As for `read`, and `key` is a `str`.
#[inline(always)]
pub unsafe fn read_str<'a>(key: Object) -> Option<Text<'a>> {
    // SAFETY: a ready string has `len` units of its kind at `data`.
    unsafe {
        #[cfg(not(Py_3_12))]
        if ffi::PyUnicode_READY(key) != 0 {
            ffi::PyErr_Clear();
            return None;
        }
        let (data, len) = (ffi::PyUnicode_DATA(key), ffi::PyUnicode_GET_LENGTH(key) as usize);
        Some(match ffi::PyUnicode_KIND(key) {
            ffi::PyUnicode_1BYTE_KIND => Text::Latin1(from_raw_parts(data.cast(), len)),
            ffi::PyUnicode_2BYTE_KIND => Text::Ucs2(from_raw_parts(data.cast(), len)),
            _ => Text::Ucs4(from_raw_parts(data.cast(), len)),
        })
    }
}
