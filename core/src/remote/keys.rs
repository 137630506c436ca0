//! Adding and checking keys.
//!
//! Redis only reads blocks and ORs bits into them. Which bits, and what the blocks mean for each
//! key, is worked out here. On its own, a shard is a filter of one shard whose hashes are what
//! is left after the shard is chosen, and those are the hashes that this file passes around.

use alloc::{vec, vec::Vec};
use core::convert::identity;

use super::bitmaps::{self, Bits};
use super::error::Fault;
use super::header::Header;
use super::join::PARTS_AT_ONCE;
use super::operation::Io;
use super::repeats::{Parts, once_each};
use super::scripts::READ;
use super::shard::Shard;
use super::touched::Touched;
use super::{RedisError, RedisResult};
use crate::scheme::wide_multiply;
use crate::{BloomFilter, KeyRef, Params, Shape};

/// Blocks in one request: about 2 ms of the server's time, and 10 if it cannot use `BITOP`.
pub(super) const BLOCKS_A_REQUEST: usize = 2048;

/// Moving this many blocks in bulk costs about as much as naming one.
const BULK_ADVANTAGE: u64 = 4;

/// Below this many keys, naming the blocks is as quick even in the smallest filter.
pub(super) const MIN_KEYS_IN_BULK: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Call {
    Contains,
    /// Says which keys were new.
    Add,
    Update,
}

/// The keys of a batch that one shard holds, and where each stood in the batch.
#[derive(Default)]
pub(super) struct Share {
    pub hashes: Vec<u64>,
    pub places: Vec<usize>,
}

pub(super) fn divide(hashes: &[u64], shards: usize) -> Vec<(usize, Share)> {
    let mut shares = Vec::new();
    // Indexed rather than preallocated, so that one key costs little however many shards there are.
    let mut share_of = vec![u16::MAX; shards];
    for (place, &hash) in hashes.iter().enumerate() {
        let (shard, rest) = wide_multiply(hash, shards as u64);
        let share = &mut share_of[shard as usize];
        if *share == u16::MAX {
            *share = shares.len() as u16;
            shares.push((shard as usize, Share::default()));
        }
        let (_, share) = &mut shares[usize::from(*share)];
        share.hashes.push(rest);
        share.places.push(place);
    }
    shares
}

pub(super) fn is_cheaper_in_bulk(keys: usize, blocks_a_key: u64, blocks: u64) -> bool {
    keys >= MIN_KEYS_IN_BULK && keys as u64 * blocks_a_key * BULK_ADVANTAGE >= blocks
}

/// A bulk update names some keys from all over it after the rest, for a new one to be its witness.
pub(super) fn set_sample_aside<T: Copy>(keys: &[T]) -> (Vec<T>, Vec<T>) {
    let (mut most, mut sample) = (Vec::with_capacity(keys.len()), Vec::new());
    for (&last, others) in keys.chunks(keys.len().div_ceil(32)).filter_map(<[T]>::split_last) {
        most.extend_from_slice(others);
        sample.push(last);
    }
    (most, sample)
}

/// Gives an answer for each of `hashes`, though not always for [`Call::Update`].
pub(super) async fn run(
    io: &Io,
    shard: &Shard,
    call: Call,
    hashes: &[u64],
) -> RedisResult<Vec<bool>> {
    let shape = shard.header().shape();
    let in_bulk = is_cheaper_in_bulk(hashes.len(), shape.rounds.into(), shape.blocks);
    match call {
        Call::Contains if in_bulk => {
            shard.attempt(io, |header| contains_in_bulk(io, shard, header, hashes)).await
        }
        Call::Update if in_bulk => {
            let (most, sample) = set_sample_aside(hashes);
            if shard.witness.expected(&shard.header()).hash.is_some() {
                check_witness(io, shard).await?;
            }
            shard.attempt(io, |header| update_in_bulk(io, shard, header, &most)).await?;
            by_block(io, shard, call, &sample).await
        }
        _ => by_block(io, shard, call, hashes).await,
    }
}

/// For calls that move whole bitmaps, whose requests do not check it.
pub(super) async fn check_witness(io: &Io, shard: &Shard) -> RedisResult<()> {
    shard.attempt(io, |header| request(io, shard, header, Call::Contains, &[])).await.map(drop)
}

