//! Guava's `writeTo` form: a strategy, the number of hashes, a count of words, and the words.

use alloc::vec::Vec;

use super::{Funnel, Scheme};
use crate::trailer::{MAGIC, what_it_is_instead};
use crate::{BloomFilter, Damage, Error, Params, Result};

const HEADER_LEN: usize = 6;

impl BloomFilter {
    /// Reads what Guava's `writeTo` wrote. The data does not record the funnel, and a wrong one
    /// misses every key. Nor has it a checksum.
    pub fn from_guava(data: &[u8], funnel: Funnel) -> Result<Self> {
        let refused = |cause| Error::from(Damage::Guava(cause));
        let Some((&[strategy @ 0..2, hashes, a, b, c, d], words)) = data.split_first_chunk() else {
            return Err(refused(what_else(data)));
        };
        let count = u64::from(u32::from_be_bytes([a, b, c, d]));
        if data.ends_with(&MAGIC) && words.len() as u64 != 8 * count {
            return Err(refused(what_else(data)));
        }
        let scheme = if strategy == 0 { Scheme::Guava32(funnel) } else { Scheme::Guava(funnel) };
        let params = Params::inferred(scheme, 64 * count, hashes.into())
            .map_err(|_| refused("its header has an impossible size or number of hashes"))?;
        let (found, expected) = (words.len() as u64, 8 * count);
        if found != expected {
            return Err(Damage::Length { found, expected }.into());
        }
        Self::from_bitmap(words, params, false)
    }
}

impl<Access> BloomFilter<Access> {
    /// What Guava's `readFrom` reads, for a filter with Guava's scheme.
    pub fn to_guava(&self) -> Result<Vec<u8>> {
        let mut data = crate::stored::zeroed_bytes(self.params().guava_len()?)?;
        self.to_guava_into(&mut data)?;
        Ok(data)
    }

    /// Writes Guava's form into `out`, which must be [`Params::guava_len`] bytes long.
    pub fn to_guava_into(&self, out: &mut [u8]) -> Result<()> {
        let params = self.params();
        Error::unless_output_fits(out.len(), params.guava_len()? as usize)?;
        out[0] = matches!(params.scheme(), Scheme::Guava(_)).into();
        out[1] = params.hashes() as u8;
        out[2..HEADER_LEN].copy_from_slice(&((params.bits() / 64) as u32).to_be_bytes());
        self.bitmap_into(&mut out[HEADER_LEN..])
    }
}

impl Params {
    /// The length of Guava's form in bytes.
    pub fn guava_len(&self) -> Result<u64> {
        match self.scheme() {
            Scheme::Guava(_) | Scheme::Guava32(_) => Ok(HEADER_LEN as u64 + self.bitmap_len()),
            _ => Err(Error::NotApplicable("only a filter with Guava's scheme has Guava's form")),
        }
    }
}

fn what_else(data: &[u8]) -> &'static str {
    match what_it_is_instead(&data[..data.len().min(64)]) {
        _ if data.ends_with(&MAGIC) => "it is a Bloomwire filter, so load it as one",
        _ if data.starts_with(&[0xAC, 0xED]) => "it is a serialized Java object; use `writeTo`",
        Damage::Empty => "the data is empty",
        Damage::Gzip => "the data is gzip-compressed, so decompress it first",
        Damage::Markup => "the data looks like HTML or XML, perhaps an error page",
        Damage::Text => "the data is text",
        _ if data.len() < HEADER_LEN => "it ends inside its header",
        _ => "its first byte is not a known strategy",
    }
}
