//! Sending a whole bitmap to a staging key that only one caller knows.

use alloc::{vec, vec::Vec};

use super::Options;
use super::error::Fault;
use super::operation::Io;
use super::scripts::{Script, decimal, milliseconds, script};
use crate::scheme::BLOCK_BYTES;
use crate::table::Table;

static UPLOAD: Script = script!("upload");

const PIECE: usize = 512 << 10;

/// The key is `name` and `suffix`, and expires with its lease unless it is renamed. The leases of
/// the `finished` suffixes are kept up meanwhile.
pub(super) async fn upload(
    io: &Io,
    name: &[u8],
    suffix: &[u8],
    finished: &[Vec<u8>],
    table: &Table,
    options: Options,
) -> Result<(), Fault> {
    let len = table.params().bitmap_len();
    let lease = milliseconds(options.lease.unwrap_or(Options::DEFAULT_LEASE));
    for start in (0..len).step_by(PIECE) {
        let mut bytes = vec![0; PIECE.min((len - start) as usize)];
        table.read((start / BLOCK_BYTES) as usize, &mut bytes);
        let piece: [&[u8]; 5] = [suffix, &lease, &decimal(len - 1), &decimal(start), &bytes];
        let arguments: Vec<_> =
            piece.into_iter().chain(finished.iter().map(Vec::as_slice)).collect();
        UPLOAD.run(io, name, &arguments).await?;
    }
    Ok(())
}

/// If this fails too, the key still expires.
pub(super) async fn discard(io: &Io, name: &[u8], suffix: &[u8]) {
    let _ = UPLOAD.run(io, name, &[suffix]).await;
}
