//! Keys under a foreign scheme, each of which becomes a digest of two words in the scratch area.
//!
//! A scheme may refuse a key. The calls on the scratch area only say that it did, and JavaScript
//! then learns why from [`digest_bytes`].

use alloc::{boxed::Box, vec::Vec};

use bloomwire::{KeyRef, Params, Scheme, append_wtf8};
use wasm_bindgen::prelude::*;

use crate::error::{BloomwireError, Result, Thrown};
use crate::filter::{Filter, Source};
use crate::keys::{Scratch, scratch};

/// A digest depends on the scheme alone, so any size will do.
fn digest<'a>(scheme: u16, keys: impl Iterator<Item = KeyRef<'a>>) -> bloomwire::Result<Vec<u64>> {
    let params = Params::from_foreign_parts(Scheme::from_code(scheme)?, 64, 1, 1, 1, 0.5)?;
    let mut words = Vec::with_capacity(2 * keys.size_hint().0);
    params.hash_keys(keys, &mut words)?;
    Ok(words)
}

fn leave(scratch: &mut Scratch, digests: bloomwire::Result<Vec<u64>>) -> bool {
    digests.map(|words| scratch.words[..words.len()].copy_from_slice(&words)).is_ok()
}

/// The keys in the text, which end at the offsets in the words' low halves.
pub fn pieces(scratch: &Scratch, count: usize) -> impl Iterator<Item = KeyRef<'_>> {
    let mut start = 0;
    scratch.words[..count].iter().map(move |&word| {
        let end = word as u32 as usize;
        KeyRef::Bytes(&scratch.text[core::mem::replace(&mut start, end)..end])
    })
}

/// The counterpart of `hash_pieces`.
#[unsafe(no_mangle)] // SAFETY: here and below, no other symbol has the name.
extern "C" fn digest_pieces(scratch: &mut Scratch, count: usize, scheme: u16) -> bool {
    let keys = pieces(scratch, count);
    let digests = digest(scheme, keys);
    leave(scratch, digests)
}

/// The counterpart of `hash_words`.
#[unsafe(no_mangle)]
extern "C" fn digest_words(
    scratch: &mut Scratch,
    count: usize,
    floats: bool,
    signed: bool,
    scheme: u16,
) -> bool {
    let keys = scratch.words[..count].iter().map(|&word| match (floats, signed) {
        (true, _) => KeyRef::Signed(f64::from_bits(word) as i64),
        (false, true) => KeyRef::Signed(word as i64),
        (false, false) => KeyRef::Unsigned(word),
    });
    let digests = digest(scheme, keys);
    leave(scratch, digests)
}

/// The digest of a key of any length, or why the scheme refuses it.
#[wasm_bindgen(js_name = digestBytes)]
pub fn digest_bytes(len: f64, source: &Source, scheme: u16) -> Result<Box<[u64]>> {
    Ok(digest(scheme, [KeyRef::Bytes(&source.to_vec(0, len)?)].into_iter())?.into())
}

#[wasm_bindgen(js_name = keepsSurrogates)]
pub fn keeps_surrogates(scheme: u16) -> Result<bool> {
    Ok(Scheme::from_code(scheme)?.keeps_surrogates())
}

#[wasm_bindgen(js_name = toWtf8)]
pub fn to_wtf8(units: &[u16]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(3 * units.len());
    append_wtf8(units.iter().copied(), &mut bytes);
    bytes
}

#[wasm_bindgen]
impl Filter {
    /// The counterpart of `ask_hashes`. It gives the error, since a `Result` would cross through
    /// memory, at a tenth of a call's time.
    #[wasm_bindgen(js_name = askDigests)]
    pub fn ask_digests(&mut self, add: bool, count: usize) -> Option<BloomwireError> {
        // SAFETY: there is one thread, and no JavaScript runs while this borrow lasts.
        let Scratch { words, answers, .. } = unsafe { &mut *scratch() };
        let filter = self.get_mut();
        for (answer, &digest) in answers[..count].iter_mut().zip(words.as_chunks().0) {
            let key = KeyRef::Digest(digest);
            match if add { filter.try_add(key) } else { filter.try_contains(key) } {
                Ok(yes) => *answer = yes,
                Err(error) => return Some(Thrown::from(error).0.unchecked_into()),
            }
        }
        None
    }
}
