//! NumPy and Arrow columns, read in place with the GIL released.

mod answers;
mod arrow;
mod c_data;
mod values;

use std::ops::Range;

use pyo3::{buffer::PyUntypedBuffer, prelude::*};

pub use answers::{ArrowAnswers, Nulls};
pub use arrow::feed_arrow;
use values::{Items, Layout, Values};

use crate::batch::{Batch, MIN_KEYS_TO_DETACH};
use crate::errors::{exception, key_type};

/// Rows between two looks for Ctrl-C: enough to spread over the cores, and milliseconds of work.
pub const ROWS_A_STRETCH: usize = 1 << 21;

pub fn feed_numpy(batch: &mut Batch<'_>, keys: &Bound<'_, PyAny>, kind: char) -> PyResult<()> {
    let buffer = PyUntypedBuffer::get(keys)?;
    let (start, width) = (buffer.buf_ptr().cast_const().cast::<u8>(), buffer.item_size());
    let unfit = || key_type(format!("cannot read an array of kind {kind:?} in place"));
    let (&[len], &[stride]) = (buffer.shape(), buffer.strides()) else { return Err(unfit()) };
    let layout = match (kind, width) {
        ('i' | 'u', 1 | 2 | 4 | 8) => Layout::Integer { signed: kind == 'i' },
        ('S', _) => Layout::PaddedBytes,
        ('U', _) if (start.addr() | stride as usize | width).is_multiple_of(4) => {
            Layout::PaddedText
        }
        _ => return Err(unfit()),
    };
    let values = Values { layout, items: Items { start, stride, width } };
    in_stretches(keys.py(), batch, len, |batch, rows| {
        // SAFETY: the buffer has `len` such items, and stays in place until it is dropped.
        unsafe { values.feed(batch, rows) }.map_err(exception)
    })
}

fn in_stretches(
    py: Python<'_>,
    batch: &mut Batch<'_>,
    len: usize,
    mut work: impl FnMut(&mut Batch<'_>, Range<usize>) -> PyResult<()> + Send,
) -> PyResult<()> {
    if len > ROWS_A_STRETCH {
        batch.expect(len)?;
    }
    for start in (0..len).step_by(ROWS_A_STRETCH) {
        let rows = start..len.min(start + ROWS_A_STRETCH);
        if rows.len() < MIN_KEYS_TO_DETACH {
            work(batch, rows)
        } else {
            py.detach(|| work(batch, rows))
        }?;
        py.check_signals()?;
    }
    Ok(())
}
