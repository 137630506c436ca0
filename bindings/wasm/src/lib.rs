//! The private bridge under the npm package, whose public API is in `js/`.
//!
//! Calls that are made for each key are plain Wasm exports, in `keys`. The rest go through
//! wasm-bindgen.

#![cfg(target_arch = "wasm32")]

mod error;
mod filter;
mod keys;
mod params;
