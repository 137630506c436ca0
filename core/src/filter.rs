//! The filter's handle, and the calls that only read it.

use alloc::vec::Vec;
use core::fmt;
use core::ops::{BitAnd, BitOr};

use crate::body::{Body, on_body};
use crate::{Error, Exclusive, Kernel, Key, Params, Result, Stats};

/// A set that can be wrong in one direction: it always finds a key that was added, and finds
/// any other at about its error rate.
///
/// `Access` says who may change it. The default has one owner, changes through `&mut self` and
/// takes no locks. `into_shared` turns it into a `SharedFilter`, which any thread can change.
///
/// # Panics
/// A native filter takes every key. A foreign scheme may not: one for Java's `Long` refuses
/// `"abc"`. A call that has no `Result` then panics, and its `try_` twin gives the error. So it is
/// when a growing filter or a batch's answers are refused memory, or
/// a layered one is asked for its bitmap or positions.
pub struct BloomFilter<Access = Exclusive> {
    pub(crate) body: Body,
    pub(crate) access: Access,
}

impl<Access> BloomFilter<Access> {
    /// `false` if `key` was never added; `true` if it was, or on a false positive.
    #[inline(always)]
    pub fn contains(&self, key: impl Key) -> bool {
        fitting(self.try_contains(key))
    }

    /// [`contains`](Self::contains), or why the scheme cannot take the key.
    #[inline(always)]
    pub fn try_contains(&self, key: impl Key) -> Result<bool> {
        on_body!(&self.body, contains(key))
    }

    /// [`contains`](Self::contains) for each key, in order, and several times as fast.
    ///
    /// With `std`, a large batch of known length is spread over the cores.
    pub fn contains_many<Keys>(&self, keys: Keys) -> Vec<bool>
    where
        Keys: IntoIterator<Item: Key, IntoIter: Send>,
    {
        fitting(self.try_contains_many(keys))
    }

    /// [`contains_many`](Self::contains_many), or why the scheme cannot take one of the keys.
    pub fn try_contains_many<Keys>(&self, keys: Keys) -> Result<Vec<bool>>
    where
        Keys: IntoIterator<Item: Key, IntoIter: Send>,
    {
        on_body!(&self.body, contains_each(keys.into_iter()))
    }

    /// Brings the blocks of these hashes into the cache, for a batch that follows.
    ///
    /// Wasm has no prefetch, but the misses of a loop that only loads overlap as well.
    #[cfg(all(target_family = "wasm", not(feature = "std")))]
    pub fn preload(&self, hashes: &[u64]) {
        let Ok(table) = self.body.single() else { return };
        let view = table.view::<false>();
        let first = table.bitmap().blocks()[0].as_ptr();
        let mut blocks = [first; 128];
        for hashes in hashes.chunks(blocks.len()) {
            // Only each key's first block, which is its only one at the usual rates.
            for (slot, &hash) in blocks.iter_mut().zip(hashes) {
                *slot = view.probes(hash).next().map_or(first, |(block, _)| block.as_ptr());
            }
            for block in &blocks[..hashes.len()] {
                // SAFETY: it points to a block, and without `std` no write can race.
                unsafe { block.read_volatile() };
            }
        }
    }

    /// The `SETBIT` offsets of `key`. See [`Params::positions`].
    pub fn positions(&self, key: impl Key) -> Vec<u64> {
        self.params().positions(key)
    }

    /// The filter's shape and the request it was sized for. A growing filter's layers and bits
    /// change.
    #[inline]
    pub fn params(&self) -> &Params {
        on_body!(&self.body, params())
    }

    /// How full the filter is. This reads the whole bitmap.
    pub fn stats(&self) -> Stats {
        on_body!(&self.body, stats())
    }

    /// The instructions that this filter runs on.
    pub fn kernel(&self) -> Kernel {
        on_body!(&self.body, kernel)
    }

    /// The same filter on another of [`Kernel::available`], for tests and benchmarks.
    #[must_use]
    pub fn with_kernel(mut self, kernel: Kernel) -> Self {
        on_body!(&mut self.body, kernel = kernel);
        self
    }

    /// The same filter with another clock, if it is a window. The default is the system's, and
    /// without `std` one that stands still, so that nothing is forgotten.
    #[cfg(feature = "layered")]
    #[must_use]
    pub fn with_clock(mut self, clock: crate::Clock) -> Self {
        if let Body::Layered(stack) = &mut self.body {
            stack.clock = clock;
        }
        self
    }

    /// Copies the raw bitmap into `out`, which must be [`Params::bitmap_len`] bytes long.
    pub fn bitmap_into(&self, out: &mut [u8]) -> Result<()> {
        let table = self.body.single()?;
        Error::unless_output_fits(out.len(), self.params().bitmap_len() as usize)?;
        table.read(0, out);
        Ok(())
    }

    /// An independent, changeable copy in memory.
    pub fn copy(&self) -> Result<BloomFilter> {
        Ok(BloomFilter { body: self.body.copy()?, access: Exclusive })
    }

    /// A new filter with the keys of both, exactly as if all had been added to one.
    pub fn union<Other>(&self, other: &BloomFilter<Other>) -> Result<BloomFilter> {
        self.combined(other, <BloomFilter>::union_with)
    }

    /// A new filter that finds every key that both find. It has more false positives than one
    /// built from the common keys, so its statistics overestimate them.
    pub fn intersection<Other>(&self, other: &BloomFilter<Other>) -> Result<BloomFilter> {
        self.combined(other, <BloomFilter>::intersect_with)
    }

    /// Whether `other` has every bit of this filter, and so finds every key that this one does.
    pub fn is_subset<Other>(&self, other: &BloomFilter<Other>) -> Result<bool> {
        self.params().require_same_placement(other.params())?;
        Ok(self.body.single()?.all_words(other.body.single()?, |ours, theirs| ours & !theirs == 0))
    }

    /// Whether no bit is set.
    pub fn is_empty(&self) -> bool {
        on_body!(&self.body, is_empty())
    }

    fn combined<Other>(
        &self,
        other: &BloomFilter<Other>,
        combine: fn(&mut BloomFilter, &BloomFilter<Other>) -> Result<()>,
    ) -> Result<BloomFilter> {
        // Checked first so that a mismatch costs no copy.
        self.params().require_same_placement(other.params())?;
        let mut result = self.copy()?;
        combine(&mut result, other)?;
        Ok(result)
    }
}

/// For the calls that cannot fail natively.
#[inline(always)]
#[track_caller]
pub(crate) fn fitting<T>(outcome: Result<T>) -> T {
    match outcome {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

/// Filters are equal when they have the same scheme, shape and bits, and so give the same answers.
impl<Left, Right> PartialEq<BloomFilter<Right>> for BloomFilter<Left> {
    fn eq(&self, other: &BloomFilter<Right>) -> bool {
        self.body.has_same_bits(&other.body)
    }
}

impl<Access> Eq for BloomFilter<Access> {}

impl<Left, Right> BitOr<&BloomFilter<Right>> for &BloomFilter<Left> {
    type Output = Result<BloomFilter>;

    fn bitor(self, other: &BloomFilter<Right>) -> Self::Output {
        self.union(other)
    }
}

impl<Left, Right> BitAnd<&BloomFilter<Right>> for &BloomFilter<Left> {
    type Output = Result<BloomFilter>;

    fn bitand(self, other: &BloomFilter<Right>) -> Self::Output {
        self.intersection(other)
    }
}

impl<Access> fmt::Debug for BloomFilter<Access> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("BloomFilter").field("params", self.params()).finish_non_exhaustive()
    }
}
