//! A bitmap with its shape and kernel: the operations on one hash, and on whole bitmaps.

use core::array;

use crate::bitmap::{Bitmap, Block, Words};
#[cfg(feature = "foreign")]
use crate::foreign::Chain;
use crate::kernel::{Job, Lanes, prefetch};
use crate::scheme::{Probe, Probes};
use crate::{Kernel, Key, Params, Result, Shape, Stats, hash_key};

/// Blocks that a whole-bitmap write changes in one turn, so that adds never wait long.
const BLOCKS_A_TURN: usize = 1024;

/// How writers take turns, so that no bit is lost and only one is told that a key is new.
pub(crate) trait Turns: Copy + Sync {
    /// Keeps all other writers out until the result is dropped.
    fn exclude_writers(self) -> impl Sized;

    /// Keeps other writers off at least the blocks of this hash until the result is dropped.
    #[inline(always)]
    fn exclude_writers_of(self, _: View<'_>, _: u64) -> impl Sized {
        self.exclude_writers()
    }
}

pub(crate) struct Table {
    // Private, since `View` relies on the bitmap having the blocks that `params` says.
    bitmap: Bitmap,
    params: Params,
    simple: bool,
    pub kernel: Kernel,
    /// Where keys go, if the scheme is foreign.
    #[cfg(feature = "foreign")]
    chain: Option<Chain>,
}

impl Table {
    pub fn new(params: Params, bitmap: Bitmap) -> Self {
        assert!(bitmap.blocks().len() as u64 == params.shape().total_blocks());
        Self {
            bitmap,
            params,
            simple: params.is_native() && params.shape() == simplified(params.shape()),
            kernel: Kernel::best(),
            #[cfg(feature = "foreign")]
            chain: params.layout().map(Chain::single),
        }
    }

    pub fn zeroed(params: Params) -> Result<Self> {
        Ok(Self::new(params, Bitmap::zeroed(params.shape().total_blocks())?))
    }

    /// Gives a table the links that its parameters only count.
    #[cfg(feature = "foreign")]
    pub fn with_chain(self, chain: Option<Chain>) -> Self {
        Self { chain: chain.or(self.chain), ..self }
    }

    #[cfg(feature = "foreign")]
    #[inline(always)]
    pub fn chain(&self) -> Option<&Chain> {
        self.chain.as_ref()
    }

    pub fn copy(&self) -> Result<Self> {
        let mut copy = Self { kernel: self.kernel, ..Self::zeroed(self.params)? };
        self.read(0, copy.bytes_mut());
        #[cfg(feature = "foreign")]
        let copy = copy.with_chain(self.chain.clone());
        Ok(copy)
    }

    pub fn stats(&self) -> Stats {
        Stats::measure(self)
    }

    pub fn is_empty(&self) -> bool {
        self.all_words(self, |word, _| word == 0)
    }

    pub fn clear(&self, turns: impl Turns) {
        self.merge_words(self, turns, |_, _| 0);
    }

    /// Counts the bits that any of `tables` has, which must have one shape.
    #[cfg(feature = "layered")]
    pub fn ones_in_any(tables: &[&Self]) -> u64 {
        struct Count<'a>(&'a [&'a Table]);

        impl Job for Count<'_> {
            type Output = u64;

            #[inline(always)]
            fn run(self, lanes: impl Lanes) -> u64 {
                let mut ones = 0;
                for index in 0..self.0.first().map_or(0, |table| table.bitmap.blocks().len()) {
                    let mut union = Words::default();
                    for table in self.0 {
                        let words = lanes.load(&table.bitmap.blocks()[index]);
                        union = array::from_fn(|lane| union[lane] | words[lane]);
                    }
                    ones += union.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
                }
                ones
            }
        }

        Kernel::best().run(Count(tables))
    }

    pub fn has_same_bits(&self, other: &Self) -> bool {
        #[cfg(feature = "foreign")]
        if self.chain != other.chain {
            return false;
        }
        self.all_words(other, |ours, theirs| ours == theirs)
    }

    #[inline(always)]
    pub fn params(&self) -> &Params {
        &self.params
    }

