//! One call of `update`, `add_many` or `contains_many`, whatever holds its keys.

use std::mem::MaybeUninit;

use bloomwire::{Error, Key, KeyRef, SharedFilter, hash_keys};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyByteArray, PyList, PyTuple};

use crate::columns::{self, ArrowAnswers};
use crate::keys::{Hashed, iterable};
use crate::{errors::exception, filter::BloomFilter};

/// Keys that are gathered at a time, few enough to be in cache when they are hashed.
pub const CHUNK: usize = 512;

/// Room for the UTF-8 of the text in a chunk, in bytes a key.
const ROOM_A_KEY: usize = 128;

/// With fewer keys, getting the GIL back could take longer than the work.
pub const MIN_KEYS_TO_DETACH: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Update,
    AddMany,
    ContainsMany,
}

pub fn run<'py>(
    filter: &Bound<'py, BloomFilter>,
    operation: Operation,
    keys: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = keys.py();
    let call = Call { filter: filter.clone().unbind(), operation };
    if keys.is_exact_instance_of::<PyList>() || keys.is_exact_instance_of::<PyTuple>() {
        Ok(call.on_iterable(keys)?.into_any())
    } else {
        py.import("bloomwire._columns")?.call_method1("answer", (call, keys))
    }
}

/// A batch call that waits for `bloomwire._columns` to say how its keys are to be read.
#[pyclass(frozen, module = "bloomwire._native")]
pub struct Call {
    filter: Py<BloomFilter>,
    operation: Operation,
}

impl Call {
    fn answers(
        &self,
        py: Python<'_>,
        feed: impl FnOnce(&mut Batch<'_>) -> PyResult<()>,
    ) -> PyResult<Vec<bool>> {
        let filter = &self.filter.get().0;
        if self.operation != Operation::ContainsMany && filter.is_read_only() {
            return Err(exception(Error::ReadOnly));
        }
        let mut batch =
            Batch { filter, operation: self.operation, hashes: Vec::new(), answers: Vec::new() };
        feed(&mut batch)?;
        let Batch { hashes, answers, .. } = batch;
        if self.operation != Operation::AddMany {
            return Ok(answers);
        }
        // The last chance to stop with nothing added, and so no "new" lost.
        py.check_signals()?;
        let add = || filter.add_many(hashes.iter().copied().map(Hashed));
        if hashes.len() < MIN_KEYS_TO_DETACH { add() } else { py.detach(add) }.map_err(exception)
    }
}

#[pymethods]
impl Call {
    /// False for `update`, whose answers are all empty.
    #[getter]
    fn wants_answers(&self) -> bool {
        self.operation != Operation::Update
    }

    /// Runs the call on Python objects.
    fn on_iterable<'py>(&self, keys: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        let py = keys.py();
        let answers = self.answers(py, |batch| iterable::feed(batch, keys))?;
        let objects = [false, true].map(|answer| PyBool::new(py, answer));
        PyList::new(py, answers.into_iter().map(|answer| objects[usize::from(answer)]))
    }

    /// Runs the call on an aligned, native-endian, one-dimensional NumPy array of this dtype
    /// kind, and gives a byte for each answer.
    fn on_numpy<'py>(
        &self,
        keys: &Bound<'py, PyAny>,
        kind: char,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let answers = self.answers(keys.py(), |batch| columns::feed_numpy(batch, keys, kind))?;
        PyByteArray::new_with(keys.py(), answers.len(), |bytes| {
            bytes.iter_mut().zip(answers).for_each(|(byte, answer)| *byte = answer.into());
            Ok(())
        })
    }

    /// Runs the call on an object with the Arrow PyCapsule interface.
    fn on_arrow(&self, keys: &Bound<'_, PyAny>) -> PyResult<ArrowAnswers> {
        let mut nulls = columns::Nulls::default();
        let answers = self.answers(keys.py(), |batch| columns::feed_arrow(batch, keys, &mut nulls));
        Ok(ArrowAnswers::new(answers?, &nulls))
    }
}

/// Takes a call's keys in pieces. `add_many` only hashes them until all are known to be good.
pub struct Batch<'a> {
    filter: &'a SharedFilter,
    operation: Operation,
    hashes: Vec<u64>,
    answers: Vec<bool>,
}

impl Batch<'_> {
    pub fn seed(&self) -> u64 {
        self.filter.params().shape().seed
    }

    pub fn wants_answers(&self) -> bool {
        self.operation != Operation::Update
    }

    /// Makes room for this many more keys.
    pub fn expect(&mut self, count: usize) {
        match self.operation {
            Operation::Update => {}
            Operation::AddMany => self.hashes.reserve(count),
            Operation::ContainsMany => self.answers.reserve(count),
        }
    }

    pub fn feed(&mut self, keys: impl Iterator<Item: Key> + Send) {
        match self.operation {
            Operation::Update => self.filter.update(keys).expect("the filter is writable"),
            Operation::AddMany => hash_keys(keys, self.seed(), &mut self.hashes),
            Operation::ContainsMany => self.answers.extend(self.filter.contains_many(keys)),
        }
    }

    /// Feeds `key(index, room)` for up to `count` indexes, until it gives `None`, and says how
    /// many that was. `room` is where it may keep text that it has to encode.
    #[inline(always)]
    pub fn feed_encoded(
        &mut self,
        count: usize,
        mut key: impl for<'r> FnMut(usize, &mut &'r mut [MaybeUninit<u8>]) -> Option<KeyRef<'r>>,
    ) -> usize {
        let mut text = Box::new_uninit_slice(count * ROOM_A_KEY);
        let mut room = &mut text[..];
        let mut keys = Vec::with_capacity(count);
        keys.extend((0..count).map_while(|index| key(index, &mut room)));
        self.feed(keys.iter());
        keys.len()
    }
}
