//! Finding where a key ends in a NumPy item, which is padded with zeros.
//!
//! A key may have zeros in it, so all of the padding must be read.

/// `points` without its trailing zeros.
#[inline(always)]
pub fn unpadded(points: &[u32]) -> &[u32] {
    &points[..unpadded_len(bytes_of(points)).div_ceil(4)]
}

#[inline(always)]
fn bytes_of(points: &[u32]) -> &[u8] {
    // SAFETY: the same memory, all of which is initialised.
    unsafe { std::slice::from_raw_parts(points.as_ptr().cast(), size_of_val(points)) }
}

/// The length of `item` without its trailing zeros.
#[inline(always)]
pub fn unpadded_len(item: &[u8]) -> usize {
    #[cfg(target_arch = "x86_64")]
    if bloomwire::utf8::is_available() {
        // SAFETY: the CPU has the features.
        return unsafe { avx512::unpadded_len(item) };
    }
    #[cfg(target_arch = "x86_64")]
    if item.len() >= 16 {
        use std::arch::x86_64::*;
        // Every 16 bytes are read, since stopping early would be a mispredicted branch a key.
        let end_within = |start: usize| {
            // SAFETY: SSE2 is part of x86-64, and `start` is at least 16 bytes before the end.
            let zeros = unsafe {
                let bytes = _mm_loadu_si128(item.as_ptr().add(start).cast());
                _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())) as u16
            };
            (zeros != u16::MAX, start, !zeros)
        };
        let (mut start, mut used) = (0, 0);
        for at in (0..item.len()).step_by(16) {
            let (any, at, bytes) = end_within(at.min(item.len() - 16));
            (start, used) = std::hint::select_unpredictable(any, (at, bytes), (start, used));
        }
        return start + 16 - used.leading_zeros() as usize;
    }
    item.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)
}

#[cfg(target_arch = "x86_64")]
pub mod avx512 {
    use std::arch::x86_64::*;
    use std::hint::select_unpredictable;
    use std::mem::MaybeUninit;

    /// How far ahead to fetch, in bytes. The CPU's own prefetcher stops at the end of a page.
    const AHEAD: usize = 4096;

    /// Shows `each` every 64 bytes of `item` with their offset, and gives its unpadded length.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,bmi2,lzcnt")]
    fn scan(item: &[u8], mut each: impl FnMut(usize, __m512i)) -> usize {
        let (mut start, mut used) = (0, 0);
        let mut visit = |at: usize, bytes| {
            _mm_prefetch::<_MM_HINT_T0>(item.as_ptr().wrapping_add(at + AHEAD).cast());
            each(at, bytes);
            let nonzero = _mm512_test_epi8_mask(bytes, bytes);
            (start, used) = select_unpredictable(nonzero != 0, (at + 64, nonzero), (start, used));
        };
        let (whole, rest) = item.as_chunks::<64>();
        for (index, bytes) in whole.iter().enumerate() {
            // SAFETY: there are 64 bytes.
            visit(64 * index, unsafe { _mm512_loadu_si512(bytes.as_ptr().cast()) });
        }
        let present = _bzhi_u64(u64::MAX, rest.len() as u32);
        // SAFETY: the mask reads only the rest.
        visit(64 * whole.len(), unsafe { _mm512_maskz_loadu_epi8(present, rest.as_ptr().cast()) });
        start.saturating_sub(used.leading_zeros() as usize)
    }

    #[target_feature(enable = "avx512f,avx512bw,bmi2,lzcnt")]
    pub fn unpadded_len(item: &[u8]) -> usize {
        scan(item, |_, _| {})
    }

    /// Gives how many code points come before the padding, and whether they are ASCII, in which
    /// case they are now in `room`.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,bmi2,lzcnt")]
    pub fn narrow(points: &[u32], room: &mut [MaybeUninit<u8>]) -> (usize, bool) {
        let (out, mut all) = (room[..points.len() + 16].as_mut_ptr(), _mm512_setzero_si512());
        let len = scan(super::bytes_of(points), |at, points| {
            all = _mm512_or_si512(all, points);
            // SAFETY: `at / 4` is at most the number of points, and `out` has 16 bytes more.
            unsafe { _mm_storeu_si128(out.add(at / 4).cast(), _mm512_cvtepi32_epi8(points)) };
        });
        (len.div_ceil(4), _mm512_test_epi32_mask(all, _mm512_set1_epi32(!0x7F)) == 0)
    }
}
