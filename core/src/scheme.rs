//! Which bits a key sets. This is frozen: `docs/format.md` defines it.

use crate::{Error, Key, Result, hash_key};

pub(crate) const BLOCK_BYTES: u64 = 64;
pub(crate) const BLOCK_BITS: u64 = 512;
pub(crate) const LANES: usize = 8;

/// Everything that decides where a key's bits go. Filters of one shape can be combined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    /// Blocks of 512 bits in each shard.
    pub blocks: u64,
    /// Blocks that a key touches. It sets eight bits in each.
    pub rounds: u32,
    /// Parts of the bitmap. All of a key's bits are in one part.
    pub shards: u32,
    /// The seed of the hash.
    pub seed: u64,
}

impl Shape {
    /// The most blocks in all shards together (256 GiB). Past this, `step` mixes too little.
    pub const MAX_BLOCKS: u64 = 1 << 32;
    /// The most rounds. The lowest reachable error rate takes about half as many.
    pub const MAX_ROUNDS: u32 = 16;
    /// The most shards: one for each slot of a Redis Cluster.
    pub const MAX_SHARDS: u32 = 16_384;

    pub(crate) fn validate(self) -> Result<()> {
        Error::unless_in_range("blocks", self.blocks, Self::MAX_BLOCKS)?;
        Error::unless_in_range("rounds", self.rounds.into(), Self::MAX_ROUNDS.into())?;
        Error::unless_in_range("shards", self.shards.into(), Self::MAX_SHARDS.into())?;
        if self.total_blocks() > Self::MAX_BLOCKS { Err(Error::TooLarge) } else { Ok(()) }
    }

    pub(crate) fn total_blocks(self) -> u64 {
        self.blocks * u64::from(self.shards)
    }

    /// The blocks of the key with this hash. Each is below `total_blocks()`.
    #[inline(always)]
    pub(crate) fn probes(self, hash: u64) -> Probes {
        let (shard, state) = scale(hash, self.shards.into());
        Probes { first_block: shard * self.blocks, blocks: self.blocks, state, left: self.rounds }
    }

    pub(crate) fn positions(self, key: impl Key) -> impl Iterator<Item = u64> {
        self.probes(hash_key(key, self.seed)).flat_map(|probe| {
            (0..LANES as u64).map(move |lane| {
                probe.block * BLOCK_BITS + 64 * lane + (probe.bits >> (8 * lane) & 63)
            })
        })
    }
}

/// One round of one key.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    pub block: u64,
    /// The low six bits of byte `i` are the offset to set in lane `i`.
    pub bits: u64,
}

#[derive(Clone)]
pub(crate) struct Probes {
    first_block: u64,
    blocks: u64,
    state: u64,
    left: u32,
}

impl Iterator for Probes {
    type Item = Probe;

    #[inline(always)]
    fn next(&mut self) -> Option<Probe> {
        self.left = self.left.checked_sub(1)?;
        let block = self.first_block + scale(self.state, self.blocks).0;
        let bits = step(self.state);
        self.state = step(bits);
        Some(Probe { block, bits })
    }
}

#[inline(always)]
fn step(x: u64) -> u64 {
    (x ^ (x >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// [`wide_multiply`] by a `count` of at most 2^32, which Wasm can do without a library call.
#[inline(always)]
fn scale(x: u64, count: u64) -> (u64, u64) {
    if cfg!(not(target_family = "wasm")) {
        return wide_multiply(x, count);
    }
    (((x >> 32) * count + (((x & 0xFFFF_FFFF) * count) >> 32)) >> 32, x.wrapping_mul(count))
}

/// The high and the low half of the product.
#[inline(always)]
pub(crate) fn wide_multiply(left: u64, right: u64) -> (u64, u64) {
    let product = u128::from(left) * u128::from(right);
    ((product >> 64) as u64, product as u64)
}
