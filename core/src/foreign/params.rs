//! Sizing a filter as its owner would.

use core::f64::consts::LN_2;

use super::{Codec, Funnel, KeyType, Scheme};
use crate::scheme::BLOCK_BITS;
use crate::{Error, Params, Result, Shape, sizing};

/// What stands in a foreign filter's parameters for a shape.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Layout {
    pub scheme: Scheme,
    /// Of all layers together.
    pub bits: u64,
    /// Of the last layer.
    pub hashes: u32,
    pub layers: u32,
}

impl Layout {
    /// RedisBloom halves the rate for each, so it runs out of rates first.
    pub const MAX_LAYERS: u32 = 2048;

    fn validate(self) -> Result<()> {
        let (max_bits, unit, max_hashes, max_layers) = match self.scheme {
            Scheme::Native => return Err(Error::Invalid("native parameters need a shape")),
            Scheme::Redisson(..) => (2 * i32::MAX as u64, 1, Params::MAX_HASHES, 1),
            Scheme::SpringRecipe(_) => (i32::MAX as u64, 1, Params::MAX_HASHES, 1),
            Scheme::Guava(_) | Scheme::Guava32(_) => (64 * i32::MAX as u64, 64, 255, 1),
            Scheme::RedisBloom => {
                (Shape::MAX_BLOCKS * BLOCK_BITS, 64, Params::MAX_HASHES, Self::MAX_LAYERS)
            }
        };
        Error::unless_in_range("the size in bits under this scheme", self.bits, max_bits)?;
        Error::unless_in_range("the number of hashes", self.hashes.into(), max_hashes.into())?;
        Error::unless_in_range("the number of layers", self.layers.into(), max_layers.into())?;
        let is_whole = self.bits.is_multiple_of(unit);
        is_whole.then_some(()).ok_or(Error::Invalid("this scheme's size is a multiple of 64 bits"))
    }
}

impl Params {
    /// The most bits that a key sets: enough for the lowest rate that an `f64` can hold.
    pub const MAX_HASHES: u32 = 1100;

    /// Sizes a filter as Redisson's `tryInit` does.
    pub fn redisson(
        capacity: u64,
        error_rate: f64,
        codec: Codec,
        key_type: KeyType,
    ) -> Result<Self> {
        let bits = textbook_bits(capacity, error_rate)?;
        let scheme = Scheme::Redisson(codec, key_type);
        Self::from_foreign_parts(scheme, bits, hashes_for(bits, capacity), 1, capacity, error_rate)
    }

    /// Sizes a filter as the Spring recipe's `BloomFilterHelper` does.
    pub fn spring_recipe(capacity: u64, error_rate: f64, funnel: Funnel) -> Result<Self> {
        Error::unless_in_range("the recipe's capacity", capacity, i32::MAX as u64)?;
        let bits = textbook_bits(capacity, error_rate)?.min(i32::MAX as u64);
        let scheme = Scheme::SpringRecipe(funnel);
        Self::from_foreign_parts(scheme, bits, hashes_for(bits, capacity), 1, capacity, error_rate)
    }

    /// Sizes a filter as current Guava's `BloomFilter.create` does.
    pub fn guava(capacity: u64, error_rate: f64, funnel: Funnel) -> Result<Self> {
        let bits = textbook_bits(capacity, error_rate)?.next_multiple_of(64);
        let hashes = at_least_one(-libm::log(error_rate) / LN_2);
        Self::from_foreign_parts(Scheme::Guava(funnel), bits, hashes, 1, capacity, error_rate)
    }

    /// Foreign parameters that were planned elsewhere, as their getters give them.
    pub fn from_foreign_parts(
        scheme: Scheme,
        bits: u64,
        hashes: u32,
        layers: u32,
        capacity: u64,
        error_rate: f64,
    ) -> Result<Self> {
        let layout = Layout { scheme, bits, hashes, layers };
        layout.validate()?;
        let room = Shape { blocks: bits.div_ceil(BLOCK_BITS), rounds: 1, shards: 1, seed: 0 };
        Ok(Self::from_parts(room, capacity, error_rate)?.with_layout(layout))
    }

    /// For a filter that does not say what it was sized for, the request that suits it best.
    pub(crate) fn inferred(scheme: Scheme, bits: u64, hashes: u32) -> Result<Self> {
        let capacity = (bits as f64 * LN_2 / f64::from(hashes)) as u64;
        let error_rate = sizing::power(0.5, hashes.into()).max(f64::MIN_POSITIVE);
        Self::from_foreign_parts(scheme, bits, hashes, 1, capacity.max(1), error_rate)
    }

    /// Whose way the filter has of turning a key into bits.
    pub fn scheme(&self) -> Scheme {
        self.layout().map_or(Scheme::Native, |layout| layout.scheme)
    }
}

/// In the order of Java's operations, since the result is truncated.
fn textbook_bits(capacity: u64, error_rate: f64) -> Result<u64> {
    sizing::check_request(capacity, error_rate)?;
    Ok((-(capacity as f64) * libm::log(error_rate) / (LN_2 * LN_2)) as i64 as u64)
}

fn hashes_for(bits: u64, capacity: u64) -> u32 {
    at_least_one(bits as f64 / capacity as f64 * LN_2)
}

fn at_least_one(hashes: f64) -> u32 {
    ((hashes + 0.5) as u32).max(1)
}
