//! The kernel for any CPU, one lane at a time.

use core::array;
#[cfg(feature = "std")]
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Job, Lanes, OFFSET_TO_SHIFT};
use crate::bitmap::{Block, Words};
use crate::scheme::LANES;

#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Portable {
    // Out of line where it is only the fallback, to keep callers small.
    #[cfg_attr(any(target_arch = "x86_64", target_arch = "aarch64"), inline(never))]
    #[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), inline(always))]
    pub fn run<J: Job>(self, job: J) -> J::Output {
        job.run(self)
    }
}

impl Lanes for Portable {
    #[inline(always)]
    fn load(self, block: &Block) -> Words {
        array::from_fn(|lane| cells(block)[lane].get())
    }

    #[inline(always)]
    fn store(self, block: &Block, words: Words) {
        cells(block).iter().zip(words).for_each(|(cell, word)| cell.set(word));
    }

    #[inline(always)]
    fn test(self, block: &Block, bits: u64) -> bool {
        let mut all_set = 1;
        for (lane, cell) in cells(block).iter().enumerate() {
            all_set &= u64::from_le(cell.get()) >> shift(bits, lane);
        }
        all_set == 1
    }

    #[inline(always)]
    fn set(self, block: &Block, bits: u64) -> bool {
        let mut changed = 0;
        for (lane, cell) in cells(block).iter().enumerate() {
            let old = cell.get();
            let new = old | (1u64 << shift(bits, lane)).to_le();
            cell.set(new);
            changed |= old ^ new;
        }
        changed != 0
    }
}

#[inline(always)]
fn shift(bits: u64, lane: usize) -> u64 {
    (bits ^ OFFSET_TO_SHIFT) >> (8 * lane) & 63
}

#[inline(always)]
fn cells(block: &Block) -> &[Lane; LANES] {
    // SAFETY: a block is eight aligned `u64` in an `UnsafeCell`, and so are eight `Lane`.
    unsafe { &*block.as_ptr().cast() }
}

/// Single bits by their `SETBIT` offsets, for schemes that know nothing of blocks.
#[cfg(feature = "foreign")]
pub(super) mod bits {
    use core::ops::Range;

    use super::{Block, LANES, Lane, cells};

    #[inline(always)]
    fn locate(blocks: &[Block], offset: u64) -> (&Lane, u64) {
        let word = (offset / 64) as usize;
        (&cells(&blocks[word / LANES])[word % LANES], (1u64 << ((offset ^ 7) & 63)).to_le())
    }

    #[inline(always)]
    pub fn test_bit(blocks: &[Block], offset: u64) -> bool {
        let (lane, mask) = locate(blocks, offset);
        lane.get() & mask != 0
    }

    /// Says whether the bit was clear. Writers must take turns.
    #[inline(always)]
    pub fn set_bit(blocks: &[Block], offset: u64) -> bool {
        let (lane, mask) = locate(blocks, offset);
        let old = lane.get();
        lane.set(old | mask);
        old & mask == 0
    }

    /// Counts the whole words that `offsets` reaches into, from a word's start.
    pub fn count_bits(blocks: &[Block], offsets: Range<u64>) -> u64 {
        offsets.step_by(64).map(|at| u64::from(locate(blocks, at).0.get().count_ones())).sum()
    }
}

/// Without `std` no write can race, and small CPUs have no 64-bit atomics.
#[cfg(not(feature = "std"))]
type Lane = core::cell::Cell<u64>;

#[cfg(feature = "std")]
#[repr(transparent)]
struct Lane(AtomicU64);

#[cfg(feature = "std")]
impl Lane {
    #[inline(always)]
    fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    #[inline(always)]
    fn set(&self, word: u64) {
        self.0.store(word, Relaxed);
    }
}
