//! The trailer of a shard in Redis. It uses the bytes that a file leaves at zero:
//!
//! ```text
//! 40  u64  origin: the seal of the file that a user SET here, if any
//! 48  u64  lineage: drawn by `create`, kept by `publish` and `rebuild`
//! 56  u64  generation: 24 high bits count the shard's bitmaps, and the rest are drawn anew
//!          whenever it may be replaced
//! 64  u16  this shard's index
//! 66  u16  during a rebuild, the rounds of the staging key, and otherwise 0
//! 68  u32  during a rebuild, its blocks
//! ```

use alloc::vec::Vec;

use super::error::text;
use super::{RedisError, RedisResult};
use crate::scheme::BLOCK_BYTES;
use crate::sizing::REDIS_VALUE_BLOCKS;
use crate::trailer::{self, TRAILER_LEN, Trailer, field};
use crate::{Damage, Error, Kind, Params, Shape};

/// Which of the bitmaps that a name has held this is. The count wraps around.
#[derive(Clone, Copy, PartialEq, Default)]
pub(super) struct Edition(u64);

impl Edition {
    const STEP: u64 = 1 << 40;

    pub fn of(generation: u64) -> Self {
        Self(generation / Self::STEP * Self::STEP)
    }

    pub fn next(self) -> Self {
        Self(self.0.wrapping_add(Self::STEP))
    }

    pub fn is_before(self, other: Self) -> bool {
        (self.0.wrapping_sub(other.0) as i64) < 0
    }

    /// A generation of this edition, told from any other by the low bits of `random`.
    pub fn generation(self, random: u64) -> u64 {
        self.0 | (random % Self::STEP)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub params: Params,
    pub origin: u64,
    /// 0 in a file that a user SET, until the first write adopts it.
    pub lineage: u64,
    pub generation: u64,
    pub index: usize,
    /// The shape of the staging key, to which adds must go too.
    pub next: Option<Shape>,
    /// The trailer as Redis has it, which every script compares.
    pub bytes: [u8; TRAILER_LEN],
}

impl Header {
    pub fn new(params: Params, origin: u64, lineage: u64, generation: u64, index: usize) -> Self {
        let bytes = [0; TRAILER_LEN];
        Self { params, origin, lineage, generation, index, next: None, bytes }.encoded()
    }

    /// Brings `bytes` in line with the other fields.
    pub fn encoded(self) -> Self {
        let (rounds, blocks) = self.next.map_or((0, 0), |next| (next.rounds, next.blocks));
        let fields = [self.origin, self.lineage, self.generation].map(u64::to_le_bytes);
        let mut bytes: [u8; TRAILER_LEN] = field(&Trailer::new(self.params, None).encode(), 0);
        bytes[40..64].copy_from_slice(fields.as_flattened());
        bytes[64..66].copy_from_slice(&(self.index as u16).to_le_bytes());
        bytes[66..68].copy_from_slice(&(rounds as u16).to_le_bytes());
        bytes[68..72].copy_from_slice(&(blocks as u32).to_le_bytes());
        trailer::write_check(&mut bytes);
        Self { bytes, ..self }
    }

    /// Reads shard `index` from the last bytes of a value of `len` bytes.
    pub fn decode(key: &[u8], index: usize, len: u64, tail: &[u8]) -> RedisResult<Self> {
        let foreign = || RedisError::Foreign { key: text(key) };
        let tail_start = len.checked_sub(tail.len() as u64).ok_or(RedisError::BadReply)?;
        let mut read_at = |start: u64, out: &mut [u8]| {
            let start = start.checked_sub(tail_start).ok_or(Error::from(Damage::NoFooter))?;
            out.copy_from_slice(&tail[start as usize..][..out.len()]);
            Ok(())
        };
        let (Trailer { params, seal, .. }, bitmap_len) =
            match Trailer::read_alone(len, &mut read_at) {
                Err(newer @ Error::Unsupported { .. }) => return Err(newer.into()),
                other => other.map_err(|_| foreign())?,
            };
        let bytes = *tail.last_chunk().ok_or_else(foreign)?;
        let [origin, lineage, generation] =
            [40, 48, 56].map(|at| u64::from_le_bytes(field(&bytes, at)));
        let [found_index, rounds] = [64, 66].map(|at| u16::from_le_bytes(field(&bytes, at)));
        let blocks = u32::from_le_bytes(field(&bytes, 68)).into();
        let next = (rounds > 0).then(|| Shape { rounds: rounds.into(), blocks, ..params.shape() });
        let header = Self { params, origin, lineage, generation, index, next, bytes };
        let is_valid = params.is_native()
            && params.kind() == Kind::Fixed
            && bitmap_len == header.bitmap_len()
            && usize::from(found_index) == index
            && index < params.shape().shards as usize
            && (seal.is_none() || lineage == 0)
            && next.is_none_or(|next| next.validate().is_ok() && next.blocks <= REDIS_VALUE_BLOCKS);
        if is_valid { Ok(header) } else { Err(foreign()) }
    }

    /// Whether `later` is the same filter, and so still has every key that was added to this.
    pub fn goes_on_as(&self, later: &Self) -> bool {
        let placement = |header: &Self| (header.params.shape().seed, header.params.shape().shards);
        placement(self) == placement(later)
            && if self.lineage == 0 {
                self.origin == later.origin
            } else {
                self.lineage == later.lineage
            }
    }

    /// The part of the trailer that all of this filter's keys have, once it has a lineage.
    pub fn lineage_bytes(&self) -> &[u8] {
        &self.bytes[48..56]
    }

    /// The part that tells this bitmap from any other that the shard has had or will have.
    pub fn identity(&self) -> &[u8] {
        &self.bytes[48..64]
    }

    pub fn edition(&self) -> Edition {
        Edition::of(self.generation)
    }

    pub fn shape(&self) -> Shape {
        self.params.shape()
    }

    pub fn bitmap_len(&self) -> u64 {
        self.shape().blocks * BLOCK_BYTES
    }

    /// Where the trailer starts, as an argument.
    pub fn offset(&self) -> Vec<u8> {
        super::scripts::decimal(self.bitmap_len())
    }
}
