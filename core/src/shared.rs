//! Changing a filter that threads share.

use alloc::vec::Vec;

use crate::body::on_body;
use crate::locks::BlockLocks;
use crate::{BloomFilter, Error, Key, Kind, Result, parallel};

/// A filter that any number of threads read and change through `&self`.
///
/// Lookups take no lock. No bit is ever lost, and of several threads that add one new key
/// exactly one is told that it is new, barring a false positive. It keeps working in the child
/// of a fork. Its changes fail only if it is a read-only mapping of a file, if its scheme
/// is foreign and cannot take a key, or if it must grow and is refused the memory.
///
/// ```
/// let seen = bloomwire::BloomFilter::new(1_000, 0.001)?.into_shared();
/// std::thread::scope(|scope| {
///     scope.spawn(|| seen.add("a"));
///     scope.spawn(|| seen.add("b"));
/// });
/// assert_eq!(seen.contains_many(["a", "b"]), [true, true]);
/// # Ok::<(), bloomwire::Error>(())
/// ```
pub type SharedFilter = BloomFilter<Shared>;

/// Marks a [`SharedFilter`].
pub struct Shared {
    /// `None` for a read-only mapping, so that no write can get its turn.
    pub(crate) locks: Option<BlockLocks>,
}

impl BloomFilter {
    /// Makes this filter changeable from many threads, without copying it.
    pub fn into_shared(self) -> SharedFilter {
        // Under any other layout an add shuts out all others, and needs no stripes.
        let params = self.params();
        let is_striped = params.is_native() && params.kind() == Kind::Fixed;
        let locks = BlockLocks::new(if is_striped { params.shape().total_blocks() } else { 1 });
        BloomFilter { body: self.body, access: Shared { locks: Some(locks) } }
    }
}

impl SharedFilter {
    /// Adds `key`, and says whether it is new.
    #[inline]
    pub fn add(&self, key: impl Key) -> Result<bool> {
        on_body!(&self.body, add(self.locks()?, key))
    }

    /// Adds each key in order, and says which were new.
    pub fn add_many(&self, keys: impl IntoIterator<Item: Key>) -> Result<Vec<bool>> {
        on_body!(&self.body, add_each(self.locks()?, keys.into_iter()))
    }

    /// Adds all the keys. A large batch of known length is spread over the cores.
    pub fn update<Keys>(&self, keys: Keys) -> Result<()>
    where
        Keys: IntoIterator<Item: Key, IntoIter: Send>,
    {
        let locks = self.locks()?;
        let keys = parallel::add_known(&self.body, locks, keys.into_iter());
        on_body!(&self.body, add_all(locks, keys))
    }

    /// Adds all the keys of `other`, which must have the same shape.
    pub fn union_with<Other>(&self, other: &BloomFilter<Other>) -> Result<()> {
        self.body
            .single()?
            .combine(other.body.single()?, self.locks()?, |ours, theirs| ours | theirs)
    }

    /// Keeps only what `other`, which must have the same shape, finds too.
    pub fn intersect_with<Other>(&self, other: &BloomFilter<Other>) -> Result<()> {
        self.body
            .single()?
            .combine(other.body.single()?, self.locks()?, |ours, theirs| ours & theirs)
    }

    /// Forgets every key. One that is added meanwhile may be forgotten too.
    pub fn clear(&self) -> Result<()> {
        on_body!(&self.body, clear(self.locks()?));
        Ok(())
    }

    /// Whether this is a mapping of a file, which cannot be changed.
    pub fn is_read_only(&self) -> bool {
        self.access.locks.is_none()
    }

    #[inline]
    fn locks(&self) -> Result<&BlockLocks> {
        match &self.access.locks {
            Some(locks) => Ok(locks),
            None => Err(Error::ReadOnly),
        }
    }
}
