//! Filters to and from bytes and files.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use bloomwire::{BloomFilter, Error, SharedFilter};

use crate::filter::{bloomwire_filter, create, open};
use crate::params::{bloomwire_params, validated};
use crate::pointers::{as_path, c_string, items, room};
use crate::status::{bloomwire_status, status};

/// Writes the stored form to `out`, whose size must be the `stored` of `bloomwire_params_sizes`.
/// If the filter has grown since you got its parameters, this fails: get them again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_to_bytes(
    filter: Option<&bloomwire_filter>,
    out: *mut c_void,
    out_size: usize,
) -> bloomwire_status {
    // SAFETY: the header's rule for a pointer with a size.
    unsafe { export(filter, out, out_size, SharedFilter::to_bytes_into) }
}

/// Writes the raw bitmap to `out`, whose size must be the `bitmap` of `bloomwire_params_sizes`.
/// It is what Redis holds after SETBIT at every position of every key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_bitmap(
    filter: Option<&bloomwire_filter>,
    out: *mut c_void,
    out_size: usize,
) -> bloomwire_status {
    // SAFETY: the header's rule for a pointer with a size.
    unsafe { export(filter, out, out_size, SharedFilter::bitmap_into) }
}

pub(crate) unsafe fn export(
    filter: Option<&bloomwire_filter>,
    out: *mut c_void,
    out_size: usize,
    write: fn(&SharedFilter, &mut [u8]) -> bloomwire::Result<()>,
) -> bloomwire_status {
    status(|| {
        let filter = open(filter)?;
        // SAFETY: the caller gives this much room.
        let start = unsafe { room(out.cast::<u8>(), out_size, "out")? }.as_mut_ptr().cast::<u8>();
        // A try with no room finds any refusal before `out` is cleared.
        let found = out_size as u64;
        match write(filter, &mut []) {
            Err(Error::OutputLength { expected, .. }) if expected == found => {}
            Err(Error::OutputLength { expected, .. }) => {
                return Err(Error::OutputLength { found, expected }.into());
            }
            other => other?,
        }
        // SAFETY: the room is cleared before it is seen as bytes.
        let out = unsafe {
            start.write_bytes(0, out_size);
            std::slice::from_raw_parts_mut(start, out_size)
        };
        Ok(write(filter, out)?)
    })
}

/// Makes a filter from the stored form, and verifies its checksums.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_from_bytes(
    data: *const c_void,
    size: usize,
    out: Option<&mut MaybeUninit<*mut bloomwire_filter>>,
) -> bloomwire_status {
    create(out, || {
        // SAFETY: the header's rule for a pointer with a size.
        Ok(BloomFilter::from_bytes(unsafe { items(data.cast(), size, "data")? })?.into_shared())
    })
}

/// Makes a filter from a raw bitmap. A value that SETBIT filled ends at its last set bit, which
/// `pad` accepts. Nothing in a raw bitmap can show that `params` are the wrong ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_from_bitmap(
    data: *const c_void,
    size: usize,
    params: Option<&bloomwire_params>,
    pad: bool,
    out: Option<&mut MaybeUninit<*mut bloomwire_filter>>,
) -> bloomwire_status {
    create(out, || {
        // SAFETY: the header's rule for a pointer with a size.
        let bitmap = unsafe { items(data.cast(), size, "data")? };
        Ok(BloomFilter::from_bitmap(bitmap, validated(params)?, pad)?.into_shared())
    })
}

/// Writes the stored form to a file, atomically: readers find the old file or the whole new one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_save(
    filter: Option<&bloomwire_filter>,
    path: *const c_char,
) -> bloomwire_status {
    // SAFETY: the header's rule for a string.
    status(|| Ok(open(filter)?.save(as_path(unsafe { c_string(path, "path")? })?)?))
}

/// Reads a saved filter into memory, and verifies its checksums.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_load(
    path: *const c_char,
    out: Option<&mut MaybeUninit<*mut bloomwire_filter>>,
) -> bloomwire_status {
    create(out, || {
        // SAFETY: the header's rule for a string.
        Ok(BloomFilter::load(as_path(unsafe { c_string(path, "path")? })?)?.into_shared())
    })
}

/// Maps a saved filter read-only, in constant time, and verifies only its trailer. Replace a
/// mapped file by rename: changing it in place gives wrong answers or SIGBUS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_mmap(
    path: *const c_char,
    out: Option<&mut MaybeUninit<*mut bloomwire_filter>>,
) -> bloomwire_status {
    // SAFETY: the header's rule for a string.
    create(out, || Ok(BloomFilter::mmap(as_path(unsafe { c_string(path, "path")? })?)?))
}
