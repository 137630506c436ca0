//! How a key is hashed: XXH3-64 of its bytes, with the filter's seed.

mod decimal;
mod group;
#[cfg(any(target_family = "wasm", test))]
mod narrow;
mod parts;
#[cfg(target_arch = "x86_64")]
pub(crate) mod wide;

use alloc::vec::Vec;
use core::ops::RangeInclusive;

pub(crate) use group::hash_chunk;

use crate::batch::{append_blank, for_each_slice};
use crate::kernel::{Job, Lanes};
use crate::{Kernel, Key, KeyRef, Result};

/// The lengths of most text keys, for which XXH3 has one formula.
const USUAL_LENGTHS: RangeInclusive<usize> = 17..=128;

/// The hash that stands for `key` in every filter with this seed. See [`KeyRef::Hashed`].
#[inline(always)]
pub fn hash_key(key: impl Key, seed: u64) -> u64 {
    match key.as_key() {
        #[cfg(target_family = "wasm")]
        KeyRef::Bytes(bytes) if USUAL_LENGTHS.contains(&bytes.len()) => narrow::xxh3(bytes, seed),
        KeyRef::Bytes(bytes) => xxh3(bytes, seed),
        KeyRef::Unsigned(number) => decimal::hash_unsigned(number, seed),
        KeyRef::Signed(number) => decimal::hash_signed(number, seed),
        KeyRef::Hashed(hash) => hash,
        #[cfg(feature = "foreign")]
        KeyRef::Digest([hash, _]) => hash,
    }
}

/// Appends [`hash_key`] of each key to `hashes`, faster than a loop would.
///
/// # Panics
/// If memory runs out, where [`Params::hash_keys`](crate::Params::hash_keys) gives an error.
pub fn hash_keys(keys: impl IntoIterator<Item: Key>, seed: u64, hashes: &mut Vec<u64>) {
    crate::filter::fitting(try_hash_keys(keys, seed, hashes));
}

pub(crate) fn try_hash_keys(
    keys: impl IntoIterator<Item: Key>,
    seed: u64,
    hashes: &mut Vec<u64>,
) -> Result<()> {
    struct HashInto<'a, K>(&'a [K], u64, &'a mut [u64]);

    impl<K: Key> Job for HashInto<'_, K> {
        type Output = ();

        #[inline(always)]
        fn run(self, lanes: impl Lanes) {
            hash_chunk(lanes, self.0, self.1, self.2, |_| {});
        }
    }

    let kernel = Kernel::best();
    for_each_slice(keys.into_iter(), |keys| {
        append_blank(hashes, keys.len()).map(|blank| kernel.run(HashInto(keys, seed, blank)))
    })
}

#[inline(always)]
pub(crate) fn xxh3(bytes: &[u8], seed: u64) -> u64 {
    // xxhash-rust is the faster on short input, but only twox-hash picks AVX2 at run time.
    #[cfg(feature = "std")]
    if bytes.len() > 240 {
        return xxh3_long(bytes, seed);
    }
    xxhash_rust::xxh3::xxh3_64_with_seed(bytes, seed)
}

#[cfg(feature = "std")]
#[inline(never)]
fn xxh3_long(bytes: &[u8], seed: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if seed == 0 && Kernel::best().is_avx512() {
        // SAFETY: the CPU has AVX-512.
        return unsafe { wide::xxh3_long(bytes) };
    }
    twox_hash::XxHash3_64::oneshot_with_seed(seed, bytes)
}
