//! Making a repeated request take effect once. Unlike a filter, a guard is exact.

mod local;
mod lock;
mod redis;

use alloc::{sync::Arc, vec::Vec};
use core::{fmt, time::Duration};

pub use local::{LocalGuard, LocalLimits};
use sha2::{Digest as _, Sha256};

use crate::remote::{Environment, Operation, Options, RedisError, RedisResult};
use crate::trailer::field;
use crate::{Key, KeyRef};

/// The SHA-256 of a key or a fingerprint, which is all that a guard keeps of either.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest([u8; 32]);

impl Digest {
    /// Of one piece of text, bytes or integer.
    pub fn of(key: impl Key) -> Self {
        Self::of_parts([key])
    }

    /// Of several, whose boundaries count: `["ab", "c"]` is not `["a", "bc"]`. No parts at all
    /// stand for "no fingerprint".
    pub fn of_parts(parts: impl IntoIterator<Item: Key>) -> Self {
        let mut hasher = Sha256::new();
        let mut digits = itoa::Buffer::new();
        for part in parts {
            let words;
            let bytes = match part.as_key() {
                KeyRef::Bytes(bytes) => bytes,
                KeyRef::Unsigned(number) | KeyRef::Hashed(number) => {
                    digits.format(number).as_bytes()
                }
                KeyRef::Signed(number) => digits.format(number).as_bytes(),
                KeyRef::Digest(digest) => {
                    words = digest.map(u64::to_le_bytes);
                    words.as_flattened()
                }
            };
            hasher.update((bytes.len() as u64).to_le_bytes());
            hasher.update(bytes);
        }
        Self(hasher.finalize().into())
    }

    /// Of no parts.
    pub fn none() -> Self {
        Self::of_parts([""; 0])
    }

    /// For a binding that hashes a key in one call and uses it in another.
    pub fn to_bytes(self) -> [u8; 32] {
        self.0
    }

    /// The digest that gave these bytes.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

/// Tells one caller from every other.
type Token = [u8; 16];

/// The proof of owning a claim: its key's digest and a random token. It is plain bytes, so
/// another process can finish the work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ticket {
    key: Digest,
    token: Token,
}

impl Ticket {
    /// The length of [`to_bytes`](Self::to_bytes).
    pub const LEN: usize = 48;

    /// The ticket as bytes, which whoever holds can use.
    pub fn to_bytes(self) -> [u8; Self::LEN] {
        core::array::from_fn(|at| if at < 32 { self.key.0[at] } else { self.token[at - 32] })
    }

    /// The ticket that gave these bytes.
    pub fn from_bytes(bytes: [u8; Self::LEN]) -> Self {
        Self { key: Digest(field(&bytes, 0)), token: field(&bytes, 32) }
    }
}

impl fmt::Debug for Ticket {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Ticket").finish_non_exhaustive()
    }
}

/// What a caller finds when it claims a key.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub enum Claim {
    /// The caller owns the key until it completes or releases it, or its lease ends.
    Acquired(Ticket),
    /// Another caller owns it.
    InProgress,
    /// An owner has completed it, with this result.
    Done(Vec<u8>),
    /// It is owned or done under another fingerprint.
    Conflict,
}

/// A guard in Redis or in this process, with no connection of its own. The operations of a local
/// one are done at their first step, so a binding treats both alike.
#[derive(Clone)]
pub struct Guard(Store);

#[derive(Clone)]
enum Store {
    Redis(Arc<redis::Keyspace>),
    Local(Arc<LocalGuard>),
}

macro_rules! on_store {
    ($guard:expr, $call:ident($($argument:expr),+)) => {
        match &$guard.0 {
            Store::Redis(keyspace) => keyspace.$call($($argument),+),
            Store::Local(local) => {
                let local = local.clone();
                Operation::deferred(move || local.$call($($argument),+))
            }
        }
    };
}

impl Guard {
    /// The namespace that every interface uses when none is given.
    pub const DEFAULT_NAMESPACE: &str = "bloomwire";
    /// The window of `first` that every interface uses when none is given.
    pub const DEFAULT_WINDOW: Duration = Duration::from_secs(10);
    /// Likewise, the lease of `claim` and `extend`.
    pub const DEFAULT_LEASE: Duration = Duration::from_secs(30);
    /// Likewise, how long `complete` keeps a result.
    pub const DEFAULT_KEEP: Duration = Duration::from_secs(24 * 3600);
    /// The longest result, in bytes.
    pub const MAX_RESULT: usize = 16 << 20;

    /// A guard whose keys in Redis start with `namespace` and a colon.
    pub fn redis(namespace: &[u8], environment: Environment) -> Self {
        Self(Store::Redis(Arc::new(redis::Keyspace::new(namespace, environment))))
    }

    /// A guard that only this process sees.
    pub fn local(limits: LocalLimits, environment: Environment) -> Self {
        Self(Store::Local(Arc::new(LocalGuard::with_environment(limits, environment))))
    }

    /// True for exactly one caller in `window`, which starts with that call, and still true for it
    /// if its client resends the request. It is apart from any claim on the same key.
    pub fn first(&self, key: Digest, window: Duration) -> Operation<'static, bool> {
        on_store!(self, first(key, window))
    }

    /// Tries to own `key` for `lease`.
    pub fn claim(
        &self,
        key: Digest,
        fingerprint: Digest,
        lease: Duration,
    ) -> Operation<'static, Claim> {
        on_store!(self, claim(key, fingerprint, lease))
    }

    /// Makes the lease end `lease` from now. Like `complete` and `release`, this fails with
    /// [`RedisError::ClaimLost`] unless the ticket still owns its key.
    pub fn extend(&self, ticket: Ticket, lease: Duration) -> Operation<'static, ()> {
        on_store!(self, extend(ticket, lease))
    }

    /// Ends the claim, and gives `result` to those who claim the key within `keep`.
    pub fn complete(
        &self,
        ticket: Ticket,
        result: Vec<u8>,
        keep: Duration,
    ) -> Operation<'static, ()> {
        on_store!(self, complete(ticket, result, keep))
    }

    /// Ends the claim, so that the next caller acquires the key.
    pub fn release(&self, ticket: Ticket) -> Operation<'static, ()> {
        on_store!(self, release(ticket))
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_local = matches!(self.0, Store::Local(_));
        formatter.debug_struct("Guard").field("is_local", &is_local).finish_non_exhaustive()
    }
}

fn new_token(environment: Environment) -> Token {
    let mut token = Token::default();
    (environment.fill_randomly)(&mut token);
    token
}

/// Callers that lack a key would otherwise share one, and get each other's results.
fn check_key(key: Digest) -> RedisResult<()> {
    static EMPTY: spin::Lazy<[Digest; 2]> = spin::Lazy::new(|| [Digest::none(), Digest::of("")]);
    if EMPTY.contains(&key) {
        Err(RedisError::InvalidArgument("a guard's key must not be empty"))
    } else {
        Ok(())
    }
}

fn checked(time: Duration) -> RedisResult<Duration> {
    Options { ttl: Some(time), lease: None }.validate().map(|()| time)
}

fn check_result(result: &[u8]) -> RedisResult<()> {
    if result.len() <= Guard::MAX_RESULT {
        return Ok(());
    }
    Err(RedisError::InvalidArgument(
        "a result must be at most 16 MiB: store it elsewhere, and its name here",
    ))
}
