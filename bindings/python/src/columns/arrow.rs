//! Reading columns through the Arrow PyCapsule interface.
//!
//! The producer is trusted to keep to the C data interface, as it must be: buffers have no sizes.

use std::ffi::{CStr, c_int};
use std::ptr::NonNull;

use pyo3::{prelude::*, types::PyCapsule};

use super::c_data::{Array, Schema, Stream};
use super::values::{Items, Layout, Values};
use super::{Nulls, in_stretches};
use crate::batch::Batch;
use crate::errors::{exception, invalid_argument, key_type};
use crate::memory;

pub fn feed_arrow(
    batch: &mut Batch<'_>,
    keys: &Bound<'_, PyAny>,
    nulls: &mut Nulls,
) -> PyResult<()> {
    let py = keys.py();
    let mut feed = |kind: &Kind, array: &Array| {
        // SAFETY: the array came with the schema that `kind` was read from.
        unsafe { Column::new(kind, array) }.feed(py, batch, nulls)
    };
    if let Some(export) = keys.getattr_opt("__arrow_c_array__")? {
        let (schema, array) = export.call0()?.extract()?;
        let kind = Kind::of(&take(&schema, c"arrow_schema")?)?;
        return feed(&kind, &take(&array, c"arrow_array")?);
    }
    let capsule = keys.call_method0("__arrow_c_stream__")?.cast_into()?;
    let mut stream: Stream = take(&capsule, c"arrow_array_stream")?;
    let (get_schema, get_next) = (stream.get_schema, stream.get_next);
    let kind = Kind::of(&pull(py, &mut stream, get_schema)?)?;
    loop {
        let array = pull(py, &mut stream, get_next)?;
        if array.release.is_none() {
            return Ok(());
        }
        feed(&kind, &array)?;
    }
}

/// Moves the structure out of its capsule. `name` must be the one for `T`.
fn take<T: Default>(capsule: &Bound<'_, PyCapsule>, name: &CStr) -> PyResult<T> {
    let pointer = capsule.pointer_checked(Some(name))?.cast::<T>();
    // SAFETY: a capsule of this name holds a `T`, and the default is a released one.
    Ok(unsafe { pointer.replace(T::default()) })
}

/// Releases the GIL, since the producer may compute the answer on threads that need it.
fn pull<T: Default + Send>(
    py: Python<'_>,
    stream: &mut Stream,
    get: Option<unsafe extern "C" fn(*mut Stream, *mut T) -> c_int>,
) -> PyResult<T> {
    let (Some(get), Some(_)) = (get, stream.release) else { return Err(used_up()) };
    let mut out = T::default();
    // SAFETY: the stream is live, and a message lasts until its next call.
    unsafe {
        let status = py.detach(|| get(stream, &mut out));
        if status == 0 {
            return Ok(out);
        }
        let text = stream.get_last_error.map(|last| last(stream)).filter(|text| !text.is_null());
        let cause = text.map_or(c"no cause given", |text| CStr::from_ptr(text)).to_string_lossy();
        Err(invalid_argument(format!("the Arrow stream failed with code {status}: {cause}")))
    }
}

fn used_up() -> PyErr {
    invalid_argument("the Arrow data has already been consumed".into())
}

/// An Arrow type that holds keys.
struct Kind {
    /// The layout, without its pointers, and the width of an item. `None` if all are null.
    items: Option<(Layout, usize)>,
    /// If there is one, the items are indexes into it.
    dictionary: Option<Box<Kind>>,
}

impl Kind {
    fn of(schema: &Schema) -> PyResult<Self> {
        schema.release.ok_or_else(used_up)?;
        // SAFETY: a schema that is not released has a format, and valid or null pointers.
        let (format, extension, dictionary) = unsafe {
            (CStr::from_ptr(schema.format), extension(schema.metadata), schema.dictionary.as_ref())
        };
        if let Some(name) =
            extension.filter(|name| !["arrow.uuid", "arrow.json"].contains(&&**name))
        {
            return Err(not_keys(&format!("the extension type {name}")));
        }
        let format = format.to_string_lossy();
        let integer = Layout::Integer { signed: format.starts_with(char::is_lowercase) };
        let offset = Layout::Offset { data: std::ptr::null() };
        let items = match &*format {
            "n" => None,
            "c" | "C" => Some((integer, 1)),
            "s" | "S" => Some((integer, 2)),
            "i" | "I" => Some((integer, 4)),
            "l" | "L" => Some((integer, 8)),
            "u" | "z" => Some((offset, 4)),
            "U" | "Z" => Some((offset, 8)),
            "vu" | "vz" => Some((Layout::View { buffers: std::ptr::null() }, 16)),
            "b" => return Err(not_keys("booleans")),
            "e" | "f" | "g" => return Err(not_keys("floats")),
            "+s" => return Err(not_keys("a table or struct: pass one of its columns")),
            other => match other.strip_prefix("w:").and_then(|width| width.parse().ok()) {
                Some(width) => Some((Layout::Bytes, width)),
                None => return Err(not_keys(&format!("the Arrow type with format {other:?}"))),
            },
        };
        Ok(Self { items, dictionary: dictionary.map(Self::of).transpose()?.map(Box::new) })
    }
}

