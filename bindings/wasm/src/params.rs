//! Parameters, which cross as words so that JavaScript has nothing to free: blocks, rounds, shards,
//! seed, capacity, the bits of the error rate, bits, hashes and layers. The full build adds the
//! scheme's code, the kind, a window's milliseconds and the ceiling.

use alloc::boxed::Box;

use bloomwire::{KeyRef, Params, Shape};
use wasm_bindgen::prelude::*;

use crate::error::Result;

pub fn to_words(params: &Params) -> Box<[u64]> {
    let Shape { blocks, rounds, shards, seed } = params.shape();
    let (capacity, rate) = (params.capacity(), params.error_rate().to_bits());
    let (bits, hashes, layers) = (params.bits(), params.hashes().into(), params.layers().into());
    let (rounds, shards) = (rounds.into(), shards.into());
    let words = [blocks, rounds, shards, seed, capacity, rate, bits, hashes, layers];
    #[cfg(feature = "full")]
    let words = {
        let window_ms = params.window_length().unwrap_or_default().as_millis() as u64;
        let code = params.scheme().code().into();
        [&words[..], &[code, params.kind() as u64, window_ms, params.ceiling()]].concat()
    };
    words.into()
}

pub fn from_words(words: &[u64]) -> Result<Params> {
    let &[blocks, rounds, shards, seed, capacity, rate, ..] = words else { unreachable!() };
    let rate = f64::from_bits(rate);
    #[cfg(feature = "full")]
    if let &[.., bits, hashes, layers, code @ 1..=u64::MAX, _, _, _] = words {
        let scheme = bloomwire::Scheme::from_code(code as u16)?;
        let (hashes, layers) = (hashes as u32, layers as u32);
        return Ok(Params::from_foreign_parts(scheme, bits, hashes, layers, capacity, rate)?);
    }
    let shape = Shape { blocks, rounds: rounds as u32, shards: shards as u32, seed };
    #[cfg(feature = "full")]
    if let &[.., bits, _, layers, _, 1..=u64::MAX, window_ms, _] = words {
        let window = (window_ms > 0).then(|| core::time::Duration::from_millis(window_ms));
        return Ok(Params::from_layered_parts(window, shape, layers as u32, bits, capacity, rate)?);
    }
    Ok(Params::from_parts(shape, capacity, rate)?)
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

/// The `SETBIT` offsets of the key with this hash or digest.
#[wasm_bindgen]
pub fn positions(words: &[u64], hash: &[u64]) -> Result<Box<[u64]>> {
    let key = match *hash {
        #[cfg(feature = "full")]
        [first, second] => KeyRef::Digest([first, second]),
        _ => KeyRef::Hashed(hash[0]),
    };
    Ok(from_words(words)?.try_positions(key)?.into())
}
