//! Whole shards, in chunks that each check the trailer and hold the server only briefly.

use alloc::{vec, vec::Vec};
use core::{iter::once, ops::Range};

use spin::Mutex;

use super::RedisError;
use super::error::Fault;
use super::header::Header;
use super::join::{PARTS_AT_ONCE, join};
use super::operation::Io;
use super::scripts::{READ, command, decimal, ranges};
use super::shard::Place;
use crate::scheme::BLOCK_BYTES;
use crate::table::Table;

/// Small enough for the server to OR in Lua, when it must, in about 10 ms.
pub(super) const CHUNK: u64 = 256 << 10;
pub(super) const COUNTING_CHUNK: u64 = 8 << 20;

/// A shard's part of a filter in memory.
#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    table: &'a Table,
    first_block: u64,
}

impl<'a> Bits<'a> {
    pub fn of_shard(table: &'a Table, index: usize) -> Self {
        Self { table, first_block: index as u64 * table.params().shape().blocks }
    }

    pub fn read(&self, Range { start, end }: Range<u64>) -> Vec<u8> {
        let mut bytes = vec![0; (end - start) as usize];
        self.table.read((self.first_block + start / BLOCK_BYTES) as usize, &mut bytes);
        bytes
    }
}

pub(super) async fn in_chunks<T, F>(
    len: u64,
    size: u64,
    each: impl Fn(Range<u64>) -> F,
) -> Result<Vec<T>, Fault>
where
    F: Future<Output = Result<T, Fault>>,
{
    let chunk = |index: usize| each(index as u64 * size..len.min((index as u64 + 1) * size));
    join(len.div_ceil(size) as usize, PARTS_AT_ONCE, chunk).await
}

/// Fills `out` with what `read` gives for each of its chunks.
pub(super) async fn gather<F>(out: &mut [u8], read: impl Fn(Range<u64>) -> F) -> Result<(), Fault>
where
    F: Future<Output = Result<Vec<u8>, Fault>>,
{
    let (len, out, read) = (out.len() as u64, &Mutex::new(out), &read);
    let each = |Range { start, end }| async move {
        let bytes = read(start..end).await?;
        if bytes.len() as u64 != end - start {
            return Err(RedisError::BadReply.into());
        }
        out.lock()[start as usize..end as usize].copy_from_slice(&bytes);
        Ok(())
    };
    in_chunks(len, CHUNK, each).await.map(drop)
}

pub(super) async fn download(
    io: &Io,
    place: &Place,
    header: &Header,
    out: &mut [u8],
) -> Result<(), Fault> {
    let read = |Range { start, end }| async move {
        READ.run(io, &place.key, &[&header.bytes, &ranges(once(start), end - start)]).await
    };
    gather(out, read).await
}

/// ORs `bits` into the shard, and into its staging key if it has one, which must be of its shape.
pub(super) async fn upload(
    io: &Io,
    place: &Place,
    header: &Header,
    bits: Bits<'_>,
) -> Result<(), Fault> {
    let each = |Range { start, end }| async move {
        let bytes = bits.read(start..end);
        // The first always goes, so that even an empty filter finds out about a lost key.
        if start > 0 && bytes.iter().all(|&byte| byte == 0) {
            return Ok(());
        }
        let range = ranges(once(start), end - start);
        let pieces: [&[u8]; 5] = [&range, &bytes, &place.suffixes.staging, &range, &bytes];
        let pieces = if header.next.is_some() { &pieces[..] } else { &pieces[..2] };
        place.write(io, header, None, pieces).await.map(drop)
    };
    in_chunks(header.bitmap_len(), CHUNK, each).await.map(drop)
}

pub(super) async fn count_ones(io: &Io, place: &Place, header: &Header) -> Result<u64, Fault> {
    let each = |Range { start, end }: Range<u64>| async move {
        let ones = command(
            io,
            &place.key,
            &header.bytes,
            &[b"BITCOUNT", &decimal(start), &decimal(end - 1)],
        )
        .await?;
        let ones = u64::try_from(ones).ok().filter(|&ones| ones <= 8 * (end - start));
        Ok(ones.ok_or(RedisError::BadReply)?)
    };
    Ok(in_chunks(header.bitmap_len(), COUNTING_CHUNK, each).await?.into_iter().sum())
}
