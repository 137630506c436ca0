//! The bytes that each of Redisson's codecs writes for a `String`, a `Long` and an `Integer`.

use alloc::vec::Vec;
use core::char::DecodeUtf16Error;

use super::text::{Text, append_char, append_unit};
use super::{Codec, KeyType};
use crate::{Error, Result};

/// The most bytes that a codec writes for one byte of a key: JSON's `\u001F`.
pub(super) const MAX_GROWTH: usize = 6;

pub(super) fn append_string(codec: Codec, text: Text<'_>, out: &mut Vec<u8>) -> Result<()> {
    match codec {
        Codec::Kryo5 => kryo_string(text, out),
        Codec::Marshalling => marshalling_string(text, out),
        Codec::Fst => fst_string(text, out),
        Codec::Json => json_string(text.units().map(Err), out),
        Codec::Json3 | Codec::JsonBmp => {
            let characters = || char::decode_utf16(text.units());
            if codec == Codec::JsonBmp && characters().flatten().any(|c| c.len_utf16() > 1) {
                return Err(Error::Invalid(
                    "the key has a character past U+FFFF, which Jackson 2 and 3 write differently: \
                     open the filter with the codec json or json3",
                ));
            }
            let piece = |decoded: Result<char, DecodeUtf16Error>| match decoded {
                Ok(character) => u16::try_from(character).map_or(Ok(character), Err),
                Err(lone) => Err(lone.unpaired_surrogate()),
            };
            json_string(characters().map(piece), out);
        }
        Codec::String if !text.has_surrogates => out.extend_from_slice(text.bytes),
        // What Netty makes of one depends on its version and on what follows.
        Codec::String if text.append_utf8(out) => {
            return Err(Error::Invalid("the string codec cannot take a lone surrogate"));
        }
        Codec::String => {}
    }
    Ok(())
}

/// `number` must be in the range of `key_type`.
pub(super) fn append_integer(codec: Codec, key_type: KeyType, number: i64, out: &mut Vec<u8>) {
    let is_long = key_type == KeyType::Long;
    let mut digits = itoa::Buffer::new();
    match codec {
        Codec::Kryo5 => {
            out.push(if is_long { 0x09 } else { 0x02 });
            kryo_varint((number << 1 ^ number >> 63) as u64, out);
        }
        Codec::Marshalling => {
            out.extend([0x04, if is_long { 0x4C } else { 0x4B }]);
            out.extend_from_slice(&number.to_be_bytes()[if is_long { 0 } else { 4 }..]);
        }
        Codec::Fst => {
            out.push(if is_long { 0xF6 } else { 0xF7 });
            fst_integer(number, if is_long { -125 } else { -126 }, out);
        }
        Codec::Json | Codec::JsonBmp if is_long => {
            out.extend_from_slice(br#"["java.lang.Long","#);
            out.extend_from_slice(digits.format(number).as_bytes());
            out.push(b']');
        }
        Codec::Json | Codec::Json3 | Codec::JsonBmp | Codec::String => {
            out.extend_from_slice(digits.format(number).as_bytes())
        }
    }
}

/// LEB128, except that a ninth byte holds eight bits.
fn kryo_varint(mut value: u64, out: &mut Vec<u8>) {
    for _ in 0..8 {
        if value < 0x80 {
            break;
        }
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

fn kryo_string(text: Text<'_>, out: &mut Vec<u8>) {
    out.push(0x03);
    let len = text.len();
    if text.is_ascii && (2..=32).contains(&len) {
        out.extend_from_slice(&text.bytes[..len - 1]);
        out.push(text.bytes[len - 1] | 0x80);
        return;
    }
    let count = len as u64 + 1;
    if count < 64 {
        out.push(0x80 | count as u8);
    } else {
        out.push(0xC0 | count as u8 & 63);
        kryo_varint(count >> 6, out);
    }
    if text.is_cesu() {
        out.extend_from_slice(text.bytes);
    } else {
        text.units().for_each(|unit| append_unit(unit, out));
    }
}

fn marshalling_string(text: Text<'_>, out: &mut Vec<u8>) {
    let len = text.len();
    let (tag, width) = match len {
        0 => (0x3D, 0),
        1..=256 => (0x3E, 1),
        257..=65_536 => (0x3F, 2),
        _ => (0x40, 4),
    };
    out.extend([0x04, tag]);
    out.extend_from_slice(&(len as u32).to_be_bytes()[4 - width..]);
    if text.is_cesu() && !text.bytes.contains(&0) {
        return out.extend_from_slice(text.bytes);
    }
    for unit in text.units() {
        if unit == 0 { out.extend([0xC0, 0x80]) } else { append_unit(unit, out) }
    }
}

fn fst_integer(number: i64, lowest_alone: i64, out: &mut Vec<u8>) {
    let (tag, width) = match number {
        _ if (lowest_alone..=127).contains(&number) => return out.push(number as u8),
        _ if i16::try_from(number).is_ok() => (0x80, 2),
        _ if i32::try_from(number).is_ok() => (0x81, 4),
        _ => (0x82, 8),
    };
    out.push(tag);
    out.extend_from_slice(&number.to_le_bytes()[..width]);
}

fn fst_string(text: Text<'_>, out: &mut Vec<u8>) {
    out.push(0xFC);
    fst_integer(text.len() as i64, 0, out);
    if text.is_ascii {
        return out.extend_from_slice(text.bytes);
    }
    for unit in text.units() {
        let [low, high] = unit.to_le_bytes();
        if unit < 0xFF { out.push(low) } else { out.extend([0xFF, low, high]) }
    }
}

/// Each piece is a character to write as it is, or else a unit that may need an escape.
fn json_string(pieces: impl Iterator<Item = Result<char, u16>>, out: &mut Vec<u8>) {
    out.push(b'"');
    for piece in pieces {
        let Err(unit) = piece.map(|character| append_char(character, out)) else { continue };
        match unit {
            0x22 | 0x5C => out.extend([b'\\', unit as u8]),
            0x08..=0x0A | 0x0C | 0x0D => out.extend([b'\\', b"btn fr"[usize::from(unit) - 8]]),
            0..0x20 | 0xD800..0xE000 => {
                let digit = |shift: u16| b"0123456789ABCDEF"[usize::from(unit >> shift & 15)];
                out.extend([b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]);
            }
            _ => append_unit(unit, out),
        }
    }
    out.push(b'"');
}
