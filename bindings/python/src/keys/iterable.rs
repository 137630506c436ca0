//! Feeding a batch from Python objects, a chunk at a time.

use std::mem::MaybeUninit;

use bloomwire::Key;
use pyo3::sync::critical_section::with_critical_section;
use pyo3::types::{PyList, PyTuple};
use pyo3::{ffi, prelude::*};

use super::{Object, integer, plain, read, read_ascii};
use crate::batch::{Batch, CHUNK, gather};
use crate::errors::exception;

/// How many objects ahead to fetch. A list's objects may lie anywhere in memory.
const LOOKAHEAD: usize = 24;

pub fn feed(batch: &mut Batch<'_>, keys: &Bound<'_, PyAny>) -> PyResult<()> {
    let mut done = 0;
    if keys.is_exact_instance_of::<PyList>() || keys.is_exact_instance_of::<PyTuple>() {
        batch.expect(keys.len()?)?;
        loop {
            // SAFETY: the section keeps the items in place, and no Python code runs in it.
            let (fed, left) = with_critical_section(keys, || unsafe {
                let items = items(keys).get(done..).unwrap_or_default();
                feed_chunk(batch, items).map(|fed| (fed, items.len() - fed))
            })
            .map_err(exception)?;
            done += fed;
            if left == 0 {
                return Ok(());
            } else if fed < CHUNK {
                break;
            }
            keys.py().check_signals()?;
        }
    }
    feed_iterator(batch, keys, done)
}

/// # Safety
/// `keys` is a list or a tuple, and does not change while the result is in use.
unsafe fn items<'a>(keys: &'a Bound<'_, PyAny>) -> &'a [Object] {
    let keys = keys.as_ptr();
    // SAFETY: the caller's promises. An empty list may have no array.
    unsafe {
        match ffi::PySequence_Fast_GET_SIZE(keys) {
            0 => &[],
            len => std::slice::from_raw_parts(ffi::PySequence_Fast_ITEMS(keys), len as usize),
        }
    }
}

fn feed_iterator(batch: &mut Batch<'_>, keys: &Bound<'_, PyAny>, skip: usize) -> PyResult<()> {
    // Each key is made plain as it comes, since a generator may yield one buffer many times.
    let mut rest = keys.try_iter()?.skip(skip).map(|key| plain(key?));
    let mut chunk: Vec<Bound<'_, PyAny>> = Vec::new();
    loop {
        let outcome = rest.by_ref().take(CHUNK).try_for_each(|key| key.map(|key| chunk.push(key)));
        let objects: Vec<Object> = chunk.iter().map(Bound::as_ptr).collect();
        // SAFETY: `chunk` keeps the objects alive.
        let fed = unsafe { feed_chunk(batch, &objects) }.map_err(exception)?;
        assert!(fed == chunk.len(), "plain keys can all be read");
        if fed < CHUNK {
            return outcome;
        }
        chunk.clear();
        keys.py().check_signals()?;
    }
}

/// Feeds up to a chunk of `objects`, stopping before one that is not plain, and says how many.
///
/// # Safety
/// The thread is attached and the objects are live.
unsafe fn feed_chunk(batch: &mut Batch<'_>, objects: &[Object]) -> bloomwire::Result<usize> {
    let count = objects.len().min(CHUNK);
    let object = |index: usize| {
        prefetch(objects[(index + LOOKAHEAD).min(objects.len() - 1)]);
        objects[index]
    };

    // SAFETY: the caller's promises.
    unsafe {
        feed_alike(batch, count, |index| read_ascii(object(index)))
            .or_else(|| feed_alike(batch, count, |index| integer::read_usual(object(index))))
            .unwrap_or_else(|| batch.feed_plain(count, |index| read(object(index))))
    }
}

/// Feeds all `count` keys if they are of one type, which has faster code, and otherwise none.
#[inline(always)]
fn feed_alike<K: Key + Copy + Sync>(
    batch: &mut Batch<'_>,
    count: usize,
    key: impl FnMut(usize) -> Option<K>,
) -> Option<bloomwire::Result<usize>> {
    let mut slots = [const { MaybeUninit::uninit() }; CHUNK];
    let keys = gather(&mut slots[..count], key);
    (keys.len() == count).then(|| batch.feed(keys.iter().copied()).map(|()| count))
}

/// Starts to fetch an object's header and the start of its text.
#[inline(always)]
fn prefetch(_object: Object) {
    #[cfg(target_arch = "x86_64")]
    for offset in [0, 64, 128] {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: SSE is part of x86-64, and a prefetch of any address is harmless.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(_object.cast::<i8>().wrapping_add(offset)) };
    }
}
