//! Batches. Keys go in chunks: a chunk's blocks are requested from memory while its keys are
//! hashed, and probed afterwards, so the cache misses overlap with each other and the hashing.

use alloc::vec::Vec;

use crate::hash::hash_chunk;
use crate::kernel::{Job, Lanes};
use crate::table::{Table, Turns, View};
use crate::{Error, Key, Result};

/// Keys in a chunk. Their blocks and their text fit in the first-level cache together.
const CHUNK: usize = 256;

/// Keys taken from an iterator at a time, so that hashing can look ahead.
pub(crate) const SLICE: usize = 16 * CHUNK;

/// For whatever grows with a caller's input, so that too much is an error and not an abort.
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items.try_reserve(more).map_err(|_| {
        let count = (items.len() as u64).saturating_add(more as u64);
        Error::OutOfMemory { bytes: count.saturating_mul(size_of::<T>() as u64) }
    })
}

/// Appends `more` default items, and gives those.
#[inline]
pub(crate) fn append_blank<T: Clone + Default>(
    items: &mut Vec<T>,
    more: usize,
) -> Result<&mut [T]> {
    reserve(items, more)?;
    let start = items.len();
    items.resize(start + more, T::default());
    Ok(&mut items[start..])
}

pub(crate) fn for_each_slice<K>(
    mut keys: impl Iterator<Item = K>,
    mut each: impl FnMut(&[K]) -> Result<()>,
) -> Result<()> {
    let mut slice = Vec::with_capacity(keys.size_hint().0.min(SLICE));
    loop {
        slice.extend(keys.by_ref().take(SLICE));
        each(&slice)?;
        if slice.len() < SLICE {
            return Ok(());
        }
        slice.clear();
    }
}

impl Table {
    /// Fills as many of `answers` as there are keys.
    pub fn contains_slice(&self, keys: &[impl Key], answers: &mut [bool]) {
        self.run_batch(keys, Look(answers));
    }

    /// Adds the keys in order. Unless `answers` is empty, notes there which were new.
    pub fn add_slice(&self, turns: impl Turns, keys: &[impl Key], answers: &mut [bool]) {
        self.run_batch(keys, Add(turns, answers));
    }

    pub fn contains_each(&self, keys: impl Iterator<Item: Key> + Send) -> Result<Vec<bool>> {
        #[cfg(feature = "foreign")]
        if let Some(chain) = self.chain() {
            return chain.contains_each(self.bitmap().blocks(), keys);
        }
        let mut answers = Vec::new();
        #[cfg(feature = "std")]
        let keys = crate::parallel::contains_known(self, keys, &mut answers);
        answer_each(keys, &mut answers, |keys, answers| self.contains_slice(keys, answers))?;
        Ok(answers)
    }

    pub fn add_each(&self, turns: impl Turns, keys: impl Iterator<Item: Key>) -> Result<Vec<bool>> {
        #[cfg(feature = "foreign")]
        if let Some(chain) = self.chain() {
            return chain.add_each(self.bitmap().blocks(), turns, keys);
        }
        let mut answers = Vec::new();
        answer_each(keys, &mut answers, |keys, answers| self.add_slice(turns, keys, answers))?;
        Ok(answers)
    }

    pub fn add_all(&self, turns: impl Turns, keys: impl Iterator<Item: Key>) -> Result<()> {
        #[cfg(feature = "foreign")]
        if let Some(chain) = self.chain() {
            return chain.add_all(self.bitmap().blocks(), turns, keys);
        }
        for_each_slice(keys, |keys| {
            self.add_slice(turns, keys, &mut []);
            Ok(())
        })
    }

    fn run_batch(&self, keys: &[impl Key], step: impl Step) {
        if self.is_simple() {
            self.kernel.run(Batch::<_, _, true>(self, keys, step));
        } else {
            self.kernel.run(Batch::<_, _, false>(self, keys, step));
        }
    }
}

fn answer_each<K>(
    keys: impl Iterator<Item = K>,
    answers: &mut Vec<bool>,
    answer: impl Fn(&[K], &mut [bool]),
) -> Result<()> {
    // Refused now, a batch adds no key whose answer would then be lost.
    reserve(answers, keys.size_hint().0)?;
    for_each_slice(keys, |keys| append_blank(answers, keys.len()).map(|blank| answer(keys, blank)))
}

struct Batch<'a, K, S, const SIMPLE: bool>(&'a Table, &'a [K], S);

impl<K: Key, S: Step, const SIMPLE: bool> Job for Batch<'_, K, S, SIMPLE> {
    type Output = ();

    #[inline(always)]
    fn run(self, lanes: impl Lanes) {
        let Self(table, keys, mut step) = self;
        let view = table.view::<SIMPLE>();
        let mut hashes = [0; CHUNK];
        for start in (0..keys.len()).step_by(CHUNK) {
            let keys = &keys[start..];
            let hashes = &mut hashes[..keys.len().min(CHUNK)];
            hash_chunk(lanes, keys, view.shape().seed, hashes, |hash| view.prefetch(hash));
            step.probe(lanes, view, start, hashes);
        }
    }
}

/// What a batch does with the hashes of the chunk at `start`.
trait Step {
    fn probe(&mut self, lanes: impl Lanes, view: View<'_>, start: usize, hashes: &[u64]);
}

struct Look<'a>(&'a mut [bool]);

impl Step for Look<'_> {
    #[inline(always)]
    fn probe(&mut self, lanes: impl Lanes, view: View<'_>, start: usize, hashes: &[u64]) {
        for (answer, &hash) in self.0[start..].iter_mut().zip(hashes) {
            *answer = view.contains(lanes, hash);
        }
    }
}

struct Add<'a, T>(T, &'a mut [bool]);

impl<T: Turns> Step for Add<'_, T> {
    #[inline(always)]
    fn probe(&mut self, lanes: impl Lanes, view: View<'_>, start: usize, hashes: &[u64]) {
        let _turn = self.0.exclude_writers();
        if self.1.is_empty() {
            for &hash in hashes {
                view.add(lanes, hash);
            }
        } else {
            for (answer, &hash) in self.1[start..].iter_mut().zip(hashes) {
                *answer = view.add(lanes, hash);
            }
        }
    }
}
