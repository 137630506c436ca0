//! Java's UTF-16 as UTF-8, with each lone surrogate as U+FFFD.

use std::mem::MaybeUninit;

/// The most bytes that one unit becomes.
pub const GROWTH: usize = 3;

/// Copies the low byte of each unit, and says whether all were ASCII. With no early exit, the
/// loop is vectorised.
#[inline(always)]
pub fn narrow(units: &[u16], out: &mut [MaybeUninit<u8>]) -> bool {
    let mut all = 0;
    for (byte, &unit) in out.iter_mut().zip(units) {
        byte.write(unit as u8);
        all |= unit;
    }
    all < 0x80
}

/// Gives the length written. `out` must have `GROWTH` bytes for each unit.
#[inline(always)]
pub fn encode(units: &[u16], out: &mut [u8]) -> usize {
    encoding_rs::mem::convert_utf16_to_utf8(units, out)
}
