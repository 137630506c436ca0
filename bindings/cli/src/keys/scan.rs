//! Finds line ends 64 bytes at a time. On lines as short as keys, a search for each one spends
//! most of its time starting up and mispredicting.

use wide::u8x16;

/// Offsets written for each 64 bytes whether or not there are as many, to spare a branch.
const ALWAYS: usize = 4;

/// The offset of every byte of `text` that is one of `ends`, which must not be NUL.
pub fn offsets<'a>(text: &[u8], ends: [u8; 2], scratch: &'a mut Vec<u32>) -> &'a [u32] {
    scratch.resize(scratch.len().max(text.len() + ALWAYS), 0);
    let (blocks, rest) = text.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let mut len = 0;
    for (index, block) in blocks.iter().chain([&last]).enumerate() {
        let mut mask = matches(block, ends);
        let found = mask.count_ones() as usize;
        let mut next = || {
            let offset = index as u32 * 64 + mask.trailing_zeros();
            mask &= mask.wrapping_sub(1);
            offset
        };
        scratch[len..len + ALWAYS].fill_with(&mut next);
        if found > ALWAYS {
            scratch[len + ALWAYS..len + found].fill_with(next);
        }
        len += found;
    }
    &scratch[..len]
}

#[inline(always)]
fn matches(block: &[u8; 64], ends: [u8; 2]) -> u64 {
    let [first, second] = ends.map(u8x16::splat);
    block.as_chunks().0.iter().rev().fold(0, |mask, &bytes| {
        let bytes = u8x16::new(bytes);
        mask << 16 | u64::from((bytes.simd_eq(first) | bytes.simd_eq(second)).to_bitmask())
    })
}
