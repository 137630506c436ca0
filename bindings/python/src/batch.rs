//! One call of `update`, `add_many` or `contains_many`, whatever holds its keys.

use std::mem::{MaybeUninit, take};

use bloomwire::{Error, Key, KeyRef, Params, Result, SharedFilter};
use pyo3::types::{PyBool, PyByteArray, PyList, PyTuple};
use pyo3::{intern, prelude::*};

use crate::columns::{self, ArrowAnswers, Nulls, ROWS_A_STRETCH};
use crate::keys::{Hashed, Plain, iterable};
use crate::memory::{self, Refused, reserve};
use crate::{errors::exception, filter::BloomFilter, imports::COLUMNS};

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
    let mut call = Call::new(Target::Memory(filter.clone().unbind()), operation);
    if keys.is_exact_instance_of::<PyList>() || keys.is_exact_instance_of::<PyTuple>() {
        call.read_iterable(keys)?;
        return match operation {
            Operation::Update => Ok(py.None().into_bound(py)),
            _ => call.answer_list(py).map(Bound::into_any),
        };
    }
    let answer = COLUMNS.call(py, intern!(py, "read"), (call, keys))?;
    if operation == Operation::Update { Ok(py.None().into_bound(py)) } else { answer.call0() }
}

pub enum Target {
    /// Answers the keys as they are read.
    Memory(Py<BloomFilter>),
    /// Needs their hashes, and answers later.
    Redis(Params),
}

/// A batch call that waits for `bloomwire._columns` to say how its keys are to be read, and in
/// what form it is to answer.
#[pyclass(module = "bloomwire._native")]
pub struct Call {
    target: Target,
    pub operation: Operation,
    /// What `Params::hash_keys` gave.
    pub hashes: Vec<u64>,
    pub answers: Vec<bool>,
    nulls: Nulls,
}

impl Call {
    pub fn new(target: Target, operation: Operation) -> Self {
        Self { target, operation, hashes: Vec::new(), answers: Vec::new(), nulls: Nulls::default() }
    }

    fn read(
        &mut self,
        py: Python<'_>,
        feed: impl FnOnce(&mut Batch<'_>, &mut Nulls) -> PyResult<()>,
    ) -> PyResult<()> {
        let Self { target, operation, hashes, answers, nulls } = self;
        let wants_answers = *operation != Operation::Update;
        let filter = match target {
            Target::Memory(filter) => filter.get(),
            Target::Redis(params) => {
                return feed(
                    &mut Batch { sink: Sink::Hashes(hashes), params, wants_answers },
                    nulls,
                );
            }
        };
        let (params, filter) = (filter.0.params(), &filter.0);
        if *operation != Operation::ContainsMany && filter.is_read_only() {
            return Err(exception(Error::ReadOnly));
        }
        let sink = match operation {
            Operation::Update => Sink::Add(filter),
            Operation::AddMany => Sink::Hashes(hashes),
            Operation::ContainsMany => Sink::LookUp(filter, answers),
        };
        feed(&mut Batch { sink, params, wants_answers }, nulls)?;
        if *operation == Operation::AddMany {
            // The last chance to stop with nothing added, and so no "new" lost.
            py.check_signals()?;
            let hashes = take(hashes);
            let is_short = hashes.len() < MIN_KEYS_TO_DETACH;
            let mut add = || add_hashed(filter, &hashes, answers);
            if is_short { add() } else { py.detach(add) }.map_err(exception)?;
        }
        Ok(())
    }
}

/// Works in stretches, so that the only large allocation is ours, and comes before the first add.
fn add_hashed(filter: &SharedFilter, hashes: &[u64], answers: &mut Vec<bool>) -> Result<()> {
    let words = filter.params().hash_words();
    if hashes.len() > ROWS_A_STRETCH {
        reserve(answers, hashes.len() / words)?;
    }
    hashes.chunks(ROWS_A_STRETCH).try_for_each(|hashes| {
        let new = match words {
            1 => filter.add_many(hashes.iter().copied().map(Hashed)),
            _ => filter.add_many(hashes.as_chunks().0.iter().copied().map(KeyRef::Digest)),
        };
        append(answers, new?)
    })
}

fn append(answers: &mut Vec<bool>, more: Vec<bool>) -> Result<()> {
    if answers.capacity() == 0 {
        *answers = more;
    } else {
        reserve(answers, more.len())?;
        answers.extend(more);
    }
    Ok(())
}

#[pymethods]
impl Call {
    /// A call that only hashes keys, for a source.
    #[staticmethod]
    fn hashing(params: &crate::params::Params) -> Self {
        Self::new(Target::Redis(params.0), Operation::Update)
    }

