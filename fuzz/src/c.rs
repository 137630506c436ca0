//! The C interface. An input is a sequence of calls: each a byte that picks one, and a piece with
//! its arguments. They may be wrong in any way that the header's rules on pointers allow.
//!
//! No call may panic, a failure must set a message and leave its outputs alone, and a filter must
//! find what was added to it.

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::{ptr, slice};

use bloomwire_c::*;
use tempfile::TempDir;

use crate::c_arguments::Arguments;
use crate::c_filters::{Export, Filter};
use crate::c_operations::Operation;
use crate::{c_filters, c_operations, c_params, take_piece};

/// Handles of each type that are live at once. An empty slot is a null pointer.
pub const SLOTS: usize = 3;
const MAX_CALLS: usize = 100;
const UNWRITTEN: u8 = 0xA5;
/// The message between failures, which no input can cause.
const NO_MESSAGE: &CStr = c"123456 is not a layout of keys";

pub type Call = (&'static str, fn(&mut Host, &mut Arguments));

/// A finding names its calls by their places here, so a new call goes last.
pub fn calls() -> impl Iterator<Item = &'static Call> {
    [c_params::CALLS, c_filters::CALLS, c_operations::CALLS].into_iter().flatten()
}

/// A program that uses the library.
#[derive(Default)]
pub struct Host {
    pub judge: Judge,
    /// The last that a call gave.
    pub params: Option<bloomwire_params>,
    pub ticket: Option<bloomwire_ticket>,
    pub export: Export,
    pub folder: Option<TempDir>,
    pub filters: [Filter; SLOTS],
    pub operations: [Operation; SLOTS],
    pub redis_filters: [Handle<bloomwire_redis_filter>; SLOTS],
    pub guards: [Handle<bloomwire_guard>; SLOTS],
}

impl Host {
    pub fn call(&mut self, index: u8, arguments: &[u8]) {
        match calls().nth(index.into()) {
            Some((_, call)) => call(self, &mut Arguments(arguments)),
            None => self.judge.has_failed = true,
        }
        self.operations.iter().for_each(Operation::assert_claim_is_whole);
    }
}

/// An input is accepted if none of its calls fails.
pub fn check(mut input: &[u8]) -> bool {
    let mut host = Host::default();
    for _ in 0..MAX_CALLS {
        let Some(&index) = input.split_off_first() else { break };
        host.call(index, take_piece(&mut input));
    }
    !host.judge.has_failed
}

/// Something that the library gave, with the call that frees it.
pub struct Handle<T>(Option<(*mut T, unsafe extern "C" fn(*mut T))>);

impl<T> Handle<T> {
    pub fn new(pointer: *mut T, free: unsafe extern "C" fn(*mut T)) -> Self {
        Self(Some((pointer, free)))
    }

    pub fn pointer(&self) -> *mut T {
        self.0.map_or(ptr::null_mut(), |(pointer, _)| pointer)
    }

    pub fn get(&self) -> Option<&T> {
        // SAFETY: it is null, or stays alive until this is dropped.
        unsafe { self.pointer().as_ref() }
    }

    pub fn get_mut(&mut self) -> Option<&mut T> {
        // SAFETY: as in `get`, and nothing else has the pointer.
        unsafe { self.pointer().as_mut() }
    }
}

impl<T> Default for Handle<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        if let Some((pointer, free)) = self.0 {
            // SAFETY: it is null or ours, and is freed once.
            unsafe { free(pointer) }
        }
    }
}

/// Holds each call to the header's rules on errors.
pub struct Judge {
    pub has_failed: bool,
}

impl Default for Judge {
    fn default() -> Self {
        reset_message();
        Self { has_failed: false }
    }
}

impl Judge {
    /// Gives the answer of a call that succeeded.
    pub fn answer(&mut self, status: bloomwire_answer) -> Option<bool> {
        // SAFETY: the message is a string that lives until the next failure.
        let message = unsafe { CStr::from_ptr(bloomwire_error_message()) };
        assert_ne!(status, BLOOMWIRE_ERROR_PANIC, "{message:?}");
        assert!((BLOOMWIRE_ERROR_CLAIM_LOST..=BLOOMWIRE_YES).contains(&status), "{status}");
        assert_eq!(status < 0, message != NO_MESSAGE, "{status} with {message:?}");
        if status >= 0 {
            return Some(status == BLOOMWIRE_YES);
        }
        assert!(message.to_str().is_ok_and(|text| !text.is_empty()), "{message:?}");
        self.has_failed = true;
        reset_message();
        None
    }

    /// Gives what a call that succeeded wrote to `out`.
    pub fn output<T>(
        &mut self,
        is_null: bool,
        call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> bloomwire_status,
    ) -> Option<T> {
        // SAFETY: the pointer is null, or has room for one.
        let call = |out: *mut T| call(unsafe { out.cast::<MaybeUninit<T>>().as_mut() });
        let room = self.outputs(is_null, 1, call)?;
        // SAFETY: the call has written it.
        Some(unsafe { room[0].assume_init_read() })
    }

    /// Gives a call room for exactly `count` items, so that the sanitizer sees a write past them.
    pub fn outputs<T>(
        &mut self,
        is_null: bool,
        count: usize,
        call: impl FnOnce(*mut T) -> bloomwire_status,
    ) -> Option<Box<[MaybeUninit<T>]>> {
        let mut room = Box::<[T]>::new_uninit_slice(if is_null { 0 } else { count });
        let (size, start) = (size_of_val(&*room), room.as_mut_ptr().cast::<u8>());
        // SAFETY: that is the room's size.
        unsafe { start.write_bytes(UNWRITTEN, size) };
        if self.answer(call(if is_null { ptr::null_mut() } else { start.cast() })).is_some() {
            assert_eq!(room.len(), count, "a call succeeded with nowhere to write");
            return Some(room);
        }
        // SAFETY: every byte was written above.
        let bytes = unsafe { slice::from_raw_parts(start, size) };
        assert!(bytes.iter().all(|&byte| byte == UNWRITTEN), "a failure wrote to its output");
        None
    }

    /// As `outputs`, for bytes.
    pub fn bytes(
        &mut self,
        is_null: bool,
        count: usize,
        call: impl FnOnce(*mut u8) -> bloomwire_status,
    ) -> Option<Vec<u8>> {
        // SAFETY: `outputs` writes every byte before the call.
        self.outputs(is_null, count, call).map(|room| unsafe { room.assume_init() }.into())
    }

    /// As `outputs`, for answers, each of which must be written.
    pub fn answers(
        &mut self,
        is_null: bool,
        count: usize,
        call: impl FnOnce(*mut bool) -> bloomwire_status,
    ) -> Option<Vec<bool>> {
        let bytes = self.bytes(is_null, count, |out| call(out.cast()))?;
        assert!(bytes.iter().all(|&byte| byte <= 1), "an answer is missing");
        Some(bytes.iter().map(|&byte| byte == 1).collect())
    }
}

fn reset_message() {
    let (null, out) = (ptr::null(), &mut MaybeUninit::uninit());
    let keys = bloomwire_keys {
        layout: 123456,
        count: 0,
        data: null,
        size: 0,
        ends: null.cast(),
        separator: 0,
    };
    // SAFETY: every pointer is null.
    unsafe {
        bloomwire_redis_open_redisson(
            null,
            0,
            null.cast(),
            null.cast(),
            Some(&keys),
            false,
            Some(out),
        )
    };
}
