//! The layers of a filter in memory.
//!
//! Lookups take no lock. A layer is never freed or moved while the filter lives, and a slice is
//! cleared only once all its keys have expired. Writers take one turn for the whole filter.

use alloc::{boxed::Box, vec::Vec};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU64, AtomicUsize, fence};

use spin::Once;

use super::sweep::{Find, Sweep, Target};
use super::{Clock, SLICES, clock};
use crate::batch::{append_blank, reserve};
use crate::bitmap::Bitmap;
use crate::table::{Table, Turns, View};
use crate::{
    Exclusive, Kernel, Key, KeyRef, Kind, Params, Result, Shape, Stats, hash_key, hash_keys,
};

/// Keys that are hashed together, and added in one turn.
const RUN: usize = 1024;

struct Layer {
    table: Table,
    /// The whole filter's, while this is its last layer.
    params: Params,
    /// The new keys that a growing layer has taken, or the period whose adds a slice has.
    tally: AtomicU64,
}

pub(crate) struct Stack {
    layers: Box<[Once<Layer>]>,
    in_use: AtomicUsize,
    /// Counts the slices that were begun anew.
    rotations: AtomicUsize,
    pub kernel: Kernel,
    pub clock: Clock,
}

// A layer is whole before it is stored, and counted only after that.
impl core::panic::RefUnwindSafe for Stack {}

impl Stack {
    pub fn empty(params: &Params) -> Result<Self> {
        let params = params.emptied()?;
        let layer = |_| Ok((params.shape(), 0, Bitmap::zeroed(params.shape().blocks)?));
        Self::assemble(&params, (0..params.layers()).map(layer))
    }

    /// `layers` are each one's shape, tally and bitmap, and as many as `params` says.
    pub fn assemble<E: From<crate::Error>>(
        params: &Params,
        layers: impl Iterator<Item = Result<(Shape, u64, Bitmap), E>>,
    ) -> Result<Self, E> {
        let stack = Self {
            layers: (0..params.max_layers()).map(|_| Once::new()).collect(),
            in_use: AtomicUsize::new(params.layers() as usize),
            rotations: AtomicUsize::new(0),
            kernel: Kernel::best(),
            clock: clock::DEFAULT,
        };
        let mut so_far = params.without_layers();
        for (slot, layer) in stack.layers.iter().zip(layers) {
            let (shape, tally, bitmap) = layer?;
            so_far = so_far.grown(shape);
            let layer = Layer::new(so_far, shape, tally, bitmap)?;
            slot.call_once(|| layer);
        }
        Ok(stack)
    }

    pub fn copy(&self) -> Result<Self> {
        let params = self.params();
        let copy = |index| {
            let (tally, table) = (self.tally(index), self.table(index));
            let mut bitmap = Bitmap::zeroed(table.params().shape().blocks)?;
            table.read(0, bitmap.bytes_mut());
            Ok::<_, crate::Error>((
                table.params().shape(),
                self.tally_of_copy(index, tally),
                bitmap,
            ))
        };
        let copy = Self::assemble(params, (0..params.layers() as usize).map(copy))?;
        Ok(Self { kernel: self.kernel, clock: self.clock, ..copy })
    }

    #[inline]
    pub fn params(&self) -> &Params {
        &self.layer(self.len() - 1).params
    }

    pub fn table(&self, index: usize) -> &Table {
        &self.layer(index).table
    }

    pub fn tally(&self, index: usize) -> u64 {
        self.layer(index).tally.load(Acquire)
    }

    /// The tally for a copy of a layer that has just been made, given the one from before it. A
    /// slice keeps its older period, and a count must cover every key in the copy.
    pub fn tally_of_copy(&self, index: usize, before: u64) -> u64 {
        fence(Acquire);
        if self.params().kind() == Kind::Window { before } else { before.max(self.tally(index)) }
    }

    pub fn contains(&self, key: impl Key) -> Result<bool> {
        let hash = hash_key(key, self.params().shape().seed);
        Ok(self.between_rotations(|| self.find(self.live(self.period()), hash)))
    }

    pub fn add(&self, turns: impl Turns, key: impl Key) -> Result<bool> {
        self.add_hash(turns, hash_key(key, self.params().shape().seed))
    }

