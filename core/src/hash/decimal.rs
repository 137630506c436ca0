//! XXH3 of an integer's decimal text, without the text ever reaching memory.
//!
//! Formatting into a buffer and hashing that stalls the CPU, because wide loads cannot take
//! their bytes from narrow stores still in flight. Here the digits stay in registers, eight to
//! a word, and feed XXH3's formulas for up to 3, 8, 16 and 32 bytes directly.

use super::parts::{PRIME, SECRET, avalanche, fold, high_product, mix};
use super::xxh3;

const EIGHT_DIGITS: u64 = 100_000_000;
const SIXTEEN_DIGITS: u64 = EIGHT_DIGITS * EIGHT_DIGITS;
const ASCII_ZEROS: u64 = 0x3030_3030_3030_3030;

#[inline(always)]
pub(super) fn hash_signed(number: i64, seed: u64) -> u64 {
    match u64::try_from(number) {
        Ok(number) => hash_unsigned(number, seed),
        Err(_) => hash_formatted(number, seed),
    }
}

#[inline(always)]
pub(super) fn hash_unsigned(number: u64, seed: u64) -> u64 {
    match number {
        1000..EIGHT_DIGITS => hash_up_to_8(number, seed),
        EIGHT_DIGITS..SIXTEEN_DIGITS => hash_up_to_16::<false>(number, seed),
        SIXTEEN_DIGITS.. => hash_up_to_20::<false>(number, seed),
        _ => hash_formatted(number as i64, seed),
    }
}

/// Hashes all of `numbers` by the formula for the largest, in a loop with no branches for the
/// compiler to vectorise. Gives the least number for which that formula is right.
#[inline(always)]
pub(super) fn hash_like_largest(numbers: &[u64], seed: u64, hashes: &mut [u64]) -> u64 {
    let pairs = hashes.iter_mut().zip(numbers);
    match numbers.iter().fold(0, |largest, &number| number.max(largest)) {
        ..1000 => {
            for (hash, &number) in pairs {
                *hash = hash_up_to_3(number, seed);
            }
            0
        }
        1000..EIGHT_DIGITS => {
            for (hash, &number) in pairs {
                *hash = hash_up_to_8(number, seed);
            }
            1000
        }
        EIGHT_DIGITS..SIXTEEN_DIGITS => {
            for (hash, &number) in pairs {
                *hash = hash_up_to_16::<true>(number, seed);
            }
            EIGHT_DIGITS
        }
        SIXTEEN_DIGITS.. => {
            for (hash, &number) in pairs {
                *hash = hash_up_to_20::<true>(number, seed);
            }
            SIXTEEN_DIGITS
        }
    }
}

#[inline(never)]
fn hash_formatted(number: i64, seed: u64) -> u64 {
    xxh3(itoa::Buffer::new().format(number).as_bytes(), seed)
}

/// The eight digits of a number below 10^8, one in each byte, the first in the lowest.
///
/// Each step splits every field in two, dividing by a multiplication and a shift.
#[inline(always)]
fn digits(number: u64) -> u64 {
    let high = ((number & 0xFFFF_FFFF) * 109_951_163) >> 40;
    let fours = (number << 32).wrapping_sub(high.wrapping_mul((10_000 << 32) - 1));
    let high = ((fours * 10_486) >> 20) & 0x0000_007F_0000_007F;
    let twos = (fours << 16).wrapping_sub(high.wrapping_mul((100 << 16) - 1));
    let high = ((twos * 103) >> 10) & 0x000F_000F_000F_000F;
    (twos << 8).wrapping_sub(high.wrapping_mul((10 << 8) - 1))
}

/// The bits that the leading zeros of a word of digits take.
#[inline(always)]
fn padding(digits: u64) -> u32 {
    digits.trailing_zeros() & 56
}

/// The eight characters that start `padding` bits into `first` and run on into `second`.
#[inline(always)]
fn text_across(first: u64, second: u64, padding: u32) -> u64 {
    first >> padding | second << 1 << (63 - padding) | ASCII_ZEROS
}

/// For vectors. One at a time, formatting so few digits is faster.
#[inline(always)]
fn hash_up_to_3(number: u64, seed: u64) -> u64 {
    let digits = digits(number);
    // Zero has one digit.
    let padding = padding(digits | 1 << 56);
    let (text, length) = (digits >> padding, u64::from(8 - padding / 8));
    let (first, middle) = (text & 0xFF, text >> (length / 2 * 8) & 0xFF);
    let packed = first << 16 | middle << 24 | digits >> 56 | length << 8 | 0x3030_0030;
    let mut hash = packed ^ ((SECRET[0] ^ SECRET[0] >> 32) & 0xFFFF_FFFF).wrapping_add(seed);
    hash = (hash ^ hash >> 33).wrapping_mul(0xC2B2_AE3D_27D4_EB4F);
    hash = (hash ^ hash >> 29).wrapping_mul(0x1656_67B1_9E37_79F9);
    hash ^ hash >> 32
}

#[inline(always)]
fn hash_up_to_8(number: u64, seed: u64) -> u64 {
    const MULTIPLIER: u64 = 0x9FB2_1C65_1E98_DF25;
    let digits = digits(number);
    let padding = padding(digits);
    let length = u64::from(8 - padding / 8);
    let ends = (digits >> padding) << 32 | digits >> 32 | ASCII_ZEROS;
    let seed = seed ^ u64::from((seed as u32).swap_bytes()) << 32;
    let mut hash = ends ^ (SECRET[1] ^ SECRET[2]).wrapping_sub(seed);
    hash = (hash ^ hash.rotate_left(49) ^ hash.rotate_left(24)).wrapping_mul(MULTIPLIER);
    hash = (hash ^ ((hash >> 35) + length)).wrapping_mul(MULTIPLIER);
    hash ^ hash >> 28
}

#[inline(always)]
fn hash_up_to_16<const VECTOR: bool>(number: u64, seed: u64) -> u64 {
    let (high, low) = split::<VECTOR>(number);
    let (high, low) = (digits(high), digits(low));
    let padding = padding(high);
    let length = u64::from(16 - padding / 8);
    let first = text_across(high, low, padding) ^ (SECRET[3] ^ SECRET[4]).wrapping_add(seed);
    let last = (low | ASCII_ZEROS) ^ (SECRET[5] ^ SECRET[6]).wrapping_sub(seed);
    avalanche([length, first.swap_bytes(), last, fold::<VECTOR>(first, last)])
}

#[inline(always)]
fn hash_up_to_20<const VECTOR: bool>(number: u64, seed: u64) -> u64 {
    let (rest, low) = split::<VECTOR>(number);
    let (high, middle) = split::<VECTOR>(rest);
    let (high, middle, low) = (digits(high), digits(middle), digits(low));
    let padding = padding(high);
    let length = u64::from(24 - padding / 8);
    let mix = |left, right, secret| mix::<VECTOR>(left, right, secret, seed);
    avalanche([
        length.wrapping_mul(PRIME),
        mix(text_across(high, middle, padding), text_across(middle, low, padding), 0),
        mix(middle | ASCII_ZEROS, low | ASCII_ZEROS, 2),
    ])
}

/// The quotient and the remainder by 10^8.
#[inline(always)]
fn split<const VECTOR: bool>(number: u64) -> (u64, u64) {
    let quotient = high_product::<VECTOR>(number, 0xABCC_7711_8461_CEFD) >> 26;
    (quotient, number - quotient * EIGHT_DIGITS)
}
