//! UTF-16 to UTF-8, four units at a time. For text that is not ASCII, JavaScript can hand over
//! its own units several times as fast as it can encode them.

use core::arch::wasm32::*;

pub const MAX_UNITS: usize = 64 << 10;
/// Three bytes a unit, and room for the last vector.
pub type Text = [u8; 3 * MAX_UNITS + 64];

#[repr(C)]
pub struct Utf16 {
    /// The text starts at index 1, so that every unit has one before it.
    units: [u16; MAX_UNITS + 8],
    /// For each four units, where their bytes start, above a byte of their [`Widths`].
    groups: [u32; MAX_UNITS / 4 + 1],
}

/// A bit for each of four units that takes two bytes or more, then for each that takes three.
/// A surrogate takes two: its half of the pair's four.
type Widths = u8;

impl Utf16 {
    pub const EMPTY: Self = Self { units: [0; _], groups: [0; _] };

    /// Encodes `len` units into `text`. Fails on a lone surrogate.
    #[inline(always)]
    pub fn encode(&mut self, len: usize, text: &mut Text) -> bool {
        self.units[len + 1..][..4].copy_from_slice(&[0; 4]);
        let mut end = 0;
        for (index, group) in self.groups[..=len / 4].iter_mut().enumerate() {
            // SAFETY: `units` has four more after `len`, so the five read here are within it.
            let (before, units) = unsafe {
                let at = self.units.as_ptr().add(4 * index);
                (u32x4_load_extend_u16x4(at), u32x4_load_extend_u16x4(at.add(1)))
            };
            let Some((spread, widths)) = spread(before, units) else { return false };
            // SAFETY: a row is 16 bytes. `end` is at most three bytes a unit, which leaves room.
            unsafe {
                let bytes = u8x16_swizzle(spread, v128_load(PACK[widths as usize].as_ptr().cast()));
                v128_store(text.as_mut_ptr().add(end).cast(), bytes);
            }
            *group = (end as u32) << 8 | u32::from(widths);
            end += 4 + widths.count_ones() as usize;
        }
        true
    }

    /// Where the first `len` units end in the text, unless that would split a surrogate pair.
    #[inline(always)]
    pub fn byte_offset(&self, len: usize) -> Option<usize> {
        let (group, within) = (self.groups[len / 4], len % 4);
        let extra = (group & (((1 << within) - 1) * 0x11)).count_ones();
        (self.units[len] >> 10 != 0x36).then_some(((group >> 8) + extra) as usize + within)
    }
}

/// Gives each unit a lane: its three-byte form in bytes 0 to 2, its two-byte form in 1 and 2,
/// or its one byte in 3.
#[inline(always)]
fn spread(before: v128, units: v128) -> Option<(v128, Widths)> {
    let field = |bits, mask| v128_and(bits, u32x4_splat(mask));
    let is = |units, mask, value| u32x4_eq(field(units, mask), u32x4_splat(value));
    let two_up = i32x4_gt(units, i32x4_splat(0x7F));
    let mut three = i32x4_gt(units, i32x4_splat(0x7FF));
    let ends = v128_or(u32x4_shr(units, 12), u32x4_shl(units, 24));
    let middle =
        v128_or(field(u32x4_shl(units, 2), 0x3F00), field(u32x4_shl(units, 16), 0x3F_0000));
    let marks = v128_xor(u32x4_splat(0x80_C0E0), field(three, 0x4000));
    let mut lanes = v128_or(v128_or(ends, middle), marks);
    if v128_any_true(v128_or(is(units, 0xF800, 0xD800), is(before, 0xF800, 0xD800))) {
        let (high, low) = (is(units, 0xFC00, 0xD800), is(units, 0xFC00, 0xDC00));
        if v128_any_true(v128_xor(low, is(before, 0xFC00, 0xD800))) {
            return None;
        }
        let top = u32x4_sub(units, u32x4_splat(0xD800 - 0x40));
        let first = v128_or(field(top, 0x700), field(u32x4_shl(top, 14), 0x3F_0000));
        let second = v128_or(field(u32x4_shl(before, 12), 0x3000), field(lanes, 0xFF_8F00));
        lanes = v128_bitselect(v128_or(first, u32x4_splat(0x80_F000)), lanes, high);
        lanes = v128_bitselect(second, lanes, low);
        three = v128_andnot(three, v128_or(high, low));
    }
    Some((lanes, u32x4_bitmask(two_up) | u32x4_bitmask(three) << 4))
}

/// For each [`Widths`], the bytes of the lanes to keep.
static PACK: [[u8; 16]; 256] = {
    let mut rows = [[0; 16]; 256];
    let mut widths = 0;
    while widths < rows.len() {
        let (mut byte, mut kept) = (0, 0);
        // Impossible rows stay 0, which costs no download.
        while byte < 16 && widths >> 4 & !widths == 0 {
            let keep = match byte % 4 {
                0 => widths >> (4 + byte / 4),
                3 => !widths >> (byte / 4),
                _ => widths >> (byte / 4),
            };
            if keep & 1 == 1 {
                rows[widths][kept] = byte as u8;
                kept += 1;
            }
            byte += 1;
        }
        widths += 1;
    }
    rows
};