    pub fn contains_each(&self, keys: impl Iterator<Item: Key>) -> Result<Vec<bool>> {
        self.answer_runs(keys, true, |hashes, answers| {
            Ok(self.between_rotations(|| {
                let layers: Vec<_> =
                    self.live(self.period()).map(|index| self.view(index)).collect();
                self.kernel.run(Sweep { layers: &layers, target: None, hashes, answers }).0
            }))
        })
    }

    pub fn add_each(&self, turns: impl Turns, keys: impl Iterator<Item: Key>) -> Result<Vec<bool>> {
        self.answer_runs(keys, true, |hashes, answers| self.add_run(turns, hashes, answers))
    }

    pub fn add_all(&self, turns: impl Turns, keys: impl Iterator<Item: Key>) -> Result<()> {
        self.answer_runs(keys, false, |hashes, answers| self.add_run(turns, hashes, answers))
            .map(drop)
    }

    /// A growing filter keeps its layers' memory, and uses it again as it grows.
    pub fn clear(&self, turns: impl Turns) {
        let _turn = turns.exclude_writers();
        for layer in (0..self.len()).map(|index| self.layer(index)) {
            layer.table.clear(Exclusive);
            layer.tally.store(0, Release);
        }
        if self.params().kind() == Kind::Growing {
            self.in_use.store(1, Release);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.live(self.period()).all(|index| self.table(index).is_empty())
    }

    pub fn has_same_bits(&self, other: &Self) -> bool {
        let is_same = |index| {
            (self.params().kind() == Kind::Growing || self.tally(index) == other.tally(index))
                && self.table(index).has_same_bits(other.table(index))
        };
        let (ours, theirs) = (self.params(), other.params());
        (ours.window_length(), ours.layers()) == (theirs.window_length(), theirs.layers())
            && (0..ours.layers() as usize).all(is_same)
    }

    pub fn stats(&self) -> Stats {
        let (params, period) = (self.params(), self.period());
        let (mut ones, mut rate, mut is_overfull) = (0.0, 0.0, false);
        for table in self.live(period).map(|index| self.table(index)) {
            let stats = table.stats();
            ones += stats.fill_ratio * table.params().bits() as f64;
            rate += (1.0 - rate) * stats.current_error_rate;
            is_overfull |= stats.over_capacity;
        }
        let (estimated_count, over_capacity) = if period.is_some() {
            // A renewed key has the same bits in each slice, so their union counts it once.
            let tables: Vec<_> = self.live(period).map(|index| self.table(index)).collect();
            let union = Stats::from_ones(self.table(0).params(), Table::ones_in_any(&tables), 0.0);
            (union.estimated_count, is_overfull)
        } else {
            let count = (0..self.len()).map(|index| self.tally(index)).fold(0, u64::saturating_add);
            (count, count > params.ceiling())
        };
        let fill_ratio = ones / params.bits() as f64;
        Stats { estimated_count, fill_ratio, current_error_rate: rate, over_capacity }
    }

    #[inline]
    fn len(&self) -> usize {
        self.in_use.load(Acquire)
    }

    #[inline]
    fn layer(&self, index: usize) -> &Layer {
        self.layers[index].get().expect("a layer is made before it is counted")
    }

    #[inline]
    fn view(&self, index: usize) -> View<'_> {
        self.table(index).view::<false>()
    }

    /// For a window, the number of the present quarter of its length. It never goes back.
    fn period(&self) -> Option<u64> {
        let window_ms = Some(self.params().window_ms()).filter(|&ms| ms > 0)?;
        let now = (self.clock)();
        let now_ms = now.as_secs().saturating_mul(1000).saturating_add(now.subsec_millis().into());
        let period = now_ms.saturating_mul(SLICES as u64 - 1) / window_ms;
        Some((0..SLICES).map(|index| self.tally(index)).fold(period, u64::max))
    }

    /// The layers whose keys count, the newest of a growing filter first.
    #[inline]
    fn live(&self, period: Option<u64>) -> impl Iterator<Item = usize> + Clone {
        let oldest = period.map(|period| period.saturating_sub(SLICES as u64 - 1));
        (0..self.len())
            .rev()
            .filter(move |&index| oldest.is_none_or(|oldest| self.tally(index) >= oldest))
    }

    /// Looks again after a rotation, which can clear a key that was renewed in a slice already read.
    #[inline]
    fn between_rotations<T>(&self, mut look: impl FnMut() -> T) -> T {
        loop {
            let (before, answer) = (self.rotations.load(Acquire), look());
            fence(Acquire);
            if self.rotations.load(Relaxed) == before {
                return answer;
            }
        }
    }

