//! What has been seen, in memory or in Redis, and how much more fits.

use std::collections::HashSet;
use std::time::Instant;

use anyhow::{Result, ensure};
use bloomwire::remote::{Options, RedisErrorKind};
use bloomwire::{BloomFilter, KeyRef, Kind, Params, RedisFilter, hash_key};
use indicatif::HumanCount;

use super::request::Request;
use crate::keys::HOLDS_PADDED_LINES;
use crate::server::{Server, on_server};

/// A shared filter is measured again after this many times as long as that took.
const WORK_A_MEASURING: u32 = 20;

enum Filter {
    Local(Box<BloomFilter>),
    Shared(Server, RedisFilter),
}

/// Calls a method that both kinds of filter have.
macro_rules! on_filter {
    ($filter:expr, $call:ident($hashes:expr) or $local_call:ident) => {{
        let keys = $hashes.iter().map(|&hash| KeyRef::Hashed(hash));
        match &mut $filter {
            Filter::Local(filter) => filter.$local_call(keys)?,
            Filter::Shared(server, filter) => {
                on_server!(*server, |redis| filter.$call(redis, keys))?
            }
        }
    }};
}

pub struct Seen {
    filter: Filter,
    /// New lines that still fit.
    room: u64,
    is_overfull: bool,
    measure_at: Instant,
    holds_padded_lines: bool,
}

impl Seen {
    pub fn in_memory(filter: BloomFilter) -> Result<Self> {
        Self::new(Filter::Local(filter.into()))
    }

    pub fn in_redis(mut server: Server, name: &str, request: &Request) -> Result<Self> {
        let filter = on_server!(server, |redis| match RedisFilter::open(redis, name) {
            Err(error) if error.kind() == RedisErrorKind::Missing => {
                RedisFilter::create_with(redis, name, request.params()?, Options::default())
            }
            opened => opened,
        })?;
        request.accept(&filter.params(), &format!("{name:?}"))?;
        Self::new(Filter::Shared(server, filter))
    }

    fn new(filter: Filter) -> Result<Self> {
        let measure_at = Instant::now();
        let mut seen =
            Self { filter, room: 0, is_overfull: false, measure_at, holds_padded_lines: false };
        seen.measure()?;
        ensure!(
            !seen.is_overfull,
            "the filter is over its capacity of {}, and would drop more lines than its error rate \
             allows: start a new one with a larger --capacity",
            HumanCount(seen.params().ceiling()),
        );
        Ok(seen)
    }

    pub fn params(&self) -> Params {
        match &self.filter {
            Filter::Local(filter) => *filter.params(),
            Filter::Shared(_, filter) => filter.params(),
        }
    }

    pub fn seed(&self) -> u64 {
        self.params().shape().seed
    }

    pub fn local(&self) -> Option<&BloomFilter> {
        if let Filter::Local(filter) = &self.filter { Some(filter) } else { None }
    }

    pub fn is_shared(&self) -> bool {
        self.local().is_none()
    }

    /// Adds lines by their hashes, and says which were new. The answers end before the first new
    /// line that does not fit.
    pub fn add(&mut self, hashes: &[u64], has_padded_lines: bool) -> Result<Vec<bool>> {
        // Other runs use up the room too.
        if self.is_shared() && self.measure_at <= Instant::now() {
            self.measure()?;
        }
        if has_padded_lines && !self.holds_padded_lines {
            let mark = [hash_key(HOLDS_PADDED_LINES, self.seed())];
            on_filter!(self.filter, add_many(mark) or try_add_many);
            self.holds_padded_lines = true;
        }
        let fitting = &hashes[..self.how_many_fit(hashes)?];
        let new = on_filter!(self.filter, add_many(fitting) or try_add_many);
        self.room = self.room.saturating_sub(new.iter().filter(|&&new| new).count() as u64);
        Ok(new)
    }

    fn how_many_fit(&mut self, hashes: &[u64]) -> Result<usize> {
        if self.is_overfull {
            return Ok(0);
        }
        if hashes.len() as u64 <= self.room {
            return Ok(hashes.len());
        }
        let present = on_filter!(self.filter, contains_many(hashes) or try_contains_many);
        let mut distinct = HashSet::new();
        let mut new = (0..hashes.len()).filter(|&at| !present[at] && distinct.insert(hashes[at]));
        Ok(new.nth(self.room as usize).unwrap_or(hashes.len()))
    }

    fn measure(&mut self) -> Result<()> {
        let start = Instant::now();
        let stats = match &mut self.filter {
            Filter::Local(filter) => filter.stats(),
            Filter::Shared(server, filter) => on_server!(*server, |redis| filter.stats(redis))?,
        };
        self.measure_at = Instant::now() + start.elapsed() * WORK_A_MEASURING;
        let (params, count) = (self.params(), stats.estimated_count);
        // A fixed filter's count comes from its bits. This is about four standard errors of that,
        // so that lines that do fit are not refused.
        let doubt = if params.kind() == Kind::Fixed { count.isqrt() } else { 0 };
        self.room = params.ceiling().saturating_sub(count - doubt);
        self.is_overfull = stats.over_capacity;
        Ok(())
    }
}
