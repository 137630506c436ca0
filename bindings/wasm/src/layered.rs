//! Growing filters and windows.

use alloc::boxed::Box;
use core::time::Duration;

use bloomwire::{KeyRef, Params};
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::filter::Filter;
use crate::keys::{Scratch, scratch};
use crate::params::to_words;

/// Sizes a window, or without `seconds` a growing filter, which may have grown to `layers` of
/// `bits` in all.
#[wasm_bindgen(js_name = planLayered)]
pub fn plan_layered(
    seconds: Option<f64>,
    capacity: Option<u64>,
    error_rate: Option<f64>,
    seed: u64,
    layers: u32,
    bits: u64,
) -> Result<Box<[u64]>> {
    let capacity = capacity.unwrap_or(Params::DEFAULT_INITIAL_CAPACITY);
    let rate = error_rate.unwrap_or(Params::DEFAULT_ERROR_RATE);
    let mut params = match seconds {
        // To the nearest microsecond, or a float's error could add a millisecond.
        Some(seconds) => {
            Params::window(capacity, rate, Duration::from_micros((seconds * 1e6 + 0.5) as u64))?
        }
        None => Params::growing(capacity, rate)?,
    };
    if seconds.is_none() && layers > 1 {
        params = Params::from_layered_parts(None, params.shape(), layers, bits, capacity, rate)?;
    }
    Ok(to_words(&params.with_seed(seed)))
}

#[wasm_bindgen]
impl Filter {
    /// The counterpart of `ask_hashes`. Says whether there was room to grow.
    #[wasm_bindgen(js_name = askLayers)]
    pub fn ask_layers(&mut self, add: bool, count: usize) -> bool {
        // SAFETY: there is one thread, and the clock does not call back.
        let Scratch { words, answers, .. } = unsafe { &mut *scratch() };
        let (filter, keys) = (self.get_mut(), words[..count].iter().copied().map(KeyRef::Hashed));
        let found = if add { filter.try_add_many(keys) } else { filter.try_contains_many(keys) };
        found.map(|found| answers[..count].copy_from_slice(&found)).is_ok()
    }
}
