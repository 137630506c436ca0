//! Putting a whole new bitmap under a name, which is what `create`, `publish` and `rebuild` do.
//!
//! Shard 0 is staged first and swapped last. Its staging key is therefore the lock, and a new
//! name appears only when every shard is full.

use alloc::vec::Vec;
use core::convert::Infallible;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use core::time::Duration;

use spin::Mutex;

use super::bitmaps::Bits;
use super::error::text;
use super::header::Header;
use super::join::{SHARDS_AT_ONCE, join};
use super::operation::Io;
use super::scripts::{command, milliseconds};
use super::shard::{MAX_ATTEMPTS, Place, Shard};
use super::staging::Staging;
use super::{Environment, Options, RedisError, RedisResult};
use crate::sizing::REDIS_VALUE_BLOCKS;
use crate::table::Table;
use crate::{BloomFilter, KeyRef, Params};

/// Shards that a new filter checks for what is left of a lost one, even if it has fewer itself.
/// Any that it finds says how many there were.
const SHARDS_SEARCHED: usize = 8;

/// Where the new bitmap comes from.
#[derive(Clone, Copy)]
pub(super) enum Contents<'a> {
    Empty,
    Source,
    Filter(&'a Table),
}

pub(super) struct Replacement<'a> {
    io: &'a Io,
    name: &'a [u8],
    environment: Environment,
    ttl: Option<Duration>,
    lease: Duration,
    contents: Contents<'a>,
    /// The new shard 0.
    header: Header,
    is_new_name: bool,
}

impl<'a> Replacement<'a> {
    /// `old` is shard 0 of the filter that the name has, if it has one.
    pub fn new(
        (io, name, environment): (&'a Io, &'a [u8], Environment),
        old: Option<&Header>,
        params: Params,
        options: Options,
        contents: Contents<'a>,
    ) -> RedisResult<Self> {
        options.validate()?;
        let (origin, lineage) =
            old.map_or_else(|| (0, environment.token()), |old| (old.origin, old.lineage));
        let edition = old.map(Header::edition).unwrap_or_default().next();
        let header =
            Header::new(params, origin, lineage, edition.generation(environment.token()), 0);
        if params.shape().blocks > REDIS_VALUE_BLOCKS {
            return Err(RedisError::ShardTooLarge { bytes: header.bitmap_len() });
        }
        let usual_lease = match contents {
            Contents::Empty => Options::EMPTY_LEASE,
            _ => Options::DEFAULT_LEASE,
        };
        let (ttl, lease) = (options.ttl, options.lease.unwrap_or(usual_lease));
        Ok(Self { io, name, environment, ttl, lease, contents, header, is_new_name: old.is_none() })
    }

    /// Gives the new shards, or `None` if shard 0 is no longer what was inspected.
    pub async fn run(&self, first: (Place, Option<Header>)) -> RedisResult<Option<Vec<Shard>>> {
        let Some(first) = self.begin(first, self.header).await? else {
            return Ok(None);
        };
        let others = Mutex::new(Vec::new());
        let mut outcome = self.stage_others(&first, &others).await;
        let mut others = others.into_inner();
        others.sort_unstable_by_key(|(index, _)| *index);
        let staged: Vec<Staging> =
            [first].into_iter().chain(others.into_iter().map(|(_, other)| other)).collect();
        if outcome.is_ok() {
            outcome = self.fill_and_swap(&staged).await;
        }
        if let Err(error) = outcome {
            self.clean_up(&staged).await;
            return Err(error);
        }
        Ok(Some(staged.into_iter().map(Staging::into_shard).collect()))
    }

    async fn begin(
        &self,
        found: (Place, Option<Header>),
        header: Header,
    ) -> RedisResult<Option<Staging>> {
        let will_be_filled = !matches!(self.contents, Contents::Empty);
        Staging::begin(self.io, found, header, self.lease, will_be_filled).await
    }

    /// Goes on past errors, since one node of a cluster may be down while the others are not.
    async fn clean_up(&self, staged: &[Staging]) {
        // Shards of a name that will never appear have no lease, and nobody to delete them.
        let is_stillborn = staged[0].abandon(self.io).await && self.is_new_name;
        let remove = |offset: usize| async move {
            let staging = &staged[offset + 1];
            if !staging.abandon(self.io).await && is_stillborn {
                staging.withdraw(self.io).await;
            }
            Ok::<_, Infallible>(())
        };
        let Ok(_) = join(staged.len() - 1, SHARDS_AT_ONCE, remove).await;
    }

    async fn stage_others(
        &self,
        first: &Staging,
        staged: &Mutex<Vec<(usize, Staging)>>,
    ) -> RedisResult<()> {
        let shards = self.header.shape().shards as usize;
        let end =
            &AtomicUsize::new(if self.is_new_name { shards.max(SHARDS_SEARCHED) } else { shards });
        let mut start = 1;
        while start < end.load(Relaxed) {
            let count = end.load(Relaxed) - start;
            join(count, SHARDS_AT_ONCE, |offset| async move {
                let index = start + offset;
                if index < shards {
                    let staging = self.stage(first, index, end).await?;
                    staged.lock().push((index, staging));
                    return Ok(());
                }
                self.remove_leftover(first, index, end).await
            })
            .await?;
            start += count;
        }
        Ok(())
    }

