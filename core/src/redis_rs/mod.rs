//! Filters in Redis through redis-rs.

mod drive;
mod guard;

use alloc::vec::Vec;
use core::time::Duration;

use redis::ConnectionLike;

use crate::remote::{Environment, Options, Owner, RedisResult, RemoteFilter, SourceError};
use crate::{BloomFilter, Key, Params, Stats};
use drive::{run, run_with_source};
pub use guard::RedisGuard;

/// A filter that lives in Redis, which services in every language can share.
///
/// Each call takes a connection, or a cluster connection, so that one handle serves a whole pool.
///
/// ```no_run
/// use bloomwire::RedisFilter;
///
/// let redis = &mut redis::Client::open("redis://127.0.0.1/")?.get_connection()?;
/// let seen = RedisFilter::create(redis, "seen", 1_000_000, 0.001)?;
/// seen.add(redis, "https://example.com/")?;
/// assert!(seen.contains(redis, "https://example.com/")?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct RedisFilter(RemoteFilter);

impl RedisFilter {
    /// Opens the filter called `name`.
    pub fn open(redis: &mut impl ConnectionLike, name: impl AsRef<[u8]>) -> RedisResult<Self> {
        run(redis, RemoteFilter::open(name.as_ref(), Environment::SYSTEM)).map(Self)
    }

    /// Opens a filter that Redisson or the Spring recipe keeps, as
    /// [`RemoteFilter::open_foreign`] describes.
    pub fn open_foreign(
        redis: &mut impl ConnectionLike,
        name: impl AsRef<[u8]>,
        owner: Owner,
        known_members: &[&str],
        allow_empty: bool,
    ) -> RedisResult<Self> {
        run(redis, RemoteFilter::open_foreign(name.as_ref(), owner, known_members, allow_empty))
            .map(Self)
    }

    /// Makes an empty filter, or opens the one that `name` has, whatever its parameters.
    pub fn create(
        redis: &mut impl ConnectionLike,
        name: impl AsRef<[u8]>,
        capacity: u64,
        error_rate: f64,
    ) -> RedisResult<Self> {
        Self::create_with(redis, name, Params::new(capacity, error_rate)?, Options::default())
    }

    /// As [`create`](Self::create), with shards, a seed, a TTL, or another kind or scheme.
    pub fn create_with(
        redis: &mut impl ConnectionLike,
        name: impl AsRef<[u8]>,
        params: Params,
        options: Options,
    ) -> RedisResult<Self> {
        run(redis, RemoteFilter::create(name.as_ref(), params, options, false, Environment::SYSTEM))
            .map(Self)
    }

    /// As [`create_with`](Self::create_with), but a new filter is filled from `source` before
    /// anyone can see it. Of callers that race, one does that and the others wait.
    pub fn create_from<Keys, K: Key, E: Into<SourceError>>(
        redis: &mut impl ConnectionLike,
        name: impl AsRef<[u8]>,
        params: Params,
        options: Options,
        source: impl FnOnce() -> Keys,
    ) -> RedisResult<Self>
    where
        Keys: IntoIterator<Item = Result<K, E>>,
    {
        let create =
            RemoteFilter::create(name.as_ref(), params, options, true, Environment::SYSTEM);
        run_with_source(redis, create, source).map(Self)
    }

    /// Makes `filter` the contents of `name`, which may be new. Handles that are open follow.
    pub fn publish<Access: Sync>(
        redis: &mut impl ConnectionLike,
        name: impl AsRef<[u8]>,
        filter: &BloomFilter<Access>,
        options: Options,
    ) -> RedisResult<Self> {
        run(redis, RemoteFilter::publish(name.as_ref(), filter, options, Environment::SYSTEM))
            .map(Self)
    }

    /// Replaces the contents by the keys of `source` and those that anyone adds meanwhile, with no
    /// downtime. `source` is called once adds are being captured, and its first error leaves the
    /// filter as it was. `None` keeps the capacity or the error rate.
    pub fn rebuild<Keys, K: Key, E: Into<SourceError>>(
        &self,
        redis: &mut impl ConnectionLike,
        capacity: Option<u64>,
        error_rate: Option<f64>,
        options: Options,
        source: impl FnOnce() -> Keys,
    ) -> RedisResult<()>
    where
        Keys: IntoIterator<Item = Result<K, E>>,
    {
        run_with_source(redis, self.0.rebuild(capacity, error_rate, options), source)
    }

    /// Adds `key`, and says whether it is new.
    pub fn add(&self, redis: &mut impl ConnectionLike, key: impl Key) -> RedisResult<bool> {
        Ok(run(redis, self.0.add_many(self.hashes([key])?))?[0])
    }

    /// `false` if `key` was never added; `true` if it was, or on a false positive.
    pub fn contains(&self, redis: &mut impl ConnectionLike, key: impl Key) -> RedisResult<bool> {
        Ok(run(redis, self.0.contains_many(self.hashes([key])?))?[0])
    }

    /// Adds each key in order, and says which were new.
    pub fn add_many(
        &self,
        redis: &mut impl ConnectionLike,
        keys: impl IntoIterator<Item: Key>,
    ) -> RedisResult<Vec<bool>> {
        run(redis, self.0.add_many(self.hashes(keys)?))
    }

    /// Adds all the keys, in the fastest way.
    pub fn update(
        &self,
        redis: &mut impl ConnectionLike,
        keys: impl IntoIterator<Item: Key>,
    ) -> RedisResult<()> {
        run(redis, self.0.update(self.hashes(keys)?))
    }

    /// [`contains`](Self::contains) for each key, in order.
    pub fn contains_many(
        &self,
        redis: &mut impl ConnectionLike,
        keys: impl IntoIterator<Item: Key>,
    ) -> RedisResult<Vec<bool>> {
        run(redis, self.0.contains_many(self.hashes(keys)?))
    }

    /// Adds all the keys of `filter`, which must have the same shape.
    pub fn merge<Access: Sync>(
        &self,
        redis: &mut impl ConnectionLike,
        filter: &BloomFilter<Access>,
    ) -> RedisResult<()> {
        run(redis, self.0.merge(filter))
    }

    /// A copy in memory, with at least every key that was added before the call.
    pub fn snapshot(&self, redis: &mut impl ConnectionLike) -> RedisResult<BloomFilter> {
        run(redis, self.0.snapshot())
    }

    /// How full the filter is.
    pub fn stats(&self, redis: &mut impl ConnectionLike) -> RedisResult<Stats> {
        run(redis, self.0.stats())
    }

    /// The time until the filter expires, if it does.
    pub fn ttl(&self, redis: &mut impl ConnectionLike) -> RedisResult<Option<Duration>> {
        run(redis, self.0.ttl())
    }

    /// Makes the filter expire after `ttl`, or never.
    pub fn expire(
        &self,
        redis: &mut impl ConnectionLike,
        ttl: Option<Duration>,
    ) -> RedisResult<()> {
        run(redis, self.0.expire(ttl))
    }

    /// Deletes the filter.
    pub fn delete(&self, redis: &mut impl ConnectionLike) -> RedisResult<()> {
        run(redis, self.0.delete())
    }

    /// The parameters as last seen, which a rebuild or publish can change.
    pub fn params(&self) -> Params {
        self.0.params()
    }

    /// The same filter, as operations to drive in another way.
    pub fn remote(&self) -> &RemoteFilter {
        &self.0
    }

    fn hashes(&self, keys: impl IntoIterator<Item: Key>) -> RedisResult<Vec<u64>> {
        let mut hashes = Vec::new();
        self.params().hash_keys(keys, &mut hashes)?;
        Ok(hashes)
    }
}
