//! Noticing that Redis has gone back to an older state, after a restart or a failover.
//!
//! The trailer is the same then. But what is lost is the newest writes, so a handle remembers the
//! last key that was new to a shard, and has every call on keys check that it is still there. A lost
//! rebuild or publish shows in an earlier edition.

use spin::Mutex;

use super::error::text;
use super::header::{Edition, Header};
use super::{RedisError, RedisResult};

pub(super) struct Witness(Mutex<Memory>);

struct Memory {
    /// The bitmap that the rest is about. A rebuild or a publish starts afresh.
    edition: Edition,
    hash: Option<u64>,
    /// It stays so, since other adds could set the key's bits again.
    has_gone_back: bool,
}

/// What was known when a request was sent.
#[derive(Clone, Copy)]
pub(super) struct Expected {
    edition: Edition,
    /// A key that the shard must have.
    pub hash: Option<u64>,
}

impl Witness {
    pub fn new(header: &Header) -> Self {
        Self(Mutex::new(Memory { edition: header.edition(), hash: None, has_gone_back: false }))
    }

    pub fn expected(&self, header: &Header) -> Expected {
        let Memory { edition, hash, .. } = *self.0.lock();
        Expected { edition, hash: hash.filter(|_| edition == header.edition()) }
    }

    /// For a bitmap that this handle has just put in place.
    pub fn begin_again(&self, header: &Header) {
        let mut memory = self.0.lock();
        if memory.edition != header.edition() || memory.has_gone_back {
            *memory = Self::new(header).0.into_inner();
        }
    }

    /// Takes what a request that Redis accepted showed: whether the expected key was there, and
    /// its own last new key.
    pub fn note(
        &self,
        (key, header): (&[u8], &Header),
        (expected, is_there): (Expected, bool),
        new: Option<u64>,
    ) -> RedisResult<()> {
        let (mut memory, edition) = (self.0.lock(), header.edition());
        let has_gone_back = !is_there || edition.is_before(expected.edition);
        // Only a request sent since we learnt of an edition can show what came after it.
        if expected.edition == memory.edition && edition != memory.edition {
            *memory = Memory { edition, hash: None, has_gone_back };
        }
        let is_current = edition == memory.edition;
        if is_current {
            memory.hash = new.or(memory.hash);
            memory.has_gone_back |= has_gone_back;
        }
        if has_gone_back || is_current && memory.has_gone_back {
            return Err(RedisError::WentBack { key: text(key) });
        }
        Ok(())
    }
}
