//! What can go wrong with a filter in Redis.

use alloc::string::String;

use crate::{Error, ErrorKind};

/// The result of a call on a filter in Redis.
pub type RedisResult<T> = Result<T, RedisError>;

/// Any error of a source of keys.
pub type SourceError = alloc::boxed::Box<dyn core::error::Error + Send + Sync>;

/// Why a call on a filter in Redis failed. A failed call never stands for "absent".
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum RedisError {
    #[error(transparent)]
    Filter(#[from] Error),
    #[error("{0}")]
    InvalidArgument(&'static str),
    #[error(
        "a shard of {bytes} bytes is more than this Redis takes in one value (512 MB, or its \
         proto-max-bulk-len): make the filter with more shards"
    )]
    ShardTooLarge { bytes: u64 },
    #[error(
        "a layer of {bytes} bytes is more than Redis takes in one value: lower the capacity or \
         raise the error rate"
    )]
    LayerTooLarge { bytes: u64 },
    #[error(
        "{key:?} holds a filter that keeps keys for {found} ms, not {wanted} (0 is a growing \
         filter, which keeps them for ever)"
    )]
    OtherWindow { key: String, found: u64, wanted: u64 },
    #[error(
        "Redis has no key {key:?}: the filter was never created, or expired, or was deleted or evicted"
    )]
    Missing { key: String },
    #[error(
        "the key {key:?} now holds another filter, which may lack keys that were added: \
         the one that was opened is lost"
    )]
    Replaced { key: String },
    #[error(
        "{key:?} has lost keys that were added, as after a restart or a failover of Redis: fill it \
         anew, or open it again to accept the loss"
    )]
    WentBack { key: String },
    #[error(
        "the key {key:?} holds something other than what Bloomwire expects there, and was left alone"
    )]
    Foreign { key: String },
    #[error(
        "Redis has no bitmap at {key:?}: either nothing was added yet, or it was evicted and its \
         keys are lost; if the filter is known to be new, allow an empty one"
    )]
    NoBitmap { key: String },
    #[error("{key:?} is being rebuilt or published by another caller")]
    Busy { key: String },
    #[error(
        "{key:?} keeps changing, or has shards of different sizes from an unfinished rebuild or publish"
    )]
    Unsettled { key: String },
    #[error(
        "the new {key:?} was not put in place, because the filter or some of what was staged was \
         lost; if the source is slow to give keys, ask for a longer lease"
    )]
    LeaseLost { key: String },
    #[error("the source of keys failed, so the filter was left as it was")]
    SourceFailed,
    #[error("the source of keys failed, so the filter was left as it was: {0}")]
    Source(SourceError),
    #[error(
        "the claim is no longer this caller's: its lease ended, or it was completed or released"
    )]
    ClaimLost,
    #[error(
        "the local guard is at its limit of {keys} keys or {result_bytes} bytes of results, and \
         forgets none early: raise the limit or shorten their lives"
    )]
    GuardFull { keys: usize, result_bytes: usize },
    #[error("Redis is out of memory: {0}")]
    Full(String),
    #[error("this Redis is a read-only replica: {0}")]
    Replica(String),
    #[error("Redis denies a script, command or key that Bloomwire needs: {0}")]
    Denied(String),
    #[error("the request to Redis failed: {0}")]
    Failed(String),
    #[error(
        "the reply is not one that Bloomwire's scripts give; does the client decode or deserialize it?"
    )]
    BadReply,
}

/// The classes of [`RedisError`], for callers and bindings that treat each class alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RedisErrorKind {
    /// An error that a filter in memory can have too.
    Filter(ErrorKind),
    /// The filter, or a shard of it, is not there.
    Missing,
    /// The name now holds another filter than the one that was opened, or an older state of it.
    Replaced,
    /// The key holds something that is not this filter.
    Foreign,
    /// A rebuild or publish is in the way, or was cut short. Trying again later may work.
    Busy,
    /// A guard's claim is no longer the caller's.
    ClaimLost,
    /// The server is out of memory, or a local guard is at its limit.
    Full,
    /// The server is a read-only replica.
    Replica,
    /// The server's ACL denies the request.
    Denied,
    /// The client, the connection, the server or the source failed in another way.
    Failed,
}

impl RedisError {
    /// The class of this error.
    pub fn kind(&self) -> RedisErrorKind {
        match self {
            Self::Filter(error) => RedisErrorKind::Filter(error.kind()),
            Self::OtherWindow { .. } => RedisErrorKind::Filter(ErrorKind::Incompatible),
            Self::InvalidArgument(_) | Self::ShardTooLarge { .. } | Self::LayerTooLarge { .. } => {
                RedisErrorKind::Filter(ErrorKind::InvalidArgument)
            }
            Self::Missing { .. } | Self::NoBitmap { .. } => RedisErrorKind::Missing,
            Self::Replaced { .. } | Self::WentBack { .. } => RedisErrorKind::Replaced,
            Self::Foreign { .. } => RedisErrorKind::Foreign,
            Self::Busy { .. } | Self::Unsettled { .. } | Self::LeaseLost { .. } => {
                RedisErrorKind::Busy
            }
            Self::ClaimLost => RedisErrorKind::ClaimLost,
            Self::Full(_) | Self::GuardFull { .. } => RedisErrorKind::Full,
            Self::Replica(_) => RedisErrorKind::Replica,
            Self::Denied(_) => RedisErrorKind::Denied,
            Self::Failed(_) | Self::SourceFailed | Self::Source(_) | Self::BadReply => {
                RedisErrorKind::Failed
            }
        }
    }

    /// Classifies a client's message. Clients drop or reword the error's code, and old servers
    /// bury it in a script's trace, so this goes by the server's sentence.
    pub(crate) fn from_client(message: String, key: &[u8]) -> Self {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
        if says(&["wrong kind of value"]) {
            Self::Foreign { key: text(key) }
        } else if says(&["when used memory > 'maxmemory'"]) {
            Self::Full(message)
        } else if says(&["against a read only"]) {
            Self::Replica(message)
        } else if says(&[
            "NOPERM",
            "o permissions to",
            "executing the script can't",
            "nknown command",
            "nknown Redis command",
        ]) {
            Self::Denied(message)
        } else {
            Self::Failed(message)
        }
    }
}

pub(crate) fn text(key: &[u8]) -> String {
    String::from_utf8_lossy(key).into_owned()
}

/// An error, or a reason to try again that only the inner calls see.
pub(crate) enum Fault {
    /// The key does not end in the trailer that we believed.
    Stale,
    /// The staging key is gone.
    Lapsed,
    Error(RedisError),
}

impl<E: Into<RedisError>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

impl Fault {
    /// For a script that believes nothing, and so has no reason to be tried again.
    pub fn into_error(self) -> RedisError {
        if let Self::Error(error) = self { error } else { RedisError::BadReply }
    }
}
