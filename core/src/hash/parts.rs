//! The pieces of XXH3 that our own fast paths are built from.

use crate::scheme::wide_multiply;

pub(super) const PRIME: u64 = 0x9E37_79B1_85EB_CA87;

/// The start of XXH3's default secret, as little-endian words.
pub(super) const SECRET: [u64; 16] = [
    0xBE4B_A423_396C_FEB8,
    0x1CAD_21F7_2C81_017C,
    0xDB97_9083_E96D_D4DE,
    0x1F67_B3B7_A4A4_4072,
    0x78E5_C0CC_4EE6_79CB,
    0x2172_FFCC_7DD0_5A82,
    0x8E24_43F7_7446_08B8,
    0x4C26_3A81_E690_35E0,
    0xCB00_C391_BB52_283C,
    0xA32E_531B_8B65_D088,
    0x4EF9_0DA2_9748_6471,
    0xD8AC_DEA9_46EF_1938,
    0x3F34_9CE3_3F76_FAA8,
    0x1D4F_0BC7_C7BB_DCF9,
    0x3159_B4CD_4BE0_518A,
    0x6473_78D9_C97E_9FC8,
];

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
    let hash = (sum ^ sum >> 37).wrapping_mul(0x1656_6791_9E37_79F9);
    hash ^ hash >> 32
}
