//! Making and changing a filter that has one owner.

use alloc::vec::Vec;

use bitvec::{order::Msb0, slice::BitSlice};

use crate::body::{Body, on_body};
use crate::filter::fitting;
use crate::table::Turns;
use crate::{BloomFilter, Error, Key, Params, Result};

/// Marks a [`BloomFilter`] that has one owner, whose `&mut` borrow stands in for locks.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Exclusive;

impl Turns for Exclusive {
    #[inline(always)]
    fn exclude_writers(self) -> impl Sized {}
}

impl BloomFilter {
    /// An empty filter for `capacity` distinct keys at a false-positive rate of `error_rate`.
    ///
    /// It takes more keys than that, and still finds them all, but its rate then rises.
    pub fn new(capacity: u64, error_rate: f64) -> Result<Self> {
        Self::with_params(Params::new(capacity, error_rate)?)
    }

    /// An empty filter with these parameters.
    pub fn with_params(params: Params) -> Result<Self> {
        Ok(Self { body: Body::empty(params)?, access: Exclusive })
    }

    /// An empty filter that needs no capacity. See [`Params::growing`].
    #[cfg(feature = "layered")]
    pub fn growing(error_rate: f64) -> Result<Self> {
        Self::with_params(Params::growing(Params::DEFAULT_INITIAL_CAPACITY, error_rate)?)
    }

    /// An empty filter that forgets old keys. See [`Params::window`].
    #[cfg(feature = "layered")]
    pub fn window(capacity: u64, error_rate: f64, window: core::time::Duration) -> Result<Self> {
        Self::with_params(Params::window(capacity, error_rate, window)?)
    }

    /// A filter from a raw bitmap, such as Redis's `GET` of a key filled by `SETBIT`.
    ///
    /// Such a value ends at its last set bit, which `pad` accepts. A raw bitmap carries no
    /// parameters or checksum, so wrong ones or a cut-off value with `pad` lose keys unnoticed.
    pub fn from_bitmap(bitmap: &[u8], params: Params, pad: bool) -> Result<Self> {
        Self::read_bitmap(bitmap.len() as u64, params, pad, |out| {
            out.copy_from_slice(bitmap);
            Ok(())
        })
    }

    /// [`from_bitmap`](Self::from_bitmap) for `len` bytes that `fill` copies from elsewhere.
    pub fn read_bitmap<E: From<Error>>(
        len: u64,
        params: Params,
        pad: bool,
        fill: impl FnOnce(&mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        params.require_one_layer()?;
        let expected = params.bitmap_len();
        if len > expected || (len < expected && !pad) {
            return Err(Error::BitmapLength { found: len, expected }.into());
        }
        let mut filter = Self::with_params(params)?;
        fill(&mut filter.body.single_mut()?.bytes_mut()[..len as usize])?;
        Ok(filter)
    }

    /// Adds `key`, and says whether it is new. A false positive makes a new key look seen.
    #[inline(always)]
    pub fn add(&mut self, key: impl Key) -> bool {
        fitting(self.try_add(key))
    }

    /// [`add`](Self::add), or why the scheme cannot take the key.
    #[inline(always)]
    pub fn try_add(&mut self, key: impl Key) -> Result<bool> {
        on_body!(&self.body, add(self.access, key))
    }

    /// Adds each key in order, and says which were new.
    pub fn add_many(&mut self, keys: impl IntoIterator<Item: Key>) -> Vec<bool> {
        fitting(self.try_add_many(keys))
    }

    /// [`add_many`](Self::add_many), or why the scheme cannot take one of the keys, in which case
    /// none was added. If a growing filter is refused memory, the keys that fitted stay.
    pub fn try_add_many(&mut self, keys: impl IntoIterator<Item: Key>) -> Result<Vec<bool>> {
        on_body!(&self.body, add_each(self.access, keys.into_iter()))
    }

    /// Adds all the keys, in the fastest way.
    ///
    /// With `std`, a large batch of known length is spread over the cores. For an iterator that
    /// is not `Send`, there is [`Extend`].
    pub fn update<Keys>(&mut self, keys: Keys)
    where
        Keys: IntoIterator<Item: Key, IntoIter: Send>,
    {
        fitting(self.try_update(keys));
    }

    /// [`update`](Self::update), or why the scheme cannot take one of the keys, in which case
    /// those before it were added.
    pub fn try_update<Keys>(&mut self, keys: Keys) -> Result<()>
    where
        Keys: IntoIterator<Item: Key, IntoIter: Send>,
    {
        let keys = keys.into_iter();
        #[cfg(feature = "std")]
        let keys = crate::parallel::add_known(&self.body, &crate::locks::Lock::default(), keys);
        on_body!(&self.body, add_all(self.access, keys))
    }

    /// Adds all the keys of `other`, which must have the same shape.
    pub fn union_with<Other>(&mut self, other: &BloomFilter<Other>) -> Result<()> {
        self.body.single()?.combine(other.body.single()?, self.access, |ours, theirs| ours | theirs)
    }

    /// Keeps only what `other`, which must have the same shape, finds too.
    pub fn intersect_with<Other>(&mut self, other: &BloomFilter<Other>) -> Result<()> {
        self.body.single()?.combine(other.body.single()?, self.access, |ours, theirs| ours & theirs)
    }

    /// Forgets every key.
    pub fn clear(&mut self) {
        on_body!(&self.body, clear(self.access));
    }

    /// The raw bitmap: what Redis holds after `SETBIT` at every position of every key.
    pub fn bitmap(&self) -> &[u8] {
        fitting(self.try_bitmap())
    }

    /// [`bitmap`](Self::bitmap), or an error for a growing filter or a window.
    pub fn try_bitmap(&self) -> Result<&[u8]> {
        // SAFETY: every write to a filter with one owner needs `&mut self`.
        let padded = unsafe { self.body.single()?.bitmap().bytes() };
        Ok(&padded[..self.params().bitmap_len() as usize])
    }

    /// The bitmap bit by bit, where index `i` is Redis's `GETBIT key i`.
    ///
    /// `None` if there are too many bits to index, which takes over 64 MiB on a 32-bit target.
    pub fn bits(&self) -> Option<&BitSlice<u8, Msb0>> {
        BitSlice::try_from_slice(self.bitmap()).ok()
    }
}

impl<K: Key> Extend<K> for BloomFilter {
    fn extend<Keys: IntoIterator<Item = K>>(&mut self, keys: Keys) {
        fitting(on_body!(&self.body, add_all(self.access, keys.into_iter())));
    }
}

/// Panics if memory runs out, where [`BloomFilter::copy`] gives an error.
impl Clone for BloomFilter {
    fn clone(&self) -> Self {
        self.copy().expect("memory for a copy of the filter")
    }
}
