//! The kernel for Wasm with SIMD. It has no shift by lane, so it builds the masks byte by byte.

use core::arch::wasm32::*;

use super::{Lanes, portable::Portable};
use crate::bitmap::{Block, Words};

#[derive(Clone, Copy)]
pub(super) struct Simd128;

impl Lanes for Simd128 {
    #[inline(always)]
    fn load(self, block: &Block) -> Words {
        Portable.load(block)
    }

    #[inline(always)]
    fn store(self, block: &Block, words: Words) {
        Portable.store(block, words);
    }

    #[inline(always)]
    fn test(self, block: &Block, bits: u64) -> bool {
        // SAFETY: a block is 64 aligned bytes, and without `std` no write can race.
        covers(unsafe { block.as_ptr().cast::<[v128; 4]>().read() }, masks(bits))
    }

    #[inline(always)]
    fn set(self, block: &Block, bits: u64) -> bool {
        let (pairs, masks) = (block.as_ptr().cast::<[v128; 4]>(), masks(bits));
        // SAFETY: a block is 64 aligned bytes in an `UnsafeCell`, and nothing else uses it now.
        unsafe {
            let old = pairs.read();
            let new = |pair: usize| v128_or(old[pair], masks[pair]);
            pairs.write([new(0), new(1), new(2), new(3)]);
            !covers(old, masks)
        }
    }
}

#[inline(always)]
fn masks(bits: u64) -> [v128; 4] {
    let offsets = u64x2_splat(bits & 0x3F3F_3F3F_3F3F_3F3F);
    let twice = i8x16_shuffle::<0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7>(offsets, offsets);
    let low = i16x8_shuffle::<0, 0, 1, 1, 2, 2, 3, 3>(twice, twice);
    let high = i16x8_shuffle::<4, 4, 5, 5, 6, 6, 7, 7>(twice, twice);
    // In the byte that holds the bit, the difference is below 8. Any other picks a 0.
    let mask = |spread| {
        let within = v128_xor(spread, u64x2_splat(0x3830_2820_1810_0800));
        u8x16_swizzle(u64x2(0x0102_0408_1020_4080, 0), within)
    };
    [
        mask(i32x4_shuffle::<0, 0, 1, 1>(low, low)),
        mask(i32x4_shuffle::<2, 2, 3, 3>(low, low)),
        mask(i32x4_shuffle::<0, 0, 1, 1>(high, high)),
        mask(i32x4_shuffle::<2, 2, 3, 3>(high, high)),
    ]
}

#[inline(always)]
fn covers(pairs: [v128; 4], masks: [v128; 4]) -> bool {
    let missing = |pair: usize| v128_andnot(masks[pair], pairs[pair]);
    !v128_any_true(v128_or(v128_or(missing(0), missing(1)), v128_or(missing(2), missing(3))))
}
