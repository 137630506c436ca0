//! Reading an `int`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bloomwire::KeyRef;
use pyo3::{ffi, prelude::*};

use super::Object;

const DIGIT_BITS: u32 = 30;

/// Whether `Layout` describes this interpreter. Versions that it was not checked against use
/// the public calls alone.
static LAYOUT_IS_KNOWN: AtomicBool = AtomicBool::new(false);

/// CPython's `longintrepr.h`.
#[repr(C)]
struct Layout {
    base: ffi::PyObject,
    /// The signed number of digits. From 3.12, that number shifted above three bits of flags.
    size: isize,
    digits: [u32; 0],
}

pub fn prepare(py: Python<'_>) -> PyResult<()> {
    let bits: u32 = py.import("sys")?.getattr("int_info")?.getattr("bits_per_digit")?.extract()?;
    LAYOUT_IS_KNOWN.store(bits == DIGIT_BITS && cfg!(not(Py_3_15)), Relaxed);
    Ok(())
}

/// An `int` from 0 to 2^60-1, read with no call and no branch on its size.
///
/// # Safety
/// `key` is live.
#[inline(always)]
pub unsafe fn read_usual(key: Object) -> Option<u64> {
    // SAFETY: the type and the layout are checked, and only digits below the count are read.
    unsafe {
        if ffi::PyLong_CheckExact(key) == 0 || !LAYOUT_IS_KNOWN.load(Relaxed) {
            return None;
        }
        let key = key.cast::<Layout>();
        let size = (*key).size as usize;
        // The rotation turns a sign into a huge count.
        let count = if cfg!(Py_3_12) { (size & !4).rotate_right(3) } else { size };
        let last = count.wrapping_sub(1);
        if last > 1 {
            let is_zero = if cfg!(Py_3_12) { size & 3 == 1 } else { size == 0 };
            return is_zero.then_some(0);
        }
        let digits = (&raw const (*key).digits).cast::<u32>();
        Some(u64::from(*digits) | u64::from(*digits.add(last)) << (DIGIT_BITS * last as u32))
    }
}

/// `None` if the number is out of range.
///
/// # Safety
/// The thread is attached and `key` is a live `int`.
#[inline(always)]
pub unsafe fn read(key: Object) -> Option<KeyRef<'static>> {
    // SAFETY: the caller's promises.
    unsafe { read_usual(key).map(KeyRef::Unsigned).or_else(|| read_any(key)) }
}

/// # Safety
/// As for `read`.
#[inline(never)]
unsafe fn read_any(key: Object) -> Option<KeyRef<'static>> {
    let mut overflow = 0;
    // SAFETY: the caller's promises. The only possible error is an overflow, which is cleared.
    unsafe {
        let signed = ffi::PyLong_AsLongLongAndOverflow(key, &mut overflow);
        if overflow == 0 {
            return Some(KeyRef::Signed(signed));
        }
        let unsigned = ffi::PyLong_AsUnsignedLongLong(key);
        if unsigned == u64::MAX && !ffi::PyErr_Occurred().is_null() {
            ffi::PyErr_Clear();
            return None;
        }
        Some(KeyRef::Unsigned(unsigned))
    }
}
