//! A whole foreign bitmap, in chunks. It may end early, since its owner grows it lazily.

use alloc::vec;
use core::{iter::once, ops::Range};

use spin::Mutex;

use super::state::{Belief, State};
use crate::BloomFilter;
use crate::remote::bitmaps::{CHUNK, COUNTING_CHUNK, in_chunks};
use crate::remote::error::Fault;
use crate::remote::operation::Io;
use crate::remote::scripts::{Script, decimal, integer, ranges, script};
use crate::remote::{RedisError, RedisResult};
use crate::scheme::BLOCK_BYTES;
use crate::table::Table;

static READ: Script = script!("expiry", "foreign/config", "foreign/guard", "blocks", "read");
static MERGE: Script =
    script!("expiry", "foreign/config", "foreign/guard", "union", "foreign/merge");
static COMMAND: Script = script!("expiry", "foreign/config", "foreign/guard", "command");

pub(super) async fn download(io: &Io, state: &State) -> RedisResult<BloomFilter> {
    let call = |belief: Belief| async move {
        let mut filter = BloomFilter::with_params(state.params)?;
        let (out, belief) = (&Mutex::new(filter.body.single_mut()?.bytes_mut()), &belief);
        let each = |Range { start, end }| async move {
            let range = ranges(once(start), end - start);
            let bytes = READ.run(io, &state.key, &[&belief.packed(), &range]).await?;
            if bytes.len() as u64 > end - start {
                return Err(RedisError::BadReply.into());
            }
            out.lock()[start as usize..][..bytes.len()].copy_from_slice(&bytes);
            state.learn(belief, set_bits(start, &bytes));
            Ok(())
        };
        in_chunks(state.params.bitmap_len(), CHUNK, each).await?;
        Ok(filter)
    };
    state.attempt(io, call).await
}

/// ORs in `table`, and grows the bitmap no further than `SETBIT` would.
pub(super) async fn upload(io: &Io, state: &State, table: &Table) -> RedisResult<()> {
    let call = |belief: Belief| async move {
        let belief = &belief;
        let each = |Range { start, end }: Range<u64>| async move {
            let mut bytes = vec![0; (end - start).next_multiple_of(BLOCK_BYTES) as usize];
            table.read((start / BLOCK_BYTES) as usize, &mut bytes[..(end - start) as usize]);
            let Some(last) = bytes.iter().rposition(|&byte| byte != 0) else {
                // So that even an empty filter finds out about a lost key.
                return if start == 0 {
                    count(io, state, belief, 0..1).await.map(drop)
                } else {
                    Ok(())
                };
            };
            let ([left, right], last) = (&state.suffixes.scratch, decimal(start + last as u64));
            let arguments = [&belief.packed()[..], left, right, &decimal(start), &last, &bytes];
            MERGE.run(io, &state.key, &arguments).await?;
            state.learn(belief, set_bits(start, &bytes));
            Ok(())
        };
        in_chunks(state.params.bitmap_len(), CHUNK, each).await.map(drop)
    };
    state.attempt(io, call).await
}

pub(super) async fn count_ones(io: &Io, state: &State) -> RedisResult<u64> {
    let call = |belief: Belief| async move {
        let each = |range| count(io, state, &belief, range);
        Ok(in_chunks(state.params.bitmap_len(), COUNTING_CHUNK, each).await?.into_iter().sum())
    };
    state.attempt(io, call).await
}

async fn count(io: &Io, state: &State, belief: &Belief, bytes: Range<u64>) -> Result<u64, Fault> {
    let [first, last] = [bytes.start, bytes.end - 1].map(decimal);
    let reply =
        COMMAND.run(io, &state.key, &[&belief.packed(), b"BITCOUNT", &first, &last]).await?;
    let ones = u64::try_from(integer(reply)?).ok();
    Ok(ones.filter(|&ones| ones <= 8 * (bytes.end - bytes.start)).ok_or(RedisError::BadReply)?)
}

/// One bit of each byte that has any.
fn set_bits(start: u64, bytes: &[u8]) -> impl Iterator<Item = u64> {
    let used = (start..).zip(bytes).filter(|(_, byte)| **byte != 0);
    used.map(|(at, byte)| 8 * at + u64::from(byte.leading_zeros()))
}
