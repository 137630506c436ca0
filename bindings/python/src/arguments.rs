//! Arguments other than keys.

use std::{path::PathBuf, str::FromStr, time::Duration};

use bloomwire::remote::Options;
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::types::{PyBool, PyBytes, PyDelta, PyFloat, PyMemoryView};
use pyo3::{buffer::PyUntypedBuffer, prelude::*, pybacked::PyBackedBytes};

use crate::errors::{exception, invalid_argument};
use crate::imports::OS;

/// An unsigned integer, which may be written as a float such as `1e6`.
pub fn whole<T: TryFrom<u64>>(name: &str, value: &Bound<'_, PyAny>) -> PyResult<T> {
    let bits = 8 * size_of::<T>();
    let message = || format!("{name} must be a whole number from 0 to 2^{bits}-1, not {value:?}");
    let number = match value.cast::<PyFloat>() {
        Ok(float) if float.value().fract() == 0.0 => u64::try_from(float.value() as i128).ok(),
        Ok(_) => None,
        Err(_) => match value.extract::<u64>() {
            Ok(number) if !value.is_instance_of::<PyBool>() => Some(number),
            Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => None,
            _ => return Err(PyTypeError::new_err(message())),
        },
    };
    number.and_then(|number| number.try_into().ok()).ok_or_else(|| invalid_argument(message()))
}

pub fn seed(value: &Bound<'_, PyAny>) -> PyResult<u64> {
    whole("seed", value)
}

pub fn initial_capacity(value: &Bound<'_, PyAny>) -> PyResult<u64> {
    whole("initial_capacity", value)
}

/// A codec, key type or funnel, by name.
pub fn choice<T: FromStr<Err = bloomwire::Error>>(name: &str) -> PyResult<T> {
    name.parse().map_err(exception)
}

/// A reply of `BF.SCANDUMP`. The last may have None for its data.
pub fn dump_chunk(reply: &Bound<'_, PyAny>) -> PyResult<(u64, PyBackedBytes)> {
    let Ok([iterator, data]) = reply.extract::<[Bound<'_, PyAny>; 2]>() else {
        return Err(PyTypeError::new_err("a chunk is an (iterator, data) pair from BF.SCANDUMP"));
    };
    // Whatever can change is copied, since a generator may yield one buffer many times.
    let data = match data.extract() {
        Ok(bytes) => bytes,
        Err(_) if data.is_none() => PyBytes::new(reply.py(), b"").into(),
        Err(_) => PyMemoryView::from(&data)?.call_method0("tobytes")?.extract()?,
    };
    Ok((whole("a chunk's iterator", &iterator)?, data))
}

pub fn duration(value: &Bound<'_, PyAny>) -> PyResult<Option<Duration>> {
    if value.is_none() { Ok(None) } else { required_duration(value).map(Some) }
}

/// A number of seconds or a `timedelta`. The core refuses one that is out of range.
pub fn required_duration(value: &Bound<'_, PyAny>) -> PyResult<Duration> {
    let seconds = if value.is_instance_of::<PyDelta>() {
        value.call_method0("total_seconds")?.extract().ok()
    } else {
        value.extract().ok().filter(|_| !value.is_instance_of::<PyBool>())
    };
    let message = || format!("a window, a TTL or a lease is seconds or a timedelta, not {value:?}");
    Ok(Options::seconds(seconds.ok_or_else(|| PyTypeError::new_err(message()))?))
}

pub fn path(value: &Bound<'_, PyAny>) -> PyResult<PathBuf> {
    OS.call(value.py(), "fsdecode", (value,))?.extract()
}

/// Runs `read` on the contents of a bytes-like object, with the GIL released.
pub fn with_bytes<T: Send>(
    data: &Bound<'_, PyAny>,
    read: impl FnOnce(&[u8]) -> T + Send,
) -> PyResult<T> {
    let buffer = PyUntypedBuffer::get(data)?;
    if !buffer.is_c_contiguous() {
        return Err(invalid_argument("the data must be contiguous: pass bytes(data)".into()));
    }
    let bytes = match buffer.len_bytes() {
        0 => &[],
        // SAFETY: the buffer is contiguous, and its owner keeps it in place until it is dropped.
        len => unsafe { std::slice::from_raw_parts(buffer.buf_ptr().cast::<u8>(), len) },
    };
    Ok(data.py().detach(|| read(bytes)))
}
