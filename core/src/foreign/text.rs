//! A key as a Java string, which is any sequence of UTF-16 units.

use alloc::vec::Vec;

use crate::{Error, Result};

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
        let mut text = Self { bytes, is_ascii: bytes.is_ascii(), has_surrogates: false };
        let mut rest = if text.is_ascii { return Ok(text) } else { bytes };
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
        let units = |&byte: &u8| usize::from(byte & 0xC0 != 0x80) + usize::from(byte >= 0xF0);
        self.bytes.iter().map(units).sum()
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
            let Some(beyond) = code.checked_sub(0x1_0000) else { return Some(code as u16) };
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
