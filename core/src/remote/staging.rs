//! One shard's staging key: where its next bitmap is built, and the lease on replacing it.
//!
//! While the live trailer is marked, every add goes to both keys. An add that finds the staging
//! key gone removes the mark, and a swap needs both the mark and the key. So a bitmap that has
//! missed an add is never swapped in.
//!
//! Nor is one that has missed a chunk, as when a lagging replica takes over in the middle of the
//! upload. The staging trailer's check starts as four tallies, each short by the number of chunks
//! that will count it up. A swap needs the true check.

use alloc::vec::Vec;
use core::time::Duration;

use super::bitmaps::{Bits, CHUNK};
use super::error::{Fault, text};
use super::header::Header;
use super::join::join;
use super::operation::Io;
use super::scripts::{FILL, STAGE, SWAP, command, decimal, milliseconds, ranges};
use super::shard::{Place, Shard};
use super::{RedisError, RedisResult};
use crate::scheme::BLOCK_BYTES;
use crate::trailer::field;

/// As many chunks can be on their way at once, one for each tally. They make up a stripe.
const TALLIES: u64 = 4;
const TALLIES_AT: u64 = 80;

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
        will_be_filled: bool,
    ) -> RedisResult<Option<Self>> {
        let live = found.filter(|found| found.goes_on_as(&header)).map(|live| {
            let generation = live.edition().generation(!header.generation);
            Header { generation, next: Some(header.shape()), ..live }.encoded()
        });
        // A replacement that stopped between shards has left some an edition ahead.
        let edition = live.map_or(header.edition(), |live| live.edition().next());
        let header =
            Header { generation: edition.generation(header.generation), ..header }.encoded();
        let (key, lease) = (place.staging_key(), milliseconds(lease));
        // Holding shard 0's lease entitles us to the others.
        let takes_over: &[u8] = if header.index > 0 { b"1" } else { b"0" };
        let (offset, live_offset) = (header.offset(), live.as_ref().map(Header::offset));
        let mut trailer = header.bytes;
        if will_be_filled {
            for (at, tally) in (0..TALLIES).map(|chunk| tally_before(&header, chunk)) {
                trailer[at as usize..][..2].copy_from_slice(&tally);
            }
        }
        let mut arguments = Vec::from([
            believed(&found),
            &place.suffixes.staging,
            &offset,
            &trailer,
            &lease,
            takes_over,
        ]);
        if let (Some(live), Some(offset)) = (&live, &live_offset) {
            arguments.extend([&offset[..], &live.bytes]);
        }
        let outcome = STAGE.run(io, &place.key, &arguments).await;
        let staging = Self { place, key, header, live, lease };
        match outcome {
            Ok(_) => Ok(Some(staging)),
            Err(Fault::Error(RedisError::Failed(cause)))
                if cause.contains("maximum allowed size") =>
            {
                Err(RedisError::ShardTooLarge { bytes: header.bitmap_len() })
            }
            Err(Fault::Error(error @ RedisError::Busy { .. })) => Err(error),
            Err(Fault::Error(error)) => {
                // The script may have run, and its lease would then refuse the caller's retry.
                staging.abandon(io).await;
                Err(error)
            }
            Err(_) => Ok(None),
        }
    }

    pub async fn renew(&self, io: &Io) -> RedisResult<()> {
        self.settled(
            command(io, &self.key, self.header.identity(), &[b"PEXPIRE", &self.lease]).await,
        )
    }

    pub fn stripes(&self) -> u64 {
        chunks(&self.header).div_ceil(TALLIES)
    }

    /// Uploads one stripe. All must be uploaded, in order.
    pub async fn fill(&self, io: &Io, bits: Bits<'_>, stripe: u64) -> RedisResult<()> {
        let (header, first) = (&self.header, stripe * TALLIES);
        let count = TALLIES.min(chunks(header) - first) as usize;
        let send = |index: usize| async move {
            let chunk = first + index as u64;
            let start = chunk * CHUNK;
            let mut bytes = bits.read(start..header.bitmap_len().min(start + CHUNK));
            if bytes.iter().all(|&byte| byte == 0) {
                bytes.truncate(BLOCK_BYTES as usize);
            }
            let range = ranges(core::iter::once(start), bytes.len() as u64);
            let [(at, before), (_, after)] =
                [chunk, chunk + TALLIES].map(|chunk| tally_before(header, chunk));
            let ([left, right], at) =
                (&self.place.suffixes.scratch, decimal(header.bitmap_len() + at));
            let arguments = [header.identity(), left, right, &range, &bytes, &at, &before, &after];
            FILL.run(io, &self.key, &arguments).await
        };
        self.settled(join(count, count, send).await)
    }

    /// `ttl` is an argument of `swap.lua`.
    pub async fn swap(&self, io: &Io, ttl: &[u8]) -> RedisResult<()> {
        let arguments =
            [believed(&self.live), &self.place.suffixes.staging, &self.header.bytes, ttl];
        self.settled(SWAP.run(io, &self.place.key, &arguments).await)
    }

    /// Frees the lease now. If this fails it still expires, so the caller's own error matters more.
    /// Says whether the staging key was still there, and so will never be swapped in.
    pub async fn abandon(&self, io: &Io) -> bool {
        command(io, &self.key, self.header.identity(), &[b"UNLINK"]).await.is_ok()
    }

    /// Deletes the shard if it was swapped in.
    pub async fn withdraw(&self, io: &Io) {
        let _ = command(io, &self.place.key, &self.header.bytes, &[b"UNLINK"]).await;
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

fn chunks(header: &Header) -> u64 {
    header.bitmap_len().div_ceil(CHUNK)
}

/// Where in the trailer the tally that counts `chunk` is, and what it holds until that arrives.
fn tally_before(header: &Header, chunk: u64) -> (u64, [u8; 2]) {
    let at = TALLIES_AT + 2 * (chunk % TALLIES);
    let still_to_come = chunks(header).saturating_sub(chunk).div_ceil(TALLIES) as u16;
    let complete = u16::from_le_bytes(field(&header.bytes, at as usize));
    (at, complete.wrapping_sub(still_to_come).to_le_bytes())
}

fn believed(header: &Option<Header>) -> &[u8] {
    header.as_ref().map_or(&[], |header| &header.bytes)
}