    /// How many hashes wait to be sent.
    fn __len__(&self) -> usize {
        self.hashes.len()
    }

    /// Reads Python objects.
    fn read_iterable(&mut self, keys: &Bound<'_, PyAny>) -> PyResult<()> {
        self.read(keys.py(), |batch, _| iterable::feed(batch, keys))
    }

    /// Reads an aligned, native-endian, one-dimensional NumPy array of this dtype kind.
    fn read_numpy(&mut self, keys: &Bound<'_, PyAny>, kind: char) -> PyResult<()> {
        self.read(keys.py(), |batch, _| columns::feed_numpy(batch, keys, kind))
    }

    /// Reads an object with the Arrow PyCapsule interface.
    fn read_arrow(&mut self, keys: &Bound<'_, PyAny>) -> PyResult<()> {
        self.read(keys.py(), |batch, nulls| columns::feed_arrow(batch, keys, nulls))
    }

    fn answer_list<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let objects = [false, true].map(|answer| PyBool::new(py, answer));
        memory::list(py, self.answers.len(), |row| objects[usize::from(self.answers[row])].as_any())
    }

    /// A byte for each answer.
    fn answer_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        PyByteArray::new_with(py, self.answers.len(), |bytes| {
            bytes.iter_mut().zip(&self.answers).for_each(|(byte, &answer)| *byte = answer.into());
            Ok(())
        })
    }

    fn answer_arrow(&mut self) -> PyResult<ArrowAnswers> {
        Ok(ArrowAnswers::new(take(&mut self.answers), take(&mut self.nulls))?)
    }
}

/// Takes a call's keys in pieces.
pub struct Batch<'a> {
    sink: Sink<'a>,
    params: &'a Params,
    wants_answers: bool,
}

enum Sink<'a> {
    Add(&'a SharedFilter),
    LookUp(&'a SharedFilter, &'a mut Vec<bool>),
    /// For calls that do nothing until all their keys are known to be good.
    Hashes(&'a mut Vec<u64>),
}

impl Batch<'_> {
    pub fn wants_answers(&self) -> bool {
        self.wants_answers
    }

    /// Makes room for this many more keys.
    pub fn expect(&mut self, count: usize) -> Result<(), Refused> {
        match &mut self.sink {
            Sink::LookUp(_, answers) if count > CHUNK => reserve(answers, count),
            Sink::Add(_) | Sink::LookUp(..) => Ok(()),
            Sink::Hashes(hashes) => reserve(hashes, count.saturating_mul(self.params.hash_words())),
        }
    }

    /// Fails at a key that a foreign scheme cannot take.
    pub fn feed(&mut self, keys: impl Iterator<Item: Key> + Send) -> Result<()> {
        match &mut self.sink {
            Sink::Add(filter) => filter.update(keys),
            Sink::LookUp(filter, answers) => append(answers, filter.try_contains_many(keys)?),
            Sink::Hashes(hashes) => self.params.hash_keys(keys, hashes),
        }
    }

    /// Feeds `key(index)` for up to `count` indexes, which are a chunk at most, until it gives
    /// `None`, and says how many that was.
    #[inline(always)]
    pub fn feed_plain<'k>(
        &mut self,
        count: usize,
        mut key: impl FnMut(usize) -> Option<Plain<'k>>,
    ) -> Result<usize> {
        let mut text = Box::new_uninit_slice(count * ROOM_A_KEY);
        let (mut room, params) = (&mut text[..], self.params);
        let (mut slots, mut refusal) = ([const { MaybeUninit::uninit() }; CHUNK], None);
        let keys = gather(&mut slots[..count], |index| match key(index)? {
            Plain::Ready(key) => Some(key),
            Plain::Text(text) => {
                text.key(&mut room, params).map_err(|error| refusal = Some(error)).ok()
            }
        });
        self.feed(keys.iter())?;
        refusal.map_or(Ok(keys.len()), Err)
    }
}

/// Fills `slots` with `key(index)` until it gives `None`.
#[inline(always)]
pub fn gather<K: Copy>(
    slots: &mut [MaybeUninit<K>],
    mut key: impl FnMut(usize) -> Option<K>,
) -> &[K] {
    let mut len = 0;
    while len < slots.len()
        && let Some(key) = key(len)
    {
        slots[len].write(key);
        len += 1;
    }
    // SAFETY: this many slots have been written.
    unsafe { std::slice::from_raw_parts(slots.as_ptr().cast(), len) }
}
