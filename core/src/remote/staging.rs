//! One shard's staging key: where its next bitmap is built, and the lease on replacing it.
//!
//! While the live trailer is marked, every add goes to both keys. An add that finds the staging
//! key gone removes the mark, and a swap needs both the mark and the key. So a bitmap that has
//! missed an add is never swapped in.

use alloc::vec::Vec;
use core::time::Duration;

use super::bitmaps::{self, Bits};
use super::error::{Fault, text};
use super::header::Header;
use super::operation::Io;
use super::scripts::{STAGE, SWAP, command, decimal};
use super::shard::{Place, Shard};
use super::{RedisError, RedisResult};

pub(super) struct Staging {
    place: Place,
    key: Vec<u8>,
    /// The staging key's trailer, which the shard has after the swap.
    header: Header,
    /// The live key's marked trailer, if there is a live key.
    live: Option<Header>,
    lease: Vec<u8>,
}

impl Staging {
    /// Stages `header` beside `found`, which is what `place` held when it was inspected. Gives
    /// `None` if it has changed since. What is not of `header`'s lineage is deleted, so that its
    /// handles fail at once and do not add keys that the new filter would lack.
    pub async fn begin(
        io: &Io,
        (place, found): (Place, Option<Header>),
        header: Header,
        lease: Duration,
    ) -> RedisResult<Option<Self>> {
        let live = found.filter(|found| found.goes_on_as(&header)).map(|live| {
            Header { generation: !header.generation, next: Some(header.shape()), ..live }.encoded()
        });
        let (key, lease) = (place.staging_key(), decimal(lease.as_millis() as u64));
        // Holding shard 0's lease entitles us to the others.
        let takes_over: &[u8] = if header.index > 0 { b"1" } else { b"0" };
        let (offset, live_offset) = (header.offset(), live.as_ref().map(Header::offset));
        let mut arguments = Vec::from([
            believed(&found),
            &place.suffixes.staging,
            &offset,
            &header.bytes,
            &lease,
            takes_over,
        ]);
        if let (Some(live), Some(offset)) = (&live, &live_offset) {
            arguments.extend([&offset[..], &live.bytes]);
        }
        match STAGE.run(io, &place.key, &arguments).await {
            Ok(_) => Ok(Some(Self { place, key, header, live, lease })),
            Err(Fault::Error(RedisError::Failed(cause)))
                if cause.contains("maximum allowed size") =>
            {
                Err(RedisError::ShardTooLarge { bytes: header.bitmap_len() })
            }
            Err(Fault::Error(error)) => Err(error),
            Err(_) => Ok(None),
        }
    }

    pub async fn renew(&self, io: &Io) -> RedisResult<()> {
        self.settled(command(io, &self.key, &self.header.bytes, &[b"PEXPIRE", &self.lease]).await)
    }

    pub async fn fill(&self, io: &Io, bits: Bits<'_>) -> RedisResult<()> {
        self.settled(bitmaps::upload(io, &self.place, (&self.key, &self.header), bits).await)
    }

    /// `ttl` is an argument of `swap.lua`.
    pub async fn swap(&self, io: &Io, ttl: &[u8]) -> RedisResult<()> {
        let arguments =
            [believed(&self.live), &self.place.suffixes.staging, &self.header.bytes, ttl];
        self.settled(SWAP.run(io, &self.place.key, &arguments).await)
    }

    /// Frees the lease now. If this fails it still expires, so the caller's own error matters more.
    pub async fn abandon(&self, io: &Io) -> RedisResult<()> {
        match command(io, &self.key, &self.header.bytes, &[b"UNLINK"]).await {
            Err(Fault::Error(error)) => Err(error),
            _ => Ok(()),
        }
    }

    pub fn has_live_key(&self) -> bool {
        self.live.is_some()
    }

    pub fn into_shard(self) -> Shard {
        Shard::new(self.place, self.header)
    }

    fn settled<T>(&self, outcome: Result<T, Fault>) -> RedisResult<()> {
        outcome.map(drop).map_err(|fault| match fault {
            Fault::Error(error) => error,
            Fault::Stale | Fault::Lapsed => RedisError::LeaseLost { key: text(&self.place.key) },
        })
    }
}

fn believed(header: &Option<Header>) -> &[u8] {
    header.as_ref().map_or(&[], |header| &header.bytes)
}
