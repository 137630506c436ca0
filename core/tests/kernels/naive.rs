//! The native scheme one bit at a time, sharing no code with the filter.

use bloomwire::{KeyRef, Shape};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub fn hash(key: KeyRef<'_>, seed: u64) -> u64 {
    match key {
        KeyRef::Bytes(bytes) => xxh3_64_with_seed(bytes, seed),
        KeyRef::Unsigned(number) => xxh3_64_with_seed(number.to_string().as_bytes(), seed),
        KeyRef::Signed(number) => xxh3_64_with_seed(number.to_string().as_bytes(), seed),
        KeyRef::Hashed(hash) => hash,
        _ => panic!("the reference does not know {key:?}"),
    }
}

pub fn positions(key: KeyRef<'_>, shape: Shape) -> Vec<u64> {
    let step = |x: u64| (x ^ (x >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let spread = u128::from(hash(key, shape.seed)) * u128::from(shape.shards);
    let (shard, mut x) = ((spread >> 64) as u64, spread as u64);
    let mut offsets = Vec::new();
    for _ in 0..shape.rounds {
        let within = (u128::from(x) * u128::from(shape.blocks)) >> 64;
        let block = shard * shape.blocks + within as u64;
        x = step(x);
        offsets.extend((0..8).map(|lane| 512 * block + 64 * lane + ((x >> (8 * lane)) & 63)));
        x = step(x);
    }
    offsets
}

pub struct Naive {
    shape: Shape,
    pub bitmap: Vec<u8>,
}

impl Naive {
    pub fn new(shape: Shape) -> Self {
        Self { shape, bitmap: vec![0; shape.blocks as usize * shape.shards as usize * 64] }
    }

    pub fn bit(&self, offset: u64) -> bool {
        self.bitmap[offset as usize / 8] & (0x80 >> (offset % 8)) != 0
    }

    pub fn contains(&self, key: KeyRef<'_>) -> bool {
        positions(key, self.shape).into_iter().all(|offset| self.bit(offset))
    }

    pub fn add(&mut self, key: KeyRef<'_>) -> bool {
        let mut new = false;
        for offset in positions(key, self.shape) {
            new |= !self.bit(offset);
            self.bitmap[offset as usize / 8] |= 0x80 >> (offset % 8);
        }
        new
    }

    /// The share of all choices of shard, blocks and bits that find every bit set.
    pub fn error_rate(&self) -> f64 {
        let lane_fill = |lane: &[u8]| f64::from(ones(lane)) / 64.0;
        let block_rate = |block: &[u8]| block.chunks(8).map(lane_fill).product::<f64>();
        let shard_rate = |shard: &[u8]| {
            let round = shard.chunks(64).map(block_rate).sum::<f64>() / self.shape.blocks as f64;
            round.powi(self.shape.rounds as i32)
        };
        let shards = self.bitmap.chunks(self.shape.blocks as usize * 64);
        shards.map(shard_rate).sum::<f64>() / f64::from(self.shape.shards)
    }
}

pub fn ones(bytes: &[u8]) -> u32 {
    bytes.iter().map(|byte| byte.count_ones()).sum()
}
