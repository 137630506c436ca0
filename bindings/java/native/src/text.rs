//! Java's UTF-16 as UTF-8, with each lone surrogate as U+FFFD or, if the scheme keeps them, as WTF-8.

/// Bytes that `encode` needs for this many units: three each, and a vector's overrun.
pub const fn room_for(units: usize) -> usize {
    3 * units + bloomwire::utf8::SLACK
}

/// Whether Latin-1 text is its own UTF-8.
#[inline(always)]
pub fn is_ascii(bytes: &[u8]) -> bool {
    #[cfg(target_arch = "x86_64")]
    if bloomwire::utf8::is_available() {
        // SAFETY: the processor has the features.
        return unsafe { avx512::is_ascii(bytes) };
    }
    bytes.is_ascii()
}

/// Gives the length written to `out`, which must have `room_for` the units.
#[inline(always)]
pub fn encode(units: &[u16], out: &mut [u8], keep_surrogates: bool) -> usize {
    #[cfg(target_arch = "x86_64")]
    if bloomwire::utf8::is_available() {
        // SAFETY: the processor has the features.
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

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::{arch::x86_64::*, mem::MaybeUninit};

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

    /// Narrows the ASCII that `units` start with, 32 at a time, and leaves the rest to the core.
    #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,bmi2,popcnt")]
    pub fn encode(units: &[u16], out: &mut [u8]) -> Option<usize> {
        let mut len = 0;
        for piece in units.chunks(32) {
            let present = _bzhi_u32(u32::MAX, piece.len() as u32);
            // SAFETY: the mask covers only the piece.
            let wide = unsafe { _mm512_maskz_loadu_epi16(present, piece.as_ptr().cast()) };
            if _mm512_cmpgt_epu16_mask(wide, _mm512_set1_epi16(0x7F)) != 0 {
                // SAFETY: the layout is the same, and the core writes only initialised bytes.
                let room = unsafe { &mut *(&raw mut out[len..] as *mut [MaybeUninit<u8>]) };
                return Some(len + bloomwire::utf8::encode(&units[len..], room)?);
            }
            let start = out[len..len + 32].as_mut_ptr();
            // SAFETY: `start` has 32 bytes.
            unsafe { _mm256_storeu_si256(start.cast(), _mm512_cvtepi16_epi8(wide)) };
            len += piece.len();
        }
        Some(len)
    }
}
