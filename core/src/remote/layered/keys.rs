//! Adding and checking keys.
//!
//! A window does either in one script. A growing filter reads first, and then writes only the
//! absent keys, so that repeats use no room. The write is refused if a layer was added in between.
//! Earlier layers never change, so the blocks that the write finds decide who is told "new".

use alloc::{sync::Arc, vec, vec::Vec};

use spin::Mutex;

use super::snapshot::{self, Progress};
use super::state::{Layers, State};
use crate::remote::error::Fault;
use crate::remote::keys::{BLOCKS_A_REQUEST, Call, is_cheaper_in_bulk};
use crate::remote::names::layer_suffix;
use crate::remote::operation::Io;
use crate::remote::repeats::{Parts, once_each};
use crate::remote::scripts::{Script, decimal, script};
use crate::remote::touched::Touched;
use crate::remote::{RedisError, RedisResult};
use crate::scheme::BLOCK_BITS;
use crate::{KeyRef, Kind, Shape};

pub(super) static READ: Script = script!("expiry", "layered/guard", "blocks", "layered/read");
static FILL: Script =
    script!("expiry", "layered/guard", "blocks", "union", "pieces", "layered/fill");
static RENEW: Script =
    script!("expiry", "layered/guard", "blocks", "union", "pieces", "layered/renew");
static GROW: Script = script!("expiry", "layered/guard", "layered/grow");

/// With more blocks than this to read, it pays to rule keys out by their first blocks alone.
const BLOCKS_WORTH_A_TRIP: usize = 256;

pub(super) async fn run(
    io: &Io,
    state: &State,
    call: Call,
    hashes: &[u64],
) -> RedisResult<Vec<bool>> {
    let known = state.layers();
    let blocks = known.params.bits() / BLOCK_BITS;
    // A window is not copied, since a key that is renewed meanwhile can miss every slice.
    if call == Call::Contains
        && known.params.kind() == Kind::Growing
        && is_cheaper_in_bulk(hashes.len(), known.shapes.len() as u64, blocks)
    {
        let filter = snapshot::download(io, state).await?;
        return Ok(filter.try_contains_many(hashes.iter().copied().map(KeyRef::Hashed))?);
    }
    let rounds = known.shapes[known.shapes.len() - 1].rounds as usize;
    let send = |hashes: Vec<u64>| async move {
        let hashes = &hashes;
        match (call, state.layers().params.kind()) {
            (Call::Contains, _) => {
                let read = |layers: Arc<Layers>| async move {
                    Ok(read(io, state, &layers, hashes).await?.0)
                };
                state.attempt(io, read).await
            }
            (_, Kind::Window) => state.attempt(io, |layers| renew(io, state, layers, hashes)).await,
            _ => {
                let filling = &Mutex::new(Filling { new: vec![false; hashes.len()], refusals: 0 });
                state.attempt(io, |layers| fill(io, state, layers, hashes, filling)).await?;
                Ok(filling.lock().new.iter().map(|is_new| !is_new).collect())
            }
        }
    };
    once_each(hashes, call, Parts::of(BLOCKS_A_REQUEST / (known.shapes.len() + rounds)), send).await
}

/// Which keys are present, and how far the filter has come.
async fn read(
    io: &Io,
    state: &State,
    layers: &Layers,
    hashes: &[u64],
) -> Result<(Vec<bool>, Progress), Fault> {
    let rounds: usize = layers.shapes.iter().map(|shape| shape.rounds as usize).sum();
    if hashes.len() * (rounds - layers.shapes.len()) <= BLOCKS_WORTH_A_TRIP {
        return read_rounds(io, state, layers, hashes, u32::MAX).await;
    }
    let (mut present, progress) = read_rounds(io, state, layers, hashes, 1).await?;
    let likely: Vec<_> = (0..hashes.len()).filter(|&place| present[place]).collect();
    for likely in likely.chunks(BLOCKS_A_REQUEST.div_ceil(rounds)) {
        let hashes: Vec<_> = likely.iter().map(|&place| hashes[place]).collect();
        let (certain, _) = read_rounds(io, state, layers, &hashes, u32::MAX).await?;
        likely.iter().zip(certain).for_each(|(&place, answer)| present[place] = answer);
    }
    Ok((present, progress))
}

