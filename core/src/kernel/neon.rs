//! The kernel for 64-bit Arm. Blocks move through inline assembly for the reason in `x86.rs`.

use core::arch::{aarch64::*, asm};
use core::{array, mem::transmute};

use super::{Lanes, OFFSET_TO_SHIFT};
use crate::bitmap::{Block, Words};

type Pairs = [uint64x2_t; 4];

#[derive(Clone, Copy)]
pub(super) struct Neon;

impl Lanes for Neon {
    #[inline(always)]
    fn load(self, block: &Block) -> Words {
        // SAFETY: both types are 64 plain bytes.
        unsafe { transmute(load_pairs(block)) }
    }

    #[inline(always)]
    fn store(self, block: &Block, words: Words) {
        // SAFETY: both types are 64 plain bytes.
        store_pairs(block, unsafe { transmute::<Words, Pairs>(words) });
    }

    #[inline(always)]
    fn test(self, block: &Block, bits: u64) -> bool {
        covers(load_pairs(block), masks(bits))
    }

    #[inline(always)]
    fn set(self, block: &Block, bits: u64) -> bool {
        let (old, masks) = (load_pairs(block), masks(bits));
        // SAFETY: this module is compiled only with NEON.
        store_pairs(block, array::from_fn(|pair| unsafe { vorrq_u64(old[pair], masks[pair]) }));
        !covers(old, masks)
    }
}

#[inline(always)]
fn masks(bits: u64) -> Pairs {
    let shifts = (bits ^ OFFSET_TO_SHIFT) & 0x3F3F_3F3F_3F3F_3F3F;
    // SAFETY: this module is compiled only with NEON.
    unsafe {
        // A shift reads only the low byte of each lane of its count.
        let first_pair = vcombine_u64(vcreate_u64(shifts), vcreate_u64(shifts >> 8));
        let mask = |counts| vshlq_u64(vdupq_n_u64(1), vreinterpretq_s64_u64(counts));
        [
            mask(first_pair),
            mask(vshrq_n_u64::<16>(first_pair)),
            mask(vshrq_n_u64::<32>(first_pair)),
            mask(vshrq_n_u64::<48>(first_pair)),
        ]
    }
}

#[inline(always)]
fn covers(pairs: Pairs, masks: Pairs) -> bool {
    // SAFETY: this module is compiled only with NEON.
    unsafe {
        let missing = |pair: usize| vbicq_u64(masks[pair], pairs[pair]);
        let any = vorrq_u64(vorrq_u64(missing(0), missing(1)), vorrq_u64(missing(2), missing(3)));
        vmaxvq_u32(vreinterpretq_u32_u64(any)) == 0
    }
}

#[inline(always)]
fn load_pairs(block: &Block) -> Pairs {
    let (a, b, c, d);
    // SAFETY: a block is 64 aligned, readable bytes.
    unsafe {
        asm!(
            "ldp {a:q}, {b:q}, [{block}]",
            "ldp {c:q}, {d:q}, [{block}, #32]",
            block = in(reg) block.as_ptr(),
            a = out(vreg) a, b = out(vreg) b, c = out(vreg) c, d = out(vreg) d,
            options(nostack, readonly, preserves_flags),
        );
    }
    [a, b, c, d]
}

#[inline(always)]
fn store_pairs(block: &Block, [a, b, c, d]: Pairs) {
    // SAFETY: a block is 64 aligned bytes in an `UnsafeCell`.
    unsafe {
        asm!(
            "stp {a:q}, {b:q}, [{block}]",
            "stp {c:q}, {d:q}, [{block}, #32]",
            block = in(reg) block.as_ptr(),
            a = in(vreg) a, b = in(vreg) b, c = in(vreg) c, d = in(vreg) d,
            options(nostack, preserves_flags),
        );
    }
}
