//! How a key is hashed: XXH3-64 of its bytes, with the filter's seed.

mod decimal;

use alloc::vec::Vec;

use twox_hash::XxHash3_64;

use crate::batch::{CHUNK, for_each_chunk};
use crate::kernel::{Job, Lanes, prefetch};
use crate::{Kernel, Key, KeyRef};

/// The hash that stands for `key` in every filter with this seed. See [`KeyRef::Hashed`].
#[inline(always)]
pub fn hash_key(key: impl Key, seed: u64) -> u64 {
    match key.as_key() {
        KeyRef::Bytes(bytes) => xxh3(bytes, seed),
        KeyRef::Unsigned(number) => decimal::hash_unsigned(number, seed),
        KeyRef::Signed(number) => decimal::hash_signed(number, seed),
        KeyRef::Hashed(hash) => hash,
    }
}

/// Appends [`hash_key`] of each key to `hashes`, faster than a loop would.
pub fn hash_keys(keys: impl IntoIterator<Item: Key>, seed: u64, hashes: &mut Vec<u64>) {
    struct HashInto<'a, K>(&'a [K], u64, &'a mut [u64]);

    impl<K: Key> Job for HashInto<'_, K> {
        type Output = ();

        #[inline(always)]
        fn run(self, lanes: impl Lanes) {
            let Self(keys, seed, hashes) = self;
            hash_chunk(lanes, keys, seed, |index, hash| hashes[index] = hash);
        }
    }

    let kernel = Kernel::best();
    for_each_chunk(keys.into_iter(), |keys| {
        let start = hashes.len();
        hashes.resize(start + keys.len(), 0);
        kernel.run(HashInto(keys, seed, &mut hashes[start..]));
    });
}

#[inline(always)]
pub(crate) fn xxh3(bytes: &[u8], seed: u64) -> u64 {
    XxHash3_64::oneshot_with_seed(seed, bytes)
}

/// Calls `emit(index, hash)` once for each of at most [`CHUNK`] keys, in any order.
#[inline(always)]
pub(crate) fn hash_chunk<L: Lanes, K: Key>(
    _: L,
    keys: &[K],
    seed: u64,
    mut emit: impl FnMut(usize, u64),
) {
    // XXH3 branches on the length, and for keys of mixed lengths the mispredictions cost more
    // than the hashing. Taking the keys one code path at a time makes the branches predictable.
    let mut paths = [[0u64; CHUNK / 64]; PATHS];
    for (index, key) in keys.iter().enumerate() {
        let path = match key.as_key() {
            KeyRef::Bytes(bytes) => {
                prefetch(bytes.as_ptr());
                PATH_OF_LENGTH[bytes.len().min(255)]
            }
            _ => 0,
        };
        paths[usize::from(path) % PATHS][index / 64] |= 1 << (index % 64);
    }
    for (word, mut members) in paths.as_flattened().iter().copied().enumerate() {
        while members != 0 {
            let index = word % (CHUNK / 64) * 64 + members.trailing_zeros() as usize;
            members &= members - 1;
            emit(index, hash_key(&keys[index], seed));
        }
    }
}

const PATHS: usize = 8;

const PATH_OF_LENGTH: [u8; 256] = {
    let mut paths = [0; 256];
    let mut length = 0;
    while length < paths.len() {
        paths[length] = match length {
            0..=3 => 0,
            4..=8 => 1,
            9..=16 => 2,
            17..=128 => 3 + (length as u8 - 1) / 32,
            _ => 7,
        };
        length += 1;
    }
    paths
};
