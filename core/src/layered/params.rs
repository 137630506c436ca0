//! Sizing the layers. This is frozen, because every client of a filter in Redis must agree on it.

use core::time::Duration;

use crate::scheme::BLOCK_BITS;
use crate::{Error, Kind, Params, Result, Shape, sizing};

/// A window's slices. Each takes the adds of a quarter of its length, and is read for five.
pub(crate) const SLICES: usize = 5;

/// The most layers that a filter grows to. Each has an equal share of the rate.
const MAX_LAYERS: usize = 32;
/// Below this many keys a layer's memory matters less than the time to probe one more.
const SMALL_LAYER: u64 = 1 << 20;
/// A layer of this many keys still fits in a Redis value at a rate of 1e-9.
const LARGE_LAYER: u64 = 1 << 26;
const HASHES: f64 = 18_446_744_073_709_551_616.0;
const MAX_WINDOW_MS: u64 = 100 * 366 * 86_400_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Layering {
    /// 0 for a growing filter.
    pub window_ms: u64,
    pub layers: u32,
    /// Of all layers together.
    pub blocks: u64,
}

impl Params {
    /// The keys that a growing filter starts with room for, in every interface, unless told.
    pub const DEFAULT_INITIAL_CAPACITY: u64 = 4096;

    /// A filter that starts with room for `capacity` keys and adds layers as it fills. Its total
    /// false-positive rate stays under `error_rate` up to its [`ceiling`](Self::ceiling).
    pub fn growing(capacity: u64, error_rate: f64) -> Result<Self> {
        let params = Self::labelled(0, capacity, error_rate)?;
        if capacity > params.ceiling() {
            return Err(Error::UnreachableErrorRate { capacity });
        }
        params.emptied()
    }

    /// A filter that finds a key for `window` after its last add, and forgets it within 1.25
    /// times that. `capacity` is the most distinct keys that are added in one `window`.
    pub fn window(capacity: u64, error_rate: f64, window: Duration) -> Result<Self> {
        let milliseconds = window.as_nanos().div_ceil(1_000_000).try_into().unwrap_or(u64::MAX);
        if !(1..=MAX_WINDOW_MS).contains(&milliseconds) {
            return Err(Error::Invalid("a window must be from 1 millisecond to 100 years"));
        }
        Self::labelled(milliseconds, capacity, error_rate)?.emptied()
    }

    /// Layered parameters from elsewhere, as their getters give them. `window` is `None` for a
    /// growing filter.
    pub fn from_layered_parts(
        window: Option<Duration>,
        first: Shape,
        layers: u32,
        bits: u64,
        capacity: u64,
        error_rate: f64,
    ) -> Result<Self> {
        let window_ms =
            window.map_or(0, |window| window.as_millis().try_into().unwrap_or(u64::MAX));
        let (allowed_ms, allowed_layers) = match window {
            Some(_) => (1..=MAX_WINDOW_MS, SLICES..=SLICES),
            None => (0..=0, 1..=MAX_LAYERS),
        };
        let blocks = bits / BLOCK_BITS;
        if !allowed_ms.contains(&window_ms)
            || !allowed_layers.contains(&(layers as usize))
            || first.shards != 1
            || !(first.blocks..Shape::MAX_BLOCKS * MAX_LAYERS as u64).contains(&blocks)
        {
            return Err(Error::Invalid("these are not the parameters of a layered filter"));
        }
        Ok(Self::from_parts(first, capacity, error_rate)?.with_layering(Layering {
            window_ms,
            layers,
            blocks,
        }))
    }

    /// How long a window finds a key.
    pub fn window_length(&self) -> Option<Duration> {
        (self.window_ms() > 0).then(|| Duration::from_millis(self.window_ms()))
    }

    /// 0 unless this is a window.
    #[inline]
    pub(crate) fn window_ms(&self) -> u64 {
        self.layering().map_or(0, |layering| layering.window_ms)
    }

