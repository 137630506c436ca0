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

/// `Scratch.LIMIT`.
const SCRATCH_UNITS: usize = 512;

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

/// What to do with a chunk, and where its answers go.
struct Job(Env, Filter, jint, Array<bool>, jint);

impl Job {
    fn keeps_surrogates(&self) -> Outcome<bool> {
        if self.2 == GATHER {
            return Ok(Gathered(self.1.0).keeps_surrogates());
        }
        Ok(keeps_surrogates(&self.0.output(|out| bloomwire_filter_params(self.1.get(), out))?))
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
        let Self(env, filter, operation, out, at) = self;
        let ask = match operation {
            UPDATE => {
                // SAFETY: the caller's promise.
                let status = unsafe { bloomwire_filter_update(filter.get(), Some(keys)) };
                return env.check(status).map(drop);
            }
            ADD => bloomwire_filter_add_many,
            _ => bloomwire_filter_contains_many,
        };
        let mut answers = vec![false; keys.count];
        // SAFETY: the caller's promise, and there is room for each answer.
        env.check(unsafe { ask(filter.get(), Some(keys), answers.as_mut_ptr()) })?;
        env.write(&out, at, &answers)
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
    let ends: Vec<_> = env.read(ends, 0, count)?.into_iter().map(|end| end as usize).collect();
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
        let (start, len) = (scratch as *mut u8, len as usize);
        // SAFETY: as in `oneText`.
        unsafe {
            let mut key = slice::from_raw_parts(start, len);
            if !text::is_ascii(key) {
                let out = slice::from_raw_parts_mut(start.add(SCRATCH_UNITS), 2 * len);
                let len = convert_latin1_to_utf8(key, out);
                key = &out[..len];
            }
            one(env, filter, add, key.as_ptr(), key.len())
        }
    }

    fn oneText(env, filter: Filter, add: bool, scratch: u64, len: jint, keep: bool) -> bool {
        let (start, len) = (scratch as *mut u16, len as usize);
        // SAFETY: the scratch buffer is aligned and this thread's alone. It holds the units, and
        // has room after them for their UTF-8.
        unsafe {
            let out = slice::from_raw_parts_mut(start.add(SCRATCH_UNITS).cast(), text::room_for(len));
            let len = text::encode(slice::from_raw_parts(start, len), out, keep);
            one(env, filter, add, out.as_ptr(), len)
        }
    }

    fn manyIntegers(
        env, filter: Filter, operation: jint, data: Array<u64>, start: jint, count: jint,
        out: Array<bool>, at: jint
    ) -> () {
        let data = env.read(&data, start, count)?;
        if operation == GATHER {
            return Gathered(filter.0).append_integers(env, &data);
        }
        let keys = keys(BLOOMWIRE_KEYS_INT64, data.len(), data.as_ptr().cast());
        // SAFETY: the batch describes `data`.
        unsafe { Job(env, filter, operation, out, at).run(&keys) }
    }

    fn manyBytes(
        env, filter: Filter, operation: jint, data: Array<u8>, ends: Array<u32>, count: jint,
        out: Array<bool>, at: jint
    ) -> () {
        let (data, ends) = read_chunk(env, &data, &ends, count)?;
        Job(env, filter, operation, out, at).packed(&data, &ends)
    }

    fn manyLatin1(
        env, filter: Filter, operation: jint, data: Array<u8>, ends: Array<u32>, count: jint,
        out: Array<bool>, at: jint
    ) -> () {
        let (mut data, mut ends) = read_chunk(env, &data, &ends, count)?;
        if !text::is_ascii(&data) {
            data = to_utf8(env, &data, &mut ends, convert_latin1_to_utf8)?;
        }
        Job(env, filter, operation, out, at).packed(&data, &ends)
    }

    fn manyTexts(
        env, filter: Filter, operation: jint, data: Array<u16>, ends: Array<u32>, count: jint,
        out: Array<bool>, at: jint
    ) -> () {
        let (units, mut ends) = read_chunk(env, &data, &ends, count)?;
        let job = Job(env, filter, operation, out, at);
        let keep = job.keeps_surrogates()?;
        let data = to_utf8(env, &units, &mut ends, |key, out| text::encode(key, out, keep))?;
        job.packed(&data, &ends)
    }

    fn addGathered(env, filter: Filter, keys: Gathered, out: Array<bool>) -> () {
        // SAFETY: the batch describes the gathered keys, which Java keeps alive.
        unsafe { Job(env, filter, ADD, out, 0).run(&keys.batch()) }
    }

    fn utf8(env, units: Array<u16>, keep: bool) -> Array<u8> {
        let units = env.read_all(&units)?;
        env.array(&to_utf8(env, &units, &mut [units.len()], |key, out| text::encode(key, out, keep))?)
    }
}
