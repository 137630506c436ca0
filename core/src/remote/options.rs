//! What a host passes to operations, and takes from them.

use alloc::{vec, vec::Vec};
use core::time::Duration;

use super::scripts::milliseconds;
use super::{RedisError, RedisResult, RemoteFilter};
use crate::guard::Claim;
use crate::{BloomFilter, Stats};

/// The clock and the randomness, which the crate does not have without `std`.
#[derive(Debug, Clone, Copy)]
pub struct Environment {
    /// The time since any fixed moment, on a clock that never jumps.
    pub now: fn() -> Duration,
    /// Gives bytes that cannot be guessed, and differ after a fork too.
    pub fill_randomly: fn(&mut [u8]),
}

impl Environment {
    /// The operating system's.
    #[cfg(feature = "std")]
    pub const SYSTEM: Self = Self {
        now: || {
            static START: spin::Once<std::time::Instant> = spin::Once::new();
            START.call_once(std::time::Instant::now).elapsed()
        },
        fill_randomly: |bytes| getrandom::fill(bytes).expect("the system gives random numbers"),
    };

    /// Never 0, which marks a value that has no lineage yet.
    pub(crate) fn token(self) -> u64 {
        let mut bytes = [0; 8];
        (self.fill_randomly)(&mut bytes);
        u64::from_le_bytes(bytes).max(1)
    }
}

/// The settings of `create`, `publish` and `rebuild`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// When the filter expires. With `None` a new one never does, and an old one keeps its TTL.
    pub ttl: Option<Duration>,
    /// How long the caller may go without progress, and so how long a dead one blocks the next.
    pub lease: Option<Duration>,
}

impl Options {
    /// The lease of a call that has a bitmap to fill.
    pub const DEFAULT_LEASE: Duration = Duration::from_secs(300);
    /// The lease of a `create` with no source.
    pub const EMPTY_LEASE: Duration = Duration::from_secs(20);

    /// A TTL or a lease from seconds, as other languages give them. The operation that is given
    /// the result refuses what is out of range.
    pub fn seconds(seconds: f64) -> Duration {
        Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
    }

    pub(crate) fn validate(self) -> RedisResult<()> {
        let allowed = Duration::from_millis(1)..=Duration::from_secs(100 * 366 * 86_400);
        if [self.ttl, self.lease].iter().flatten().all(|time| allowed.contains(time)) {
            return Ok(());
        }
        Err(RedisError::InvalidArgument("a TTL or a lease must be from 1 millisecond to 100 years"))
    }
}

/// The command that makes a key expire after `ttl`, or never.
pub(crate) fn expiry(ttl: Option<Duration>) -> RedisResult<Vec<Vec<u8>>> {
    Options { ttl, lease: None }.validate()?;
    Ok(match ttl {
        Some(ttl) => vec![b"PEXPIRE".into(), milliseconds(ttl)],
        None => vec![b"PERSIST".into()],
    })
}

/// The result of any operation, for a binding that drives them all in one loop.
#[derive(Debug)]
#[allow(missing_docs, reason = "each is the result of the operations with that type")]
pub enum Outcome {
    Nothing,
    Filter(RemoteFilter),
    Answers(Vec<bool>),
    Snapshot(BloomFilter),
    Stats(Stats),
    Ttl(Option<Duration>),
    Claim(Claim),
}

macro_rules! outcomes {
    ($($type:ty => $make:expr),+) => {$(
        impl From<$type> for Outcome {
            fn from(value: $type) -> Self {
                $make(value)
            }
        }
    )+};
}

outcomes!(
    () => |()| Self::Nothing,
    RemoteFilter => Self::Filter,
    Vec<bool> => Self::Answers,
    bool => |answer| Self::Answers(vec![answer]),
    Claim => Self::Claim,
    BloomFilter => Self::Snapshot,
    Stats => Self::Stats,
    Option<Duration> => Self::Ttl
);