    #[inline(always)]
    pub fn bitmap(&self) -> &Bitmap {
        &self.bitmap
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.bitmap.bytes_mut()
    }

    /// Whether the shape has one round, one shard and seed 0, as most do. That shape has its own
    /// copy of the hot code, except in Wasm, where every byte is downloaded.
    #[inline(always)]
    pub fn is_simple(&self) -> bool {
        cfg!(not(target_family = "wasm")) && self.simple
    }

    /// `SIMPLE` must be false unless [`is_simple`](Self::is_simple).
    #[inline(always)]
    pub fn view<const SIMPLE: bool>(&self) -> View<'_> {
        debug_assert!(self.simple || !SIMPLE);
        let shape = self.params.shape();
        View { blocks: self.bitmap.blocks(), shape: if SIMPLE { simplified(shape) } else { shape } }
    }

    #[inline(always)]
    pub fn contains(&self, key: impl Key) -> Result<bool> {
        if self.is_simple() {
            return Ok(self.kernel.run(LookOne::<true>(self, hash_key(key, 0))));
        }
        #[cfg(feature = "foreign")]
        if let Some(chain) = &self.chain {
            return chain.contains(self.bitmap.blocks(), key.as_key());
        }
        Ok(self.kernel.run(LookOne::<false>(self, hash_key(key, self.params.shape().seed))))
    }

    #[inline(always)]
    pub fn add(&self, turns: impl Turns, key: impl Key) -> Result<bool> {
        if self.is_simple() {
            return Ok(self.kernel.run(AddOne::<_, true>(self, turns, hash_key(key, 0))));
        }
        #[cfg(feature = "foreign")]
        if let Some(chain) = &self.chain {
            return chain.add(self.bitmap.blocks(), turns, key.as_key());
        }
        let hash = hash_key(key, self.params.shape().seed);
        Ok(self.kernel.run(AddOne::<_, false>(self, turns, hash)))
    }

    /// Fills `out` from the block at `start`.
    pub fn read(&self, start: usize, out: &mut [u8]) {
        struct Read<'a>(&'a [Block], &'a mut [u8]);

        impl Job for Read<'_> {
            type Output = ();

            #[inline(always)]
            fn run(self, lanes: impl Lanes) {
                for (block, out) in self.0.iter().zip(self.1.as_chunks_mut().0) {
                    *out = bytemuck::cast::<Words, [u8; 64]>(lanes.load(block));
                }
            }
        }

        let blocks = &self.bitmap.blocks()[start..];
        self.kernel.run(Read(blocks, out));
        // Only a foreign bitmap can end inside a block.
        #[cfg(feature = "foreign")]
        if let (whole, rest @ [_, ..]) = out.as_chunks_mut::<64>() {
            let mut last = [0; 64];
            self.kernel.run(Read(&blocks[whole.len()..], &mut last));
            rest.copy_from_slice(&last[..rest.len()]);
        }
    }

    pub fn combine(
        &self,
        other: &Self,
        turns: impl Turns,
        merge: impl Fn(u64, u64) -> u64,
    ) -> Result<()> {
        self.params.require_same_placement(&other.params)?;
        self.merge_words(other, turns, merge);
        Ok(())
    }

    /// Replaces each word by `merge` of it and the same word of `other`.
    fn merge_words(&self, other: &Self, turns: impl Turns, merge: impl Fn(u64, u64) -> u64) {
        struct Combine<'a, F>(&'a [Block], &'a [Block], &'a F);

        impl<F: Fn(u64, u64) -> u64> Job for Combine<'_, F> {
            type Output = ();

            #[inline(always)]
            fn run(self, lanes: impl Lanes) {
                for (block, other) in self.0.iter().zip(self.1) {
                    let (ours, theirs) = (lanes.load(block), lanes.load(other));
                    lanes.store(block, array::from_fn(|lane| self.2(ours[lane], theirs[lane])));
                }
            }
        }

        let theirs = other.bitmap.blocks().chunks(BLOCKS_A_TURN);
        for (ours, theirs) in self.bitmap.blocks().chunks(BLOCKS_A_TURN).zip(theirs) {
            let _turn = turns.exclude_writers();
            self.kernel.run(Combine(ours, theirs, &merge));
        }
    }

    /// Whether the shapes match and `holds` is true of each pair of words.
    pub fn all_words(&self, other: &Self, holds: impl Fn(u64, u64) -> bool) -> bool {
        struct Compare<'a, F>(&'a [Block], &'a [Block], F);

        impl<F: Fn(u64, u64) -> bool> Job for Compare<'_, F> {
            type Output = bool;

            #[inline(always)]
            fn run(self, lanes: impl Lanes) -> bool {
                for (block, other) in self.0.iter().zip(self.1) {
                    let pairs = lanes.load(block).into_iter().zip(lanes.load(other));
                    if !pairs.fold(true, |all, (ours, theirs)| all & self.2(ours, theirs)) {
                        return false;
                    }
                }
                true
            }
        }

        self.params.shape() == other.params.shape()
            && self.kernel.run(Compare(self.bitmap.blocks(), other.bitmap.blocks(), holds))
    }
}

