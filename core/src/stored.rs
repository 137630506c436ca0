//! The stored form: the bitmap, then a trailer that describes and seals it.

use alloc::vec::Vec;

use crate::bitmap::Bitmap;
use crate::hash::xxh3;
use crate::trailer::Trailer;
use crate::{BloomFilter, Damage, Error, Exclusive, Result};

impl<Access> BloomFilter<Access> {
    /// The stored form, which [`from_bytes`](BloomFilter::from_bytes) reads in any language.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = zeroed_bytes(self.params().stored_len())?;
        self.to_bytes_into(&mut bytes)?;
        Ok(bytes)
    }

    /// Writes the stored form into `out`, which must be
    /// [`Params::stored_len`](crate::Params::stored_len) bytes long.
    pub fn to_bytes_into(&self, out: &mut [u8]) -> Result<()> {
        Error::unless_output_fits(out.len(), self.params().stored_len() as usize)?;
        let (bitmap, trailer) = out.split_at_mut(self.params().padded_len() as usize);
        self.table.read(0, bitmap);
        // The seal is of the copy, since other threads may be changing the original.
        trailer.copy_from_slice(&self.sealed_trailer(xxh3(bitmap, 0)));
        Ok(())
    }

    pub(crate) fn sealed_trailer(&self, seal: u64) -> Vec<u8> {
        let trailer = Trailer::new(*self.params(), Some(seal));
        #[cfg(feature = "foreign")]
        let trailer = Trailer { chain: self.table.chain().cloned(), ..trailer };
        trailer.encode()
    }
}

pub(crate) fn zeroed_bytes(len: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(len as usize).map_err(|_| Error::OutOfMemory { bytes: len })?;
    bytes.resize(len as usize, 0);
    Ok(bytes)
}

impl BloomFilter {
    /// Reads the stored form, and verifies its checksums.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read_stored(bytes.len() as u64, |start, out| {
            out.copy_from_slice(&bytes[start as usize..][..out.len()]);
            Ok(())
        })
    }

    /// [`from_bytes`](Self::from_bytes) for `len` bytes that lie elsewhere, with no second copy.
    /// `read_at(start, out)` must fill `out`, and is never asked for bytes past `len`.
    pub fn read_stored<E: From<Error>>(
        len: u64,
        mut read_at: impl FnMut(u64, &mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let trailer = Trailer::read(len, &mut read_at)?;
        let mut bitmap = Bitmap::zeroed(trailer.params.shape().total_blocks())?;
        read_at(0, bitmap.bytes_mut())?;
        if trailer.seal.is_some_and(|seal| seal != xxh3(bitmap.bytes_mut(), 0)) {
            return Err(Error::from(Damage::BitmapChecksum).into());
        }
        Ok(Self { table: trailer.into_table(bitmap), access: Exclusive })
    }

    /// What follows [`bitmap`](Self::bitmap) in the stored form, to send both without a copy.
    pub fn trailer(&self) -> impl AsRef<[u8]> + use<> {
        // SAFETY: every write to a filter with one owner needs `&mut self`.
        let padded = unsafe { self.table.bitmap().bytes() };
        let trailer = self.sealed_trailer(xxh3(padded, 0));
        #[cfg(feature = "foreign")]
        let trailer = [&padded[self.bitmap().len()..], &trailer].concat();
        trailer
    }
}
