//! Allocations whose size the caller chooses. A refusal must be an exception, and not an abort.

use bloomwire::Error;
use pyo3::{ffi, prelude::*, types::PyList};

use crate::errors::exception;

/// The bytes that were asked for. It is smaller than `Error`, for calls on one key.
pub struct Refused(usize);

impl From<Refused> for Error {
    fn from(Refused(bytes): Refused) -> Self {
        Self::OutOfMemory { bytes: bytes as u64 }
    }
}

impl From<Refused> for PyErr {
    fn from(refused: Refused) -> Self {
        exception(refused.into())
    }
}

#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<(), Refused> {
    let bytes = items.len().saturating_add(more).saturating_mul(size_of::<T>());
    items.try_reserve(more).map_err(|_| Refused(bytes))
}

pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>, Refused> {
    let mut items = Vec::new();
    reserve(&mut items, capacity).map(|()| items)
}

/// `PyList::new` would panic.
pub fn list<'a, 'py: 'a>(
    py: Python<'py>,
    len: usize,
    item: impl Fn(usize) -> &'a Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyList>> {
    // SAFETY: the list is new, and each of its slots is given one new reference.
    unsafe {
        let list = Bound::from_owned_ptr_or_err(py, ffi::PyList_New(len as isize))?;
        for index in 0..len {
            ffi::PyList_SET_ITEM(list.as_ptr(), index as isize, item(index).clone().into_ptr());
        }
        Ok(list.cast_into_unchecked())
    }
}
