//! The one handle on a filter in Redis, whatever its kind.

use alloc::vec::Vec;
use core::{fmt, ops::Deref, time::Duration};

use super::error::text;
use super::foreign::{Live, Owner};
use super::keys::Call;
use super::native::Native;
use super::{Environment, Operation, Options};
use crate::{BloomFilter, Error, Key, Params, Stats};

/// A filter in Redis, with no connection of its own. Clones share what they know of it.
#[derive(Clone)]
pub struct RemoteFilter(Kind);

#[derive(Clone)]
enum Kind {
    Native(Native),
    Foreign(Live),
}

macro_rules! on_any {
    ($handle:expr, $($call:tt)+) => {
        match &$handle.0 {
            Kind::Native(filter) => filter.$($call)+,
            Kind::Foreign(filter) => filter.$($call)+,
        }
    };
}

const NO_SOURCE: Error = Error::NotApplicable(
    "adds by another library cannot be captured, so its filter takes no source: build one in \
     memory and publish it",
);

impl RemoteFilter {
    /// Opens the filter called `name`, and checks that all its shards are there.
    pub fn open(name: &[u8], environment: Environment) -> Operation<'static, Self> {
        Native::open(name, environment).map(Self::native)
    }

    /// Opens a filter that Redisson or the Spring recipe keeps under `name`.
    ///
    /// Whatever `owner` leaves open is worked out from `known_members`, which are keys that were
    /// added; if it leaves nothing open they confirm it. A filter with no bitmap is
    /// either new or evicted, and opens only with `allow_empty`.
    pub fn open_foreign(
        name: &[u8],
        owner: Owner,
        known_members: impl IntoIterator<Item: Key>,
        allow_empty: bool,
    ) -> Operation<'static, Self> {
        Live::open(name, owner, known_members, allow_empty).map(Self::foreign)
    }

    /// Makes the filter, or opens it if `name` has one, whatever its parameters.
    ///
    /// With `from_source` it is filled from [`Step::Keys`](super::Step::Keys) before anyone can
    /// see it. Of callers that race, one does that and the others wait.
    pub fn create(
        name: &[u8],
        params: Params,
        options: Options,
        from_source: bool,
        environment: Environment,
    ) -> Operation<'static, Self> {
        match (params.is_native(), from_source) {
            (true, _) => {
                Native::create(name, params, options, from_source, environment).map(Self::native)
            }
            (false, false) => Self::create_redisson(name, params, options.ttl, false),
            (false, true) => Operation::failed(NO_SOURCE),
        }
    }

    /// Redisson's `tryInit` for [`Params::redisson`], which also allocates the bitmap. A filter
    /// that is there already is opened, whatever its size, as by
    /// [`open_foreign`](Self::open_foreign).
    pub fn create_redisson(
        name: &[u8],
        params: Params,
        ttl: Option<Duration>,
        allow_empty: bool,
    ) -> Operation<'static, Self> {
        Live::create(name, params, ttl, allow_empty).map(Self::foreign)
    }

    /// Makes `filter` the contents of `name`, which may be new. Each key is answered by the whole
    /// old shard or the whole new one, and handles that are open follow.
    ///
    /// A filter with Redisson's scheme can only replace one of its own size, since Redisson's
    /// handles do not follow. One with the Spring recipe's needs a name that is free.
    pub fn publish<'a, Access: Sync>(
        name: &[u8],
        filter: impl Deref<Target = BloomFilter<Access>> + Send + Sync + 'a,
        options: Options,
        environment: Environment,
    ) -> Operation<'a, Self> {
        if filter.params().is_native() {
            Native::publish(name, filter, options, environment).map(Self::native)
        } else {
            Live::publish(name, filter, options, environment).map(Self::foreign)
        }
    }

    /// Replaces the contents by the keys from [`Step::Keys`](super::Step::Keys), and by those
    /// that anyone adds meanwhile. `None` keeps the capacity or the error rate.
    pub fn rebuild(
        &self,
        capacity: Option<u64>,
        error_rate: Option<f64>,
        options: Options,
    ) -> Operation<'static, ()> {
        match &self.0 {
            Kind::Native(filter) => filter.rebuild(capacity, error_rate, options),
            Kind::Foreign(_) => Operation::failed(NO_SOURCE),
        }
    }

    /// The name that it was opened by.
    pub fn name(&self) -> &[u8] {
        on_any!(self, name())
    }

    /// The parameters as last seen. The scheme, the seed and the shards are fixed for the
    /// filter's life, so the calls on keys take whatever [`Params::hash_keys`] once gave.
    pub fn params(&self) -> Params {
        on_any!(self, params())
    }

    /// Adds each key in order, and says which were new. Each shard's keys take one round trip
    /// for every 2,048 blocks.
    pub fn add_many(&self, hashes: Vec<u64>) -> Operation<'static, Vec<bool>> {
        on_any!(self, on_keys(Call::Add, hashes))
    }

    /// Adds the keys, by sending a whole bitmap if that is cheaper.
    pub fn update(&self, hashes: Vec<u64>) -> Operation<'static, ()> {
        on_any!(self, on_keys(Call::Update, hashes)).map(drop)
    }

    /// Says which keys may be present, by fetching the whole bitmap if that is cheaper.
    pub fn contains_many(&self, hashes: Vec<u64>) -> Operation<'static, Vec<bool>> {
        on_any!(self, on_keys(Call::Contains, hashes))
    }

    /// Adds all the keys of `filter`, which must have the same shape.
    pub fn merge<'a, Access: Sync>(
        &self,
        filter: impl Deref<Target = BloomFilter<Access>> + Send + Sync + 'a,
    ) -> Operation<'a, ()> {
        on_any!(self, merge(filter))
    }

    /// A copy in memory, with at least every key that was added before the call.
    pub fn snapshot(&self) -> Operation<'static, BloomFilter> {
        on_any!(self, snapshot())
    }

    /// How full the filter is. The server counts the bits, and the error rate is that expected
    /// for the estimated count.
    pub fn stats(&self) -> Operation<'static, Stats> {
        on_any!(self, stats())
    }

    /// The time until the filter expires, if it does.
    pub fn ttl(&self) -> Operation<'static, Option<Duration>> {
        on_any!(self, ttl())
    }

    /// Makes the filter expire after `ttl`, or never.
    pub fn expire(&self, ttl: Option<Duration>) -> Operation<'static, ()> {
        on_any!(self, expire(ttl))
    }

    /// Deletes whatever is left of the filter, and no other that has taken its name.
    pub fn delete(&self) -> Operation<'static, ()> {
        on_any!(self, delete())
    }

    fn native(filter: Native) -> Self {
        Self(Kind::Native(filter))
    }

    fn foreign(filter: Live) -> Self {
        Self(Kind::Foreign(filter))
    }
}

impl fmt::Debug for RemoteFilter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("RemoteFilter");
        fields.field("name", &text(self.name())).field("params", &self.params()).finish()
    }
}
