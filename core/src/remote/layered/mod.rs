//! Growing filters and windows in Redis: a small head under the name, and a key for each layer in
//! the same slot. `lua/layered/guard.lua` describes both.

mod create;
mod keys;
mod snapshot;
mod state;

use alloc::{sync::Arc, vec::Vec};
use core::time::Duration;

use state::State;

use super::error::{Fault, text};
use super::keys::Call;
use super::operation::{Io, Operation};
use super::options::expiry;
use super::scripts::{Script, integer, script};
use super::{RedisError, RedisResult};
use crate::{BloomFilter, Error, Params, Stats};

static ALL: Script = script!("expiry", "layered/guard", "layered/all");
static DELETE: Script = script!("expiry", "layered/guard", "layered/delete");

/// `filter.rs` describes its calls.
#[derive(Clone)]
pub(super) struct Layered(Arc<State>);

impl Layered {
    pub async fn open(io: &Io, name: &[u8]) -> RedisResult<Self> {
        let state = State::inspect(io, name).await?;
        let state = state.ok_or_else(|| RedisError::Missing { key: text(name) })?;
        state.attempt(io, |layers| snapshot::progress(io, &state, layers)).await?;
        Ok(Self(Arc::new(state)))
    }

    pub fn name(&self) -> &[u8] {
        &self.0.key
    }

    pub fn params(&self) -> Params {
        self.0.layers().params
    }

    pub fn on_keys(&self, call: Call, hashes: Vec<u64>) -> Operation<'static, Vec<bool>> {
        self.operation(move |state, io| async move { keys::run(&io, &state, call, &hashes).await })
    }

    pub fn merge<'a, Filter>(&self, _: Filter) -> Operation<'a, ()> {
        Operation::failed(Error::LAYERED)
    }

    pub fn snapshot(&self) -> Operation<'static, BloomFilter> {
        self.operation(|state, io| async move { snapshot::download(&io, &state).await })
    }

    pub fn stats(&self) -> Operation<'static, Stats> {
        self.operation(|state, io| async move { snapshot::stats(&io, &state).await })
    }

    pub fn ttl(&self) -> Operation<'static, Option<Duration>> {
        self.operation(|state, io| async move {
            let ttl = on_all(&io, &state, &[b"PTTL".into()]).await?;
            Ok(u64::try_from(ttl).ok().map(Duration::from_millis))
        })
    }

    pub fn expire(&self, ttl: Option<Duration>) -> Operation<'static, ()> {
        self.operation(move |state, io| async move {
            on_all(&io, &state, &expiry(ttl)?).await.map(drop)
        })
    }

    pub fn delete(&self) -> Operation<'static, ()> {
        self.operation(|state, io| async move {
            match DELETE.run(&io, &state.key, &[&state.every_possible_layer()]).await {
                Err(Fault::Stale) => Err(RedisError::Replaced { key: text(&state.key) }),
                outcome => outcome.map(drop).map_err(Fault::into_error),
            }
        })
    }

    fn operation<T: 'static, F>(
        &self,
        run: impl FnOnce(Arc<State>, Io) -> F,
    ) -> Operation<'static, T>
    where
        F: Future<Output = RedisResult<T>> + Send + 'static,
    {
        Operation::new(|io| run(self.0.clone(), io))
    }
}

async fn on_all(io: &Io, state: &State, words: &[Vec<u8>]) -> RedisResult<i64> {
    let call = |layers: Arc<state::Layers>| async move {
        let arguments: Vec<_> =
            [&layers.belief].into_iter().chain(words).map(Vec::as_slice).collect();
        integer(ALL.run(io, &state.key, &arguments).await?)
    };
    state.attempt(io, call).await
}
