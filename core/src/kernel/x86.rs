//! The AVX2 and AVX-512 kernels.
//!
//! Blocks move through inline assembly, because a vector intrinsic that races with a write is
//! undefined behaviour. The instruction itself acts as relaxed atomic accesses of the lanes.

use core::arch::{asm, x86_64::*};
use core::mem::transmute;

use super::{Job, Lanes, OFFSET_TO_SHIFT};
use crate::bitmap::{Block, Words};

cpufeatures::new!(has_avx2, "avx2", "bmi1", "bmi2", "popcnt");
// VPOPCNTDQ also leaves out the early AVX-512 CPUs, which slow their clock for it.
cpufeatures::new!(
    has_avx512,
    "avx512f",
    "avx512bw",
    "avx512cd",
    "avx512dq",
    "avx512vl",
    "avx512vpopcntdq"
);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        has_avx2::get().then_some(Self(()))
    }

    #[inline(always)]
    pub fn run<J: Job>(self, job: J) -> J::Output {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<J: Job>(lanes: Avx2, job: J) -> J::Output {
            job.run(lanes)
        }
        // SAFETY: `detect` found these features.
        unsafe { with_avx2(self, job) }
    }
}

impl Lanes for Avx2 {
    #[inline(always)]
    fn load(self, block: &Block) -> Words {
        // SAFETY: `self` proves AVX2, and both types are 64 plain bytes.
        unsafe { transmute(load_halves(block)) }
    }

    #[inline(always)]
    fn store(self, block: &Block, words: Words) {
        // SAFETY: `self` proves AVX2, and both types are 64 plain bytes.
        unsafe { store_halves(block, transmute::<Words, [__m256i; 2]>(words)) }
    }

    #[inline(always)]
    fn test(self, block: &Block, bits: u64) -> bool {
        // SAFETY: `self` proves AVX2.
        unsafe { halves_cover(load_halves(block), half_masks(bits)) }
    }

    #[inline(always)]
    fn set(self, block: &Block, bits: u64) -> bool {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let (old, masks) = (load_halves(block), half_masks(bits));
            let new = [_mm256_or_si256(old[0], masks[0]), _mm256_or_si256(old[1], masks[1])];
            store_halves(block, new);
            !halves_cover(old, masks)
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn half_masks(bits: u64) -> [__m256i; 2] {
    let shifts = _mm256_set1_epi64x(((bits ^ OFFSET_TO_SHIFT) & 0x3F3F_3F3F_3F3F_3F3F) as i64);
    // A byte index with its top bit set selects zero.
    let half = |first: i64| {
        let lane = |lane: i64| !0xFF | (first + lane);
        let widen = _mm256_setr_epi64x(lane(0), lane(1), lane(2), lane(3));
        _mm256_sllv_epi64(_mm256_set1_epi64x(1), _mm256_shuffle_epi8(shifts, widen))
    };
    [half(0), half(4)]
}

#[inline]
#[target_feature(enable = "avx2")]
fn halves_cover(halves: [__m256i; 2], masks: [__m256i; 2]) -> bool {
    let missing = _mm256_or_si256(
        _mm256_andnot_si256(halves[0], masks[0]),
        _mm256_andnot_si256(halves[1], masks[1]),
    );
    _mm256_testz_si256(missing, missing) == 1
}

#[inline]
#[target_feature(enable = "avx2")]
fn load_halves(block: &Block) -> [__m256i; 2] {
    let (low, high);
    // SAFETY: a block is 64 aligned, readable bytes.
    unsafe {
        asm!(
            "vmovdqa {low}, [{block}]",
            "vmovdqa {high}, [{block} + 32]",
            block = in(reg) block.as_ptr(), low = out(ymm_reg) low, high = out(ymm_reg) high,
            options(nostack, readonly, preserves_flags),
        );
    }
    [low, high]
}

#[inline]
#[target_feature(enable = "avx2")]
fn store_halves(block: &Block, [low, high]: [__m256i; 2]) {
    // SAFETY: a block is 64 aligned bytes in an `UnsafeCell`.
    unsafe {
        asm!(
            "vmovdqa [{block}], {low}",
            "vmovdqa [{block} + 32], {high}",
            block = in(reg) block.as_ptr(), low = in(ymm_reg) low, high = in(ymm_reg) high,
            options(nostack, preserves_flags),
        );
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        (has_avx2::get() && has_avx512::get()).then_some(Self(()))
    }

    #[inline(always)]
    pub fn run<J: Job>(self, job: J) -> J::Output {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx512vpopcntdq")]
        fn with_avx512<J: Job>(lanes: Avx512, job: J) -> J::Output {
            job.run(lanes)
        }
        // SAFETY: `detect` found these features.
        unsafe { with_avx512(self, job) }
    }
}

impl Lanes for Avx512 {
    const WIDE: bool = true;

    #[inline(always)]
    fn hash_eight(self, keys: [&[u8]; 8], lengths: [u8; 8], seed: u64) -> [u64; 8] {
        // SAFETY: `self` proves AVX-512.
        unsafe { crate::hash::wide::xxh3_of_eight(keys, lengths, seed) }
    }

    #[inline(always)]
    fn load(self, block: &Block) -> Words {
        // SAFETY: `self` proves AVX-512, and both types are 64 plain bytes.
        unsafe { transmute(load_whole(block)) }
    }

    #[inline(always)]
    fn store(self, block: &Block, words: Words) {
        // SAFETY: `self` proves AVX-512, and both types are 64 plain bytes.
        unsafe { store_whole(block, transmute::<Words, __m512i>(words)) }
    }

    #[inline(always)]
    fn test(self, block: &Block, bits: u64) -> bool {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_testn_epi64_mask(load_whole(block), whole_mask(bits)) == 0 }
    }

    #[inline(always)]
    fn set(self, block: &Block, bits: u64) -> bool {
        // SAFETY: `self` proves AVX-512.
        unsafe {
            let (old, mask) = (load_whole(block), whole_mask(bits));
            store_whole(block, _mm512_or_si512(old, mask));
            _mm512_testn_epi64_mask(old, mask) != 0
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn whole_mask(bits: u64) -> __m512i {
    let shifts = _mm512_cvtepu8_epi64(_mm_cvtsi64_si128((bits ^ OFFSET_TO_SHIFT) as i64));
    // A rotation ignores all but the low six bits of its count.
    _mm512_rolv_epi64(_mm512_set1_epi64(1), shifts)
}

#[inline]
#[target_feature(enable = "avx512f")]
fn load_whole(block: &Block) -> __m512i {
    let words;
    // SAFETY: a block is 64 aligned, readable bytes.
    unsafe {
        asm!(
            "vmovdqa64 {words}, [{block}]",
            block = in(reg) block.as_ptr(), words = out(zmm_reg) words,
            options(nostack, readonly, preserves_flags),
        );
    }
    words
}

#[inline]
#[target_feature(enable = "avx512f")]
fn store_whole(block: &Block, words: __m512i) {
    // SAFETY: a block is 64 aligned bytes in an `UnsafeCell`.
    unsafe {
        asm!(
            "vmovdqa64 [{block}], {words}",
            block = in(reg) block.as_ptr(), words = in(zmm_reg) words,
            options(nostack, preserves_flags),
        );
    }
}
