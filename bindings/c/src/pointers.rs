//! Checks on the caller's pointers.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::path::Path;
use std::slice;

use crate::status::{BLOOMWIRE_ERROR_NULL_POINTER, Failure, Outcome};

#[cold]
fn null(name: &str) -> Failure {
    Failure::new(BLOOMWIRE_ERROR_NULL_POINTER, format_args!("`{name}` is a null pointer"))
}

/// Rust passes a nullable pointer to one value as an `Option` of a reference.
#[inline(always)]
pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| null(name))
}

/// Checks `out` before `make` runs, and writes it only on success.
pub(crate) fn put<T>(
    out: Option<&mut MaybeUninit<T>>,
    make: impl FnOnce() -> Outcome<T>,
) -> Outcome<()> {
    required(out, "out")?.write(make()?);
    Ok(())
}

#[inline(always)]
fn check<T>(start: *const T, len: usize, name: &str) -> Outcome<()> {
    if start.is_null() {
        return Err(null(name));
    }
    if len > isize::MAX as usize / size_of::<T>() || !start.is_aligned() {
        return Err(Failure::invalid(format_args!("`{name}` is misaligned or impossibly long")));
    }
    Ok(())
}

/// `start` must be null, or hold `len` items that nothing changes during `'a`.
#[inline(always)]
pub(crate) unsafe fn items<'a, T>(start: *const T, len: usize, name: &str) -> Outcome<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    check(start, len, name)?;
    // SAFETY: the caller promises what `check` cannot see.
    Ok(unsafe { slice::from_raw_parts(start, len) })
}

/// `start` must be null, or have room for `len` items that nothing else uses during `'a`.
pub(crate) unsafe fn room<'a, T>(
    start: *mut T,
    len: usize,
    name: &str,
) -> Outcome<&'a mut [MaybeUninit<T>]> {
    if len == 0 {
        return Ok(&mut []);
    }
    check(start, len, name)?;
    // SAFETY: the caller promises what `check` cannot see.
    Ok(unsafe { slice::from_raw_parts_mut(start.cast(), len) })
}

/// `text` must be null, or end in NUL and stay unchanged during `'a`.
pub(crate) unsafe fn c_string<'a>(text: *const c_char, name: &str) -> Outcome<&'a [u8]> {
    check(text, 1, name)?;
    // SAFETY: the caller promises what `check` cannot see.
    Ok(unsafe { CStr::from_ptr(text) }.to_bytes())
}

pub(crate) fn as_path(bytes: &[u8]) -> Outcome<&Path> {
    #[cfg(unix)]
    let path = Ok(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes));
    #[cfg(not(unix))]
    let path =
        str::from_utf8(bytes).map_err(|_| Failure::invalid(format_args!("`path` is not UTF-8")));
    path.map(Path::new)
}
