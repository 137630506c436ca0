//! Which blocks of a bitmap to name for some keys, and what those blocks say of each key.

use alloc::{vec, vec::Vec};

use super::scripts::ranges;
use super::{RedisError, RedisResult};
use crate::Shape;
use crate::scheme::{BLOCK_BYTES, LANES};

type Block = [u8; BLOCK_BYTES as usize];

/// The blocks that some keys touch.
pub(super) struct Touched {
    /// Distinct, in ascending order.
    blocks: Vec<u64>,
    /// For each round of each key, where its block is in `blocks`, and its bits.
    probes: Vec<(usize, u64)>,
    rounds: usize,
}

impl Touched {
    pub fn by(hashes: &[u64], shape: Shape) -> Self {
        let shape = Shape { shards: 1, ..shape };
        let probes: Vec<_> = hashes.iter().flat_map(|&hash| shape.probes(hash)).collect();
        let mut blocks: Vec<u64> = probes.iter().map(|probe| probe.block).collect();
        blocks.sort_unstable();
        blocks.dedup();
        let slot = |block| blocks.partition_point(|&other| other < block);
        Self {
            probes: probes.iter().map(|probe| (slot(probe.block), probe.bits)).collect(),
            blocks,
            rounds: shape.rounds as usize,
        }
    }

    /// The length of the blocks in bytes.
    pub fn len(&self) -> usize {
        self.blocks.len() * size_of::<Block>()
    }

    /// Whether each key is in `blocks`, as Redis gave them.
    pub fn found_in(&self, blocks: &[u8]) -> RedisResult<Vec<bool>> {
        self.check_len(blocks)?;
        Ok(self
            .probes
            .chunks(self.rounds)
            .map(|probes| holds(blocks.as_chunks().0, probes))
            .collect())
    }

    /// Adds the keys to `blocks` in turn, and says whether each was present.
    pub fn add_to(&self, blocks: &mut [u8]) -> RedisResult<Vec<bool>> {
        self.check_len(blocks)?;
        let blocks = blocks.as_chunks_mut().0;
        let add = |probes: &[(usize, u64)]| {
            let was_present = holds(blocks, probes);
            probes.iter().for_each(|&(slot, bits)| set(&mut blocks[slot], bits));
            was_present
        };
        Ok(self.probes.chunks(self.rounds).map(add).collect())
    }

    fn check_len(&self, blocks: &[u8]) -> RedisResult<()> {
        if blocks.len() == self.len() { Ok(()) } else { Err(RedisError::BadReply) }
    }

    pub fn ranges(&self) -> Vec<u8> {
        ranges(self.blocks.iter().map(|block| block * BLOCK_BYTES), BLOCK_BYTES)
    }

    pub fn bits(&self) -> Vec<u8> {
        let mut blocks = vec![[0; size_of::<Block>()]; self.blocks.len()];
        self.probes.iter().for_each(|&(slot, bits)| set(&mut blocks[slot], bits));
        blocks.into_flattened()
    }
}

/// The byte and the mask of a probe's bit in each lane.
fn bytes_of(bits: u64) -> impl Iterator<Item = (usize, u8)> {
    (0..LANES)
        .zip(bits.to_le_bytes())
        .map(|(lane, offset)| (8 * lane + usize::from(offset >> 3 & 7), 0x80 >> (offset & 7)))
}

fn holds(blocks: &[Block], probes: &[(usize, u64)]) -> bool {
    probes.iter().all(|&(slot, bits)| covers(&blocks[slot], bits))
}

fn covers(block: &Block, bits: u64) -> bool {
    bytes_of(bits).fold(true, |all, (byte, mask)| all & (block[byte] & mask != 0))
}

fn set(block: &mut Block, bits: u64) {
    bytes_of(bits).for_each(|(byte, mask)| block[byte] |= mask);
}
