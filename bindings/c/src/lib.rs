//! The C interface. `include/bloomwire.h` is generated from this crate, comments included.

#![allow(non_camel_case_types, reason = "these are the names that C sees")]
#![allow(
    clippy::missing_safety_doc,
    reason = "one contract covers every function: the rules at the top of the header"
)]

mod batch;
mod filter;
mod foreign;
mod guard;
mod keys;
mod operation;
mod params;
mod pointers;
mod redis;
mod results;
mod staged;
mod status;
mod storage;

use std::ffi::c_char;

pub use {
    batch::*, filter::*, foreign::*, guard::*, keys::*, operation::*, params::*, redis::*,
    results::*, staged::*, status::*, storage::*,
};

/// The library's version, such as "0.1.0". The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Limits the threads that one batch may use, the caller's included, in the whole process.
/// 1 starts none, and 0 restores the default of one for each core.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_set_max_threads(limit: usize) {
    bloomwire::set_max_threads(limit);
}

/// The most threads that one batch may use.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_max_threads() -> usize {
    bloomwire::max_threads()
}
