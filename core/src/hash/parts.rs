//! The pieces of XXH3 that our own fast paths are built from.

use crate::scheme::wide_multiply;

pub(super) const PRIME: u64 = 0x9E37_79B1_85EB_CA87;
pub(super) const AVALANCHE: u64 = 0x1656_6791_9E37_79F9;

/// XXH3's default secret.
pub(super) const SECRET_BYTES: [u8; 192] = xxhash_rust::const_xxh3::const_custom_default_secret(0);

/// Its start, as little-endian words.
pub(super) const SECRET: [u64; 16] = {
    let (mut words, mut index) = ([0; 16], 0);
    while index < words.len() {
        words[index] = u64::from_le_bytes(SECRET_BYTES.as_chunks().0[index]);
        index += 1;
    }
    words
};

/// Mixes 16 bytes of input with the two words at `secret`.
#[inline(always)]
pub(super) fn mix<const VECTOR: bool>(left: u64, right: u64, secret: usize, seed: u64) -> u64 {
    let left = left ^ SECRET[secret].wrapping_add(seed);
    fold::<VECTOR>(left, right ^ SECRET[secret + 1].wrapping_sub(seed))
}

#[inline(always)]
pub(super) fn fold<const VECTOR: bool>(left: u64, right: u64) -> u64 {
    high_product::<VECTOR>(left, right) ^ left.wrapping_mul(right)
}

/// Vectors and Wasm have no 128-bit product, so for them it is built from 32-bit ones.
#[inline(always)]
pub(super) fn high_product<const VECTOR: bool>(left: u64, right: u64) -> u64 {
    if !VECTOR && cfg!(not(target_family = "wasm")) {
        return wide_multiply(left, right).0;
    }
    let ([a, b], [c, d]) = ([left >> 32, left & 0xFFFF_FFFF], [right >> 32, right & 0xFFFF_FFFF]);
    // The middle terms are averaged to fit. The compiler would turn the usual form of their sum
    // back into a scalar product.
    let (first, second) = (a * d + ((b * d) >> 32), b * c);
    a * c + (((first & second) + ((first ^ second) >> 1)) >> 31)
}

#[inline(always)]
pub(super) fn avalanche<const N: usize>(terms: [u64; N]) -> u64 {
    let sum = terms.into_iter().fold(0, u64::wrapping_add);
    let hash = (sum ^ sum >> 37).wrapping_mul(AVALANCHE);
    hash ^ hash >> 32
}
