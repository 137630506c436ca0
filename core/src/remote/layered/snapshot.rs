//! Whole layers: copying them and counting their bits.

use alloc::{sync::Arc, vec::Vec};
use core::{ops::Range, time::Duration};

use super::keys::READ;
use super::state::{Layers, Numbers, State};
use crate::bitmap::Bitmap;
use crate::body::Body;
use crate::layered::{SLICES, Stack};
use crate::remote::bitmaps::{COUNTING_CHUNK, gather, in_chunks};
use crate::remote::error::Fault;
use crate::remote::operation::Io;
use crate::remote::scripts::{Script, decimal, script};
use crate::remote::{RedisError, RedisResult};
use crate::scheme::BLOCK_BYTES;
use crate::trailer::field;
use crate::{BloomFilter, Exclusive, Kind, Stats};

static RANGE: Script = script!("expiry", "layered/guard", "layered/range");

/// The start of a reply of `read.lua`.
pub(super) struct Progress {
    period: u64,
    numbers: Numbers,
}

impl Progress {
    /// Runs `read.lua`, and also gives the rest of its reply.
    pub async fn ask(
        io: &Io,
        state: &State,
        layers: &Layers,
        arguments: &[&[u8]],
    ) -> Result<(Self, Vec<u8>), Fault> {
        let reached = state.reached();
        let reply = READ.run(io, &state.key, arguments).await?;
        let (start, rest) = reply.split_at_checked(48).ok_or(RedisError::BadReply)?;
        let [period, numbers @ ..]: [u64; 6] =
            core::array::from_fn(|at| u64::from_le_bytes(field(start, 8 * at)));
        let progress = Self { period, numbers };
        if layers.params.kind() == Kind::Growing {
            state.require_since(reached, (layers.shapes.len(), progress.keys_in_last()))?;
        }
        Ok((progress, rest.into()))
    }

    /// For a window.
    pub fn is_live(&self, slice: usize) -> bool {
        self.numbers[slice] >= self.period.saturating_sub(SLICES as u64 - 1)
    }

    /// For a growing filter.
    pub fn keys_in_last(&self) -> u64 {
        self.numbers[1]
    }

    fn tally(&self, layers: &Layers, index: usize) -> u64 {
        match layers.params.kind() {
            Kind::Window => self.numbers[index],
            _ if index + 1 == layers.shapes.len() => self.keys_in_last(),
            _ => layers.params.layer_room(index),
        }
    }
}

pub(super) async fn progress(
    io: &Io,
    state: &State,
    layers: Arc<Layers>,
) -> Result<Progress, Fault> {
    Ok(Progress::ask(io, state, &layers, &[&layers.belief]).await?.0)
}

/// A slice that is begun anew meanwhile keeps its old period, which has expired.
pub(super) async fn download(io: &Io, state: &State) -> RedisResult<BloomFilter> {
    let call = |layers: Arc<Layers>| async move {
        let mut progress_seen = progress(io, state, layers.clone()).await?;
        let is_window = layers.params.kind() == Kind::Window;
        let mut bitmaps = Vec::new();
        for (index, shape) in layers.shapes.iter().enumerate() {
            let mut bitmap = Bitmap::zeroed(shape.blocks)?;
            if !is_window || progress_seen.is_live(index) {
                let read = |range| on_range(io, state, &layers, index, b"GETRANGE", range);
                gather(bitmap.bytes_mut(), read).await?;
            }
            bitmaps.push(bitmap);
        }
        if !is_window {
            // So that the count covers every key that was copied.
            progress_seen = progress(io, state, layers.clone()).await?;
        }
        let layer = |(index, bitmap)| {
            Ok((layers.shapes[index], progress_seen.tally(&layers, index), bitmap))
        };
        let stack = Stack::assemble::<crate::Error>(
            &layers.params,
            bitmaps.into_iter().enumerate().map(layer),
        )?;
        Ok(BloomFilter { body: Body::Layered(stack.into()), access: Exclusive })
    };
    state.attempt(io, call).await
}

pub(super) async fn stats(io: &Io, state: &State) -> RedisResult<Stats> {
    if state.layers().params.kind() == Kind::Window {
        // Counting each key once takes the union of the slices. Those that have expired by the
        // server's clock are left empty, so ours is stopped.
        return Ok(download(io, state).await?.with_clock(|| Duration::ZERO).stats());
    }
    let call = |layers: Arc<Layers>| async move {
        let (progress, layers) = (progress(io, state, layers.clone()).await?, &layers);
        let (mut ones, mut count) = (0.0, 0u64);
        for (index, shape) in layers.shapes.iter().enumerate() {
            let each = |range| async move {
                let reply = on_range(io, state, layers, index, b"BITCOUNT", range).await?;
                let ones = str::from_utf8(&reply).ok().and_then(|ones| ones.parse::<u32>().ok());
                Ok(f64::from(ones.ok_or(RedisError::BadReply)?))
            };
            ones += in_chunks(shape.blocks * BLOCK_BYTES, COUNTING_CHUNK, each)
                .await?
                .iter()
                .sum::<f64>();
            count = count.saturating_add(progress.tally(layers, index));
        }
        Ok(Stats {
            estimated_count: count,
            fill_ratio: ones / layers.params.bits() as f64,
            current_error_rate: layers.params.error_rate_at(count),
            over_capacity: count > layers.params.ceiling(),
        })
    };
    state.attempt(io, call).await
}

async fn on_range(
    io: &Io,
    state: &State,
    layers: &Layers,
    index: usize,
    command: &[u8],
    bytes: Range<u64>,
) -> Result<Vec<u8>, Fault> {
    let [index, first, last] = [index as u64, bytes.start, bytes.end - 1].map(decimal);
    RANGE.run(io, &state.key, &[&layers.belief, &index, command, &first, &last]).await
}