    /// Inspects a shard, and moves `end` past the shards of any lost filter that it is from.
    async fn inspect(
        &self,
        first: &Staging,
        index: usize,
        end: &AtomicUsize,
    ) -> RedisResult<(Place, Option<Header>)> {
        let (place, found) = Place::inspect(self.io, self.name, index).await?;
        if let Some(found) = found {
            end.fetch_max(found.shape().shards as usize, Relaxed);
            // If we have lost the lock, what we found may be the work of its next holder.
            first.renew(self.io).await?;
        }
        Ok((place, found))
    }

    async fn stage(
        &self,
        first: &Staging,
        index: usize,
        end: &AtomicUsize,
    ) -> RedisResult<Staging> {
        let header = Header { index, ..self.header }.encoded();
        for _ in 0..MAX_ATTEMPTS {
            let found = self.inspect(first, index, end).await?;
            if let Some(staging) = self.begin(found, header).await? {
                return Ok(staging);
            }
        }
        Err(RedisError::Unsettled { key: text(self.name) })
    }

    /// Left in place, such a shard would go on answering its old handles without the new keys.
    async fn remove_leftover(
        &self,
        first: &Staging,
        index: usize,
        end: &AtomicUsize,
    ) -> RedisResult<()> {
        match self.inspect(first, index, end).await {
            Ok((place, Some(found))) => {
                let _ = command(self.io, &place.key, &found.bytes, &[b"UNLINK"]).await;
                Ok(())
            }
            // The new filter does not need this key, so it may be anybody's.
            Ok((_, None)) | Err(RedisError::Foreign { .. } | RedisError::Denied(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    async fn fill_and_swap(&self, staged: &[Staging]) -> RedisResult<()> {
        let io = self.io;
        let built;
        let table = match self.contents {
            Contents::Empty => None,
            Contents::Filter(table) => Some(table),
            Contents::Source => {
                built = self.read_source(staged).await?;
                Some(built.body.single()?)
            }
        };
        if let Some(table) = table {
            self.fill(staged, table).await?;
        }
        let ttl = self.ttl.map(milliseconds);
        let ttl_of_lost = &self.ttl_of_first(staged).await?;
        let swap = |index: usize| {
            let staging = &staged[index];
            let kept: &[u8] = if staging.has_live_key() { b"keep" } else { ttl_of_lost };
            staging.swap(io, ttl.as_deref().unwrap_or(kept))
        };
        join(staged.len() - 1, SHARDS_AT_ONCE, |index| swap(index + 1)).await?;
        swap(0).await
    }

    async fn fill(&self, staged: &[Staging], table: &Table) -> RedisResult<()> {
        let mut renewed = None;
        for (group, stagings) in staged.chunks(SHARDS_AT_ONCE).enumerate() {
            for stripe in 0..staged[0].stripes() {
                self.renew_if_due(staged, &mut renewed).await?;
                let fill = |index: usize| {
                    let bits = Bits::of_shard(table, group * SHARDS_AT_ONCE + index);
                    stagings[index].fill(self.io, bits, stripe)
                };
                join(stagings.len(), SHARDS_AT_ONCE, fill).await?;
            }
        }
        Ok(())
    }

    /// The TTL for a shard that was lost and is being restored, as an argument of `swap.lua`.
    async fn ttl_of_first(&self, staged: &[Staging]) -> RedisResult<Vec<u8>> {
        let mut ttl = -1;
        if !self.is_new_name && !staged.iter().all(Staging::has_live_key) {
            let (place, found) = Place::inspect(self.io, self.name, 0).await?;
            let found = found.ok_or_else(|| place.missing())?;
            ttl = Shard::new(place, found).command(self.io, &[b"PTTL"]).await?;
        }
        Ok(itoa::Buffer::new().format(ttl).into())
    }

    async fn read_source(&self, staged: &[Staging]) -> RedisResult<BloomFilter> {
        let mut filter = BloomFilter::with_params(self.header.params)?;
        let mut renewed = Some((self.environment.now)());
        while let Some(hashes) = self.io.hashes(self.header.params).await? {
            filter.update(hashes.iter().map(|&hash| KeyRef::Hashed(hash)));
            self.renew_if_due(staged, &mut renewed).await?;
        }
        Ok(filter)
    }

    async fn renew_if_due(
        &self,
        staged: &[Staging],
        renewed: &mut Option<Duration>,
    ) -> RedisResult<()> {
        let now = (self.environment.now)();
        if renewed.is_none_or(|renewed| now.abs_diff(renewed) >= self.lease / 10) {
            join(staged.len(), SHARDS_AT_ONCE, |index| staged[index].renew(self.io)).await?;
            *renewed = Some(now);
        }
        Ok(())
    }
}
