//! Adding and checking keys, singly and a chunk at a time.

use std::ffi::c_void;
use std::slice;

use bloomwire_c::*;
use encoding_rs::mem::convert_latin1_to_utf8;
use jni_sys::jint;

use crate::env::{Array, Env, Outcome};
use crate::filter::Filter;
use crate::gathered::Gathered;
use crate::params::keeps_surrogates;
use crate::text;

/// The values of `Batch.Operation`'s ordinal. Any other is a lookup.
pub const UPDATE: jint = 0;
pub const ADD: jint = 1;
/// With this one, the address is that of [`Gathered`] keys and not of a filter.
const GATHER: jint = 3;

/// The values of `Batch.Type`'s ordinal. Any other is an integer.
const LATIN1: jint = 0;
const TEXT: jint = 1;
const BYTES: jint = 2;

/// Room for UTF-8 after a key of `size` bytes, in a `Scratch` that is this thread's alone.
#[inline(always)]
unsafe fn room_after<'call>(scratch: u64, size: usize, units: usize) -> &'call mut [u8] {
    let start = scratch as usize + size.next_multiple_of(64);
    // SAFETY: a scratch buffer is sized for a key, this gap and the room.
    unsafe { slice::from_raw_parts_mut(start as *mut u8, text::room_for(units)) }
}

/// `key` must hold `len` bytes.
#[inline(always)]
unsafe fn one(env: Env, filter: Filter, add: bool, key: *const u8, len: usize) -> Outcome<bool> {
    // SAFETY: the caller's promise.
    env.check(unsafe {
        if add {
            bloomwire_filter_add(filter.get(), key.cast(), len)
        } else {
            bloomwire_filter_contains(filter.get(), key.cast(), len)
        }
    })
}

/// What to do with a chunk, and room for its answers.
struct Job<'call>(Env, Filter, jint, &'call mut [bool]);

impl Job<'_> {
    /// Runs a job on `count` keys, and copies its answers to `out` from `at`.
    fn answering(
        (env, filter, operation): (Env, Filter, jint),
        count: usize,
        (out, at): (Array<bool>, jint),
        run: impl FnOnce(Job<'_>) -> Outcome<()>,
    ) -> Outcome<()> {
        let mut answers =
            env.answers(if matches!(operation, UPDATE | GATHER) { 0 } else { count })?;
        run(Job(env, filter, operation, &mut answers))?;
        env.write(&out, at, &answers)
    }

    fn keeps_surrogates(&self) -> Outcome<bool> {
        if self.2 == GATHER {
            return Ok(Gathered(self.1.0).keeps_surrogates());
        }
        Ok(keeps_surrogates(&self.0.output(|out| bloomwire_filter_params(self.1.get(), out))?))
    }

    fn integers(self, numbers: &[u64]) -> Outcome<()> {
        if self.2 == GATHER {
            return Gathered(self.1.0).append_integers(self.0, numbers);
        }
        // SAFETY: the batch describes this slice.
        unsafe { self.run(&keys(BLOOMWIRE_KEYS_INT64, numbers.len(), numbers.as_ptr().cast())) }
    }

    fn latin1(self, data: &[u8], ends: &mut [usize]) -> Outcome<()> {
        if text::is_ascii(data) {
            return self.packed(data, ends);
        }
        let data = to_utf8(self.0, data, ends, convert_latin1_to_utf8)?;
        self.packed(&data, ends)
    }

    fn texts(self, units: &[u16], ends: &mut [usize]) -> Outcome<()> {
        let keep = self.keeps_surrogates()?;
        let data = to_utf8(self.0, units, ends, |key, out| text::encode(key, out, keep))?;
        self.packed(&data, ends)
    }

    fn packed(self, data: &[u8], ends: &[usize]) -> Outcome<()> {
        if self.2 == GATHER {
            return Gathered(self.1.0).append(self.0, data, ends);
        }
        // SAFETY: the batch describes these slices.
        unsafe { self.run(&packed(data, ends)) }
    }

    /// The pointers in `keys` must follow the C header's rules.
    unsafe fn run(self, keys: &bloomwire_keys) -> Outcome<()> {
        let Self(env, filter, operation, answers) = self;
        let (filter, keys, answers) = (filter.get(), Some(keys), answers.as_mut_ptr());
        // SAFETY: the caller's promise, and a job that answers has room for each key.
        let status = unsafe {
            match operation {
                UPDATE => bloomwire_filter_update(filter, keys),
                ADD => bloomwire_filter_add_many(filter, keys, answers),
                _ => bloomwire_filter_contains_many(filter, keys, answers),
            }
        };
        env.check(status).map(drop)
    }
}

fn keys(layout: bloomwire_layout, count: usize, data: *const c_void) -> bloomwire_keys {
    bloomwire_keys { layout, count, data, size: 0, ends: std::ptr::null(), separator: 0 }
}

pub fn packed(data: &[u8], ends: &[usize]) -> bloomwire_keys {
    let keys = keys(BLOOMWIRE_KEYS_PACKED, ends.len(), data.as_ptr().cast());
    bloomwire_keys { size: data.len(), ends: ends.as_ptr(), ..keys }
}

/// The items of a chunk's keys end to end, and where each key ends.
pub fn read_chunk<T: crate::env::Item>(
    env: Env,
    data: &Array<T>,
    ends: &Array<u32>,
    count: jint,
) -> Outcome<(Vec<T>, Vec<usize>)> {
    let (narrow, mut ends) = (env.read(ends, 0, count)?, env.room(count as usize)?);
    ends.extend(narrow.into_iter().map(|end| end as usize));
    Ok((env.read(data, 0, ends.last().map_or(0, |&end| end as jint))?, ends))
}