    /// The most distinct keys at which the error rate holds: the capacity, unless the filter
    /// grows. Keys past it are still found.
    pub fn ceiling(&self) -> u64 {
        if self.kind() != Kind::Growing {
            return self.capacity();
        }
        let room =
            (0..MAX_LAYERS).map(|index| self.layer_capacity(index)).fold(0, u64::saturating_add);
        room.min((self.collision_share() * HASHES) as u64)
    }

    fn labelled(window_ms: u64, capacity: u64, error_rate: f64) -> Result<Self> {
        let unplanned = Shape { blocks: 1, rounds: 1, shards: 1, seed: 0 };
        let layering = Layering { window_ms, layers: 0, blocks: 0 };
        Ok(Self::from_parts(unplanned, capacity, error_rate)?.with_layering(layering))
    }

    /// The parameters of an empty filter for the same request.
    pub(crate) fn emptied(&self) -> Result<Self> {
        let first = self.plan_layer(0)?;
        let layers = if self.kind() == Kind::Window { SLICES as u32 } else { 1 };
        let (bits, window) = (first.blocks * u64::from(layers) * BLOCK_BITS, self.window_length());
        Self::from_layered_parts(window, first, layers, bits, self.capacity(), self.error_rate())
    }

    pub(crate) fn without_layers(&self) -> Self {
        self.with_layering(Layering { window_ms: self.window_ms(), layers: 0, blocks: 0 })
    }

    /// The parameters once a layer of this shape is added.
    pub(crate) fn grown(&self, shape: Shape) -> Self {
        let old = self.layering().expect("only layered parameters grow");
        self.with_layering(Layering {
            layers: old.layers + 1,
            blocks: old.blocks + shape.blocks,
            ..old
        })
    }

    pub(crate) fn max_layers(&self) -> usize {
        if self.kind() == Kind::Window { SLICES } else { MAX_LAYERS }
    }

    /// How many new keys the layer takes before the next is added, if there is a next.
    pub(crate) fn layer_room(&self, index: usize) -> u64 {
        if index + 1 < MAX_LAYERS { self.layer_capacity(index) } else { u64::MAX }
    }

    pub(crate) fn plan_layer(&self, index: usize) -> Result<Shape> {
        let (capacity, rate) = match self.kind() {
            Kind::Window => (self.capacity(), self.error_rate() / SLICES as f64),
            // Sizing takes a layer's collisions off its rate, and they have a share of their own.
            _ => {
                let capacity = self.layer_capacity(index);
                let share = (self.error_rate() - self.collision_share()) / MAX_LAYERS as f64;
                (capacity, share + capacity as f64 / HASHES)
            }
        };
        let shape = sizing::plan(capacity, rate, Some(1))?;
        // The stored form has 32 bits for a layer's blocks.
        u32::try_from(shape.blocks).map_err(|_| Error::TooLarge)?;
        Ok(Shape { seed: self.shape().seed, ..shape })
    }

    pub(crate) fn layered_rate_at(&self, count: u64) -> f64 {
        if self.kind() == Kind::Window {
            return (sizing::expected_rate(self.shape(), count) * SLICES as f64).min(1.0);
        }
        let (mut left, mut rate) = (count, 0.0);
        for index in 0..MAX_LAYERS {
            let keys = left.min(self.layer_room(index));
            if keys == 0 {
                break;
            }
            rate += self.plan_layer(index).map_or(1.0, |shape| sizing::expected_rate(shape, keys));
            left -= keys;
        }
        rate.min(1.0)
    }

    fn layer_capacity(&self, index: usize) -> u64 {
        let largest = self.capacity().max(LARGE_LAYER);
        let next =
            |keys: u64| keys.saturating_mul(if keys < SMALL_LAYER { 4 } else { 2 }).min(largest);
        (0..index).fold(self.capacity(), |keys, _| next(keys))
    }

    /// The part of a growing filter's rate that is left for keys that share a whole hash.
    fn collision_share(&self) -> f64 {
        (self.error_rate() / 2.0).min((1u64 << 32) as f64 / HASHES)
    }
}
