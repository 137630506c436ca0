//! A key as a Java string, which is any sequence of UTF-16 units.

use alloc::vec::Vec;

use crate::{Error, Result};

const ONES: u64 = u64::from_ne_bytes([1; 8]);

/// Appends UTF-16 as WTF-8: UTF-8 in which a lone surrogate has three bytes of its own. This is
/// how text reaches a scheme that [`keeps_surrogates`](crate::Scheme::keeps_surrogates).
pub fn append_wtf8(units: impl IntoIterator<Item = u16>, out: &mut Vec<u8>) {
    for decoded in char::decode_utf16(units) {
        match decoded {
            Ok(character) => append_char(character, out),
            Err(lone) => append_unit(lone.unpaired_surrogate(), out),
        }
    }
}

pub(super) fn append_char(character: char, out: &mut Vec<u8>) {
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}

/// One unit as UTF-8 would write a character of that number.
pub(super) fn append_unit(unit: u16, out: &mut Vec<u8>) {
    let tail = |shift: u16| 0x80 | (unit >> shift & 0x3F) as u8;
    match unit {
        0..0x80 => out.push(unit as u8),
        0x80..0x800 => out.extend([0xC0 | (unit >> 6) as u8, tail(0)]),
        _ => out.extend([0xE0 | (unit >> 12) as u8, tail(6), tail(0)]),
    }
}

/// The bytes after the last whole 16, as a little-endian number, by reads that overlap.
#[inline(always)]
pub(super) fn tail(bytes: &[u8]) -> u128 {
    let len = bytes.len();
    if let Some(&last) = bytes.last_chunk() {
        u128::from_le_bytes(last) >> 8 >> (8 * (15 - len % 16))
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let [first, last] = [first, last].map(|word| u128::from(u64::from_le_bytes(word)));
        first | last << (8 * (len - 8))
    } else {
        bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)).into()
    }
}

/// The bytes in words, with zeros after the last.
#[inline(always)]
fn words(bytes: &[u8]) -> impl Iterator<Item = u64> {
    let blocks = bytes.as_chunks().0.iter().map(|&block| u128::from_le_bytes(block));
    blocks.chain([tail(bytes)]).flat_map(|block| [block as u64, (block >> 64) as u64])
}

/// How many bytes have their top bit set by `mark`, which must leave zeros clear.
#[inline(always)]
fn count(bytes: &[u8], mark: impl Fn(u64) -> u64) -> usize {
    // The multiplication sums the bytes. Not every x86-64 can count bits.
    words(bytes).map(|word| ((mark(word) >> 7 & ONES).wrapping_mul(ONES) >> 56) as usize).sum()
}

/// The standard check ends in a loop over single bytes, which mispredicts on most keys.
#[inline(always)]
fn is_ascii(bytes: &[u8]) -> bool {
    words(bytes).fold(0, |all, word| all | word) & ONES << 7 == 0
}

/// Whether this is UTF-8 with no surrogates.
#[inline]
pub(super) fn is_utf8(bytes: &[u8]) -> bool {
    // simdutf8 checks fewer than 64 bytes one at a time, so a short key is padded with NULs.
    let mut padded = [0; 64];
    let Some(start) = padded.get_mut(..bytes.len()) else {
        return simdutf8::basic::from_utf8(bytes).is_ok();
    };
    start.copy_from_slice(bytes);
    simdutf8::basic::from_utf8(&padded).is_ok()
}

/// Bytes that are known to be UTF-8, apart from surrogates.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub bytes: &'a [u8],
    pub is_ascii: bool,
    pub has_surrogates: bool,
}

impl<'a> Text<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let mut text = Self { bytes, is_ascii: is_ascii(bytes), has_surrogates: false };
        let mut rest = if text.is_ascii || is_utf8(bytes) {
            return Ok(text);
        } else {
            bytes
        };
        while let Err(error) = simdutf8::compat::from_utf8(rest) {
            let [0xED, 0xA0..=0xBF, 0x80..=0xBF, after @ ..] = &rest[error.valid_up_to()..] else {
                return Err(Error::Invalid(
                    "this filter's keys are Java strings, and the key is not UTF-8",
                ));
            };
            (rest, text.has_surrogates) = (after, true);
        }
        Ok(text)
    }

    /// Java's `length()`.
    pub fn len(self) -> usize {
        if self.is_ascii {
            return self.bytes.len();
        }
        let following = count(self.bytes, |word| word & !(word << 1));
        self.bytes.len() - following + self.count_pairs()
    }

    /// Whether the bytes are those of each unit encoded alone.
    pub fn is_cesu(self) -> bool {
        self.is_ascii || self.count_pairs() == 0
    }

    /// Characters of four bytes, each of which is two units.
    fn count_pairs(self) -> usize {
        count(self.bytes, |word| word & word << 1 & word << 2 & word << 3)
    }

    pub fn units(self) -> impl Iterator<Item = u16> + 'a {
        let (mut rest, mut low_surrogate) = (self.bytes, None);
        core::iter::from_fn(move || {
            if low_surrogate.is_some() {
                return low_surrogate.take();
            }
            let (&first, after) = rest.split_first()?;
            let ones = first.leading_ones();
            let tail;
            (tail, rest) = after.split_at(ones.saturating_sub(1) as usize);
            let start = u32::from(first & 0x7F >> ones);
            let code = tail.iter().fold(start, |code, byte| code << 6 | u32::from(byte & 0x3F));
            let Some(beyond) = code.checked_sub(0x1_0000) else {
                return Some(code as u16);
            };
            low_surrogate = Some(0xDC00 | (beyond & 0x3FF) as u16);
            Some(0xD800 | (beyond >> 10) as u16)
        })
    }

    /// Java's `getBytes(UTF_8)`, which writes a lone surrogate as `?`. Says whether there was one.
    pub fn append_utf8(self, out: &mut Vec<u8>) -> bool {
        let mut has_lone = false;
        for decoded in char::decode_utf16(self.units()) {
            has_lone |= decoded.is_err();
            append_char(decoded.unwrap_or('?'), out);
        }
        has_lone
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_counts_at_every_place() {
        for (len, at) in (0..70).flat_map(|len| (0..=len).map(move |at| (len, at))) {
            for character in ['a', 'é', '中', '😀'] {
                let mut key = "x".repeat(len);
                key.insert(at, character);
                let text = Text::new(key.as_bytes()).unwrap();
                assert_eq!(text.len(), key.encode_utf16().count());
                assert_eq!((text.is_ascii, text.is_cesu()), (character == 'a', character != '😀'));
                let cut = &key.as_bytes()[..at + character.len_utf8() - 1];
                assert_eq!((is_utf8(cut), Text::new(cut).is_ok()), (text.is_ascii, text.is_ascii));
            }
        }
    }
}
