//! A filter's life, its stored forms, and operations on whole filters.

use std::mem::MaybeUninit;

use bloomwire_c::*;
use jni_sys::jint;

use crate::env::{Array, Env, Outcome};
use crate::params::{from_java, to_java};

/// The address of a filter, which Java holds in a long.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct Filter(pub u64);

impl Filter {
    #[inline(always)]
    pub fn raw(self) -> *const bloomwire_filter {
        self.0 as _
    }

    #[inline(always)]
    pub fn get(&self) -> Option<&bloomwire_filter> {
        // SAFETY: the address came from `make`, and Java keeps it alive until the call returns.
        unsafe { self.raw().as_ref() }
    }
}

pub fn make(
    env: Env,
    call: impl FnOnce(Option<&mut MaybeUninit<*mut bloomwire_filter>>) -> bloomwire_status,
) -> Outcome<Filter> {
    Ok(Filter(env.output(call)? as u64))
}

pub fn stats_to_java(env: Env, stats: bloomwire_stats) -> Outcome<Array<u64>> {
    let (fill, rate) = (stats.fill_ratio.to_bits(), stats.current_error_rate.to_bits());
    env.array(&[stats.estimated_count, fill, rate, stats.over_capacity.into()])
}

natives! {
    fn create(env, fields: Array<u64>) -> Filter {
        let params = from_java(env, &fields)?;
        make(env, |out| bloomwire_filter_with_params(Some(&params), out))
    }

    fn copy(env, filter: Filter) -> Filter {
        make(env, |out| bloomwire_filter_copy(filter.get(), out))
    }

    fn free(_env, filter: Filter) -> () {
        // SAFETY: Java frees a filter once, when no call is using it.
        unsafe { bloomwire_filter_free(filter.0 as *mut bloomwire_filter) };
        Ok(())
    }

    fn params(env, filter: Filter) -> Array<u64> {
        to_java(env, env.output(|out| bloomwire_filter_params(filter.get(), out))?)
    }

    fn stats(env, filter: Filter) -> Array<u64> {
        stats_to_java(env, env.output(|out| bloomwire_filter_stats(filter.get(), out))?)
    }

    fn unionWith(env, filter: Filter, other: Filter) -> bool {
        env.check(bloomwire_filter_union_with(filter.get(), other.get()))
    }

    fn intersectWith(env, filter: Filter, other: Filter) -> bool {
        env.check(bloomwire_filter_intersect_with(filter.get(), other.get()))
    }

    fn same(env, filter: Filter, other: Filter) -> bool {
        env.check(bloomwire_filter_equals(filter.get(), other.get()))
    }

    fn clear(env, filter: Filter) -> bool {
        env.check(bloomwire_filter_clear(filter.get()))
    }

    fn export(env, filter: Filter, form: jint, out: Array<u8>, len: jint) -> bool {
        // In the order of `Params.Form`.
        let writers = [bloomwire_filter_bitmap, bloomwire_filter_to_bytes, bloomwire_filter_to_guava];
        let write = writers[form as usize];
        let mut bytes = env.room::<u8>(len as usize)?;
        // SAFETY: there is this much room, and a call that succeeds has filled it.
        unsafe {
            env.check(write(filter.get(), bytes.as_mut_ptr().cast(), len as usize))?;
            bytes.set_len(len as usize);
        }
        env.write(&out, 0, &bytes).map(|()| true)
    }

    fn fromBytes(env, data: Array<u8>) -> Filter {
        let data = env.read_all(&data)?;
        // SAFETY: the pointer comes with its own length.
        make(env, |out| unsafe { bloomwire_filter_from_bytes(data.as_ptr().cast(), data.len(), out) })
    }

    fn fromBitmap(env, data: Array<u8>, fields: Array<u64>, pad: bool) -> Filter {
        let (data, params) = (env.read_all(&data)?, from_java(env, &fields)?);
        // SAFETY: the pointer comes with its own length.
        make(env, |out| unsafe {
            bloomwire_filter_from_bitmap(data.as_ptr().cast(), data.len(), Some(&params), pad, out)
        })
    }

    fn save(env, filter: Filter, path: Array<u8>) -> () {
        let path = env.read_c_string(&path)?;
        // SAFETY: the path ends in NUL.
        env.check(unsafe { bloomwire_filter_save(filter.get(), path.as_ptr().cast()) }).map(drop)
    }

    fn open(env, path: Array<u8>, mapped: bool) -> Filter {
        let path = env.read_c_string(&path)?;
        let read = if mapped { bloomwire_filter_mmap } else { bloomwire_filter_load };
        // SAFETY: the path ends in NUL.
        make(env, |out| unsafe { read(path.as_ptr().cast(), out) })
    }
}
