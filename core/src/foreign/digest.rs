//! From a key to the two words that decide its bits.

use alloc::vec::Vec;

use highway::{HighwayHash, HighwayHasher};

use super::codecs::{MAX_GROWTH, append_integer, append_string};
use super::text::{Text, is_utf8, tail};
use super::{Funnel, KeyType, Scheme};
use crate::{Error, KeyRef, Result};

pub(crate) type Digest = [u64; 2];

const REDISSON_KEY: highway::Key = highway::Key([
    0x9E37_79B9_7F4A_7C15,
    0xF39C_C060_5CED_C834,
    0x1082_276B_F3A2_7251,
    0xF86C_6A11_D0C1_8E95,
]);
const REDISBLOOM_SEED: u64 = 0xC6A4_A793_5BD1_E995;

/// Digests keys under one scheme, in memory that it reuses.
pub(crate) struct Digester {
    scheme: Scheme,
    encoded: Vec<u8>,
}

impl Digester {
    pub fn new(scheme: Scheme) -> Self {
        Self { scheme, encoded: Vec::new() }
    }

    /// The usual cases are here, to be inlined into a batch's loop.
    #[inline(always)]
    pub fn digest(&mut self, key: KeyRef<'_>) -> Result<Digest> {
        match (key, self.scheme.funnel()) {
            (KeyRef::Digest(digest), _) => Ok(digest),
            (KeyRef::Signed(number), Some(Funnel::Long)) => Ok(murmur3(&number.to_le_bytes())),
            (KeyRef::Bytes(bytes), Some(Funnel::Utf8)) => {
                // Checked while hashing, since each loop over a key mispredicts its end.
                let mut all = 0;
                let digest = murmur3_watched(bytes, |block| all |= block);
                let is_ascii = all & u128::from_ne_bytes([0x80; 16]) == 0;
                if is_ascii || is_utf8(bytes) { Ok(digest) } else { self.of_any(key) }
            }
            _ => self.of_any(key),
        }
    }

    fn of_any(&mut self, key: KeyRef<'_>) -> Result<Digest> {
        let mut digits = itoa::Buffer::new();
        let number = match key {
            KeyRef::Bytes(bytes) => return self.of_bytes(bytes),
            KeyRef::Digest(digest) => return Ok(digest),
            KeyRef::Hashed(_) => {
                return Err(Error::Invalid("the key was hashed for another scheme"));
            }
            KeyRef::Unsigned(number) => i128::from(number),
            KeyRef::Signed(number) => i128::from(number),
        };
        match self.integer_type() {
            Some(key_type) => self.of_integer(key_type, i64::try_from(number).ok()),
            None if number < 0 => self.of_bytes(digits.format(number as i64).as_bytes()),
            None => self.of_bytes(digits.format(number as u64).as_bytes()),
        }
    }

    fn integer_type(&self) -> Option<KeyType> {
        match (self.scheme.key_type(), self.scheme.funnel()) {
            (Some(KeyType::Long), _) | (_, Some(Funnel::Long)) => Some(KeyType::Long),
            (Some(KeyType::Int), _) | (_, Some(Funnel::Int)) => Some(KeyType::Int),
            _ => None,
        }
    }

    fn of_integer(&mut self, key_type: KeyType, number: Option<i64>) -> Result<Digest> {
        let (number, width) = match (key_type, number) {
            (KeyType::Long, Some(number)) => (number, 8),
            (KeyType::Long, None) => {
                return Err(Error::Invalid(
                    "this filter's keys are Java longs: a key must be an integer from -2^63 to \
                     2^63-1, or its plain decimal text",
                ));
            }
            (_, Some(number)) if i32::try_from(number).is_ok() => (number, 4),
            _ => {
                return Err(Error::Invalid(
                    "this filter's keys are Java ints: a key must be an integer from -2^31 to \
                     2^31-1, or its plain decimal text",
                ));
            }
        };
        let Some(codec) = self.scheme.codec() else {
            return Ok(murmur3(&number.to_le_bytes()[..width]));
        };
        append_integer(codec, key_type, number, self.room_for(0)?);
        Ok(highway(&self.encoded))
    }

