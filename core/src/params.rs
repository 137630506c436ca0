//! A filter's parameters, known to be valid.

use alloc::vec::Vec;

#[cfg(feature = "foreign")]
use crate::foreign::{Chain, Digester, Layout};
#[cfg(feature = "layered")]
use crate::layered::Layering;
use crate::scheme::{BLOCK_BITS, BLOCK_BYTES, LANES};
use crate::trailer::trailer_len;
use crate::{Error, Key, Result, Shape, sizing};

/// What happens to a filter as keys are added and time passes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// It keeps its size and its keys.
    Fixed,
    /// It adds layers as it fills.
    Growing,
    /// It forgets keys that were not added lately.
    Window,
}

impl Kind {
    /// `fixed`, `growing` or `window`.
    pub fn name(self) -> &'static str {
        ["fixed", "growing", "window"][self as usize]
    }
}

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
    #[cfg(feature = "foreign")]
    layout: Option<Layout>,
    #[cfg(feature = "layered")]
    layering: Option<Layering>,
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
        Ok(Self::native(sizing::plan(capacity, error_rate, shards)?, capacity, error_rate))
    }

    /// Parameters that were planned elsewhere. `capacity` and `error_rate` only label `shape`.
    pub fn from_parts(shape: Shape, capacity: u64, error_rate: f64) -> Result<Self> {
        shape.validate()?;
        sizing::check_request(capacity, error_rate)?;
        Ok(Self::native(shape, capacity, error_rate))
    }

    fn native(shape: Shape, capacity: u64, error_rate: f64) -> Self {
        Self {
            shape,
            capacity,
            error_rate,
            #[cfg(feature = "foreign")]
            layout: None,
            #[cfg(feature = "layered")]
            layering: None,
        }
    }

    #[cfg(feature = "foreign")]
    pub(crate) fn with_layout(self, layout: Layout) -> Self {
        Self { layout: Some(layout), ..self }
    }

    #[cfg(feature = "foreign")]
    pub(crate) fn layout(&self) -> Option<Layout> {
        self.layout
    }

    #[cfg(feature = "layered")]
    pub(crate) fn with_layering(self, layering: Layering) -> Self {
        Self { layering: Some(layering), ..self }
    }

    #[cfg(feature = "layered")]
    #[inline]
    pub(crate) fn layering(&self) -> Option<Layering> {
        self.layering
    }

    /// Whether the filter is fixed, grows or forgets.
    #[inline]
    pub fn kind(&self) -> Kind {
        #[cfg(feature = "layered")]
        if let Some(layering) = self.layering {
            return if layering.window_ms == 0 { Kind::Growing } else { Kind::Window };
        }
        Kind::Fixed
    }

    /// Whether the scheme is Bloomwire's own, which takes every key.
    #[inline]
    pub fn is_native(&self) -> bool {
        #[cfg(feature = "foreign")]
        if self.layout.is_some() {
            return false;
        }
        true
    }

    /// The same parameters with another seed, and so other false positives. Foreign schemes have
    /// no seed, and stay as they are.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        if self.is_native() { Self { shape: Shape { seed, ..self.shape }, ..self } } else { self }
    }

    /// The blocks, rounds, shards and seed. Of a layered filter they are the first layer's, and
    /// under a foreign scheme they only give its memory.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// How many distinct keys the filter was sized for, which for a growing one is at first.
    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    /// The false-positive rate that was asked for at that capacity.
    pub fn error_rate(&self) -> f64 {
        self.error_rate
    }

    /// The length of the bitmap in bits.
    pub fn bits(&self) -> u64 {
        #[cfg(feature = "foreign")]
        if let Some(layout) = self.layout {
            return layout.bits;
        }
        self.padded_len() / BLOCK_BYTES * BLOCK_BITS
    }

    /// How many bits a key sets.
    pub fn hashes(&self) -> u32 {
        #[cfg(feature = "foreign")]
        if let Some(layout) = self.layout {
            return layout.hashes;
        }
        self.shape.rounds * LANES as u32
    }

    /// How many filters lie end to end in the bitmap.
    pub fn layers(&self) -> u32 {
        #[cfg(feature = "foreign")]
        if let Some(layout) = self.layout {
            return layout.layers;
        }
        #[cfg(feature = "layered")]
        if let Some(layering) = self.layering {
            return layering.layers;
        }
        1
    }

    /// The length of the bitmap in bytes.
    pub fn bitmap_len(&self) -> u64 {
        self.bits().div_ceil(8)
    }

    /// The length of the bitmap in whole blocks, as memory and the stored form hold it.
    pub(crate) fn padded_len(&self) -> u64 {
        #[cfg(feature = "layered")]
        if let Some(layering) = self.layering {
            return layering.blocks * BLOCK_BYTES;
        }
        self.shape.total_blocks() * BLOCK_BYTES
    }

    /// The length of the stored form in bytes: the bitmap and its trailer.
    pub fn stored_len(&self) -> u64 {
        self.padded_len() + trailer_len(self) as u64
    }

    /// The false-positive rate to expect with `count` distinct keys added.
    pub fn error_rate_at(&self, count: u64) -> f64 {
        #[cfg(feature = "foreign")]
        if let Some(Layout { bits, hashes, .. }) = self.layout {
            let fill = -libm::expm1(-(count as f64) * f64::from(hashes) / bits as f64);
            return sizing::power(fill, hashes.into());
        }
        #[cfg(feature = "layered")]
        if self.layering.is_some() {
            return self.layered_rate_at(count);
        }
        sizing::expected_rate(self.shape, count)
    }

    /// The `SETBIT` offsets of `key` in the whole bitmap, one for each of the
    /// [`hashes`](Self::hashes).
    ///
    /// # Panics
    /// Where [`try_positions`](Self::try_positions) fails, which it never does for a fixed
    /// native filter.
    pub fn positions(&self, key: impl Key) -> Vec<u64> {
        crate::filter::fitting(self.try_positions(key))
    }

    /// [`positions`](Self::positions), or why the scheme cannot take the key or has no single
    /// list of them.
    pub fn try_positions(&self, key: impl Key) -> Result<Vec<u64>> {
        self.require_one_layer()?;
        #[cfg(feature = "foreign")]
        if let Some(layout) = self.layout {
            let digest = Digester::new(layout.scheme).digest(key.as_key())?;
            return Ok(Chain::single(layout).offsets(digest).collect());
        }
        Ok(self.shape.positions(key).collect())
    }

    /// How many words [`hash_keys`](Self::hash_keys) gives for a key: one natively, which is
    /// [`KeyRef::Hashed`](crate::KeyRef::Hashed), and otherwise two.
    pub fn hash_words(&self) -> usize {
        if self.is_native() { 1 } else { 2 }
    }

    /// Appends the words that stand for each key, up to the first that the scheme cannot take.
    pub fn hash_keys(
        &self,
        keys: impl IntoIterator<Item: Key>,
        words: &mut Vec<u64>,
    ) -> Result<()> {
        #[cfg(feature = "foreign")]
        if let Some(layout) = self.layout {
            let mut digester = Digester::new(layout.scheme);
            for key in keys {
                crate::batch::reserve(words, 2)?;
                words.extend(digester.digest(key.as_key())?);
            }
            return Ok(());
        }
        crate::hash::try_hash_keys(keys, self.shape.seed, words)
    }

    pub(crate) fn require_one_layer(&self) -> Result<()> {
        #[cfg(any(feature = "foreign", feature = "layered"))]
        if self.layers() > 1 || self.kind() != Kind::Fixed {
            return Err(Error::LAYERED);
        }
        Ok(())
    }

    /// Fails unless a key has the same bits under both.
    pub(crate) fn require_same_placement(&self, other: &Self) -> Result<()> {
        self.require_one_layer()?;
        other.require_one_layer()?;
        #[cfg(feature = "foreign")]
        if !self.is_native() || !other.is_native() {
            self.scheme().require_same(other.scheme())?;
            return Error::unless_all_equal(&[
                ("size in bits", self.bits(), other.bits()),
                ("number of hashes", self.hashes().into(), other.hashes().into()),
            ]);
        }
        Error::unless_same_shape(self.shape, other.shape)
    }
}
