//! Noticing that Redis has gone back to an older state, after a restart or a failover.
//!
//! The trailer is the same then. But what is lost is the newest writes, so a handle remembers the
//! last key that was new to a shard, and has every call check that it is still there.

use spin::Mutex;

use super::error::text;
use super::header::Header;
use super::{RedisError, RedisResult};

#[derive(Default)]
pub(super) struct Witness(Mutex<Memory>);

#[derive(Default)]
struct Memory {
    /// The bitmap that the rest is about, and then those before it. A rebuild or a publish makes
    /// two, and starts afresh.
    generations: [u64; 5],
    hash: Option<u64>,
    /// It stays so, since other adds could set the key's bits again.
    has_gone_back: bool,
}

/// What was known when a request was sent.
#[derive(Clone, Copy)]
pub(super) struct Expected {
    generation: u64,
    /// A key that the shard must have.
    pub hash: Option<u64>,
}

impl Witness {
    pub fn expected(&self, header: &Header) -> Expected {
        let memory = self.0.lock();
        let generation = memory.generations[0];
        Expected { generation, hash: memory.hash.filter(|_| generation == header.generation) }
    }

    /// Takes what a request that Redis accepted showed: whether the expected key was there, and
    /// its own last new key.
    pub fn note(
        &self,
        (key, header): (&[u8], &Header),
        (expected, is_there): (Expected, bool),
        new: Option<u64>,
    ) -> RedisResult<()> {
        let mut memory = self.0.lock();
        // Only a request sent since we learnt of a generation can show what came after it.
        if expected.generation == memory.generations[0] && expected.generation != header.generation
        {
            memory.has_gone_back =
                header.generation != 0 && memory.generations.contains(&header.generation);
            memory.generations.rotate_right(1);
            (memory.generations[0], memory.hash) = (header.generation, None);
        }
        let is_current = header.generation == memory.generations[0];
        if is_current {
            memory.hash = new.or(memory.hash);
            memory.has_gone_back |= !is_there;
        }
        let has_gone_back = !is_there || is_current && memory.has_gone_back;
        if has_gone_back { Err(RedisError::WentBack { key: text(key) }) } else { Ok(()) }
    }
}