/// Also moves `ends` from units to bytes.
fn to_utf8<T>(
    env: Env,
    units: &[T],
    ends: &mut [usize],
    encode: impl Fn(&[T], &mut [u8]) -> usize,
) -> Outcome<Vec<u8>> {
    let mut bytes = env.room(text::room_for(units.len()))?;
    bytes.resize(text::room_for(units.len()), 0);
    let (mut start, mut len) = (0, 0);
    // Key by key, so that surrogates at the edges of two keys do not pair up.
    for end in ends {
        len += encode(&units[start..*end], &mut bytes[len..]);
        start = std::mem::replace(end, len);
    }
    bytes.truncate(len);
    Ok(bytes)
}

natives! {
    fn oneInteger(env, filter: Filter, add: bool, key: i64) -> bool {
        env.check(if add {
            bloomwire_filter_add_int64(filter.get(), key)
        } else {
            bloomwire_filter_contains_int64(filter.get(), key)
        })
    }

    fn oneBytes(env, filter: Filter, add: bool, scratch: u64, len: jint) -> bool {
        // SAFETY: the scratch buffer holds the key.
        unsafe { one(env, filter, add, scratch as *const u8, len as usize) }
    }

    fn oneLatin1(env, filter: Filter, add: bool, scratch: u64, len: jint) -> bool {
        // SAFETY: the scratch buffer holds the key.
        unsafe {
            let mut key = slice::from_raw_parts(scratch as *const u8, len as usize);
            if !text::is_ascii(key) {
                let out = room_after(scratch, key.len(), key.len());
                let len = convert_latin1_to_utf8(key, out);
                key = &out[..len];
            }
            one(env, filter, add, key.as_ptr(), key.len())
        }
    }

    fn oneText(env, filter: Filter, add: bool, scratch: u64, len: jint, keep: bool) -> bool {
        // SAFETY: the scratch buffer is aligned, and holds the units.
        unsafe {
            let units = slice::from_raw_parts(scratch as *const u16, len as usize);
            let out = room_after(scratch, size_of_val(units), units.len());
            let len = text::encode(units, out, keep);
            one(env, filter, add, out.as_ptr(), len)
        }
    }

    fn few(
        env, filter: Filter, operation: jint, key_type: jint, scratch: u64, table: u64, count: jint
    ) -> () {
        let count = count as usize;
        // SAFETY: the scratch buffer is aligned and this thread's alone. Its table has a word for
        // each key and then room for the answers, and the last end is the length of its data.
        unsafe {
            let answers = (table as *mut u64).add(count).cast::<bool>();
            answers.write_bytes(0, count);
            let job = Job(env, filter, operation, slice::from_raw_parts_mut(answers, count));
            if !matches!(key_type, LATIN1 | TEXT | BYTES) {
                return job.integers(slice::from_raw_parts(table as *const u64, count));
            }
            // Narrowed in place. On a 64-bit machine this does nothing.
            let (words, ends) = (table as *const u64, table as *mut usize);
            (0..count).for_each(|at| ends.add(at).write(words.add(at).read() as usize));
            let ends = slice::from_raw_parts_mut(ends, count);
            let len = ends.last().copied().unwrap_or(0);
            match key_type {
                TEXT => job.texts(slice::from_raw_parts(scratch as *const u16, len), ends),
                LATIN1 => job.latin1(slice::from_raw_parts(scratch as *const u8, len), ends),
                _ => job.packed(slice::from_raw_parts(scratch as *const u8, len), ends),
            }
        }
    }

    fn manyIntegers(
        env, filter: Filter, operation: jint, data: Array<u64>, start: jint, count: jint,
        out: Array<bool>, at: jint
    ) -> () {
        let data = env.read(&data, start, count)?;
        Job::answering((env, filter, operation), data.len(), (out, at), |job| job.integers(&data))
    }

    fn manyBytes(
        env, filter: Filter, operation: jint, latin1: bool, data: Array<u8>, ends: Array<u32>,
        count: jint, out: Array<bool>, at: jint
    ) -> () {
        let (data, mut ends) = read_chunk(env, &data, &ends, count)?;
        Job::answering((env, filter, operation), ends.len(), (out, at), |job| {
            if latin1 { job.latin1(&data, &mut ends) } else { job.packed(&data, &ends) }
        })
    }

    fn manyTexts(
        env, filter: Filter, operation: jint, data: Array<u16>, ends: Array<u32>, count: jint,
        out: Array<bool>, at: jint
    ) -> () {
        let (units, mut ends) = read_chunk(env, &data, &ends, count)?;
        Job::answering((env, filter, operation), ends.len(), (out, at), |job| {
            job.texts(&units, &mut ends)
        })
    }

    fn addGathered(env, filter: Filter, keys: Gathered, out: Array<bool>) -> () {
        let keys = keys.batch();
        // SAFETY: the batch describes the gathered keys, which Java keeps alive.
        Job::answering((env, filter, ADD), keys.count, (out, 0), |job| unsafe { job.run(&keys) })
    }

    fn utf8(env, units: Array<u16>, keep: bool) -> Array<u8> {
        let units = env.read_all(&units)?;
        env.array(&to_utf8(env, &units, &mut [units.len()], |key, out| text::encode(key, out, keep))?)
    }
}
