//! From arrays of code points, as Python and NumPy hold text, to UTF-8.

use std::mem::MaybeUninit;

use bloomwire::utf8::{self, SLACK};
use bloomwire::{KeyRef, Params, Result, append_wtf8, hash_key};

use super::padding;
use crate::memory::{self, Refused};

type Room = [MaybeUninit<u8>];

#[derive(Clone, Copy)]
pub enum Text<'a> {
    Latin1(&'a [u8]),
    Ucs2(&'a [u16]),
    Ucs4(&'a [u32]),
    /// Code points, then zeros.
    Padded(&'a [u32]),
}

impl Text<'_> {
    #[inline(never)]
    pub fn hash(self, seed: u64) -> Result<u64, Refused> {
        self.with_bytes(false, |bytes| hash_key(bytes, seed))
    }

    #[inline(always)]
    pub fn with_bytes<T>(
        self,
        keeps_surrogates: bool,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Refused> {
        let mut stack = [MaybeUninit::uninit(); 1024];
        let mut heap;
        let mut room: &mut Room = if self.room_needed() <= stack.len() {
            &mut stack
        } else {
            heap = memory::with_capacity(self.room_needed())?;
            heap.spare_capacity_mut()
        };
        Ok(read(self.encode(&mut room, keeps_surrogates)))
    }

    /// The text as a key, kept at the start of `room` if it fits there and hashed at once if not.
    #[inline(always)]
    pub fn key<'r>(self, room: &mut &'r mut Room, params: &Params) -> Result<KeyRef<'r>> {
        let is_native = params.is_native();
        if self.room_needed() <= room.len() {
            Ok(KeyRef::Bytes(self.encode(room, !is_native && params.scheme().keeps_surrogates())))
        } else if is_native {
            Ok(KeyRef::Hashed(self.hash(params.shape().seed)?))
        } else {
            self.digest(params).map(KeyRef::Digest)
        }
    }

    #[inline(never)]
    fn digest(self, params: &Params) -> Result<[u64; 2]> {
        let (keeps_surrogates, mut words) = (params.scheme().keeps_surrogates(), Vec::new());
        self.with_bytes(keeps_surrogates, |bytes| params.hash_keys([bytes], &mut words))??;
        Ok([words[0], words[1]])
    }

    #[inline(always)]
    fn room_needed(self) -> usize {
        SLACK
            + match self {
                Self::Latin1(units) => 2 * units.len(),
                Self::Ucs2(units) => 3 * units.len(),
                Self::Ucs4(units) | Self::Padded(units) => 4 * units.len(),
            }
    }

    /// Takes the bytes that it writes off the front of `room`.
    #[inline(always)]
    fn encode<'r>(self, room: &mut &'r mut Room, keeps_surrogates: bool) -> &'r [u8] {
        let len = match self {
            Self::Latin1(units) => encode(units, room, keeps_surrogates),
            Self::Ucs2(units) => encode(units, room, keeps_surrogates),
            Self::Ucs4(units) => encode(units, room, keeps_surrogates),
            Self::Padded(units) => encode_padded(units, room, keeps_surrogates),
        };
        let written = room.split_off_mut(..len).expect("the text fits");
        // SAFETY: the encoder has written these bytes.
        unsafe { std::slice::from_raw_parts(written.as_ptr().cast(), len) }
    }
}

#[inline(always)]
fn encode<Unit: utf8::Unit>(units: &[Unit], room: &mut Room, keeps_surrogates: bool) -> usize {
    utf8::encode(units, room).unwrap_or_else(|| encode_portably(units, room, keeps_surrogates))
}

#[inline(always)]
fn encode_padded(points: &[u32], room: &mut Room, keeps_surrogates: bool) -> usize {
    #[cfg(target_arch = "x86_64")]
    if utf8::is_available() {
        // SAFETY: the CPU has the features.
        let (len, is_ascii) = unsafe { padding::avx512::narrow(points, room) };
        return if is_ascii { len } else { encode(&points[..len], room, keeps_surrogates) };
    }
    encode_portably(padding::unpadded(points), room, keeps_surrogates)
}

/// Joins surrogate pairs, and writes any other surrogate as WTF-8 if it is kept, or as U+FFFD.
#[inline(never)]
fn encode_portably<Unit: Copy + Into<u32>>(
    units: &[Unit],
    room: &mut Room,
    keeps_surrogates: bool,
) -> usize {
    let mut points = units.iter().map(|&unit| unit.into()).peekable();
    let mut len = 0;
    while let Some(mut point) = points.next() {
        if (0xD800..0xDC00).contains(&point)
            && let Some(low) = points.next_if(|low| (0xDC00..0xE000).contains(low))
        {
            point = 0x1_0000 + ((point & 0x3FF) << 10 | low & 0x3FF);
        }
        let mut bytes = [0; 4];
        let width = match char::from_u32(point) {
            Some(character) => character.encode_utf8(&mut bytes).len(),
            None => {
                bytes = encode_non_character(point, keeps_surrogates);
                3
            }
        };
        room[len..len + 4].copy_from_slice(&bytes.map(MaybeUninit::new));
        len += width;
    }
    len
}

/// Three bytes and a zero, for a lone surrogate or a value that is no code point.
#[cold]
fn encode_non_character(point: u32, keeps_surrogates: bool) -> [u8; 4] {
    let surrogate = u16::try_from(point).ok().filter(|_| keeps_surrogates);
    let mut bytes = Vec::new();
    append_wtf8([surrogate.unwrap_or(char::REPLACEMENT_CHARACTER as u16)], &mut bytes);
    [bytes[0], bytes[1], bytes[2], 0]
}
