//! What the filter promises its callers. `kernels` checks the bits themselves.

#![cfg(feature = "std")]

mod calls;
#[cfg(unix)]
mod files;
#[cfg(feature = "foreign")]
mod foreign;
#[cfg(feature = "layered")]
#[cfg(all(feature = "foreign", feature = "layered"))]
mod golden;
mod layered;
#[cfg(target_os = "linux")]
mod processes;
mod rates;
mod sizing;
mod stored;
mod threads;

use std::fmt::Debug;
use std::ops::Range;

use bloomwire::{BloomFilter, ErrorKind, Params, Result};

/// A filter that holds the integers below its capacity.
fn filled(params: Params) -> BloomFilter {
    let mut filter = BloomFilter::with_params(params).unwrap();
    filter.update(0..params.capacity());
    filter
}

fn sample(capacity: u64) -> BloomFilter {
    filled(Params::new(capacity, 0.001).unwrap())
}

fn pieces(filter: &BloomFilter) -> Vec<u8> {
    let mut bytes = Vec::new();
    filter.write_pieces(|piece| std::io::Write::write_all(&mut bytes, piece)).unwrap();
    bytes
}

fn count_true(answers: Vec<bool>) -> u64 {
    answers.into_iter().map(u64::from).sum()
}

fn finds_all<Access>(filter: &BloomFilter<Access>, keys: Range<u64>) -> bool {
    !filter.contains_many(keys).contains(&false)
}

#[track_caller]
fn assert_fails(result: Result<impl Debug>, kind: ErrorKind, cause: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(cause), "{error:?} does not say {cause:?}: {error}");
}
