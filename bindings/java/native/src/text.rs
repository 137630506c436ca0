//! Java's UTF-16 as UTF-8, with each lone surrogate as U+FFFD or, if the scheme keeps them, as WTF-8.

/// Bytes that `encode` needs for this many units: three each, and a vector's overrun.
pub const fn room_for(units: usize) -> usize {
    3 * units + 64
}

/// Whether Latin-1 text is its own UTF-8.
#[inline(always)]
pub fn is_ascii(bytes: &[u8]) -> bool {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512vbmi2") {
        // SAFETY: every processor with VBMI2 has the other features too.
        return unsafe { avx512::is_ascii(bytes) };
    }
    bytes.is_ascii()
}

/// Gives the length written to `out`, which must have `room_for` the units.
#[inline(always)]
pub fn encode(units: &[u16], out: &mut [u8], keep_surrogates: bool) -> usize {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512vbmi2") {
        // SAFETY: every processor with VBMI2 has the other features too.
        if let Some(len) = unsafe { avx512::encode(units, out) } {
            return len;
        }
    }
    if keep_surrogates && encoding_rs::mem::utf16_valid_up_to(units) < units.len() {
        return encode_wtf8(units, out);
    }
    encoding_rs::mem::convert_utf16_to_utf8(units, out)
}

#[cold]
fn encode_wtf8(units: &[u16], out: &mut [u8]) -> usize {
    let mut bytes = Vec::new();
    bloomwire::append_wtf8(units.iter().copied(), &mut bytes);
    out[..bytes.len()].copy_from_slice(&bytes);
    bytes.len()
}

/// A general encoder mispredicts several branches on each short key, which costs more than
/// hashing it. Masks need none.
#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::*;

    #[target_feature(enable = "avx512f,avx512bw,bmi2")]
    pub fn is_ascii(bytes: &[u8]) -> bool {
        let mut high = 0;
        for piece in bytes.chunks(64) {
            let present = _bzhi_u64(u64::MAX, piece.len() as u32);
            // SAFETY: the mask covers only the piece.
            let bytes = unsafe { _mm512_maskz_loadu_epi8(present, piece.as_ptr().cast()) };
            high |= _mm512_movepi8_mask(bytes);
        }
        high == 0
    }

    /// `None` if there is a surrogate.
    #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vbmi2,bmi2,popcnt")]
    pub fn encode(units: &[u16], out: &mut [u8]) -> Option<usize> {
        let mut len = 0;
        for piece in units.chunks(32) {
            let present = _bzhi_u32(u32::MAX, piece.len() as u32);
            // SAFETY: the mask covers only the piece.
            let units = unsafe { _mm512_maskz_loadu_epi16(present, piece.as_ptr().cast()) };
            if _mm512_cmpgt_epu16_mask(units, _mm512_set1_epi16(0x7F)) == 0 {
                store(_mm512_zextsi256_si512(_mm512_cvtepi16_epi8(units)), &mut out[len..]);
                len += piece.len();
                continue;
            }
            let tops = _mm512_srli_epi16::<11>(units);
            if _mm512_cmpeq_epi16_mask(tops, _mm512_set1_epi16((0xD800_u16 >> 11) as i16)) != 0 {
                return None;
            }
            len += widen(_mm512_castsi512_si256(units), present as u16, &mut out[len..]);
            len += widen(
                _mm512_extracti64x4_epi64::<1>(units),
                (present >> 16) as u16,
                &mut out[len..],
            );
        }
        Some(len)
    }

    /// Builds each unit's one to three bytes in a lane of four, and squeezes out the rest.
    #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vbmi2,bmi2,popcnt")]
    #[inline]
    fn widen(units: __m256i, present: u16, out: &mut [u8]) -> usize {
        let (all, or) = (|value| _mm512_set1_epi32(value), |a, b| _mm512_or_si512(a, b));
        let code = _mm512_cvtepu16_epi32(units);
        let low = _mm512_and_si512(_mm512_slli_epi32::<16>(code), all(0x3F_0000));
        let middle = _mm512_and_si512(_mm512_slli_epi32::<2>(code), all(0x3F00));
        let three = or(or(low, middle), or(_mm512_srli_epi32::<12>(code), all(0x80_80E0)));
        let two = or(_mm512_srli_epi32::<8>(three), all(0x40));
        let bytes = _mm512_mask_mov_epi32(three, _mm512_cmplt_epu32_mask(code, all(0x800)), two);
        let bytes = _mm512_mask_mov_epi32(bytes, _mm512_cmplt_epu32_mask(code, all(0x80)), code);
        // Only a first byte can be zero, and every later one has its top bit set.
        let kept = _mm512_movepi8_mask(_mm512_maskz_or_epi32(present, bytes, all(0x80)));
        store(_mm512_maskz_compress_epi8(kept, bytes), out);
        kept.count_ones() as usize
    }

    #[target_feature(enable = "avx512f")]
    #[inline]
    fn store(bytes: __m512i, out: &mut [u8]) {
        // SAFETY: the slice has a vector's length.
        unsafe { _mm512_storeu_si512(out[..64].as_mut_ptr().cast(), bytes) }
    }
}
