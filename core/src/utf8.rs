//! Text that a host holds as Latin-1, UTF-16 or code points, to UTF-8.
//!
//! A general encoder mispredicts several branches on each short key, which costs more than
//! hashing it. Masks need none.

use core::mem::MaybeUninit;

/// Bytes that [`encode`] may write past the end of its text.
pub const SLACK: usize = 64;

/// A `u8`, a `u16` or a `u32`.
pub trait Unit: bytemuck::Pod + Into<u32> {}
impl<T: bytemuck::Pod + Into<u32>> Unit for T {}

/// Whether the CPU has AVX-512 with VBMI2, which implies every feature that is used here.
#[inline(always)]
pub fn is_available() -> bool {
    #[cfg(target_arch = "x86_64")]
    return std::is_x86_feature_detected!("avx512vbmi2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Writes `units` to the start of `room`, as initialised bytes, and gives how many those are.
///
/// Gives `None`, and so leaves the text to a general encoder, on a CPU without the instructions
/// and for text with a surrogate or a value that is no code point.
///
/// # Panics
/// If `room` has less than the text's length and [`SLACK`].
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn encode(units: &[impl Unit], room: &mut [MaybeUninit<u8>]) -> Option<usize> {
    #[cfg(target_arch = "x86_64")]
    if is_available() {
        // SAFETY: the CPU has the features.
        return unsafe { avx512::encode(units, room) };
    }
    None
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use core::{arch::x86_64::*, mem::MaybeUninit};

    /// Spreads each of 16 code points over four bytes, then squeezes out those it does not need.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
    pub fn encode<Unit>(units: &[Unit], room: &mut [MaybeUninit<u8>]) -> Option<usize> {
        const { assert!(matches!(size_of::<Unit>(), 1 | 2 | 4)) };
        let all = |value: u32| _mm512_set1_epi32(value as i32);
        let mut len = 0;
        for units in units.chunks(16) {
            let (present, start) = (_bzhi_u32(0xFFFF, units.len() as u32) as u16, units.as_ptr());
            // SAFETY: the mask reads only the units of this chunk.
            let points = unsafe {
                match size_of::<Unit>() {
                    1 => _mm512_cvtepu8_epi32(_mm_maskz_loadu_epi8(present, start.cast())),
                    2 => _mm512_cvtepu16_epi32(_mm256_maskz_loadu_epi16(present, start.cast())),
                    _ => _mm512_maskz_loadu_epi32(present, start.cast()),
                }
            };
            let at_least = |value| _mm512_cmpge_epu32_mask(points, all(value));
            if at_least(0xD800) & !at_least(0xE000) | at_least(0x11_0000) != 0 {
                return None;
            }
            let shifts = _mm512_set1_epi64(i64::from_le_bytes([18, 12, 6, 0, 50, 44, 38, 32]));
            let sixes =
                _mm512_and_si512(_mm512_multishift_epi64_epi8(shifts, points), all(0x3F3F_3F3F));
            let mut bytes = _mm512_slli_epi32::<24>(points);
            for (least, marks) in
                [(0x80, 0x80C0_0000), (0x800, 0x8080_E000), (0x1_0000, 0x8080_80F0)]
            {
                bytes = _mm512_mask_or_epi32(bytes, at_least(least), sixes, all(marks));
            }
            let last_bytes = _bzhi_u64(0x8888_8888_8888_8888, 4 * units.len() as u32);
            let needed = _mm512_movepi8_mask(bytes) | last_bytes;
            let out = room[len..len + 64].as_mut_ptr();
            // SAFETY: `out` has 64 bytes.
            unsafe { _mm512_storeu_si512(out.cast(), _mm512_maskz_compress_epi8(needed, bytes)) };
            len += needed.count_ones() as usize;
        }
        Some(len)
    }
}
