//! Calls whose arguments wait in memory, for hosts that pay for each argument of a foreign call.

use std::cell::UnsafeCell;
use std::ffi::c_void;
use std::{mem, ptr};

use crate::batch::*;
use crate::filter::*;
use crate::keys::{bloomwire_keys, bloomwire_layout};
use crate::status::{bloomwire_answer, bloomwire_status};

/// The arguments of a thread's next `bloomwire_staged_` call, which is otherwise the
/// `bloomwire_filter_` call of the same name. These are for hosts such as PHP, where passing an
/// argument costs more than a lookup. C programs gain nothing from them.
#[repr(C)]
pub struct bloomwire_stage {
    /// Each call resets it to null. Write it first: if another call then comes in between, yours
    /// fails, and never runs on the other's arguments.
    pub filter: *const bloomwire_filter,
    /// The length in bytes of the key, or of a batch's `data`.
    pub size: usize,
    /// The key of an `_int64` call.
    pub number: i64,
    /// A batch's layout. Its separator is NUL, and it has no `ends`.
    pub layout: bloomwire_layout,
    /// How many keys a batch has.
    pub count: usize,
}

thread_local! {
    static STAGE: UnsafeCell<bloomwire_stage> = const {
        UnsafeCell::new(bloomwire_stage { filter: ptr::null(), size: 0, number: 0, layout: 0, count: 0 })
    };
}

/// This thread's stage, which stays where it is until the thread ends.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_thread_stage() -> *mut bloomwire_stage {
    STAGE.with(UnsafeCell::get)
}

/// The staged filter must be null, or stay alive during `'a`.
#[inline(always)]
unsafe fn take<'a>() -> (Option<&'a bloomwire_filter>, &'a bloomwire_stage) {
    // SAFETY: the stage is this thread's, which is in this call and so not writing to it.
    let stage = unsafe { &mut *bloomwire_thread_stage() };
    // SAFETY: the caller's promise.
    (unsafe { mem::replace(&mut stage.filter, ptr::null()).as_ref() }, stage)
}

impl bloomwire_stage {
    fn keys(&self, data: *const c_void) -> bloomwire_keys {
        let Self { layout, count, size, .. } = *self;
        bloomwire_keys { layout, count, data, size, ends: ptr::null(), separator: 0 }
    }
}

/// Reads the staged `filter` and `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_staged_add(key: *const c_void) -> bloomwire_answer {
    // SAFETY: the header's rules for pointers hold for staged ones too.
    unsafe {
        let (filter, stage) = take();
        bloomwire_filter_add(filter, key, stage.size)
    }
}

/// Reads the staged `filter` and `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_staged_contains(key: *const c_void) -> bloomwire_answer {
    // SAFETY: the header's rules for pointers hold for staged ones too.
    unsafe {
        let (filter, stage) = take();
        bloomwire_filter_contains(filter, key, stage.size)
    }
}

/// Reads the staged `filter` and `number`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_staged_add_int64() -> bloomwire_answer {
    // SAFETY: the header's rules for pointers hold for staged ones too.
    unsafe {
        let (filter, stage) = take();
        bloomwire_filter_add_int64(filter, stage.number)
    }
}

/// Reads the staged `filter` and `number`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_staged_contains_int64() -> bloomwire_answer {
    // SAFETY: the header's rules for pointers hold for staged ones too.
    unsafe {
        let (filter, stage) = take();
        bloomwire_filter_contains_int64(filter, stage.number)
    }
}

/// Reads the staged `filter`, `layout`, `count` and `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_staged_update(data: *const c_void) -> bloomwire_status {
    // SAFETY: the header's rules for pointers hold for staged ones too.
    unsafe {
        let (filter, stage) = take();
        bloomwire_filter_update(filter, Some(&stage.keys(data)))
    }
}

/// Reads the staged `filter`, `layout`, `count` and `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_staged_add_many(
    data: *const c_void,
    answers: *mut bool,
) -> bloomwire_status {
    // SAFETY: the header's rules for pointers hold for staged ones too.
    unsafe {
        let (filter, stage) = take();
        bloomwire_filter_add_many(filter, Some(&stage.keys(data)), answers)
    }
}

/// Reads the staged `filter`, `layout`, `count` and `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_staged_contains_many(
    data: *const c_void,
    answers: *mut bool,
) -> bloomwire_status {
    // SAFETY: the header's rules for pointers hold for staged ones too.
    unsafe {
        let (filter, stage) = take();
        bloomwire_filter_contains_many(filter, Some(&stage.keys(data)), answers)
    }
}
