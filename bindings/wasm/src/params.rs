//! Parameters, which cross as six words so that JavaScript has nothing to free: blocks, rounds,
//! shards, seed, capacity and the bits of the error rate. A seventh, on the way out, is `bits`.

use alloc::boxed::Box;

use bloomwire::{KeyRef, Params, Shape};
use wasm_bindgen::prelude::*;

use crate::error::Result;

pub fn to_words(params: &Params) -> Box<[u64]> {
    let Shape { blocks, rounds, shards, seed } = params.shape();
    let (capacity, rate) = (params.capacity(), params.error_rate().to_bits());
    Box::new([blocks, rounds.into(), shards.into(), seed, capacity, rate, params.bits()])
}

pub fn from_words(words: &[u64]) -> Result<Params> {
    let &[blocks, rounds, shards, seed, capacity, rate, ..] = words else { unreachable!() };
    let shape = Shape { blocks, rounds: rounds as u32, shards: shards as u32, seed };
    Ok(Params::from_parts(shape, capacity, f64::from_bits(rate))?)
}

/// Sizes a filter, unless `blocks` says that it was sized elsewhere.
#[wasm_bindgen]
pub fn plan(
    capacity: u64,
    error_rate: Option<f64>,
    seed: u64,
    shards: Option<u32>,
    blocks: Option<u64>,
    rounds: u32,
) -> Result<Box<[u64]>> {
    let error_rate = error_rate.unwrap_or(Params::DEFAULT_ERROR_RATE);
    let params = match blocks {
        Some(blocks) => {
            let shape = Shape { blocks, rounds, shards: shards.unwrap_or(1), seed };
            Params::from_parts(shape, capacity, error_rate)?
        }
        None => Params::plan(capacity, error_rate, shards)?.with_seed(seed),
    };
    Ok(to_words(&params))
}

/// The `SETBIT` offsets of the key with this hash.
#[wasm_bindgen]
pub fn positions(words: &[u64], hash: u64) -> Result<Box<[u64]>> {
    Ok(from_words(words)?.positions(KeyRef::Hashed(hash)).into())
}
