//! The stored form: the bitmap, then a trailer that describes and seals it. Layers lie end to end,
//! and each one's checksum is the seed of the next.

use alloc::vec::Vec;

use crate::bitmap::Bitmap;
use crate::hash::xxh3;
use crate::trailer::Trailer;
use crate::{BloomFilter, Damage, Error, Exclusive, Result};

impl<Access> BloomFilter<Access> {
    /// The stored form, which [`from_bytes`](BloomFilter::from_bytes) reads in any language.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        loop {
            let len = self.params().stored_len();
            let mut bytes = zeroed_bytes(len)?;
            match self.to_bytes_into(&mut bytes) {
                // Another thread has made it grow.
                Err(Error::OutputLength { .. }) => {}
                outcome => return outcome.map(|()| bytes),
            }
        }
    }

    /// Writes the stored form into `out`, which must be
    /// [`Params::stored_len`](crate::Params::stored_len) bytes long. That changes as a filter grows.
    pub fn to_bytes_into(&self, mut out: &mut [u8]) -> Result<()> {
        let (mut trailer, tables) = self.body.outline();
        Error::unless_output_fits(out.len(), trailer.params.stored_len() as usize)?;
        let mut seal = 0;
        for table in tables {
            let bitmap;
            (bitmap, out) = out.split_at_mut(table.params().padded_len() as usize);
            table.read(0, bitmap);
            // The seal is of the copy, since other threads may be changing the original.
            seal = xxh3(bitmap, seal);
        }
        self.body.recount(&mut trailer);
        out.copy_from_slice(&trailer.sealed(seal));
        Ok(())
    }
}

pub(crate) fn zeroed_bytes(len: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let len = usize::try_from(len).map_err(|_| Error::OutOfMemory { bytes: len })?;
    crate::batch::append_blank(&mut bytes, len)?;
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
        let (expected, mut seal) = (trailer.seal, 0);
        let body = trailer.into_body(|start, blocks| {
            let mut bitmap = Bitmap::zeroed(blocks)?;
            read_at(start, bitmap.bytes_mut())?;
            seal = xxh3(bitmap.bytes_mut(), seal);
            Ok::<_, E>(bitmap)
        })?;
        if expected.is_some_and(|expected| expected != seal) {
            return Err(Error::from(Damage::BitmapChecksum).into());
        }
        Ok(Self { body, access: Exclusive })
    }

    /// Gives `write` the stored form piece by piece, with no copy.
    pub fn write_pieces<E>(&self, mut write: impl FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {
        let ((trailer, tables), mut seal) = (self.body.outline(), 0);
        for table in tables {
            // SAFETY: every write to a filter with one owner needs `&mut self`.
            let bitmap = unsafe { table.bitmap().bytes() };
            seal = xxh3(bitmap, seal);
            write(bitmap)?;
        }
        write(&trailer.sealed(seal))
    }
}
