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
    /// The bitmap that the rest is about. A rebuild or a publish starts afresh.
    generation: u64,
    hash: Option<u64>,
    /// It stays so, since other adds could set the key's bits again.
    was_missed: bool,
}

impl Witness {
    /// A key that the shard must have.
    pub fn hash(&self, header: &Header) -> Option<u64> {
        let memory = self.0.lock();
        memory.hash.filter(|_| memory.generation == header.generation)
    }

    /// Takes what a request showed: whether the witness was there, and its own last new key.
    pub fn note(
        &self,
        key: &[u8],
        header: &Header,
        is_there: bool,
        new: Option<u64>,
    ) -> RedisResult<()> {
        let mut memory = self.0.lock();
        if memory.generation != header.generation {
            *memory = Memory { generation: header.generation, ..Memory::default() };
        }
        memory.hash = new.or(memory.hash);
        memory.was_missed |= !is_there;
        if memory.was_missed { Err(RedisError::WentBack { key: text(key) }) } else { Ok(()) }
    }
}
