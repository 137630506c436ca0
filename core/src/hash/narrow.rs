//! XXH3 of the usual key lengths for Wasm, where each 128-bit product would be a library call.

use super::parts::{PRIME, avalanche, mix};

/// The length must be among [`super::USUAL_LENGTHS`].
#[inline(always)]
pub(super) fn xxh3(bytes: &[u8], seed: u64) -> u64 {
    let len = bytes.len();
    let mix_at = |at: usize, secret| {
        let [left, right] = bytemuck::pod_read_unaligned::<[u64; 2]>(&bytes[at..at + 16]);
        mix::<true>(u64::from_le(left), u64::from_le(right), secret, seed)
    };
    let mut sum = (len as u64).wrapping_mul(PRIME);
    for pair in 0..4 {
        if len <= 32 * pair {
            break;
        }
        sum = sum.wrapping_add(mix_at(16 * pair, 4 * pair));
        sum = sum.wrapping_add(mix_at(len - 16 * (pair + 1), 4 * pair + 2));
    }
    avalanche([sum])
}

#[test]
fn agrees_with_the_library() {
    let bytes: [u8; 128] = core::array::from_fn(|index| (index * 167 + 13) as u8);
    for seed in [0, 7, 1 << 63, u64::MAX] {
        for key in super::USUAL_LENGTHS.map(|len| &bytes[..len]) {
            assert_eq!(xxh3(key, seed), xxhash_rust::xxh3::xxh3_64_with_seed(key, seed));
        }
    }
}
