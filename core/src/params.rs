//! A filter's parameters, known to be valid.

use alloc::vec::Vec;

use crate::scheme::{BLOCK_BITS, BLOCK_BYTES};
use crate::trailer::TRAILER_LEN;
use crate::{Key, Result, Shape, sizing};

/// A filter's shape and the request it was sized for. Making one allocates nothing.
///
/// ```
/// use bloomwire::{BloomFilter, Params};
///
/// let params = Params::plan(1_000_000, 0.001, Some(4))?.with_seed(7);
/// assert_eq!(params.shape().shards, 4);
/// let filter = BloomFilter::with_params(params)?;
/// # Ok::<(), bloomwire::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Params {
    shape: Shape,
    capacity: u64,
    error_rate: f64,
}

impl Params {
    /// The error rate that every interface uses when none is given.
    pub const DEFAULT_ERROR_RATE: f64 = 0.001;

    /// Sizes a filter for `capacity` distinct keys at `error_rate`, with seed 0.
    pub fn new(capacity: u64, error_rate: f64) -> Result<Self> {
        Self::plan(capacity, error_rate, None)
    }

    /// As [`new`](Self::new), in `shards` parts. `None` takes the fewest that each fit in a
    /// Redis value.
    pub fn plan(capacity: u64, error_rate: f64, shards: Option<u32>) -> Result<Self> {
        Ok(Self { shape: sizing::plan(capacity, error_rate, shards)?, capacity, error_rate })
    }

    /// Parameters that were planned elsewhere. `capacity` and `error_rate` only label `shape`.
    pub fn from_parts(shape: Shape, capacity: u64, error_rate: f64) -> Result<Self> {
        shape.validate()?;
        sizing::check_request(capacity, error_rate)?;
        Ok(Self { shape, capacity, error_rate })
    }

    /// The same parameters with another seed, and so other false positives.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { shape: Shape { seed, ..self.shape }, ..self }
    }

    /// The blocks, rounds, shards and seed.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// How many distinct keys the filter was sized for.
    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    /// The false-positive rate that was asked for at that capacity.
    pub fn error_rate(&self) -> f64 {
        self.error_rate
    }

    /// The length of the bitmap in bits.
    pub fn bits(&self) -> u64 {
        self.shape.total_blocks() * BLOCK_BITS
    }

    /// The length of the bitmap in bytes.
    pub fn bitmap_len(&self) -> u64 {
        self.shape.total_blocks() * BLOCK_BYTES
    }

    /// The length of the stored form in bytes: the bitmap and its trailer.
    pub fn stored_len(&self) -> u64 {
        self.bitmap_len() + TRAILER_LEN as u64
    }

    /// The false-positive rate to expect with `count` distinct keys added.
    pub fn error_rate_at(&self, count: u64) -> f64 {
        sizing::expected_rate(self.shape, count)
    }

    /// The `SETBIT` offsets of `key` in the whole bitmap, eight for each round.
    pub fn positions(&self, key: impl Key) -> Vec<u64> {
        self.shape.positions(key).collect()
    }
}