    fn find(&self, layers: impl Iterator<Item = usize> + Clone, hash: u64) -> bool {
        self.kernel.run(Find(layers.map(|index| self.view(index)), hash))
    }

    /// Grows or rotates if that is due, and gives the layer to add to. Needs the turn.
    fn prepare(&self, period: Option<u64>) -> Result<usize> {
        if let Some(period) = period {
            let index = (period % SLICES as u64) as usize;
            if self.tally(index) != period {
                self.rotations.fetch_add(1, Release);
                fence(Release);
                self.table(index).clear(Exclusive);
                self.layer(index).tally.store(period, Release);
            }
            return Ok(index);
        }
        let (params, last) = (self.params(), self.len() - 1);
        if last + 1 == self.layers.len() || self.tally(last) < params.layer_room(last) {
            return Ok(last);
        }
        if self.layers[last + 1].get().is_none() {
            let shape = params.plan_layer(last + 1)?;
            let layer = Layer::new(params.grown(shape), shape, 0, Bitmap::zeroed(shape.blocks)?)?;
            self.layers[last + 1].call_once(|| layer);
        }
        self.in_use.store(last + 2, Release);
        Ok(last + 1)
    }

    #[inline(never)]
    fn add_hash(&self, turns: impl Turns, hash: u64) -> Result<bool> {
        let _turn = turns.exclude_writers();
        // The time is read in the turn, so that an add never goes to a slice that has been passed.
        let period = self.period();
        let target = self.prepare(period)?;
        self.view(target).prefetch(hash);
        let found = self.find(self.live(period).filter(|&index| index != target), hash);
        let writes = period.is_some() || !found;
        let changed = writes && self.table(target).add(Exclusive, KeyRef::Hashed(hash))?;
        let is_new = changed && !found;
        self.count(period, target, self.tally(target).saturating_add(is_new.into()));
        Ok(is_new)
    }

    fn add_run(&self, turns: impl Turns, hashes: &[u64], answers: &mut [bool]) -> Result<usize> {
        let _turn = turns.exclude_writers();
        let period = self.period();
        let index = self.prepare(period)?;
        let room = match period {
            Some(_) => u64::MAX,
            None => self.params().layer_room(index).saturating_sub(self.tally(index)).max(1),
        };
        let target = Some(Target { layer: self.view(index), renews: period.is_some(), room });
        let others = self.live(period).filter(|&other| other != index);
        let layers: Vec<_> = others.map(|other| self.view(other)).collect();
        // Counted in advance, since another thread may copy the bits before the sweep ends.
        let before = self.tally(index);
        self.count(period, index, before.saturating_add(room.min(hashes.len() as u64)));
        fence(Release);
        let (answered, added) = self.kernel.run(Sweep { layers: &layers, target, hashes, answers });
        self.count(period, index, before.saturating_add(added));
        Ok(answered)
    }

    fn count(&self, period: Option<u64>, index: usize, keys: u64) {
        if period.is_none() {
            self.layer(index).tally.store(keys, Release);
        }
    }

    /// `answer` takes some hashes, and says how many of them it answered.
    fn answer_runs(
        &self,
        mut keys: impl Iterator<Item: Key>,
        keeps_answers: bool,
        answer: impl Fn(&[u64], &mut [bool]) -> Result<usize>,
    ) -> Result<Vec<bool>> {
        let (seed, mut hashes, mut answers) = (self.params().shape().seed, Vec::new(), Vec::new());
        reserve(&mut answers, if keeps_answers { keys.size_hint().0 } else { 0 })?;
        loop {
            hashes.clear();
            hash_keys(keys.by_ref().take(RUN), seed, &mut hashes);
            if !keeps_answers {
                answers.clear();
            }
            let (blank, mut done) = (append_blank(&mut answers, hashes.len())?, 0);
            while done < hashes.len() {
                done += answer(&hashes[done..], &mut blank[done..])?;
            }
            if hashes.len() < RUN {
                return Ok(answers);
            }
        }
    }
}

impl Layer {
    fn new(params: Params, shape: Shape, tally: u64, bitmap: Bitmap) -> Result<Self> {
        let alone = Params::from_parts(shape, params.capacity(), params.error_rate())?;
        Ok(Self { table: Table::new(alone, bitmap), params, tally: AtomicU64::new(tally) })
    }
}
