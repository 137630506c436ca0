//! The calls that are made for each key or chunk of keys, as plain exports with no glue.
//!
//! JavaScript leaves keys in [`Scratch`]. A batch is hashed by one call and probed by another,
//! so that `addMany` can see every key before it changes the filter.

use alloc::vec::Vec;
use core::arch::wasm32::{u8x16_bitmask, u8x16_eq, u8x16_splat, v128_load};

use bloomwire::{BloomFilter, KeyRef, hash_key};
use wasm_bindgen::prelude::*;

use crate::error::{Result, Thrown};
use crate::filter::Source;

const CHUNK: usize = 512;
/// A bitmap up to this size is likely to be in the cache already.
const CACHED: u64 = 1 << 20;
const TEXT: usize = 192 << 10;

/// `js/wasm.ts` has the same layout.
#[repr(C, align(64))]
pub struct Scratch {
    /// Integers on the way in, and hashes on the way out.
    words: [u64; CHUNK],
    answers: [bool; CHUNK],
    /// The spare bytes let a scan read whole vectors.
    text: [u8; TEXT + 64],
}

static mut SCRATCH: Scratch =
    Scratch { words: [0; CHUNK], answers: [false; CHUNK], text: [0; TEXT + 64] };

/// Where JavaScript finds the scratch area, which it passes back to the calls that use it.
#[unsafe(no_mangle)] // SAFETY: here and below, no other symbol has the name.
extern "C" fn scratch() -> *mut Scratch {
    &raw mut SCRATCH
}

#[cfg_attr(feature = "full", inline(always))]
#[cfg_attr(not(feature = "full"), inline(never))]
fn hash_bytes(bytes: &[u8], seed: u64) -> u64 {
    hash_key(bytes, seed)
}

#[unsafe(no_mangle)]
extern "C" fn hash_text(scratch: &Scratch, len: usize, seed: u64) -> u64 {
    hash_bytes(&scratch.text[..len], seed)
}

#[unsafe(no_mangle)]
#[cfg_attr(not(feature = "full"), inline(never))]
extern "C" fn hash_integer(bits: u64, signed: bool, seed: u64) -> u64 {
    if signed && (bits as i64) < 0 { hash_key(bits as i64, seed) } else { hash_key(bits, seed) }
}

/// Hashes a key that does not fit in the scratch area.
#[wasm_bindgen(js_name = hashLong)]
pub fn hash_long(len: f64, source: &Source, seed: u64) -> Result<u64> {
    let mut bytes = Vec::new();
    if bytes.try_reserve_exact(len as usize).is_err() {
        return Err(Thrown::new("OutOfMemory", "cannot allocate memory for so long a key"));
    }
    bytes.resize(len as usize, 0);
    source.read(0.0, &mut bytes).map_err(Thrown)?;
    Ok(hash_bytes(&bytes, seed))
}

/// Hashes the keys in `len` bytes of text, with a NUL between each two, and counts them.
#[unsafe(no_mangle)]
extern "C" fn hash_joined(scratch: &mut Scratch, len: usize, seed: u64) -> usize {
    let Scratch { words, text, .. } = scratch;
    text[len] = 0;
    text[len + 1..][..63].fill(1);
    // The ends are found first, in a loop of their own, which mispredicts less.
    let mut count = 0;
    for (index, line) in text[..len + 64].as_chunks::<64>().0.iter().enumerate() {
        let mut ends = nul_bytes(line);
        let found = ends.count_ones() as usize;
        if count + found > CHUNK {
            return count + found;
        }
        for word in &mut words[count..count + found] {
            *word = (64 * index as u32 + ends.trailing_zeros()).into();
            ends &= ends - 1;
        }
        count += found;
    }
    hash_pieces(scratch, count, 1, seed);
    count
}

/// Hashes keys that end at the offsets in the words' low halves, with `gap` bytes between each two.
#[unsafe(no_mangle)]
extern "C" fn hash_pieces(scratch: &mut Scratch, count: usize, gap: usize, seed: u64) {
    let mut start = 0;
    for word in &mut scratch.words[..count] {
        let end = *word as u32 as usize;
        *word = hash_bytes(&scratch.text[start..end], seed);
        start = end + gap;
    }
}

/// A bit for each byte that is 0.
#[inline(always)]
fn nul_bytes(line: &[u8; 64]) -> u64 {
    line.as_chunks::<16>().0.iter().rev().fold(0, |found, bytes| {
        // SAFETY: these are 16 readable bytes, and the load needs no alignment.
        let vector = unsafe { v128_load(bytes.as_ptr().cast()) };
        found << 16 | u64::from(u8x16_bitmask(u8x16_eq(vector, u8x16_splat(0))))
    })
}

/// Hashes words that are safe integers as floats, or else 64-bit integers.
#[unsafe(no_mangle)]
extern "C" fn hash_words(
    scratch: &mut Scratch,
    count: usize,
    floats: bool,
    signed: bool,
    seed: u64,
) {
    for word in &mut scratch.words[..count] {
        let bits = if floats { f64::from_bits(*word) as i64 as u64 } else { *word };
        *word = hash_integer(bits, signed, seed);
    }
}

/// Adds the key and says whether it is new, or without `add` says whether it is present.
#[unsafe(no_mangle)]
#[cfg_attr(not(feature = "full"), inline(never))]
extern "C" fn ask_hash(filter: &mut BloomFilter, add: bool, hash: u64) -> bool {
    let key = KeyRef::Hashed(hash);
    if add { filter.add(key) } else { filter.contains(key) }
}

#[unsafe(no_mangle)]
extern "C" fn ask_text(filter: &mut BloomFilter, add: bool, scratch: &Scratch, len: usize) -> bool {
    ask_hash(filter, add, hash_text(scratch, len, filter.params().shape().seed))
}

#[unsafe(no_mangle)]
extern "C" fn ask_number(filter: &mut BloomFilter, add: bool, number: f64) -> bool {
    ask_hash(filter, add, hash_integer(number as i64 as u64, true, filter.params().shape().seed))
}

#[unsafe(no_mangle)]
extern "C" fn ask_hashes(filter: &mut BloomFilter, add: bool, scratch: &mut Scratch, count: usize) {
    if filter.params().bitmap_len() > CACHED {
        filter.preload(&scratch.words[..count]);
    }
    for (answer, &hash) in scratch.answers.iter_mut().zip(&scratch.words[..count]) {
        *answer = ask_hash(filter, add, hash);
    }
}
