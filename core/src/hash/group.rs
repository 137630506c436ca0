//! Hashing many keys at once, with the same results as one at a time.

use core::array;

use super::{USUAL_LENGTHS, decimal, hash_key};
use crate::kernel::{Lanes, prefetch};
use crate::{Key, KeyRef};

/// Keys that are hashed together. A set of them is a `u64`.
const GROUP: usize = 64;

/// Fewer texts than this, or half as many integers, do not repay being grouped.
const FEW: usize = 16;

/// Fills `hashes` for the first of `keys`, and shows each hash to `seen` as soon as it is known.
/// Any further keys are only fetched into the cache, for the next call.
#[inline(always)]
pub(crate) fn hash_chunk<L: Lanes, K: Key>(
    lanes: L,
    keys: &[K],
    seed: u64,
    hashes: &mut [u64],
    seen: impl Fn(u64),
) {
    for (start, hashes) in (0..).step_by(GROUP).zip(hashes.chunks_mut(GROUP)) {
        let (group, upcoming) = keys[start..].split_at(hashes.len());
        // Keys behind references are mostly neighbours in an array, so a sample fetches them all.
        upcoming.iter().skip(2 * GROUP).take(GROUP).step_by(4).for_each(Key::prefetch);
        if L::WIDE && group.len() >= FEW / 2 && hash_integers(group, seed, hashes) {
            for &hash in &*hashes {
                seen(hash);
            }
        } else if cfg!(not(target_family = "wasm")) && group.len() < FEW {
            // In Wasm this shortcut is not worth its bytes.
            for (key, hash) in group.iter().zip(hashes) {
                *hash = hash_key(key, seed);
                seen(*hash);
            }
        } else {
            hash_texts(lanes, group, upcoming, seed, hashes, &seen);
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

#[inline(always)]
fn hash_texts<L: Lanes, K: Key>(
    lanes: L,
    keys: &[K],
    mut upcoming: &[K],
    seed: u64,
    hashes: &mut [u64],
    seen: &impl Fn(u64),
) {
    let (mut lengths, mut left) = ([0; GROUP], first(keys.len()));
    for (key, length) in keys.iter().zip(&mut lengths) {
        *length = bytes_of(key).len().min(255) as u8;
        if L::WIDE {
            // As in `hash_integers`.
            core::hint::black_box(());
        }
    }
    let is_usual = |length: u8| u8::from(USUAL_LENGTHS.contains(&length.into()));
    let usual = if L::WIDE { bit_planes::<1>(lengths.map(is_usual))[0] } else { 0 };
    if 2 * usual.count_ones() as usize > keys.len() {
        let (eights, _) = keys.as_chunks::<8>();
        for (index, eight) in eights.iter().enumerate() {
            if let Some(next) = upcoming.as_chunks::<8>().0.get(index) {
                next.iter().for_each(|key| request::<2>(bytes_of(key)));
            }
            let texts = array::from_fn(|at| bytes_of(&eight[at]));
            let hashes = hashes.as_chunks_mut().0;
            hashes[index] = lanes.hash_eight(texts, lengths.as_chunks().0[index], seed);
            // A step behind, so that nothing waits for the vectors.
            if index > 0 {
                hashes[index - 1].iter().for_each(|&hash| seen(hash));
            }
        }
        hashes[..8 * eights.len()].iter().rev().take(8).for_each(|&hash| seen(hash));
        left &= !(usual & first(8 * eights.len()));
        upcoming = &[];
    }
    if left == 0 {
        return;
    }
    // XXH3 branches on the length, and for keys of mixed lengths the mispredictions cost as much
    // as the hashing. Taking the keys one code path at a time makes the branches predictable.
    let planes = bit_planes::<3>(lengths.map(|length| PATH_OF_LENGTH[usize::from(length)]));
    let mut upcoming = upcoming.iter();
    while left != 0 {
        let leader = left.trailing_zeros();
        let like_leader = |plane: u64| plane ^ (plane >> leader & 1).wrapping_sub(1);
        let same_path = planes.into_iter().fold(left, |same, plane| same & like_leader(plane));
        left &= !same_path;
        for index in members(same_path) {
            // Out of order, the CPU's own prefetcher loses track of the keys' text.
            match upcoming.next().map(bytes_of) {
                Some(text) if lengths[index] > 96 => request::<7>(text),
                Some(text) => request::<2>(text),
                None => {}
            }
            let hash = hash_key(&keys[index], seed);
            hashes[index] = hash;
            seen(hash);
        }
    }
}

/// Nothing, for a key that is not text.
#[inline(always)]
fn bytes_of(key: &impl Key) -> &[u8] {
    if let KeyRef::Bytes(bytes) = key.as_key() { bytes } else { &[] }
}

/// Starts to fetch this many cache lines of `text`: its last, and the rest from its start.
#[inline(always)]
fn request<const LINES: usize>(text: &[u8]) {
    for line in 0..LINES - 1 {
        prefetch(text.as_ptr().wrapping_add(text.len().min(64 * line)));
    }
    prefetch(text.as_ptr_range().end.wrapping_sub(1));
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
