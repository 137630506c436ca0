//! Adding and checking keys.
//!
//! Redis only reads blocks and ORs bits into them. Which bits, and what the blocks mean for each
//! key, is worked out here. On its own, a shard is a filter of one shard whose hashes are what
//! is left after the shard is chosen, and those are the hashes that this file passes around.

use alloc::{vec, vec::Vec};

use super::bitmaps::{self, Bits};
use super::error::Fault;
use super::header::Header;
use super::join::{PARTS_AT_ONCE, join};
use super::operation::Io;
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
const MIN_KEYS_IN_BULK: usize = 256;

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

/// Gives an answer for each of `hashes`, or none for [`Call::Update`].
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
            shard.attempt(io, |header| update_in_bulk(io, shard, header, hashes)).await
        }
        _ => by_block(io, shard, call, hashes).await,
    }
}

async fn by_block(io: &Io, shard: &Shard, call: Call, hashes: &[u64]) -> RedisResult<Vec<bool>> {
    // Sorted, repeats of a key fall in one request, in their order, so only the first is new
    // however the requests overtake each other.
    let mut sorted: Vec<(u64, usize)> = hashes.iter().copied().zip(0..).collect();
    sorted.sort_unstable();
    let header = shard.header();
    let rounds = header.shape().rounds + header.next.map_or(0, |next| next.rounds);
    let keys_a_request = BLOCKS_A_REQUEST / rounds as usize;
    let (mut parts, mut rest) = (Vec::new(), &sorted[..]);
    while let Some(&(last, _)) = rest[..rest.len().min(keys_a_request)].last() {
        let part;
        (part, rest) = rest.split_at(rest.partition_point(|&(hash, _)| hash <= last));
        parts.push(part);
    }
    let parts = &parts;
    let replies = join(parts.len(), PARTS_AT_ONCE, |index| {
        shard.attempt(io, move |header| request(io, shard, header, call, parts[index]))
    });
    let mut answers = vec![false; if call == Call::Update { 0 } else { hashes.len() }];
    for (&(_, place), answer) in sorted.iter().zip(replies.await?.into_iter().flatten()) {
        answers[place] = answer;
    }
    Ok(answers)
}

async fn request(
    io: &Io,
    shard: &Shard,
    header: Header,
    call: Call,
    keys: &[(u64, usize)],
) -> Result<Vec<bool>, Fault> {
    let hashes: Vec<_> = keys.iter().map(|&(hash, _)| hash).collect();
    let (place, touched) = (&shard.place, Touched::by(&hashes, header.shape()));
    let blocks = if call == Call::Contains {
        READ.run(io, &place.key, &[&header.bytes, &touched.ranges()]).await?
    } else {
        let mut pieces = vec![touched.ranges(), touched.bits()];
        if let Some(next) = header.next {
            let staged = Touched::by(&hashes, next);
            pieces.extend([place.suffixes.staging.clone(), staged.ranges(), staged.bits()]);
        }
        let pieces: Vec<&[u8]> = pieces.iter().map(Vec::as_slice).collect();
        place.write(io, &header, call == Call::Add, &pieces).await?
    };
    if call == Call::Update {
        return Ok(Vec::new());
    }
    if blocks.len() != touched.len() {
        return Err(RedisError::BadReply.into());
    }
    Ok(if call == Call::Add { touched.new_in(blocks) } else { touched.found_in(&blocks).collect() })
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
    let mut filter = shard_alone(&header)?;
    bitmaps::download(io, &shard.place, &header, filter.body.single_mut()?.bytes_mut()).await?;
    Ok(filter.contains_many(as_keys(hashes)))
}

async fn update_in_bulk(
    io: &Io,
    shard: &Shard,
    header: Header,
    hashes: &[u64],
) -> Result<Vec<bool>, Fault> {
    // A staging key may have another shape, which rules out sending both in one piece.
    if header.next.is_some_and(|next| next != header.shape()) {
        return Ok(by_block(io, shard, Call::Update, hashes).await?);
    }
    let mut filter = shard_alone(&header)?;
    filter.update(as_keys(hashes));
    bitmaps::upload(io, &shard.place, &header, Bits::of_shard(filter.body.single()?, 0)).await?;
    Ok(Vec::new())
}
