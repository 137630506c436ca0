//! Where a digest's bits lie, and testing and setting them.
//!
//! Every foreign scheme is a textbook filter, or in RedisBloom's case a chain of them end to end.
//! Each bit is a cache miss of its own, so batches request many before they read any.

use alloc::{boxed::Box, vec::Vec};

use super::digest::{Digest, Digester};
use super::{Codec, Funnel, KeyType, Layout, Scheme};
use crate::batch::{append_blank, reserve};
use crate::bitmap::Block;
use crate::kernel::{prefetch, set_bit, test_bit};
use crate::scheme::{BLOCK_BITS, wide_multiply};
use crate::table::{Table, Turns};
use crate::{Key, KeyRef, Result, Stats};

/// Bits that are requested together. Their lines fit in the first-level cache.
const BITS_AT_ONCE: usize = 256;

/// Runs `$body` in a copy for the usual ways of placing bits, so that its loops do not ask which.
/// The encoding of keys plays no part there, and only a constant makes the compiler specialise.
macro_rules! specialised {
    ($value:expr, |$scheme:ident| $body:expr) => {
        match $value {
            Scheme::Redisson(..) => {
                let $scheme = Scheme::Redisson(Codec::String, KeyType::String);
                $body
            }
            Scheme::Guava(_) => {
                let $scheme = Scheme::Guava(Funnel::Bytes);
                $body
            }
            $scheme => $body,
        }
    };
}

/// One textbook filter.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Link {
    pub bits: u64,
    pub hashes: u32,
    start: u64,
    reciprocal: u64,
}

impl Link {
    /// The offset of a digest's bit number `index` in the whole bitmap.
    #[inline(always)]
    fn offset(self, scheme: Scheme, [first, second]: Digest, index: u64) -> u64 {
        const NOT_SIGN: u64 = i64::MAX as u64;
        let stepped = first.wrapping_add(index.wrapping_mul(second));
        let narrow = || {
            let sum =
                (first as i32).wrapping_add((index as i32 + 1).wrapping_mul((first >> 32) as i32));
            (sum ^ sum >> 31) as u64
        };
        // Guava writes big-endian words, and RedisBloom counts from a byte's lowest bit.
        let (number, flipped) = match scheme {
            Scheme::Redisson(..) => {
                let firsts = (index / 2 + 1).wrapping_mul(first);
                (firsts.wrapping_add(index.div_ceil(2).wrapping_mul(second)) & NOT_SIGN, 0)
            }
            Scheme::Guava(_) => (stepped & NOT_SIGN, 63),
            Scheme::Guava32(_) => (narrow(), 63),
            Scheme::SpringRecipe(_) => (narrow(), 0),
            Scheme::RedisBloom | Scheme::Native => (stepped, 7),
        };
        self.start + (self.remainder(number) ^ flipped)
    }