fn not_keys(found: &str) -> PyErr {
    key_type(format!("a column of keys holds text, bytes or integers, not {found}"))
}

/// The name of the extension type, whose storage may look like keys and mean something else.
///
/// # Safety
/// `metadata` is null, or a count and then that many pairs of strings, each after its length.
unsafe fn extension(mut metadata: *const u8) -> Option<String> {
    // SAFETY: the caller's promise.
    unsafe {
        let pairs = NonNull::new(metadata.cast_mut())?.cast::<u32>().read_unaligned();
        metadata = metadata.add(4);
        let mut next = || {
            let len = metadata.cast::<u32>().read_unaligned() as usize;
            let text = std::slice::from_raw_parts(metadata.add(4), len);
            metadata = text.as_ptr_range().end;
            text
        };
        let mut pairs = (0..pairs).map(|_| (next(), next()));
        let (_, name) = pairs.find(|(key, _)| key == b"ARROW:extension:name")?;
        Some(String::from_utf8_lossy(name).into_owned())
    }
}

/// One chunk.
struct Column<'a> {
    len: usize,
    /// `None` if every row is null.
    values: Option<Values>,
    /// If there may be nulls: a bit for each row that is not, and the index of the first row's.
    validity: Option<(&'a [u8], usize)>,
    dictionary: Option<Box<Column<'a>>>,
}

impl<'a> Column<'a> {
    /// # Safety
    /// `array` is of this kind.
    unsafe fn new(kind: &Kind, array: &'a Array) -> Self {
        let (len, first) = (array.length as usize, array.offset as usize);
        let Some((layout, width)) = kind.items.filter(|_| len > 0) else {
            return Self { len, values: None, validity: None, dictionary: None };
        };
        // SAFETY: these are the buffers that the interface gives each kind.
        unsafe {
            let buffer = |index: usize| NonNull::new((*array.buffers.add(index)).cast_mut());
            // A buffer with nothing in it may be null, which a slice may not be.
            let data = |index| buffer(index).unwrap_or(NonNull::dangling()).as_ptr().cast_const();
            let layout = match layout {
                Layout::Offset { .. } => Layout::Offset { data: data(2) },
                Layout::View { .. } => Layout::View { buffers: array.buffers.add(2) },
                other => other,
            };
            let items = Items { start: data(1).add(first * width), stride: width as isize, width };
            let validity = buffer(0).filter(|_| array.null_count != 0).map(|bits| {
                (std::slice::from_raw_parts(bits.as_ptr(), (first + len).div_ceil(8)), first)
            });
            let dictionary =
                kind.dictionary.as_ref().map(|kind| Box::new(Self::new(kind, &*array.dictionary)));
            Self { len, values: Some(Values { layout, items }), validity, dictionary }
        }
    }

    fn feed(&self, py: Python<'_>, batch: &mut Batch<'_>, nulls: &mut Nulls) -> PyResult<()> {
        let is_dense =
            self.values.is_some() && self.validity.is_none() && self.dictionary.is_none();
        if !is_dense && batch.wants_answers() {
            nulls.expect(self.len)?;
        }
        in_stretches(py, batch, self.len, |batch, rows| {
            if is_dense && let Some(values) = self.values {
                nulls.skip(rows.len());
                // SAFETY: the rows are below the length, and none is null.
                return unsafe { values.feed(batch, rows) }.map_err(exception);
            }
            let mut places = memory::with_capacity(rows.len())?;
            for row in rows {
                match self.place(row)? {
                    Some(place) => {
                        places.push(place);
                        nulls.skip(1);
                    }
                    None if batch.wants_answers() => nulls.push(),
                    None => {}
                }
            }
            if let Some(values) = self.innermost().values {
                // SAFETY: `place` gives only rows of these values that are not null.
                unsafe { values.feed(batch, places.into_iter()) }.map_err(exception)?;
            }
            Ok(())
        })
    }

    fn innermost(&self) -> &Self {
        self.dictionary.as_ref().map_or(self, |dictionary| dictionary.innermost())
    }

    /// Where the key of `row` is in the innermost column, or `None` for a null.
    #[inline(always)]
    fn place(&self, mut row: usize) -> PyResult<Option<usize>> {
        let mut column = self;
        loop {
            if row >= column.len {
                return Err(invalid_argument("an Arrow dictionary index is out of range".into()));
            }
            let is_valid = column.validity.is_none_or(|(bits, first)| {
                bits[(first + row) / 8] >> ((first + row) % 8) & 1 == 1
            });
            let Some(values) = column.values.filter(|_| is_valid) else { return Ok(None) };
            let Some(dictionary) = &column.dictionary else { return Ok(Some(row)) };
            // SAFETY: the row is below the length, and a dictionary's indexes are integers.
            row = unsafe { values.integer(row) } as usize;
            column = dictionary;
        }
    }
}
