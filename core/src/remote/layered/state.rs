//! What a handle knows of a layered filter, and following it as it grows.

use alloc::{sync::Arc, vec::Vec};

use spin::Mutex;

use crate::remote::error::{Fault, text};
use crate::remote::names::{Suffixes, layer_suffix};
use crate::remote::operation::Io;
use crate::remote::scripts::Words;
use crate::remote::shard::Value;
use crate::remote::{RedisError, RedisResult};
use crate::trailer::{Trailer, field};
use crate::{Error, Kind, Params, Shape};

/// The numbers that change, and the lineage.
const HEAD_LEN: usize = 48;
/// A filter grows at most 31 times, and each time a caller can lose a few races for the last room.
const MAX_ATTEMPTS: usize = 256;

pub(super) type Numbers = [u64; 5];

/// How far a growing filter has come: its layers, and the keys in the last. It only rises.
type Extent = (usize, u64);

pub(super) struct Layers {
    pub params: Params,
    pub shapes: Vec<Shape>,
    /// The first argument of `guard.lua`.
    pub belief: Vec<u8>,
}

pub(super) struct State {
    pub key: Vec<u8>,
    pub real_key: Vec<u8>,
    pub suffixes: Suffixes,
    lineage: u64,
    layers: Mutex<Arc<Layers>>,
    reached: Mutex<Extent>,
}

impl State {
    pub fn new(
        key: &[u8],
        real_key: Vec<u8>,
        lineage: u64,
        params: &Params,
        count: usize,
    ) -> RedisResult<Self> {
        let layers = Mutex::new(Arc::new(plan(&real_key, lineage, params, count)?));
        let (suffixes, reached) = (Suffixes::of(&real_key), Mutex::default());
        Ok(Self { key: key.into(), suffixes, real_key, lineage, layers, reached })
    }

    /// `None` if the name is free.
    pub async fn inspect(io: &Io, key: &[u8]) -> RedisResult<Option<Self>> {
        let Value { real_key, len, tail } = Value::inspect(io, key).await?;
        let Some(len) = len else { return Ok(None) };
        let foreign = || RedisError::Foreign { key: text(key) };
        if len != tail.len() as u64 {
            return Err(foreign());
        }
        let mut read_at = |start: u64, out: &mut [u8]| {
            out.copy_from_slice(&tail[start as usize..][..out.len()]);
            Ok::<_, Error>(())
        };
        let params = match Trailer::read_alone(len, &mut read_at) {
            Ok((trailer, before)) if before == HEAD_LEN as u64 => trailer.params,
            _ => return Err(foreign()),
        };
        // Layers are planned from the request, so one that plans another size would miss keys.
        if params.plan_layer(0).ok() != Some(params.shape()) {
            return Err(foreign());
        }
        let count = match params.kind() {
            Kind::Growing => u64::from_le_bytes(field(&tail, 0)),
            Kind::Window => params.layers().into(),
            Kind::Fixed => 0,
        };
        if !(1..=params.max_layers() as u64).contains(&count) {
            return Err(foreign());
        }
        Self::new(key, real_key, u64::from_le_bytes(field(&tail, 40)), &params, count as usize)
            .map(Some)
    }

    /// The head of a new filter.
    pub fn head(&self, numbers: Numbers) -> RedisResult<Vec<u8>> {
        let trailer = Trailer::of_empty_layers(self.layers().params.emptied()?).encode();
        Ok([numbers.map(u64::to_le_bytes).as_flattened(), &self.lineage.to_le_bytes(), &trailer]
            .concat())
    }

    pub fn layers(&self) -> Arc<Layers> {
        self.layers.lock().clone()
    }

    pub fn reached(&self) -> Extent {
        *self.reached.lock()
    }

    pub fn reach(&self, extent: Extent) {
        let mut reached = self.reached.lock();
        *reached = extent.max(*reached);
    }

    /// Fails from now on if Redis has less than it had `before` the request that `found` it.
    pub fn require_since(&self, before: Extent, found: Extent) -> RedisResult<()> {
        self.reach(if found < before { (usize::MAX, 0) } else { found });
        if found < before { Err(RedisError::WentBack { key: text(&self.key) }) } else { Ok(()) }
    }

    pub fn every_possible_layer(&self) -> Vec<u8> {
        let params = self.layers().params;
        belief(&self.real_key, self.lineage, &params, params.max_layers())
    }

    /// Runs `call` with the layers that we know of, and again if there are more by now or it lost
    /// a race.
    pub async fn attempt<T, F>(&self, io: &Io, call: impl Fn(Arc<Layers>) -> F) -> RedisResult<T>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        for _ in 0..MAX_ATTEMPTS {
            let used = self.layers();
            match call(used.clone()).await {
                Ok(value) => return Ok(value),
                Err(Fault::Error(error)) => return Err(error),
                Err(Fault::Stale) => self.follow_or_fail(io, &used).await?,
                Err(Fault::Lapsed) => {}
            }
        }
        Err(RedisError::Unsettled { key: text(&self.key) })
    }

    async fn follow_or_fail(&self, io: &Io, used: &Layers) -> RedisResult<()> {
        if self.layers().shapes.len() > used.shapes.len() {
            return Ok(());
        }
        let key = text(&self.key);
        let Some(found) = Self::inspect(io, &self.key).await? else {
            return Err(RedisError::Missing { key });
        };
        let layers = found.layers();
        if found.lineage != self.lineage {
            return Err(RedisError::Replaced { key });
        }
        self.require_since((used.shapes.len(), 0), (layers.shapes.len(), 0))?;
        if layers.shapes.len() == used.shapes.len() {
            return Err(RedisError::Missing { key: key + ":layer:…" });
        }
        let mut known = self.layers.lock();
        if layers.shapes.len() > known.shapes.len() {
            *known = layers;
        }
        Ok(())
    }
}

fn plan(real_key: &[u8], lineage: u64, params: &Params, count: usize) -> crate::Result<Layers> {
    let shapes = (0..count).map(|index| params.plan_layer(index)).collect::<Result<Vec<_>, _>>()?;
    let params = shapes.iter().fold(params.without_layers(), |params, &shape| params.grown(shape));
    Ok(Layers { params, shapes, belief: belief(real_key, lineage, &params, count) })
}

fn belief(real_key: &[u8], lineage: u64, params: &Params, count: usize) -> Vec<u8> {
    let mut words = Words::with_capacity(2 + 2 * count);
    words.push(&lineage.to_le_bytes()).push_number(params.window_ms());
    (0..count).for_each(|index| _ = words.push(&layer_suffix(real_key, index)));
    words.finish()
}