    fn of_bytes(&mut self, bytes: &[u8]) -> Result<Digest> {
        if let Some(key_type) = self.integer_type() {
            return self.of_integer(key_type, plain_decimal(bytes));
        }
        match (self.scheme.codec(), self.scheme.funnel()) {
            (Some(codec), _) => {
                append_string(codec, Text::new(bytes)?, self.room_for(bytes.len())?)?;
                Ok(highway(&self.encoded))
            }
            (_, Some(Funnel::Bytes)) => Ok(murmur3(bytes)),
            (_, Some(funnel)) => self.of_funnelled(funnel, Text::new(bytes)?),
            (None, None) => {
                let first = murmur2::murmur64a(bytes, REDISBLOOM_SEED);
                Ok([first, murmur2::murmur64a(bytes, first)])
            }
        }
    }

    fn of_funnelled(&mut self, funnel: Funnel, text: Text<'_>) -> Result<Digest> {
        let out = self.room_for(text.bytes.len())?;
        match funnel {
            Funnel::Utf16 if text.is_ascii => out.extend(text.bytes.iter().flat_map(|&b| [b, 0])),
            Funnel::Utf16 => text.units().for_each(|unit| out.extend(unit.to_le_bytes())),
            _ if text.has_surrogates => _ = text.append_utf8(out),
            _ => out.extend_from_slice(text.bytes),
        }
        if funnel == Funnel::Utf8Twice {
            out.extend_from_within(..);
        }
        Ok(murmur3(out))
    }

    /// Reserved first, so that a key too long for the memory is an error and not an abort.
    fn room_for(&mut self, len: usize) -> Result<&mut Vec<u8>> {
        let bytes = len.saturating_mul(MAX_GROWTH).saturating_add(64);
        self.encoded.clear();
        self.encoded.try_reserve(bytes).map_err(|_| Error::OutOfMemory { bytes: bytes as u64 })?;
        Ok(&mut self.encoded)
    }
}

/// Only the text that an integer key stands for, so not `+7` or `007`.
fn plain_decimal(bytes: &[u8]) -> Option<i64> {
    let number = str::from_utf8(bytes).ok()?.parse().ok()?;
    (!matches!(bytes, [b'+', ..] | [b'-', b'0', ..] | [b'0', _, ..])).then_some(number)
}

#[inline(always)]
fn murmur3(bytes: &[u8]) -> Digest {
    murmur3_watched(bytes, drop)
}

/// MurmurHash3 x64-128 with seed 0. The usual loop over the tail's bytes mispredicts on most keys.
/// `watch` is given each 16 bytes, and then the rest.
#[inline(always)]
fn murmur3_watched(bytes: &[u8], mut watch: impl FnMut(u128)) -> Digest {
    const FACTORS: [u64; 2] = [0x87C3_7B91_1142_53D5, 0x4CF5_AD43_2745_937F];
    let mut scramble = |block: u128| {
        watch(block);
        let low = (block as u64).wrapping_mul(FACTORS[0]).rotate_left(31);
        let high = ((block >> 64) as u64).wrapping_mul(FACTORS[1]).rotate_left(33);
        [low.wrapping_mul(FACTORS[1]), high.wrapping_mul(FACTORS[0])]
    };
    let stir = |word: u64, turn, other, step| {
        word.rotate_left(turn).wrapping_add(other).wrapping_mul(5).wrapping_add(step)
    };
    let avalanche = |word: u64| {
        let word = (word ^ word >> 33).wrapping_mul(0xFF51_AFD7_ED55_8CCD);
        let word = (word ^ word >> 33).wrapping_mul(0xC4CE_B9FE_1A85_EC53);
        word ^ word >> 33
    };
    let cross = |[first, second]: Digest| {
        [first.wrapping_add(second), first.wrapping_add(second).wrapping_add(second)]
    };
    let (mut first, mut second) = (0, 0);
    for &block in bytes.as_chunks().0 {
        let [low, high] = scramble(u128::from_le_bytes(block));
        first = stir(first ^ low, 27, second, 0x52DC_E729);
        second = stir(second ^ high, 31, first, 0x3849_5AB5);
    }
    let ([low, high], len) = (scramble(tail(bytes)), bytes.len() as u64);
    cross(cross([first ^ low ^ len, second ^ high ^ len]).map(avalanche))
}

fn highway(bytes: &[u8]) -> Digest {
    HighwayHasher::new(REDISSON_KEY).hash128(bytes)
}

#[cfg(test)]
mod tests {
    #[test]
    fn murmur3_agrees_with_another_at_every_length() {
        let bytes: [u8; 100] = core::array::from_fn(|at| (at * 151 + 7) as u8);
        for key in (0..bytes.len()).map(|len| &bytes[..len]) {
            assert_eq!(super::murmur3(key), <[u64; 2]>::from(mur3::murmurhash3_x64_128(key, 0)));
        }
    }
}
