//! The private bridge under the npm package, whose public API is in `js/`.
//!
//! Calls that are made for each key are plain Wasm exports, in `keys`. The rest go through
//! wasm-bindgen.

#![cfg(target_arch = "wasm32")]
#![no_std]

extern crate alloc;

#[cfg(feature = "full")]
mod allocator;
#[cfg(feature = "full")]
mod digests;
#[cfg(feature = "full")]
mod environment;
mod error;
mod filter;
#[cfg(feature = "full")]
mod foreign;
#[cfg(feature = "full")]
mod guard;
mod keys;
#[cfg(feature = "full")]
mod layered;
#[cfg(feature = "full")]
mod operation;
mod params;
#[cfg(feature = "full")]
mod remote;
#[cfg(feature = "full")]
mod room;
mod utf16;

#[cfg(feature = "full")]
#[global_allocator]
static ALLOCATOR: allocator::Sparing = allocator::Sparing;
#[cfg(not(feature = "full"))]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

/// No input leads here. It ignores the message, which is then left out of the download.
#[panic_handler]
fn trap(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}