    /// By a multiplication, whose quotient is at most one short.
    #[inline(always)]
    fn remainder(self, number: u64) -> u64 {
        if cfg!(target_family = "wasm") {
            return number % self.bits;
        }
        let rest = number - wide_multiply(number, self.reciprocal).0 * self.bits;
        rest.min(rest.wrapping_sub(self.bits))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Chain {
    scheme: Scheme,
    links: Box<[Link]>,
}

impl Chain {
    /// `sizes` are each link's bits and hashes. There must be a link, and each must have bits.
    pub fn new(scheme: Scheme, sizes: impl IntoIterator<Item = (u64, u32)>) -> Self {
        let mut end = 0;
        let link = |(bits, hashes)| {
            end += bits;
            Link { bits, hashes, start: end - bits, reciprocal: u64::MAX / bits }
        };
        Self { scheme, links: sizes.into_iter().map(link).collect() }
    }

    pub fn single(layout: Layout) -> Self {
        Self::new(layout.scheme, [(layout.bits, layout.hashes)])
    }

    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The offsets of a digest in the last link, the only one that is written.
    #[inline(always)]
    pub fn offsets(&self, digest: Digest) -> impl Iterator<Item = u64> + use<> {
        let (scheme, link) = (self.scheme, self.links[self.links.len() - 1]);
        (0..link.hashes).map(move |index| link.offset(scheme, digest, index.into()))
    }

    #[inline(never)]
    pub fn contains(&self, blocks: &[Block], key: KeyRef<'_>) -> Result<bool> {
        Ok(self.any_holds(&self.links, blocks, Digester::new(self.scheme).digest(key)?))
    }

    #[inline(never)]
    pub fn add(&self, blocks: &[Block], turns: impl Turns, key: KeyRef<'_>) -> Result<bool> {
        let mut is_new = [false];
        self.add_digests(blocks, turns, &[Digester::new(self.scheme).digest(key)?], &mut is_new);
        Ok(is_new[0])
    }

    pub fn contains_each(
        &self,
        blocks: &[Block],
        keys: impl Iterator<Item: Key>,
    ) -> Result<Vec<bool>> {
        let mut answers = Vec::new();
        self.for_each_chunk(keys, |digests| {
            let found = append_blank(&mut answers, digests.len())?;
            self.links.iter().for_each(|&link| self.sift(link, blocks, digests, found));
            Ok(())
        })?;
        Ok(answers)
    }

    /// Adds nothing unless every key is good, since an error would lose the answers.
    pub fn add_each(
        &self,
        blocks: &[Block],
        turns: impl Turns,
        keys: impl Iterator<Item: Key>,
    ) -> Result<Vec<bool>> {
        let mut digests = Vec::new();
        self.for_each_chunk(keys, |more| {
            reserve(&mut digests, more.len()).map(|()| digests.extend_from_slice(more))
        })?;
        let mut answers = Vec::new();
        self.add_digests(blocks, turns, &digests, append_blank(&mut answers, digests.len())?);
        Ok(answers)
    }

    pub fn add_all(
        &self,
        blocks: &[Block],
        turns: impl Turns,
        keys: impl Iterator<Item: Key>,
    ) -> Result<()> {
        let unwanted = &mut [false; BITS_AT_ONCE];
        self.for_each_chunk(keys, |digests| {
            self.add_digests(blocks, turns, digests, unwanted);
            Ok(())
        })
    }

    pub fn stats(&self, table: &Table) -> Stats {
        let blocks = table.bitmap().blocks();
        let ones =
            |link: &Link| crate::kernel::count_bits(blocks, link.start..link.start + link.bits);
        self.stats_from_ones(table.params().capacity(), self.links.iter().map(ones))
    }

    pub fn stats_from_ones(&self, capacity: u64, ones: impl Iterator<Item = u64>) -> Stats {
        let (mut all_ones, mut all_bits, mut count, mut variance, mut rate) = (0., 0., 0., 0., 0.);
        for (link, ones) in self.links.iter().zip(ones) {
            let (bits, hashes) = (link.bits as f64, f64::from(link.hashes));
            let ones = bits.min(ones as f64);
            (all_ones, all_bits) = (all_ones + ones, all_bits + bits);
            count -= bits / hashes * libm::log1p(-ones.min(bits - 0.5) / bits);
            rate += (1.0 - rate) * crate::sizing::power(ones / bits, link.hashes.into());
            // That of the estimate when half the bits are set, as they are at capacity.
            variance += (1.0 - core::f64::consts::LN_2) * bits / (hashes * hashes);
        }
        let margin = crate::stats::ALARM_MARGIN * libm::sqrt(variance);
        Stats {
            estimated_count: (count + 0.5) as u64,
            fill_ratio: all_ones / all_bits,
            current_error_rate: rate,
            over_capacity: all_ones == all_bits || count > capacity as f64 + margin,
        }
    }

    /// Passes on the keys before a bad one, and then fails.
    fn for_each_chunk(
        &self,
        mut keys: impl Iterator<Item: Key>,
        mut each: impl FnMut(&[Digest]) -> Result<()>,
    ) -> Result<()> {
        let (mut digester, mut digests) = (Digester::new(self.scheme), [[0; 2]; BITS_AT_ONCE]);
        loop {
            let mut count = 0;
            let outcome = keys.by_ref().take(BITS_AT_ONCE).try_for_each(|key| {
                digests[count] = digester.digest(key.as_key())?;
                count += 1;
                Ok(())
            });
            each(&digests[..count])?;
            if count < BITS_AT_ONCE {
                return outcome;
            }
        }
    }

    fn any_holds(&self, links: &[Link], blocks: &[Block], digest: Digest) -> bool {
        let is_set = |link: &Link, index| test_bit(blocks, link.offset(self.scheme, digest, index));
        links.iter().any(|link| (0..link.hashes.into()).all(|index| is_set(link, index)))
    }

    /// Marks the digests that `link` holds. Each pass tests one bit of those that are left, so an
    /// absent key costs about two misses and no mispredicted branch.
    fn sift(&self, link: Link, blocks: &[Block], digests: &[Digest], found: &mut [bool]) {
        let mut left: [usize; BITS_AT_ONCE] = core::array::from_fn(|place| place);
        let (mut probes, mut count) = ([(0, 0); BITS_AT_ONCE], digests.len());
        for index in 0..link.hashes.into() {
            specialised!(self.scheme, |scheme| {
                for (probe, &place) in probes.iter_mut().zip(&left[..count]) {
                    *probe = (place, request(blocks, link.offset(scheme, digests[place], index)));
                }
            });
            for &(place, offset) in &probes[..core::mem::take(&mut count)] {
                left[count % BITS_AT_ONCE] = place;
                count += usize::from(test_bit(blocks, offset));
            }
        }
        left[..count].iter().for_each(|&place| found[place] = true);
    }

    fn add_digests(
        &self,
        blocks: &[Block],
        turns: impl Turns,
        digests: &[Digest],
        answers: &mut [bool],
    ) {
        let (&last, earlier) = self.links.split_last().expect("a chain has a link");
        let hashes = last.hashes as usize;
        let keys_at_once = BITS_AT_ONCE.div_ceil(hashes);
        // One key's offsets usually need no allocation.
        let (mut few, mut many) = ([0; 16], Vec::new());
        let len = keys_at_once.min(digests.len()) * hashes;
        let offsets = few.get_mut(..len).unwrap_or_else(|| {
            many.resize(len, 0);
            &mut many
        });
        for (digests, answers) in digests.chunks(keys_at_once).zip(answers.chunks_mut(keys_at_once))
        {
            specialised!(self.scheme, |scheme| {
                for (offsets, &digest) in offsets.chunks_mut(hashes).zip(digests) {
                    for (offset, index) in offsets.iter_mut().zip(0..) {
                        *offset = request(blocks, last.offset(scheme, digest, index));
                    }
                }
            });
            let _turn = turns.exclude_writers();
            for ((offsets, &digest), answer) in offsets.chunks(hashes).zip(digests).zip(answers) {
                *answer = (earlier.is_empty() || !self.any_holds(earlier, blocks, digest))
                    && offsets.iter().fold(false, |new, &offset| new | set_bit(blocks, offset));
            }
        }
    }
}

#[inline(always)]
fn request(blocks: &[Block], offset: u64) -> u64 {
    prefetch(blocks.as_ptr().wrapping_add((offset / BLOCK_BITS) as usize));
    offset
}
