//! XXH3 on AVX-512, with the same results as the library's.

use core::arch::x86_64::*;

use super::USUAL_LENGTHS;
use super::parts::{AVALANCHE, PRIME, SECRET_BYTES};

/// For each length, the words that XXH3 takes from the front and from the back of a key: 16 bytes
/// at each end for every 32 that the key has begun. None unless the length is usual.
const ENDS: [[u8; 2]; 256] = {
    let (mut ends, mut length) = ([[0; 2]; 256], *USUAL_LENGTHS.start());
    while length <= *USUAL_LENGTHS.end() {
        ends[length] = [[0x03, 0xC0], [0x0F, 0xF0], [0x3F, 0xFC], [0xFF, 0xFF]][(length - 1) / 32];
        length += 1;
    }
    ends
};

/// The hashes of the keys whose lengths are usual. The others get numbers that mean nothing.
///
/// XXH3 sums a product for each 16 bytes, and branches on how many there are. Here a vector holds
/// all of a key's and masks leave out the rest, so mixed lengths run the same instructions.
#[inline]
#[target_feature(enable = "avx512f,avx512dq")]
pub(crate) fn xxh3_of_eight(keys: [&[u8]; 8], lengths: [u8; 8], seed: u64) -> [u64; 8] {
    let seed = _mm512_set1_epi64(seed as i64);
    let seeded = |secret| _mm512_mask_sub_epi64(_mm512_add_epi64(secret, seed), 0xAA, secret, seed);
    let (first, second) = (seeded(secret_at(0)), seeded(secret_at(64)));
    let for_front = _mm512_shuffle_i64x2::<0b10_00_10_00>(first, second);
    let for_back = _mm512_shuffle_i64x2::<0b01_11_01_11>(second, first);
    let products = |index: usize| {
        let (key, [front, back]) = (keys[index].as_ptr_range(), ENDS[keys[index].len().min(255)]);
        // SAFETY: the masks pick only words of the key, and a masked load touches no others.
        let (start, end) = unsafe {
            (
                _mm512_maskz_loadu_epi64(front, key.start.cast()),
                _mm512_maskz_loadu_epi64(back, key.end.wrapping_sub(64).cast()),
            )
        };
        folds(
            _mm512_maskz_xor_epi64(front, start, for_front),
            _mm512_maskz_xor_epi64(back, end, for_back),
        )
    };
    // Each step adds neighbours, until lane `i` has the sum for key `i`.
    let two = |index| {
        let (left, right) = (products(index), products(index + 1));
        _mm512_add_epi64(_mm512_unpacklo_epi64(left, right), _mm512_unpackhi_epi64(left, right))
    };
    let join = |left, right| {
        let evens = _mm512_shuffle_i64x2::<0b10_00_10_00>(left, right);
        _mm512_add_epi64(evens, _mm512_shuffle_i64x2::<0b11_01_11_01>(left, right))
    };
    let sums = join(join(two(0), two(2)), join(two(4), two(6)));
    let lengths = _mm512_cvtepu8_epi64(_mm_cvtsi64_si128(i64::from_le_bytes(lengths)));
    let sums = _mm512_add_epi64(sums, times(lengths, PRIME));
    let mixed = times(_mm512_xor_si512(sums, _mm512_srli_epi64::<37>(sums)), AVALANCHE);
    let hashes = _mm512_xor_si512(mixed, _mm512_srli_epi64::<32>(mixed));
    // SAFETY: both types are 64 plain bytes.
    unsafe { core::mem::transmute(hashes) }
}

/// For seed 0 and over 240 bytes. A stripe of 64 is one vector, and 16 stripes are a block.
#[cfg(feature = "std")]
#[inline]
#[target_feature(enable = "avx512f,avx512dq")]
pub(crate) fn xxh3_long(bytes: &[u8]) -> u64 {
    const STIR: u64 = 0x9E37_79B1;
    const START: [u64; 8] = [
        0xC2B2_AE3D,
        PRIME,
        0xC2B2_AE3D_27D4_EB4F,
        0x1656_67B1_9E37_79F9,
        0x85EB_CA77_C2B2_AE63,
        0x85EB_CA77,
        0x27D4_EB2F_1656_67C5,
        STIR,
    ];
    let add = |sums, stripe: &[u8], secret_offset| {
        let (words, secret) = (load(stripe), secret_at(secret_offset));
        let keyed = _mm512_xor_si512(words, secret);
        let product = _mm512_mul_epu32(keyed, _mm512_srli_epi64::<32>(keyed));
        _mm512_add_epi64(sums, _mm512_add_epi64(product, _mm512_shuffle_epi32::<0x4E>(words)))
    };
    let add_all = |mut sums, stripes: &[u8]| {
        for (index, stripe) in stripes.as_chunks::<64>().0.iter().enumerate() {
            sums = add(sums, stripe, 8 * index);
        }
        sums
    };
    let (blocks, rest) = bytes[..bytes.len() - 1].as_chunks::<1024>();
    let mut sums = load(bytemuck::bytes_of(&START));
    for block in blocks {
        // Summed apart, so that no block waits for the one before it to be stirred.
        sums = _mm512_add_epi64(sums, add_all(_mm512_setzero_si512(), block));
        let spread = _mm512_xor_si512(sums, _mm512_srli_epi64::<47>(sums));
        sums = times(_mm512_xor_si512(spread, secret_at(128)), STIR);
    }
    sums = add(add_all(sums, rest), &bytes[bytes.len() - 64..], 121);
    let merged = _mm512_reduce_add_epi64(folds(
        _mm512_xor_si512(sums, secret_at(11)),
        _mm512_setzero_si512(),
    )) as u64;
    super::parts::avalanche([(bytes.len() as u64).wrapping_mul(PRIME), merged])
}

/// For each pair of words in both vectors, the halves of their product XORed.
#[inline]
#[target_feature(enable = "avx512f")]
fn folds(first: __m512i, second: __m512i) -> __m512i {
    let (left, right) =
        (_mm512_unpacklo_epi64(first, second), _mm512_unpackhi_epi64(first, second));
    let high = |words| _mm512_srli_epi64::<32>(words);
    let lowest = _mm512_mul_epu32(left, right);
    let cross = _mm512_add_epi64(_mm512_mul_epu32(high(left), right), high(lowest));
    let middle = _mm512_add_epi64(
        _mm512_mul_epu32(left, high(right)),
        _mm512_maskz_mov_epi32(0x5555, cross),
    );
    let carries = _mm512_add_epi64(high(cross), high(middle));
    let upper = _mm512_add_epi64(_mm512_mul_epu32(high(left), high(right)), carries);
    let lower = _mm512_mask_shuffle_epi32::<0xA0>(lowest, 0xAAAA, middle);
    _mm512_xor_si512(upper, lower)
}

#[inline]
#[target_feature(enable = "avx512f,avx512dq")]
fn times(words: __m512i, factor: u64) -> __m512i {
    _mm512_mullo_epi64(words, _mm512_set1_epi64(factor as i64))
}

#[inline]
#[target_feature(enable = "avx512f")]
fn secret_at(offset: usize) -> __m512i {
    load(&SECRET_BYTES[offset..])
}

/// The first 64 bytes.
#[inline]
#[target_feature(enable = "avx512f")]
fn load(bytes: &[u8]) -> __m512i {
    // SAFETY: the slice has 64 bytes.
    unsafe { _mm512_loadu_si512(bytes[..64].as_ptr().cast()) }
}
