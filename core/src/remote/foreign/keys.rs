//! Adding and checking keys: bit by bit, or through the whole bitmap if that is cheaper.

use alloc::vec::Vec;

use super::bitmap;
use super::state::{Belief, State};
use crate::foreign::Digest;
use crate::remote::error::Fault;
use crate::remote::keys::{Call, MIN_KEYS_IN_BULK, set_sample_aside};
use crate::remote::operation::Io;
use crate::remote::repeats::{Parts, once_each};
use crate::remote::scripts::{Script, Words, script};
use crate::remote::{RedisError, RedisResult};
use crate::{BloomFilter, KeyRef, Params};

static BITS: Script = script!("expiry", "foreign/config", "foreign/guard", "foreign/bits");

/// Setting one takes four arguments, and Lua passes fewer than 8,000.
const BITS_A_REQUEST: usize = 1920;
const _: () = assert!(Params::MAX_HASHES as usize <= BITS_A_REQUEST);

/// Moving this many bytes in bulk costs about as much as naming one bit.
const BULK_ADVANTAGE: u64 = 128;

/// Gives an answer for each digest, though not always for [`Call::Update`].
pub(super) async fn run(
    io: &Io,
    state: &State,
    call: Call,
    digests: &[Digest],
) -> RedisResult<Vec<bool>> {
    let bits = digests.len() as u64 * u64::from(state.params.hashes());
    let in_bulk =
        digests.len() >= MIN_KEYS_IN_BULK && bits * BULK_ADVANTAGE >= state.params.bitmap_len();
    let keys = digests.iter().copied().map(KeyRef::Digest);
    match call {
        Call::Contains if in_bulk => {
            Ok(bitmap::download(io, state).await?.try_contains_many(keys)?)
        }
        Call::Update if in_bulk => {
            let mut filter = BloomFilter::with_params(state.params)?;
            let (most, sample) = set_sample_aside(digests);
            filter.try_update(most.into_iter().map(KeyRef::Digest))?;
            bitmap::upload(io, state, filter.body.single()?).await?;
            by_bit(io, state, call, &sample).await
        }
        _ => by_bit(io, state, call, digests).await,
    }
}

async fn by_bit(io: &Io, state: &State, call: Call, digests: &[Digest]) -> RedisResult<Vec<bool>> {
    let send = |digests: Vec<Digest>| async move {
        let offsets: Vec<_> =
            digests.into_iter().flat_map(|digest| state.chain.offsets(digest)).collect();
        state.attempt(io, |belief| request(io, state, belief, call, &offsets)).await
    };
    once_each(digests, call, Parts::of(BITS_A_REQUEST / state.params.hashes() as usize), send).await
}

/// Says of each key whether all its bits were set.
async fn request(
    io: &Io,
    state: &State,
    belief: Belief,
    call: Call,
    offsets: &[u64],
) -> Result<Vec<bool>, Fault> {
    let writes = call != Call::Contains;
    let mut words = Words::with_capacity(2 * offsets.len());
    for &offset in offsets {
        words.push(if writes { b"SET" } else { b"GET" }).push(b"u1").push_number(offset);
        if writes {
            words.push(b"1");
        }
    }
    let command: &[u8] = if writes { b"BITFIELD" } else { b"BITFIELD_RO" };
    let bits = BITS.run(io, &state.key, &[&belief.packed(), command, &words.finish()]).await?;
    if bits.len() != offsets.len() || bits.iter().any(|&bit| bit > 1) {
        return Err(RedisError::BadReply.into());
    }
    let set = offsets.iter().zip(&bits).filter(|&(_, &bit)| writes || bit == 1);
    state.learn(&belief, set.map(|(&offset, _)| offset));
    if let Some(new) = bits.iter().rposition(|&bit| writes && bit == 0) {
        state.learn_newest(&belief, offsets[new]);
    }
    Ok(bits.chunks(state.params.hashes() as usize).map(|bits| !bits.contains(&0)).collect())
}
