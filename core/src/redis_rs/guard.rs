//! A guard in Redis through redis-rs.

use alloc::vec::Vec;
use core::time::Duration;

use redis::ConnectionLike;

use super::drive::run;
use crate::guard::{Claim, Digest, Guard, Ticket};
use crate::remote::{Environment, RedisResult};

/// Makes a repeated request take effect once, across services in every language. [`Guard`]
/// describes its calls.
///
/// ```no_run
/// use bloomwire::RedisGuard;
/// use bloomwire::guard::{Digest, Guard};
///
/// let redis = &mut redis::Client::open("redis://127.0.0.1/")?.get_connection()?;
/// let guard = RedisGuard::new("shop");
/// if guard.first(redis, Digest::of_parts(["like", "alice", "7"]), Guard::DEFAULT_WINDOW)? {
///     // Count the like.
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct RedisGuard(Guard);

#[allow(missing_docs, reason = "`Guard` describes them")]
impl RedisGuard {
    pub fn new(namespace: impl AsRef<[u8]>) -> Self {
        Self(Guard::redis(namespace.as_ref(), Environment::SYSTEM))
    }

    pub fn first(
        &self,
        redis: &mut impl ConnectionLike,
        key: Digest,
        window: Duration,
    ) -> RedisResult<bool> {
        run(redis, self.0.first(key, window))
    }

    pub fn claim(
        &self,
        redis: &mut impl ConnectionLike,
        key: Digest,
        fingerprint: Digest,
        lease: Duration,
    ) -> RedisResult<Claim> {
        run(redis, self.0.claim(key, fingerprint, lease))
    }

    pub fn extend(
        &self,
        redis: &mut impl ConnectionLike,
        ticket: Ticket,
        lease: Duration,
    ) -> RedisResult<()> {
        run(redis, self.0.extend(ticket, lease))
    }

    pub fn complete(
        &self,
        redis: &mut impl ConnectionLike,
        ticket: Ticket,
        result: impl Into<Vec<u8>>,
        keep: Duration,
    ) -> RedisResult<()> {
        run(redis, self.0.complete(ticket, result.into(), keep))
    }

    pub fn release(&self, redis: &mut impl ConnectionLike, ticket: Ticket) -> RedisResult<()> {
        run(redis, self.0.release(ticket))
    }
}
