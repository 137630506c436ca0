//! Refuses a call on Redis that Wasm has no room for, since an allocation that failed half way
//! would trap. The sizes are generous estimates of what core's operations hold at once.

use bloomwire::{Kind, Params};
use wasm_bindgen::prelude::*;

use crate::error::{Result, Thrown};
use crate::filter::has_room;

/// A key's hash, its place in a shard's share and its answer.
const BYTES_A_KEY: u64 = 32;
/// Core moves the bitmap for a batch only if it has at most this much for each place that a key touches.
const BITMAP_A_PROBE: u64 = 256;
/// The most of a bitmap that one step moves.
const STEP: u64 = 16 << 20;
const PAGE: usize = 64 << 10;

#[wasm_bindgen(js_name = checkRoom)]
pub fn for_keys(count: usize) -> Result<()> {
    check(count as u64 * BYTES_A_KEY)
}

/// For a batch that may move the bitmap instead of its keys.
pub fn for_bulk(params: &Params, count: usize) -> Result<()> {
    if params.kind() != Kind::Fixed {
        // Its size may be news to us, so the allocator sees to it layer by layer.
        return for_keys(count);
    }
    let probes = if params.is_native() { params.shape().rounds } else { params.hashes() };
    let bitmap = params.bitmap_len().min(count as u64 * u64::from(probes) * BITMAP_A_PROBE);
    check(count as u64 * BYTES_A_KEY + bitmap + in_flight(bitmap))
}

/// For moving a bitmap that is in memory already.
pub fn for_transfer(params: &Params) -> Result<()> {
    check(in_flight(params.bitmap_len()))
}

/// For making a bitmap and moving it.
pub fn for_bitmap(params: &Params) -> Result<()> {
    check(params.bitmap_len() + in_flight(params.bitmap_len()))
}

/// For sending this many bytes in one request.
pub fn for_message(len: usize) -> Result<()> {
    check(len as u64 + in_flight(len as u64))
}

/// A part is held as it is made, as a request and as a reply.
pub fn in_flight(bitmap: u64) -> u64 {
    3 * bitmap.min(STEP)
}

fn check(bytes: u64) -> Result<()> {
    let bytes = usize::try_from(bytes).unwrap_or(usize::MAX);
    // Each growth of the memory can start a full garbage collection, and a burst of calls would
    // grow it page by page. Asking for more than is needed makes it grow in a few large steps.
    let ample = (core::arch::wasm32::memory_size(0) / 2 * PAGE).min(64 << 20);
    if (bytes < ample && has_room(ample)) || has_room(bytes) {
        return Ok(());
    }
    let message = "Wasm has no room for this call: free a filter, or ask for fewer keys";
    Err(Thrown::new("OutOfMemory", message))
}
