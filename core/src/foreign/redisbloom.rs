//! RedisBloom's `BF.SCANDUMP` form: a header that lists the links, then their bits in chunks.

use alloc::vec::Vec;

use super::{Chain, Layout, Scheme};
use crate::body::Body;
use crate::table::Table;
use crate::trailer::field;
use crate::{BloomFilter, Damage, Error, Exclusive, Params, Result};

const HEADER_LEN: usize = 20;
const LINK_LEN: usize = 53;
/// Sizes that are not rounded to a power of two, and the 64-bit hash.
const MODERN: u32 = 1 | 4;
const NON_SCALING: u32 = 8;

const ANCIENT: &str = "it is from RedisBloom before 2.2, which hashed differently";

impl BloomFilter {
    /// Reads the `(iterator, data)` replies of `BF.SCANDUMP`, in order, with or without the last
    /// one, whose iterator is 0.
    ///
    /// Keys that are added later go to the last link, and no link is appended.
    pub fn from_redisbloom<Data: AsRef<[u8]>>(chunks: &[(u64, Data)]) -> Result<Self> {
        let chunks = match chunks {
            [before @ .., (0, nothing)] if nothing.as_ref().is_empty() => before,
            _ => chunks,
        };
        let [(1, header), chunks @ ..] = chunks else {
            return Err(refused("its first chunk must be the header, whose iterator is 1"));
        };
        let (params, chain) = read_header(header.as_ref())?;
        let mut found = 0;
        for (iterator, data) in chunks {
            found += data.as_ref().len() as u64;
            if *iterator != found + 1 {
                return Err(refused("a chunk is missing, repeated, out of order or cut short"));
            }
        }
        // Only now is the size known to be that of real data, and so safe to allocate.
        if found != params.bitmap_len() {
            return Err(Damage::Length { found, expected: params.bitmap_len() }.into());
        }
        let mut table = Table::zeroed(params)?.with_chain(Some(chain));
        for (iterator, data) in chunks {
            let (end, data) = (*iterator as usize - 1, data.as_ref());
            table.bytes_mut()[end - data.len()..end].copy_from_slice(data);
        }
        Ok(Self { body: Body::Single(table), access: Exclusive })
    }
}

fn refused(cause: &'static str) -> Error {
    Damage::RedisBloom(cause).into()
}

fn read_header(header: &[u8]) -> Result<(Params, Chain)> {
    let (start, links) = header.split_at_checked(HEADER_LEN).unwrap_or((&[0; HEADER_LEN], &[]));
    let [count, options] = [8, 12].map(|at| u32::from_le_bytes(field(start, at)));
    if count == 0 || links.len() as u64 != u64::from(count) * LINK_LEN as u64 {
        // Older headers have no expansion, or links with a narrower capacity.
        let is_older = [(16, 49), (16, 53), (20, 49)]
            .iter()
            .any(|(start, link)| header.len() as u64 == start + u64::from(count) * link);
        return Err(refused(if count > 0 && is_older { ANCIENT } else { "its header is damaged" }));
    }
    let links = links.as_chunks::<LINK_LEN>().0;
    if options & MODERN != MODERN || links.iter().any(|link| link[52] > 0) {
        return Err(refused(ANCIENT));
    }
    if options & !(MODERN | NON_SCALING) != 0 {
        return Err(Error::Unsupported { name: "RedisBloom options", found: options });
    }
    let impossible = || refused("its header has impossible sizes");
    let (mut sizes, mut capacity) = (Vec::new(), 0u64);
    for link in links.iter().take(Layout::MAX_LAYERS as usize) {
        let [bytes, bits, entries] = [0, 8, 44].map(|at| u64::from_le_bytes(field(link, at)));
        if bytes != bits / 8 {
            return Err(impossible());
        }
        sizes.push((bits, u32::from_le_bytes(field(link, 40))));
        capacity = capacity.saturating_add(entries);
    }
    // A scaling filter gives its first link half of the rate that was asked for.
    let share = if options & NON_SCALING == 0 { 0.5 } else { 1.0 };
    let error_rate = (f64::from_le_bytes(field(&links[0], 24)) / share).clamp(0.0, 0.999);
    let chain = Params::of_links(&sizes, capacity, error_rate).ok();
    chain.filter(|_| sizes.len() == links.len()).ok_or_else(impossible)
}

impl Params {
    /// Checks each link's bits and hashes, and joins them.
    pub(crate) fn of_links(
        sizes: &[(u64, u32)],
        capacity: u64,
        error_rate: f64,
    ) -> Result<(Self, Chain)> {
        let plan = |bits, hashes, layers| {
            Self::from_foreign_parts(Scheme::RedisBloom, bits, hashes, layers, capacity, error_rate)
        };
        let (mut total, mut last_hashes) = (0, 0);
        for &(bits, hashes) in sizes {
            (total, last_hashes) = (total + plan(bits, hashes, 1)?.bits(), hashes);
        }
        let params = plan(total, last_hashes, sizes.len() as u32)?;
        Ok((params, Chain::new(Scheme::RedisBloom, sizes.iter().copied())))
    }
}
