//! The ways in which a batch of keys can lie in memory.

use std::ffi::{CStr, c_char, c_void};
use std::mem::replace;

use bloomwire::{Key, KeyRef, Params};

use crate::pointers::{items, required};
use crate::status::{BLOOMWIRE_ERROR_NULL_POINTER, Failure, Outcome, reserve};

/// One of the `BLOOMWIRE_KEYS_` numbers.
pub type bloomwire_layout = u32;

/// `data` is `size` bytes of keys end to end, and key `i` ends at byte `ends[i]`.
pub const BLOOMWIRE_KEYS_PACKED: bloomwire_layout = 1;
/// `data` is `size` bytes of keys with one `separator` between each two. If a key holds the
/// separator, the call fails and changes nothing.
pub const BLOOMWIRE_KEYS_JOINED: bloomwire_layout = 2;
/// `data` is an array of `const char *`, each ending in NUL.
pub const BLOOMWIRE_KEYS_STRINGS: bloomwire_layout = 3;
/// `data` is an array of `int64_t`.
pub const BLOOMWIRE_KEYS_INT64: bloomwire_layout = 4;
/// `data` is an array of `uint64_t`.
pub const BLOOMWIRE_KEYS_UINT64: bloomwire_layout = 5;

/// A batch of keys. Fields that its layout does not mention are not read.
#[repr(C)]
pub struct bloomwire_keys {
    /// How the keys lie in `data`.
    pub layout: bloomwire_layout,
    /// How many keys there are.
    pub count: usize,
    /// The keys.
    pub data: *const c_void,
    /// The length of `data` in bytes.
    pub size: usize,
    /// `count` offsets into `data`, none below the one before.
    pub ends: *const usize,
    /// The byte between keys.
    pub separator: u8,
}

/// What a call does with a batch, compiled for each layout.
pub(crate) trait Visit {
    type Output;

    fn visit(self, keys: impl Iterator<Item: Key> + Send) -> Outcome<Self::Output>;
}

/// Checks the whole batch before any key is used. Its pointers must follow the header's rules.
pub(crate) unsafe fn visit<V: Visit>(
    keys: Option<&bloomwire_keys>,
    visitor: V,
) -> Outcome<V::Output> {
    let bloomwire_keys { layout, count, data, size, ends, separator } = *required(keys, "keys")?;
    // SAFETY: each layout's pointers are read as the header describes them.
    unsafe {
        match layout {
            BLOOMWIRE_KEYS_PACKED => visitor
                .visit(packed(items(data.cast(), size, "data")?, items(ends, count, "ends")?)?),
            BLOOMWIRE_KEYS_JOINED => {
                let data = items(data.cast(), size, "data")?;
                // SAFETY: separators are distinct places in `data`, and come in order.
                visitor.visit(between(data, &separators(data, separator, count)?, 1))
            }
            BLOOMWIRE_KEYS_STRINGS => visitor.visit(strings(items(data.cast(), count, "data")?)?),
            BLOOMWIRE_KEYS_INT64 => {
                visitor.visit(items::<i64>(data.cast(), count, "data")?.iter().copied())
            }
            BLOOMWIRE_KEYS_UINT64 => {
                visitor.visit(items::<u64>(data.cast(), count, "data")?.iter().copied())
            }
            _ => Err(Failure::invalid(format_args!("{layout} is not a layout of keys"))),
        }
    }
}

/// The hashes of a batch, whose pointers must follow the header's rules.
pub(crate) unsafe fn hashes(keys: Option<&bloomwire_keys>, params: &Params) -> Outcome<Vec<u64>> {
    struct Hash<'a>(&'a Params);

    impl Visit for Hash<'_> {
        type Output = Vec<u64>;

        fn visit(self, keys: impl Iterator<Item: Key> + Send) -> Outcome<Vec<u64>> {
            let mut hashes = Vec::new();
            reserve(&mut hashes, keys.size_hint().0 * self.0.hash_words(), "the batch")?;
            self.0.hash_keys(keys, &mut hashes)?;
            Ok(hashes)
        }
    }

    // SAFETY: the caller's promise.
    unsafe { visit(keys, Hash(params)) }
}

