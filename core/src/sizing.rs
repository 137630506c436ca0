//! From a capacity and an error rate to a shape. This is frozen, because filters built apart
//! must stay mergeable. It uses only `+ - * /`, which round alike on every platform.

use crate::{Error, Result, Shape, scheme::LANES};

/// The most blocks that fit in one Redis value (512 MiB) beside a trailer.
pub(crate) const REDIS_VALUE_BLOCKS: u64 = (1 << 23) - 2;

/// The chance that a lane's bit stays clear when one more key lands in its block.
const STAYS_CLEAR: f64 = 63.0 / 64.0;

/// At this mean load no bit of a block is clear, as far as an `f64` can tell.
const SATURATING_LOAD: f64 = 4096.0;

pub(crate) fn check_request(capacity: u64, error_rate: f64) -> Result<()> {
    if capacity == 0 {
        return Err(Error::ZeroCapacity);
    }
    if error_rate > 0.0 && error_rate < 1.0 { Ok(()) } else { Err(Error::InvalidErrorRate) }
}

/// The shape, with seed 0, for `capacity` keys at `error_rate`.
pub(crate) fn plan(capacity: u64, error_rate: f64, shards: Option<u32>) -> Result<Shape> {
    check_request(capacity, error_rate)?;
    if capacity as f64 > SATURATING_LOAD * Shape::MAX_BLOCKS as f64 {
        return Err(Error::TooLarge);
    }
    let budget = error_rate - collision_rate(capacity);
    if budget <= 0.0 {
        return Err(Error::UnreachableErrorRate { capacity });
    }
    if let Some(shards) = shards {
        Error::unless_in_range("shards", shards.into(), Shape::MAX_SHARDS.into())?;
        return plan_shards(capacity, budget, shards);
    }
    let mut shape = plan_shards(capacity, budget, 1)?;
    // One short of the estimate, since the margin that the estimate includes may tip it over.
    let mut shards = (shape.blocks.div_ceil(REDIS_VALUE_BLOCKS) as u32 - 1).max(2);
    while shape.blocks > REDIS_VALUE_BLOCKS {
        shape = plan_shards(capacity, budget, shards)?;
        shards += 1;
    }
    Ok(shape)
}

/// The false-positive rate of `shape` once it holds `count` distinct keys.
pub(crate) fn expected_rate(shape: Shape, count: u64) -> f64 {
    (bit_rate(count, shape.total_blocks(), shape.rounds) + collision_rate(count)).min(1.0)
}

fn plan_shards(capacity: u64, budget: f64, shards: u32) -> Result<Shape> {
    let mut sizes = [u64::MAX; Shape::MAX_ROUNDS as usize];
    let mut smallest = u64::MAX;
    for (rounds, size) in (1..).zip(&mut sizes) {
        *size = fewest_blocks(capacity, budget, shards, rounds).unwrap_or(u64::MAX);
        // Sizes fall and then rise with the rounds.
        if *size > smallest || *size == 1 {
            smallest = smallest.min(*size);
            break;
        }
        smallest = *size;
    }
    if smallest == u64::MAX {
        return Err(Error::TooLarge);
    }
    // Each round costs a cache miss, which 2% of the size does not pay for.
    let (rounds, blocks) = (1..)
        .zip(sizes)
        .find(|&(_, size)| size <= smallest + smallest / 50)
        .ok_or(Error::TooLarge)?;
    // In a small shard a key's rounds often share a block, which the model leaves out.
    let shape = Shape { blocks: blocks + u64::from(rounds - 1), rounds, shards, seed: 0 };
    shape.validate().map_err(|_| Error::TooLarge)?;
    Ok(shape)
}

fn fewest_blocks(capacity: u64, budget: f64, shards: u32, rounds: u32) -> Option<u64> {
    let shards = u64::from(shards);
    let limit = Shape::MAX_BLOCKS / shards;
    let suffices = |blocks| bit_rate(capacity, blocks * shards, rounds) <= budget;
    let typical = capacity * u64::from(rounds) / (32 * shards);
    let (mut too_few, mut enough) = (0, typical.clamp(1, limit));
    while !suffices(enough) {
        if enough == limit {
            return None;
        }
        (too_few, enough) = (enough, (enough * 2).min(limit));
    }
    while enough - too_few > 1 {
        let middle = too_few.midpoint(enough);
        if suffices(middle) { enough = middle } else { too_few = middle }
    }
    Some(enough)
}

/// The chance that an absent key has the 64-bit hash of one of `count` others.
fn collision_rate(count: u64) -> f64 {
    count as f64 / 18_446_744_073_709_551_616.0
}

/// The chance that all the bits of an absent key are set.
fn bit_rate(count: u64, blocks: u64, rounds: u32) -> f64 {
    power(block_rate(count as f64 * f64::from(rounds), blocks as f64), rounds.into())
}

/// `E[(1 - (63/64)^load)^8]`, where a block's load is binomial over `draws`.
///
/// It sums outwards from the likeliest load, with weights relative to that one. The closed form
/// is shorter but loses low rates to cancellation.
fn block_rate(draws: f64, blocks: f64) -> f64 {
    if draws / blocks >= SATURATING_LOAD {
        return 1.0;
    }
    let all_set = |clear: f64| power(1.0 - clear, LANES as u64);
    let mode = (draws / blocks) as u64;
    let clear_at_mode = power(STAYS_CLEAR, mode);
    let (mut hits, mut total) = (all_set(clear_at_mode), 1.0);

    let (mut load, mut weight, mut clear) = (mode as f64, 1.0, clear_at_mode);
    while load < draws && weight > hits * f64::EPSILON {
        weight *= (draws - load) / ((load + 1.0) * (blocks - 1.0));
        (load, clear) = (load + 1.0, clear * STAYS_CLEAR);
        (hits, total) = (hits + weight * all_set(clear), total + weight);
    }
    let (mut load, mut weight, mut clear) = (mode as f64, 1.0, clear_at_mode);
    while load > 0.0 && weight > f64::EPSILON {
        weight *= load * (blocks - 1.0) / (draws - load + 1.0);
        (load, clear) = (load - 1.0, clear * (1.0 / STAYS_CLEAR));
        (hits, total) = (hits + weight * all_set(clear), total + weight);
    }
    hits / total
}

#[inline]
pub(crate) fn power(mut base: f64, mut exponent: u64) -> f64 {
    let mut result = 1.0;
    while exponent > 0 {
        if exponent & 1 == 1 {
            result *= base;
        }
        base *= base;
        exponent >>= 1;
    }
    result
}