#[inline(always)]
fn simplified(shape: Shape) -> Shape {
    Shape { rounds: 1, shards: 1, seed: 0, ..shape }
}

struct LookOne<'a, const SIMPLE: bool>(&'a Table, u64);

impl<const SIMPLE: bool> Job for LookOne<'_, SIMPLE> {
    type Output = bool;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> bool {
        self.0.view::<SIMPLE>().contains(lanes, self.1)
    }
}

struct AddOne<'a, T, const SIMPLE: bool>(&'a Table, T, u64);

impl<T: Turns, const SIMPLE: bool> Job for AddOne<'_, T, SIMPLE> {
    type Output = bool;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> bool {
        let Self(table, turns, hash) = self;
        let view = table.view::<SIMPLE>();
        let _turn = turns.exclude_writers_of(view, hash);
        view.add(lanes, hash)
    }
}

/// A table by value, which hot loops keep in registers.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    blocks: &'a [Block],
    shape: Shape,
}

impl<'a> View<'a> {
    #[inline(always)]
    pub fn shape(self) -> Shape {
        self.shape
    }

    /// The blocks of a key, each with the bits to set there.
    #[inline(always)]
    pub fn probes(self, hash: u64) -> Blocks<'a> {
        Blocks { blocks: self.blocks, probes: self.shape.probes(hash) }
    }

    /// The same view of a table that has one shard, which spares each probe a multiplication.
    #[cfg(feature = "layered")]
    #[inline(always)]
    pub fn unsharded(self) -> Self {
        Self { shape: Shape { shards: 1, ..self.shape }, ..self }
    }

    /// For a table that has one shard.
    #[cfg(feature = "layered")]
    #[inline(always)]
    pub fn first_probe(self, hash: u64) -> (&'a Block, u64) {
        let one_round = Self { shape: Shape { shards: 1, rounds: 1, ..self.shape }, ..self };
        one_round.probes(hash).next().expect("one round has a probe")
    }

    #[inline(always)]
    pub fn prefetch(self, hash: u64) {
        for (block, _) in self.probes(hash) {
            prefetch(block);
        }
    }

    #[inline(always)]
    pub fn contains(self, lanes: impl Lanes, hash: u64) -> bool {
        let mut present = true;
        for (block, bits) in self.probes(hash) {
            present &= lanes.test(block, bits);
        }
        present
    }

    /// The caller must hold the turn for the key's blocks.
    #[inline(always)]
    pub fn add(self, lanes: impl Lanes, hash: u64) -> bool {
        let mut new = false;
        for (block, bits) in self.probes(hash) {
            new |= lanes.set(block, bits);
        }
        new
    }
}

pub(crate) struct Blocks<'a> {
    blocks: &'a [Block],
    probes: Probes,
}

impl<'a> Iterator for Blocks<'a> {
    type Item = (&'a Block, u64);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let Probe { block, bits } = self.probes.next()?;
        // SAFETY: a probe is below the shape's total, which `Table::new` checked is the length.
        Some((unsafe { self.blocks.get_unchecked(block as usize) }, bits))
    }
}
