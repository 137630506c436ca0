//! Noticing that a foreign filter was lost.
//!
//! Its owner leaves no mark that tells one bitmap from the next, and quietly begins a new one after
//! an eviction. But no bit is ever cleared, so a handle remembers the bitmap's length and a few set
//! bits, and every script checks them.

use alloc::{string::String, vec::Vec};

use spin::Mutex;

use super::config::{Config, Found, config_name};
use crate::Params;
use crate::foreign::{Chain, Layout};
use crate::remote::error::{Fault, text};
use crate::remote::header::Edition;
use crate::remote::names::Suffixes;
use crate::remote::operation::Io;
use crate::remote::scripts::Words;
use crate::remote::shard::MAX_ATTEMPTS;
use crate::remote::{RedisError, RedisResult};

/// Each halves the chance that a bitmap that was lost and filled with other keys passes for the old.
pub(super) const WITNESSES: usize = 16;

#[derive(Clone, PartialEq)]
pub(super) struct Belief {
    /// Empty if the scheme has no config.
    config: String,
    edition: Option<Edition>,
    len: u64,
    witnesses: Vec<u64>,
}

impl Belief {
    fn from(found: &Found) -> Self {
        let config = found.config.as_ref().map(Config::fields).unwrap_or_default();
        let edition = found.config.as_ref().and_then(Config::numbered);
        Self { config, edition, len: found.len, witnesses: found.set_bits.clone() }
    }

    /// The first argument of `guard.lua`.
    pub fn packed(&self) -> Vec<u8> {
        let mut words = Words::with_capacity(4 + 2 * WITNESSES);
        words.push(self.config.as_bytes()).push_number(self.len);
        self.witnesses
            .iter()
            .for_each(|&offset| _ = words.push(b"GET").push(b"u1").push_number(offset));
        words.finish()
    }

    /// What it says of the config alone, and of the bitmap alone, if that is anything.
    pub fn halves(self) -> impl Iterator<Item = Self> {
        let nothing = Self { config: String::new(), edition: None, len: 0, witnesses: Vec::new() };
        let config = Self { config: self.config.clone(), ..nothing.clone() };
        [config, Self { config: String::new(), edition: None, ..self }]
            .into_iter()
            .filter(move |half| *half != nothing)
    }
}

pub(super) struct State {
    pub key: Vec<u8>,
    pub suffixes: Suffixes,
    pub params: Params,
    pub chain: Chain,
    belief: Mutex<Belief>,
}

impl State {
    pub fn new(key: &[u8], params: Params, found: &Found) -> Self {
        let (scheme, bits, hashes) = (params.scheme(), params.bits(), params.hashes());
        Self {
            key: key.into(),
            suffixes: Suffixes::of(&found.real_key),
            params,
            chain: Chain::single(Layout { scheme, bits, hashes, layers: 1 }),
            belief: Mutex::new(Belief::from(found)),
        }
    }

    pub fn belief(&self) -> Belief {
        self.belief.lock().clone()
    }

    /// Notes bits that were set when a script accepted `used`.
    pub fn learn(&self, used: &Belief, set: impl Iterator<Item = u64>) {
        let mut belief = self.belief.lock();
        for offset in set {
            if belief.witnesses.len() >= WITNESSES || belief.config != used.config {
                return;
            }
            if !belief.witnesses.contains(&offset) {
                belief.witnesses.push(offset);
            }
        }
    }

    /// Notes a bit that we have just set, which an older state of Redis would lack.
    pub fn learn_newest(&self, used: &Belief, offset: u64) {
        let mut belief = self.belief.lock();
        if belief.config == used.config && !belief.witnesses.contains(&offset) {
            belief.witnesses.truncate(WITNESSES - 1);
            belief.witnesses.push(offset);
        }
    }

    /// Runs `call` with what we believe, and again if a new edition has been published.
    pub async fn attempt<T, F>(&self, io: &Io, call: impl Fn(Belief) -> F) -> RedisResult<T>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        for _ in 0..MAX_ATTEMPTS {
            let used = self.belief();
            match call(used.clone()).await {
                Ok(value) => return Ok(value),
                Err(Fault::Error(error)) => return Err(error),
                Err(_) => self.follow_or_fail(io, &used).await?,
            }
        }
        Err(RedisError::Unsettled { key: text(&self.key) })
    }

    async fn follow_or_fail(&self, io: &Io, used: &Belief) -> RedisResult<()> {
        let has_config = !used.config.is_empty();
        let found = Found::inspect(io, &self.key, has_config).await?;
        let is_new_edition = |config: &Config| {
            (config.bits, config.hashes) == (self.params.bits(), self.params.hashes())
                && found.len == self.params.bitmap_len()
                && config
                    .numbered()
                    .is_some_and(|new| used.edition.is_none_or(|old| old.is_before(new)))
        };
        match &found.config {
            None if has_config => Err(RedisError::Missing { key: config_name(&self.key) }),
            _ if found.len == 0 => Err(RedisError::Missing { key: text(&self.key) }),
            Some(config) if is_new_edition(config) => {
                config.require_encoding(self.params.scheme())?;
                let mut belief = self.belief.lock();
                // Another call may have followed already, and learnt more since.
                if belief.config == used.config {
                    *belief = Belief::from(&found);
                }
                Ok(())
            }
            _ => {
                let mut belief = self.belief.lock();
                if belief.config == used.config {
                    // No bitmap is this long, so adds that set the witnesses again change nothing.
                    belief.len = u64::MAX;
                }
                Err(RedisError::Replaced { key: text(&self.key) })
            }
        }
    }
}
