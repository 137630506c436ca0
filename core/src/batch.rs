//! Batches. Keys go in chunks: all of a chunk's blocks are requested from memory while its keys
//! are hashed, and probed afterwards, so the cache misses overlap with each other and the hashing.

use alloc::vec::Vec;

use arrayvec::ArrayVec;

use crate::Key;
use crate::hash::hash_chunk;
use crate::kernel::{Job, Lanes};
use crate::table::{Table, Turns, View};

/// Keys in a chunk. Their blocks and their text fit in the first-level cache together.
pub(crate) const CHUNK: usize = 256;

#[inline(always)]
pub(crate) fn for_each_chunk<K>(mut keys: impl Iterator<Item = K>, mut each: impl FnMut(&[K])) {
    let mut chunk = ArrayVec::<K, CHUNK>::new();
    loop {
        chunk.extend(keys.by_ref().take(CHUNK));
        if !chunk.is_empty() {
            each(&chunk);
        }
        if !chunk.is_full() {
            return;
        }
        chunk.clear();
    }
}

impl Table {
    /// Answers at most [`CHUNK`] keys.
    pub fn contains_chunk(&self, keys: &[impl Key], answers: &mut [bool]) {
        self.kernel.run(Lookups { table: self, keys, answers });
    }

    /// Adds at most [`CHUNK`] keys in order, and notes in `answers` which were new.
    pub fn add_chunk(&self, turns: &impl Turns, keys: &[impl Key], answers: Option<&mut [bool]>) {
        self.kernel.run(Adds { table: self, turns, keys, answers });
    }

    pub fn contains_each(&self, keys: impl Iterator<Item: Key>, answers: &mut Vec<bool>) {
        answer_each(keys, answers, |keys, answers| self.contains_chunk(keys, answers));
    }

    pub fn add_each(&self, turns: &impl Turns, keys: impl Iterator<Item: Key>) -> Vec<bool> {
        let mut answers = Vec::new();
        answer_each(keys, &mut answers, |keys, new| self.add_chunk(turns, keys, Some(new)));
        answers
    }

    pub fn add_all(&self, turns: &impl Turns, keys: impl Iterator<Item: Key>) {
        for_each_chunk(keys, |keys| self.add_chunk(turns, keys, None));
    }
}

fn answer_each<K>(
    keys: impl Iterator<Item = K>,
    answers: &mut Vec<bool>,
    answer: impl Fn(&[K], &mut [bool]),
) {
    answers.reserve(keys.size_hint().0);
    for_each_chunk(keys, |keys| {
        let start = answers.len();
        answers.resize(start + keys.len(), false);
        answer(keys, &mut answers[start..]);
    });
}

struct Lookups<'a, K> {
    table: &'a Table,
    keys: &'a [K],
    answers: &'a mut [bool],
}

impl<K: Key> Job for Lookups<'_, K> {
    type Output = ();

    #[inline(always)]
    fn run(self, lanes: impl Lanes) {
        let mut hashes = [0; CHUNK];
        let view = self.table.view();
        let hashes = hash_and_prefetch(lanes, view, self.keys, &mut hashes);
        let pairs = self.answers.iter_mut().zip(hashes);
        match view.as_simple() {
            Some(view) => {
                for (answer, &hash) in pairs {
                    *answer = view.contains(lanes, hash)
                }
            }
            None => {
                for (answer, &hash) in pairs {
                    *answer = view.contains(lanes, hash)
                }
            }
        }
    }
}

struct Adds<'a, T, K> {
    table: &'a Table,
    turns: &'a T,
    keys: &'a [K],
    answers: Option<&'a mut [bool]>,
}

impl<T: Turns, K: Key> Job for Adds<'_, T, K> {
    type Output = ();

    #[inline(always)]
    fn run(self, lanes: impl Lanes) {
        let mut hashes = [0; CHUNK];
        let view = self.table.view();
        let hashes = hash_and_prefetch(lanes, view, self.keys, &mut hashes);
        let _turn = self.turns.exclude_writers();
        match (view.as_simple(), self.answers) {
            (Some(view), None) => {
                for &hash in hashes {
                    view.add(lanes, hash);
                }
            }
            (None, None) => {
                for &hash in hashes {
                    view.add(lanes, hash);
                }
            }
            (_, Some(answers)) => {
                for (answer, &hash) in answers.iter_mut().zip(hashes) {
                    *answer = view.add(lanes, hash)
                }
            }
        }
    }
}

#[inline(always)]
fn hash_and_prefetch<'a>(
    lanes: impl Lanes,
    view: View<'_>,
    keys: &[impl Key],
    hashes: &'a mut [u64; CHUNK],
) -> &'a [u64] {
    hash_chunk(
        lanes,
        keys,
        view.shape().seed,
        #[inline(always)]
        |index, hash| {
            hashes[index % CHUNK] = hash;
            match view.as_simple() {
                Some(view) => view.prefetch(hash),
                None => view.prefetch(hash),
            }
        },
    );
    &hashes[..keys.len()]
}
