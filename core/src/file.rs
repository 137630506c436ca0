//! Saving, loading and mapping files.

use alloc::vec;
use core::hash::Hasher;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use twox_hash::XxHash3_64;

use crate::atomic_file::{replace, require_regular};
use crate::bitmap::{Bitmap, Block};
use crate::trailer::Trailer;
use crate::{BloomFilter, Error, Result, Shared, SharedFilter};

/// Few enough to stay in cache between the copy, the seal and the write.
const BYTES_A_WRITE: usize = 256 << 10;

impl<Access> BloomFilter<Access> {
    /// Writes the stored form to `path`, atomically and durably: readers, and whoever looks
    /// after a crash, find either the old file or the whole new one.
    ///
    /// A new file gets the usual permissions, one that is replaced keeps its own, and a symbolic
    /// link is followed.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        replace(path, |file| self.write_to(file)).map_err(failed_to("write", path))
    }

    /// Writes the stored form to a stream, without building it in memory.
    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        let ((mut trailer, tables), mut seal) = (self.body.outline(), 0);
        let mut buffer = vec![0; trailer.params.padded_len().min(BYTES_A_WRITE as u64) as usize];
        for table in tables {
            let (len, mut hasher) =
                (table.params().padded_len() as usize, XxHash3_64::with_seed(seal));
            for start in (0..len).step_by(BYTES_A_WRITE) {
                let piece = &mut buffer[..(len - start).min(BYTES_A_WRITE)];
                table.read(start / size_of::<Block>(), piece);
                hasher.write(piece);
                out.write_all(piece)?;
            }
            seal = hasher.finish();
        }
        self.body.recount(&mut trailer);
        out.write_all(&trailer.sealed(seal))
    }
}

impl BloomFilter {
    /// Reads a saved filter straight into its own memory, and verifies its checksums.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (file, len) = open(path)?;
        Self::read_stored(len, reader(&file, path))
    }

    /// Maps a saved filter read-only, in constant time. Processes that map one file share its
    /// memory.
    ///
    /// Only the trailer is verified. The file must not be changed in place while it is mapped,
    /// or lookups give wrong answers or die of `SIGBUS`. Replace it by a rename, as
    /// [`save`](Self::save) does, and the mapping keeps the old contents.
    pub fn mmap(path: impl AsRef<Path>) -> Result<SharedFilter> {
        let path = path.as_ref();
        let (file, len) = open(path)?;
        let body = Trailer::read(len, &mut reader(&file, path))?.into_body(|start, blocks| {
            let bytes = blocks * size_of::<Block>() as u64;
            let len = usize::try_from(bytes).map_err(|_| Error::OutOfMemory { bytes })?;
            let mapping =
                memmap2::MmapOptions::new().offset(start).len(len).map_raw_read_only(&file);
            Ok::<_, Error>(Bitmap::within(
                mapping.map_err(failed_to("map", path))?,
                0,
                blocks as usize,
            ))
        })?;
        Ok(BloomFilter { body, access: Shared { locks: None } })
    }
}

fn failed_to(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Io { action, path: path.to_path_buf(), cause }
}

fn open(path: &Path) -> Result<(File, u64)> {
    let open = || {
        // Checked before opening, which would block on a named pipe.
        require_regular(&fs::metadata(path)?)?;
        let file = File::open(path)?;
        let len = file.metadata()?.len();
        Ok((file, len))
    };
    open().map_err(failed_to("read", path))
}

fn reader(mut file: &File, path: &Path) -> impl FnMut(u64, &mut [u8]) -> Result<()> {
    move |start, out| {
        let read = file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(out));
        read.map_err(failed_to("read", path))
    }
}
