//! Answers as an Arrow boolean array.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyCapsule, PyList};

use super::c_data::{Array, Schema};
use crate::memory::{self, Refused, reserve};

/// Which rows of a column were null, and so were never shown to the filter.
#[derive(Default)]
pub struct Nulls {
    rows_seen: usize,
    /// False for a null. It ends at the last one, so a column with none costs nothing.
    validity: Vec<bool>,
}

impl Nulls {
    /// Makes room for this many more rows, which may be null.
    pub fn expect(&mut self, rows: usize) -> Result<(), Refused> {
        let unlisted = self.rows_seen - self.validity.len();
        reserve(&mut self.validity, unlisted + rows)
    }

    /// Notes rows that have keys.
    pub fn skip(&mut self, rows: usize) {
        self.rows_seen += rows;
    }

    /// Notes a null row.
    pub fn push(&mut self) {
        self.validity.resize(self.rows_seen, true);
        self.validity.push(false);
        self.rows_seen += 1;
    }
}

/// The answers for an Arrow column: a boolean array with the Arrow PyCapsule interface.
#[pyclass(frozen, module = "bloomwire")]
pub struct ArrowAnswers(Arc<Bits>);

struct Bits {
    len: usize,
    null_count: usize,
    validity: Option<Vec<u64>>,
    values: Vec<u64>,
}

/// What an exported array owns.
struct Export {
    buffers: [*const u8; 2],
    _bits: Arc<Bits>,
}

impl ArrowAnswers {
    /// `answers` are those of the rows that were not null.
    pub fn new(answers: Vec<bool>, nulls: Nulls) -> Result<Self, Refused> {
        let (len, mut rows) = (nulls.rows_seen, nulls.validity);
        let null_count = len - answers.len();
        if null_count == 0 {
            let values = pack(&answers)?;
            return Ok(Self(Arc::new(Bits { len, null_count, validity: None, values })));
        }
        let unlisted = len - rows.len();
        reserve(&mut rows, unlisted)?;
        rows.resize(len, true);
        let validity = Some(pack(&rows)?);
        rows.iter_mut()
            .filter(|valid| **valid)
            .zip(answers)
            .for_each(|(row, answer)| *row = answer);
        Ok(Self(Arc::new(Bits { len, null_count, validity, values: pack(&rows)? })))
    }
}

/// Packs flags with the first in the lowest bit of the first byte.
fn pack(flags: &[bool]) -> Result<Vec<u64>, Refused> {
    let word = |flags: &[bool; 64]| {
        // The product gathers eight flags in its top byte.
        let byte = |eight: [bool; 8]| {
            (u64::from_le_bytes(eight.map(u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56)
                as u8
        };
        u64::from_ne_bytes(std::array::from_fn(|index| byte(flags.as_chunks().0[index])))
    };
    let (whole, rest) = flags.as_chunks();
    let mut last = [false; 64];
    last[..rest.len()].copy_from_slice(rest);
    let mut words = memory::with_capacity(whole.len() + 1)?;
    words.extend(whole.iter().chain([&last]).map(word));
    Ok(words)
}

#[pymethods]
impl ArrowAnswers {
    /// Exports the array. It is always boolean, whatever schema is requested.
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
        const NULLABLE: i64 = 2;
        let _ = requested_schema;
        let schema = Schema {
            format: c"b".as_ptr(),
            name: c"".as_ptr(),
            flags: NULLABLE,
            release: Some(release_schema),
            ..Schema::default()
        };
        let bits = &self.0;
        let validity = bits.validity.as_ref().map_or(std::ptr::null(), |words| words.as_ptr());
        let buffers = [validity.cast(), bits.values.as_ptr().cast()];
        let export = Box::into_raw(Box::new(Export { buffers, _bits: Arc::clone(bits) }));
        let array = Array {
            length: bits.len as i64,
            null_count: bits.null_count as i64,
            n_buffers: 2,
            // SAFETY: `export` was just allocated.
            buffers: unsafe { &raw const (*export).buffers }.cast(),
            release: Some(release_array),
            private_data: export.cast(),
            ..Array::default()
        };
        let array = PyCapsule::new_with_value(py, array, c"arrow_array")?;
        Ok((PyCapsule::new_with_value(py, schema, c"arrow_schema")?, array))
    }

    /// The answers as a list, with None for each null.
    fn to_pylist<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let Bits { len, validity, values, .. } = &*self.0;
        let bit = |words: &[u64], row: usize| u64::from_le(words[row / 64]) >> (row % 64) & 1 == 1;
        let is_valid = |row| validity.as_ref().is_none_or(|words| bit(words, row));
        let (none, answers) = (py.None(), [false, true].map(|answer| PyBool::new(py, answer)));
        memory::list(py, *len, |row| {
            if is_valid(row) {
                answers[usize::from(bit(values, row))].as_any()
            } else {
                none.bind(py)
            }
        })
    }

    fn __len__(&self) -> usize {
        self.0.len
    }
}

unsafe extern "C" fn release_schema(schema: *mut Schema) {
    // SAFETY: the consumer passes the live schema, which owns nothing.
    unsafe { (*schema).release = None };
}

unsafe extern "C" fn release_array(array: *mut Array) {
    // SAFETY: the consumer passes the live array once, and its private data is our `Export`.
    unsafe {
        drop(Box::from_raw((*array).private_data.cast::<Export>()));
        (*array).release = None;
    }
}