async fn by_block(io: &Io, shard: &Shard, call: Call, hashes: &[u64]) -> RedisResult<Vec<bool>> {
    let header = shard.header();
    let rounds = header.shape().rounds + header.next.map_or(0, |next| next.rounds);
    let send = |hashes: Vec<u64>| async move {
        shard.attempt(io, |header| request(io, shard, header, call, &hashes)).await
    };
    // Hashes in order are blocks in order, so the keys of a large batch share their reads.
    let parts = Parts {
        size: BLOCKS_A_REQUEST / rounds as usize,
        at_once: PARTS_AT_ONCE,
        are_sorted: true,
    };
    once_each(hashes, call, parts, send).await
}

/// Says which keys were present.
async fn request(
    io: &Io,
    shard: &Shard,
    header: Header,
    call: Call,
    hashes: &[u64],
) -> Result<Vec<bool>, Fault> {
    let (place, shape, expected) = (&shard.place, header.shape(), shard.witness.expected(&header));
    let witness = expected.hash;
    if call == Call::Contains {
        let touched = Touched::by(&[hashes, witness.as_slice()].concat(), shape);
        let blocks = READ.run(io, &place.key, &[&header.bytes, &touched.ranges()]).await?;
        let mut present = touched.found_in(&blocks)?;
        let is_there = present.drain(hashes.len()..).all(identity);
        shard.witness.note((&place.key, &header), (expected, is_there), None)?;
        return Ok(present);
    }
    let (touched, witness) = (Touched::by(hashes, shape), Touched::by(witness.as_slice(), shape));
    let mut pieces = vec![touched.ranges(), touched.bits()];
    if let Some(next) = header.next {
        let staged = Touched::by(hashes, next);
        pieces.extend([place.suffixes.staging.clone(), staged.ranges(), staged.bits()]);
    }
    let pieces: Vec<&[u8]> = pieces.iter().map(Vec::as_slice).collect();
    let mut blocks = place.write(io, &header, Some(&witness.ranges()), &pieces).await?;
    let (checked, old) = blocks.split_at_mut_checked(witness.len()).ok_or(RedisError::BadReply)?;
    let present = touched.add_to(old)?;
    let new = present.iter().rposition(|was_present| !was_present).map(|at| hashes[at]);
    let is_there = witness.found_in(checked)?.into_iter().all(identity);
    shard.witness.note((&place.key, &header), (expected, is_there), new)?;
    Ok(present)
}

/// An empty filter that is this one shard.
fn shard_alone(header: &Header) -> crate::Result<BloomFilter> {
    let (capacity, error_rate) = (header.params.capacity(), header.params.error_rate());
    BloomFilter::with_params(Params::from_parts(
        Shape { shards: 1, ..header.shape() },
        capacity,
        error_rate,
    )?)
}

fn as_keys(hashes: &[u64]) -> impl Iterator<Item = KeyRef<'static>> + Send {
    hashes.iter().map(|&hash| KeyRef::Hashed(hash))
}

async fn contains_in_bulk(
    io: &Io,
    shard: &Shard,
    header: Header,
    hashes: &[u64],
) -> Result<Vec<bool>, Fault> {
    let (mut filter, expected) = (shard_alone(&header)?, shard.witness.expected(&header));
    bitmaps::download(io, &shard.place, &header, filter.body.single_mut()?.bytes_mut()).await?;
    let is_there = expected.hash.is_none_or(|hash| filter.contains(KeyRef::Hashed(hash)));
    shard.witness.note((&shard.place.key, &header), (expected, is_there), None)?;
    Ok(filter.contains_many(as_keys(hashes)))
}

async fn update_in_bulk(
    io: &Io,
    shard: &Shard,
    header: Header,
    hashes: &[u64],
) -> Result<(), Fault> {
    // A staging key may have another shape, which rules out sending both in one piece.
    if header.next.is_some_and(|next| next != header.shape()) {
        return Ok(by_block(io, shard, Call::Update, hashes).await.map(drop)?);
    }
    let mut filter = shard_alone(&header)?;
    filter.update(as_keys(hashes));
    bitmaps::upload(io, &shard.place, &header, Bits::of_shard(filter.body.single()?, 0)).await
}