fn packed<'a>(data: &'a [u8], ends: &'a [usize]) -> Outcome<impl Iterator<Item = &'a [u8]>> {
    // The top bit shows a fall, or an end too large to subtract. Unlike comparing, this is
    // vectorised on every CPU.
    let pairs = ends.iter().zip(ends.iter().skip(1));
    let faults = pairs.fold(0, |faults, (&end, &next)| faults | end | next.wrapping_sub(end));
    if faults > isize::MAX as usize || ends.last().is_some_and(|&last| last > data.len()) {
        return Err(Failure::invalid(format_args!("`ends` must not fall, or pass `size`")));
    }
    // SAFETY: that was the check.
    Ok(unsafe { between(data, ends, 0) })
}

/// Each of `ends` must be at most `data.len()`, and at least `gap` above the one before.
unsafe fn between<'a>(
    data: &'a [u8],
    ends: &'a [usize],
    gap: usize,
) -> impl Iterator<Item = &'a [u8]> {
    let mut start = 0;
    // SAFETY: the caller's promise.
    ends.iter().map(move |&end| unsafe { data.get_unchecked(replace(&mut start, end + gap)..end) })
}

/// Where each of `count` joined keys ends.
fn separators(data: &[u8], separator: u8, count: usize) -> Outcome<Vec<usize>> {
    let mut ends = Vec::new();
    // With too many separators, the search stops within a line of the one that shows it.
    reserve(&mut ends, count.min(data.len()) + 65, "the batch")?;
    #[allow(unused_mut, reason = "only x86-64 scans by lines")]
    let mut scanned = 0;
    // A search for each separator would take as long as hashing a short key.
    #[cfg(target_arch = "x86_64")]
    if data.len() / 256 < count {
        for line in data.as_chunks().0 {
            let mut places = places_of(separator, line);
            while places != 0 {
                ends.push(scanned + places.trailing_zeros() as usize);
                places &= places - 1;
            }
            scanned += line.len();
            if ends.len() >= count {
                break;
            }
        }
    }
    let rest = memchr::memchr_iter(separator, &data[scanned..]).map(|place| scanned + place);
    ends.extend(rest.take(count.saturating_sub(ends.len())));
    if count > 0 || !data.is_empty() {
        ends.push(data.len());
    }
    if ends.len() != count {
        return Err(Failure::invalid(format_args!(
            "the separators do not divide `data` into {count} keys"
        )));
    }
    Ok(ends)
}

/// A bit for each place in `line` that holds `byte`.
#[cfg(target_arch = "x86_64")]
fn places_of(byte: u8, line: &[u8; 64]) -> u64 {
    use std::arch::x86_64::{_mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_set1_epi8};

    line.as_chunks::<16>().0.iter().rfold(0, |places, part| {
        // SAFETY: every x86-64 CPU has SSE2, and `part` has the 16 bytes that are read.
        let found = unsafe {
            let part = _mm_loadu_si128(part.as_ptr().cast());
            _mm_movemask_epi8(_mm_cmpeq_epi8(part, _mm_set1_epi8(byte as i8)))
        };
        places << 16 | found as u64
    })
}

#[repr(transparent)]
struct Text(*const c_char);

// SAFETY: the text is only read, and the header's rules keep it unchanged during the call.
unsafe impl Sync for Text {}

fn strings(texts: &[Text]) -> Outcome<impl Iterator<Item = KeyRef<'_>>> {
    if let Some(index) = texts.iter().position(|text| text.0.is_null()) {
        return Err(Failure::new(
            BLOOMWIRE_ERROR_NULL_POINTER,
            format_args!("key {index} is a null pointer"),
        ));
    }
    // SAFETY: none is null, and by the header's rules each ends in NUL.
    Ok(texts.iter().map(|text| KeyRef::Bytes(unsafe { CStr::from_ptr(text.0) }.to_bytes())))
}
