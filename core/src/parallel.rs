//! Spreading a large batch over the cores.
//!
//! Threads live for one call, so there is no pool to break after a fork. They take slices of the
//! batch as they go, so one that starts late, or cannot be started, delays nothing.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{sync::Mutex, thread};

use crate::Key;
use crate::batch::SLICE;
use crate::body::Body;
use crate::table::{Table, Turns};

/// Below this, starting a thread costs about what it saves.
const MIN_KEYS_A_THREAD: usize = 1 << 16;

static LIMIT: AtomicUsize = AtomicUsize::new(0);

/// Limits the threads that one batch may use, the caller's included, in the whole process.
/// 1 starts none, and 0 restores the default of one for each core.
pub fn set_max_threads(limit: usize) {
    LIMIT.store(limit, Relaxed);
}

/// The most threads that one batch may use.
pub fn max_threads() -> usize {
    match LIMIT.load(Relaxed) {
        0 => thread::available_parallelism().map_or(1, usize::from),
        limit => limit,
    }
}

/// Adds the keys that `keys` promises, if they are many, and gives back the rest.
pub(crate) fn add_known<Keys>(body: &Body, turns: impl Turns, keys: Keys) -> Keys
where
    Keys: Iterator<Item: Key> + Send,
{
    let table = body.single().ok().filter(|table| table.params().is_native());
    let Some((table, (count, threads))) = table.zip(worth_spreading(&keys)) else { return keys };
    let slices = (0..count).step_by(SLICE).map(|start| (SLICE.min(count - start), ()));
    spread(threads, keys, slices, |keys, ()| table.add_slice(turns, keys, &mut [])).0
}

/// Answers the keys that `keys` promises, if they are many, and gives back the rest.
pub(crate) fn contains_known<Keys>(table: &Table, keys: Keys, answers: &mut Vec<bool>) -> Keys
where
    Keys: Iterator<Item: Key> + Send,
{
    let Some((count, threads)) = worth_spreading(&keys) else { return keys };
    if answers.try_reserve_exact(count).is_err() {
        return keys;
    }
    answers.resize(count, false);
    let slices = answers.chunks_mut(SLICE).map(|answers| (answers.len(), answers));
    let (rest, answered) =
        spread(threads, keys, slices, |keys, answers| table.contains_slice(keys, answers));
    answers.truncate(answered);
    rest
}

fn worth_spreading(keys: &impl Iterator) -> Option<(usize, usize)> {
    let count = keys.size_hint().0;
    let useful = count / MIN_KEYS_A_THREAD;
    let threads = if useful > 1 { useful.min(max_threads()) } else { 1 };
    (threads > 1).then_some((count, threads))
}

/// Runs `work` on as many keys as each of `slices` asks for, with that slice's output. Gives
/// back `keys` and how many were taken, which is fewer if the iterator promised too many.
fn spread<Keys: Iterator + Send, Output>(
    threads: usize,
    keys: Keys,
    slices: impl Iterator<Item = (usize, Output)> + Send,
    work: impl Fn(&[Keys::Item], Output) + Sync,
) -> (Keys, usize) {
    let source = Mutex::new((keys, Some(slices), 0));
    let take_slice = |slice: &mut Vec<Keys::Item>| {
        // If the iterator panicked, joining its thread passes that on to the caller.
        let (keys, slices, taken) = &mut *source.lock().ok()?;
        let (wanted, output) = slices.as_mut()?.next()?;
        slice.extend(keys.take(wanted));
        *taken += slice.len();
        if slice.len() < wanted {
            *slices = None;
        }
        Some(output)
    };
    let worker = || {
        let mut slice = Vec::with_capacity(SLICE);
        while let Some(output) = take_slice(&mut slice) {
            work(&slice, output);
            slice.clear();
        }
    };
    thread::scope(|scope| {
        let start = |_| thread::Builder::new().spawn_scoped(scope, worker).ok();
        let helpers: Vec<_> = (1..threads).map_while(start).collect();
        worker();
        for helper in helpers {
            helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    });
    let (keys, _, taken) = source.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    (keys, taken)
}