async fn read_rounds(
    io: &Io,
    state: &State,
    layers: &Layers,
    hashes: &[u64],
    most: u32,
) -> Result<(Vec<bool>, Progress), Fault> {
    // A window's slices have one shape, and the server knows which are live.
    let is_window = layers.params.kind() == Kind::Window;
    let shapes = if is_window { &layers.shapes[..1] } else { &layers.shapes[..] };
    let touch =
        |shape: &Shape| Touched::by(hashes, Shape { rounds: shape.rounds.min(most), ..*shape });
    let touched: Vec<_> = shapes.iter().map(touch).collect();
    let ranges: Vec<_> = touched.iter().map(Touched::ranges).collect();
    let arguments: Vec<_> =
        [&layers.belief].into_iter().chain(&ranges).map(Vec::as_slice).collect();
    let (progress, blocks) = Progress::ask(io, state, layers, &arguments).await?;
    let touched = (0..layers.shapes.len()).map(|index| &touched[if is_window { 0 } else { index }]);
    let live = touched.enumerate().filter(|&(index, _)| !is_window || progress.is_live(index));
    Ok((in_any(live.map(|(_, touched)| touched), &blocks, hashes.len())?, progress))
}

/// `blocks` must be those of each of `layers`, end to end.
fn in_any<'a>(
    layers: impl Iterator<Item = &'a Touched>,
    mut blocks: &[u8],
    keys: usize,
) -> Result<Vec<bool>, Fault> {
    let mut present = vec![false; keys];
    for touched in layers {
        let ours;
        (ours, blocks) = blocks.split_at_checked(touched.len()).ok_or(RedisError::BadReply)?;
        present
            .iter_mut()
            .zip(touched.found_in(ours)?)
            .for_each(|(present, found)| *present |= found);
    }
    if blocks.is_empty() { Ok(present) } else { Err(RedisError::BadReply.into()) }
}

async fn renew(
    io: &Io,
    state: &State,
    layers: Arc<Layers>,
    hashes: &[u64],
) -> Result<Vec<bool>, Fault> {
    let (touched, [left, right]) = (Touched::by(hashes, layers.shapes[0]), &state.suffixes.scratch);
    let arguments = [&layers.belief[..], left, right, &touched.ranges(), &touched.bits()];
    let blocks = RENEW.run(io, &state.key, &arguments).await?;
    let slices = (blocks.len() / touched.len()).max(1);
    in_any(core::iter::repeat_n(&touched, slices), &blocks, hashes.len())
}

/// What lasts from one attempt at `fill` to the next.
struct Filling {
    /// The keys that it has added, which are present when it is tried again.
    new: Vec<bool>,
    refusals: u32,
}

async fn fill(
    io: &Io,
    state: &State,
    layers: Arc<Layers>,
    hashes: &[u64],
    filling: &Mutex<Filling>,
) -> Result<(), Fault> {
    let (present, progress) = read(io, state, &layers, hashes).await?;
    let absent: Vec<_> = (0..hashes.len()).filter(|&place| !present[place]).collect();
    if absent.is_empty() {
        return Ok(());
    }
    let last = layers.shapes.len() - 1;
    let room = layers.params.layer_room(last);
    let free = room.saturating_sub(progress.keys_in_last());
    // Asking for all that is free would lose to any other add, every time.
    let share = free.div_ceil(1 + u64::from(filling.lock().refusals));
    let left = share.min(absent.len() as u64) as usize;
    if left == 0 {
        return grow(io, state, &layers).await.and(Err(Fault::Stale));
    }
    let taken: Vec<_> = absent[..left].iter().map(|&place| hashes[place]).collect();
    let (touched, [first, second]) =
        (Touched::by(&taken, layers.shapes[last]), &state.suffixes.scratch);
    let [count, room] = [left as u64, room].map(decimal);
    let arguments =
        [&layers.belief[..], first, second, &touched.ranges(), &touched.bits(), &count, &room];
    let blocks = FILL.run(io, &state.key, &arguments).await;
    filling.lock().refusals += u32::from(matches!(blocks, Err(Fault::Lapsed)));
    let blocks = blocks?;
    state.reach((layers.shapes.len(), progress.keys_in_last().saturating_add(left as u64)));
    let was_present = in_any([&touched].into_iter(), &blocks, left)?;
    let new = &mut filling.lock().new;
    absent.iter().zip(was_present).for_each(|(&place, was_present)| new[place] |= !was_present);
    if left == absent.len() { Ok(()) } else { Err(Fault::Lapsed) }
}

async fn grow(io: &Io, state: &State, layers: &Layers) -> Result<Vec<u8>, Fault> {
    let index = layers.shapes.len();
    let len = super::create::fitting_len(layers.params.plan_layer(index)?)?;
    GROW.run(
        io,
        &state.key,
        &[&layers.belief, &layer_suffix(&state.real_key, index), &decimal(len)],
    )
    .await
}
