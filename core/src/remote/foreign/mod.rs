//! Filters that Redisson or the Spring recipe keep in Redis, used in place.

mod bitmap;
mod config;
mod keys;
mod open;
mod publish;
mod recognise;
mod state;

use alloc::{sync::Arc, vec::Vec};
use core::{ops::Deref, time::Duration};

pub use open::Owner;
use state::{Belief, State};

use super::error::Fault;
use super::keys::Call;
use super::operation::{Io, Operation};
use super::options::expiry;
use super::scripts::{Script, integer, script};
use super::{RedisError, RedisResult};
use crate::{BloomFilter, Params, Stats};

static BOTH: Script = script!("expiry", "foreign/config", "foreign/guard", "foreign/both");

/// `filter.rs` describes its calls.
#[derive(Clone)]
pub(super) struct Live(Arc<State>);

impl Live {
    pub fn name(&self) -> &[u8] {
        &self.0.key
    }

    pub fn params(&self) -> Params {
        self.0.params
    }

    pub fn on_keys(&self, call: Call, hashes: Vec<u64>) -> Operation<'static, Vec<bool>> {
        self.operation(move |state, io| async move {
            let (digests, []) = hashes.as_chunks() else {
                return Err(RedisError::InvalidArgument("the keys were hashed for another scheme"));
            };
            keys::run(&io, &state, call, digests).await
        })
    }

    pub fn merge<'a, Access: Sync>(
        &self,
        filter: impl Deref<Target = BloomFilter<Access>> + Send + Sync + 'a,
    ) -> Operation<'a, ()> {
        self.operation(|state, io| async move {
            state.params.require_same_placement(filter.params())?;
            bitmap::upload(&io, &state, filter.body.single()?).await
        })
    }

    pub fn snapshot(&self) -> Operation<'static, BloomFilter> {
        self.operation(|state, io| async move { bitmap::download(&io, &state).await })
    }

    pub fn stats(&self) -> Operation<'static, Stats> {
        self.operation(|state, io| async move {
            let ones = bitmap::count_ones(&io, &state).await?;
            Ok(state.chain.stats_from_ones(state.params.capacity(), [ones].into_iter()))
        })
    }

    pub fn ttl(&self) -> Operation<'static, Option<Duration>> {
        self.operation(|state, io| async move {
            let ttl = state.attempt(&io, |belief| on_both(&io, &state, belief, &[b"PTTL"])).await?;
            Ok(u64::try_from(ttl).ok().map(Duration::from_millis))
        })
    }

    pub fn expire(&self, ttl: Option<Duration>) -> Operation<'static, ()> {
        self.operation(move |state, io| async move {
            let words = expiry(ttl)?;
            let words: Vec<_> = words.iter().map(Vec::as_slice).collect();
            state.attempt(&io, |belief| on_both(&io, &state, belief, &words)).await.map(drop)
        })
    }

    pub fn delete(&self) -> Operation<'static, ()> {
        self.operation(|state, io| async move {
            let unlink = |belief| on_both(&io, &state, belief, &[b"UNLINK"]);
            match state.attempt(&io, unlink).await {
                Err(RedisError::Missing { .. }) => {}
                outcome => return outcome.map(drop),
            }
            // One of the two keys may be left.
            for belief in state.belief().halves() {
                match unlink(belief).await {
                    Err(Fault::Error(error)) => return Err(error),
                    Err(_) => {}
                    Ok(_) => break,
                }
            }
            Ok(())
        })
    }

    fn operation<'a, T: 'a, F>(&self, run: impl FnOnce(Arc<State>, Io) -> F) -> Operation<'a, T>
    where
        F: Future<Output = RedisResult<T>> + Send + 'a,
    {
        Operation::new(|io| run(self.0.clone(), io))
    }
}

async fn on_both(io: &Io, state: &State, belief: Belief, words: &[&[u8]]) -> Result<i64, Fault> {
    integer(BOTH.run(io, &state.key, &[&[&belief.packed()[..]], words].concat()).await?)
}
