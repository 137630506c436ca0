//! Hashing many keys at once, with the same results as one at a time.

use super::{decimal, hash_key};
use crate::kernel::{Lanes, prefetch};
use crate::{Key, KeyRef};

/// Keys that are hashed together. A set of them is a `u64`.
const GROUP: usize = 64;

/// Fills `hashes` for the first of `keys`, and shows each hash to `seen` as soon as it is known.
/// Any further keys are only fetched into the cache, for the next call.
#[inline(always)]
pub(crate) fn hash_chunk<L: Lanes, K: Key>(
    _: L,
    keys: &[K],
    seed: u64,
    hashes: &mut [u64],
    seen: impl Fn(u64),
) {
    for (start, hashes) in (0..).step_by(GROUP).zip(hashes.chunks_mut(GROUP)) {
        let (group, upcoming) = keys[start..].split_at(hashes.len());
        // Keys behind references are mostly neighbours in an array, so a sample fetches them all.
        upcoming.iter().skip(2 * GROUP).take(GROUP).step_by(4).for_each(Key::prefetch);
        if L::WIDE && hash_integers(group, seed, hashes) {
            for &hash in &*hashes {
                seen(hash);
            }
        } else {
            hash_by_length(group, upcoming, seed, hashes, &seen);
        }
    }
}

/// Does nothing, and says so, unless all the keys are integers from 0 up.
#[inline(always)]
fn hash_integers(keys: &[impl Key], seed: u64, hashes: &mut [u64]) -> bool {
    let mut numbers = [0; GROUP];
    for (key, slot) in keys.iter().zip(&mut numbers) {
        *slot = match key.as_key() {
            KeyRef::Unsigned(number) => number,
            KeyRef::Signed(number @ 0..) => number as u64,
            _ => return false,
        };
        // Vectorised, this loop would gather keys behind references, which is slower.
        core::hint::black_box(());
    }
    let least = decimal::hash_like_largest(&numbers[..keys.len()], seed, hashes);
    let shorter = bit_planes::<1>(numbers.map(|number| u8::from(number < least)))[0];
    for index in members(shorter & first(keys.len())) {
        hashes[index] = decimal::hash_unsigned(numbers[index], seed);
    }
    true
}

/// XXH3 branches on the length, and for keys of mixed lengths the mispredictions cost as much as
/// the hashing. Taking the keys one code path at a time makes the branches predictable.
#[inline(always)]
fn hash_by_length<K: Key>(
    keys: &[K],
    upcoming: &[K],
    seed: u64,
    hashes: &mut [u64],
    seen: &impl Fn(u64),
) {
    let mut paths = [0; GROUP];
    for (key, path) in keys.iter().zip(&mut paths) {
        if let KeyRef::Bytes(bytes) = key.as_key() {
            *path = PATH_OF_LENGTH[bytes.len().min(255)];
        }
    }
    let planes = bit_planes::<3>(paths);
    let mut upcoming = upcoming.iter();
    let mut left = first(keys.len());
    while left != 0 {
        let leader = left.trailing_zeros();
        let like_leader = |plane: u64| plane ^ (plane >> leader & 1).wrapping_sub(1);
        let same_path = planes.into_iter().fold(left, |same, plane| same & like_leader(plane));
        left &= !same_path;
        for index in members(same_path) {
            // Out of order, the CPU's own prefetcher loses track of the keys' text.
            if let Some(KeyRef::Bytes(bytes)) = upcoming.next().map(Key::as_key) {
                prefetch(bytes.as_ptr());
                prefetch(bytes.as_ptr_range().end.wrapping_sub(1));
            }
            let hash = hash_key(&keys[index], seed);
            hashes[index] = hash;
            seen(hash);
        }
    }
}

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

/// For each of the low `N` bits, the set of bytes that have it.
#[inline(always)]
fn bit_planes<const N: usize>(bytes: [u8; GROUP]) -> [u64; N] {
    let mut planes = [0; N];
    for (index, eight) in bytes.as_chunks().0.iter().enumerate() {
        for (bit, plane) in planes.iter_mut().enumerate() {
            let flags = u64::from_le_bytes(*eight) >> bit & 0x0101_0101_0101_0101;
            // The product gathers the eight flags in its top byte.
            *plane |= flags.wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * index);
        }
    }
    planes
}

/// The set of the first `count` keys, from 1 to all 64.
#[inline(always)]
fn first(count: usize) -> u64 {
    u64::MAX >> (GROUP - count)
}

#[inline(always)]
fn members(mut set: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        member
    })
}
