//! The one handle on a filter in Redis, whatever its kind.

use alloc::vec::Vec;
use core::{fmt, hint::black_box, ops::Deref, time::Duration};

use super::error::text;
use super::foreign::{Live, Owner};
use super::keys::Call;
use super::layered::Layered;
use super::native::Native;
use super::{Environment, Operation, Options, RedisError, SOURCE_CHUNK};
use crate::batch::reserve;
use crate::{BloomFilter, Error, Key, Kind, Params, Stats};

/// A filter in Redis, with no connection of its own. Clones share what they know of it.
#[derive(Clone)]
pub struct RemoteFilter(Held);

#[derive(Clone)]
enum Held {
    Native(Native),
    Layered(Layered),
    Foreign(Live),
}

macro_rules! on_any {
    ($handle:expr, $($call:tt)+) => {
        match &$handle.0 {
            Held::Native(filter) => filter.$($call)+,
            Held::Layered(filter) => filter.$($call)+,
            Held::Foreign(filter) => filter.$($call)+,
        }
    };
}

/// The most that dividing, sorting and answering a batch takes for each word of its hashes.
const WORK_BYTES_A_WORD: usize = 72;

const NO_SOURCE: Error = Error::NotApplicable(
    "adds by another library cannot be captured, so its filter takes no source: build one in \
     memory and publish it",
);

impl RemoteFilter {
    /// Opens the filter called `name`, and checks that all its shards or layers are there.
    pub fn open(name: &[u8], environment: Environment) -> Operation<'static, Self> {
        let name = name.to_vec();
        Operation::new(|io| async move {
            match Native::open(&io, &name, environment).await {
                Err(RedisError::Foreign { key }) if key == text(&name) => {
                    Layered::open(&io, &name).await.map(Self::layered)
                }
                outcome => outcome.map(Self::native),
            }
        })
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
    ///
    /// A filter of another kind, or a window of another length, is an error.
    pub fn create(
        name: &[u8],
        params: Params,
        options: Options,
        from_source: bool,
        environment: Environment,
    ) -> Operation<'static, Self> {
        let name = name.to_vec();
        match (params.is_native(), params.kind()) {
            (true, Kind::Fixed) => {
                Native::create(&name, params, options, from_source, environment).map(Self::native)
            }
            (true, _) => Operation::new(|io| async move {
                let place = (&io, &name[..], environment);
                Layered::create(place, params, options, from_source).await.map(Self::layered)
            }),
            _ if from_source => Operation::failed(NO_SOURCE),
            _ => Self::create_redisson(&name, params, options.ttl, false),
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
    /// handles do not follow. One with the Spring recipe's, a growing one and a window need
    /// a name that is free.
    pub fn publish<'a, Access: Sync>(
        name: &[u8],
        filter: impl Deref<Target = BloomFilter<Access>> + Send + Sync + 'a,
        options: Options,
        environment: Environment,
    ) -> Operation<'a, Self> {
        if filter.params().kind() != Kind::Fixed {
            let name = name.to_vec();
            Operation::new(|io| async move {
                Layered::publish((&io, &name, environment), &filter.body, options)
                    .await
                    .map(Self::layered)
            })
        } else if filter.params().is_native() {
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
            Held::Native(filter) => filter.rebuild(capacity, error_rate, options),
            Held::Layered(_) => Operation::failed(Error::NotApplicable(
                "a growing filter or a window cannot be rebuilt",
            )),
            Held::Foreign(_) => Operation::failed(NO_SOURCE),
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
        self.on_keys(Call::Add, hashes)
    }

    /// Adds the keys, by sending a whole bitmap if that is cheaper.
    pub fn update(&self, hashes: Vec<u64>) -> Operation<'static, ()> {
        self.on_keys(Call::Update, hashes).map(drop)
    }

    /// Says which keys may be present, by fetching the whole bitmap if that is cheaper.
    pub fn contains_many(&self, hashes: Vec<u64>) -> Operation<'static, Vec<bool>> {
        self.on_keys(Call::Contains, hashes)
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

    fn on_keys(&self, call: Call, hashes: Vec<u64>) -> Operation<'static, Vec<bool>> {
        // The work takes many allocations, none of which can report a refusal. So a large batch
        // first asks for as much in one piece, which it never touches.
        let work = if hashes.len() > SOURCE_CHUNK { hashes.len() } else { 0 };
        let outcome = reserve(black_box(&mut Vec::<[u8; WORK_BYTES_A_WORD]>::new()), work);
        match outcome {
            Ok(()) => on_any!(self, on_keys(call, hashes)),
            Err(error) => Operation::failed(error),
        }
    }

    fn native(filter: Native) -> Self {
        Self(Held::Native(filter))
    }

    fn layered(filter: Layered) -> Self {
        Self(Held::Layered(filter))
    }

    fn foreign(filter: Live) -> Self {
        Self(Held::Foreign(filter))
    }
}

impl fmt::Debug for RemoteFilter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("RemoteFilter");
        fields.field("name", &text(self.name())).field("params", &self.params()).finish()
    }
}
