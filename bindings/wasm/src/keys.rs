//! The calls that are made for each key or chunk of keys, as plain exports with no glue.
//!
//! JavaScript leaves keys in [`Scratch`]. A batch is hashed by one call and probed by another,
//! so that `addMany` can see every key before it changes the filter.

use bloomwire::{BloomFilter, KeyRef, hash_key};
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::filter::Source;
use crate::utf16::{Text, Utf16};

const CHUNK: usize = 512;
/// A bitmap up to this size is likely to be in the cache already.
const CACHED: u64 = 1 << 20;
/// A native filter takes every key, unless it cannot grow.
const NO_ROOM: u8 = 2;

/// `js/wasm.ts` has the same layout.
#[repr(C, align(64))]
pub struct Scratch {
    /// Integers on the way in, and hashes or digests on the way out.
    pub words: [u64; 2 * CHUNK],
    pub answers: [bool; CHUNK],
    pub text: Text,
    utf16: Utf16,
}

static mut SCRATCH: Scratch =
    Scratch { words: [0; _], answers: [false; CHUNK], text: [0; _], utf16: Utf16::EMPTY };

/// Where JavaScript finds the scratch area, which it passes back to the calls that use it.
#[unsafe(no_mangle)] // SAFETY: here and below, no other symbol has the name.
pub extern "C" fn scratch() -> *mut Scratch {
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
extern "C" fn hash_integer(bits: u64, signed: bool, seed: u64) -> u64 {
    hash_bits(bits, signed, seed)
}

#[cfg_attr(feature = "full", inline(always))]
#[cfg_attr(not(feature = "full"), inline(never))]
fn hash_bits(bits: u64, signed: bool, seed: u64) -> u64 {
    if signed && (bits as i64) < 0 { hash_key(bits as i64, seed) } else { hash_key(bits, seed) }
}

/// Hashes a key that does not fit in the scratch area.
#[wasm_bindgen(js_name = hashLong)]
pub fn hash_long(len: f64, source: &Source, seed: u64) -> Result<u64> {
    Ok(hash_bytes(&source.to_vec(0, len)?, seed))
}

/// Hashes the keys in the text, which end at the offsets in the words' low halves.
#[unsafe(no_mangle)]
extern "C" fn hash_pieces(scratch: &mut Scratch, count: usize, seed: u64) {
    let mut start = 0;
    for word in &mut scratch.words[..count] {
        let end = *word as u32 as usize;
        *word = hash_bytes(&scratch.text[start..end], seed);
        start = end;
    }
}

/// Turns `len` units, and the ends of `count` keys in them, into what [`hash_pieces`] takes.
/// Gives the length in bytes, or -1 if a key has a lone surrogate.
#[unsafe(no_mangle)]
extern "C" fn encode_units(scratch: &mut Scratch, len: usize, count: usize) -> isize {
    if !scratch.utf16.encode(len, &mut scratch.text) {
        return -1;
    }
    let mut last = 0;
    for word in &mut scratch.words[..count] {
        let Some(end) = scratch.utf16.byte_offset(*word as u32 as usize) else { return -1 };
        (*word, last) = (end as u64, end);
    }
    last as isize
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
        *word = hash_bits(bits, signed, seed);
    }
}

/// Adds the key and says whether it is new, or without `add` says whether it is present. That is
/// 0 or 1, or else [`NO_ROOM`].
#[unsafe(no_mangle)]
#[cfg_attr(not(feature = "full"), inline(never))]
extern "C" fn ask_hash(filter: &mut BloomFilter, add: bool, hash: u64) -> u8 {
    ask(filter, add, hash)
}

#[inline(always)]
fn ask(filter: &mut BloomFilter, add: bool, hash: u64) -> u8 {
    let key = KeyRef::Hashed(hash);
    // Unlike `add` and `contains`, these are always inlined into the loops over a batch.
    let answer = if add { filter.try_add(key) } else { filter.try_contains(key) };
    answer.map_or(NO_ROOM, u8::from)
}

#[unsafe(no_mangle)]
extern "C" fn ask_text(filter: &mut BloomFilter, add: bool, scratch: &Scratch, len: usize) -> u8 {
    ask_hash(filter, add, hash_text(scratch, len, filter.params().shape().seed))
}

#[unsafe(no_mangle)]
extern "C" fn ask_number(filter: &mut BloomFilter, add: bool, number: f64) -> u8 {
    ask_hash(filter, add, hash_bits(number as i64 as u64, true, filter.params().shape().seed))
}

/// For a fixed filter, which never fails.
#[unsafe(no_mangle)]
extern "C" fn ask_hashes(filter: &mut BloomFilter, add: bool, scratch: &mut Scratch, count: usize) {
    if filter.params().bitmap_len() > CACHED {
        filter.preload(&scratch.words[..count]);
    }
    let pairs = scratch.answers.iter_mut().zip(scratch.words[..count].iter().copied());
    if add {
        for (answer, hash) in pairs {
            *answer = ask(filter, true, hash) != 0;
        }
    } else {
        for (answer, hash) in pairs {
            *answer = ask(filter, false, hash) != 0;
        }
    }
}
