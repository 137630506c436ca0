//! Statuses, their messages, and the guard that turns errors and panics into them.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use bloomwire::ErrorKind;
use bloomwire::remote::{RedisError, RedisErrorKind};

/// `BLOOMWIRE_OK`, or one of the negative `BLOOMWIRE_ERROR_` numbers.
pub type bloomwire_status = i32;

/// `BLOOMWIRE_YES`, `BLOOMWIRE_NO`, or a negative status. An error is never `BLOOMWIRE_NO`, so
/// `if (bloomwire_filter_contains(...))` errs towards "maybe".
pub type bloomwire_answer = i32;

/// The call succeeded.
pub const BLOOMWIRE_OK: bloomwire_status = 0;
/// The answer is no.
pub const BLOOMWIRE_NO: bloomwire_answer = 0;
/// The answer is yes.
pub const BLOOMWIRE_YES: bloomwire_answer = 1;
/// An argument is out of range, or asks for a filter past the limits.
pub const BLOOMWIRE_ERROR_INVALID_ARGUMENT: bloomwire_status = -1;
/// The system refused the memory.
pub const BLOOMWIRE_ERROR_OUT_OF_MEMORY: bloomwire_status = -2;
/// Two filters place keys differently, so they cannot be combined.
pub const BLOOMWIRE_ERROR_INCOMPATIBLE: bloomwire_status = -3;
/// The data is not a whole, undamaged filter.
pub const BLOOMWIRE_ERROR_FORMAT: bloomwire_status = -4;
/// The data is a filter that this version cannot read, or the filter has no such call.
pub const BLOOMWIRE_ERROR_UNSUPPORTED: bloomwire_status = -5;
/// The filter is a mapped file, and cannot be changed.
pub const BLOOMWIRE_ERROR_READ_ONLY: bloomwire_status = -6;
/// A file could not be read or written.
pub const BLOOMWIRE_ERROR_IO: bloomwire_status = -7;
/// A pointer that must not be null was.
pub const BLOOMWIRE_ERROR_NULL_POINTER: bloomwire_status = -8;
/// The library hit a bug of its own. Its filters are still usable.
pub const BLOOMWIRE_ERROR_PANIC: bloomwire_status = -9;
/// The filter, or a shard of it, is not in Redis: never created, expired, deleted or evicted.
pub const BLOOMWIRE_ERROR_MISSING: bloomwire_status = -10;
/// The name now holds another filter than the one that was opened.
pub const BLOOMWIRE_ERROR_REPLACED: bloomwire_status = -11;
/// The Redis key holds something that is not this filter.
pub const BLOOMWIRE_ERROR_FOREIGN: bloomwire_status = -12;
/// A rebuild or publish is in the way, or was cut short. Trying again later may work.
pub const BLOOMWIRE_ERROR_BUSY: bloomwire_status = -13;
/// Redis is out of memory, or a local guard is at its limit.
pub const BLOOMWIRE_ERROR_FULL: bloomwire_status = -14;
/// Redis is a read-only replica.
pub const BLOOMWIRE_ERROR_REPLICA: bloomwire_status = -15;
/// Redis's ACL denies the request.
pub const BLOOMWIRE_ERROR_DENIED: bloomwire_status = -16;
/// The client, the connection, Redis or the source of keys failed in another way.
pub const BLOOMWIRE_ERROR_REDIS: bloomwire_status = -17;
/// A guard's claim is no longer the caller's: its lease ended, or it was completed or released.
pub const BLOOMWIRE_ERROR_CLAIM_LOST: bloomwire_status = -18;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// What went wrong in this thread's last failed call, as UTF-8, or "" if none has failed.
/// The string stays valid until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_error_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// A status whose message has been stored.
pub(crate) struct Failure(bloomwire_status);

pub(crate) type Outcome<T> = Result<T, Failure>;

impl Failure {
    #[cold]
    pub fn new(status: bloomwire_status, message: std::fmt::Arguments<'_>) -> Self {
        let message = CString::new(message.to_string().replace('\0', "\\0")).unwrap_or_default();
        // A thread that is exiting has no storage left, and gets the status alone.
        let _ = MESSAGE.try_with(|stored| stored.replace(message));
        Self(status)
    }

    pub fn invalid(message: std::fmt::Arguments<'_>) -> Self {
        Self::new(BLOOMWIRE_ERROR_INVALID_ARGUMENT, message)
    }
}

impl From<bloomwire::Error> for Failure {
    #[cold]
    fn from(error: bloomwire::Error) -> Self {
        RedisError::from(error).into()
    }
}

impl From<RedisError> for Failure {
    #[cold]
    fn from(error: RedisError) -> Self {
        let status = match error.kind() {
            RedisErrorKind::Filter(ErrorKind::InvalidArgument) => BLOOMWIRE_ERROR_INVALID_ARGUMENT,
            RedisErrorKind::Filter(ErrorKind::OutOfMemory) => BLOOMWIRE_ERROR_OUT_OF_MEMORY,
            RedisErrorKind::Filter(ErrorKind::Incompatible) => BLOOMWIRE_ERROR_INCOMPATIBLE,
            RedisErrorKind::Filter(ErrorKind::Format) => BLOOMWIRE_ERROR_FORMAT,
            RedisErrorKind::Filter(ErrorKind::Unsupported) => BLOOMWIRE_ERROR_UNSUPPORTED,
            RedisErrorKind::Filter(ErrorKind::ReadOnly) => BLOOMWIRE_ERROR_READ_ONLY,
            RedisErrorKind::Filter(ErrorKind::Io) => BLOOMWIRE_ERROR_IO,
            RedisErrorKind::Missing => BLOOMWIRE_ERROR_MISSING,
            RedisErrorKind::Replaced => BLOOMWIRE_ERROR_REPLACED,
            RedisErrorKind::Foreign => BLOOMWIRE_ERROR_FOREIGN,
            RedisErrorKind::Busy => BLOOMWIRE_ERROR_BUSY,
            RedisErrorKind::ClaimLost => BLOOMWIRE_ERROR_CLAIM_LOST,
            RedisErrorKind::Full => BLOOMWIRE_ERROR_FULL,
            RedisErrorKind::Replica => BLOOMWIRE_ERROR_REPLICA,
            RedisErrorKind::Denied => BLOOMWIRE_ERROR_DENIED,
            RedisErrorKind::Failed => BLOOMWIRE_ERROR_REDIS,
        };
        Self::new(status, format_args!("{error}"))
    }
}

/// Makes room for what grows with the caller's input, where a plain allocation would abort.
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize, what: &str) -> Outcome<()> {
    items.try_reserve(more).map_err(|_| {
        let bytes = more.saturating_add(items.len()).saturating_mul(size_of::<T>());
        let message = format_args!("cannot allocate {bytes} bytes for {what}");
        Failure::new(BLOOMWIRE_ERROR_OUT_OF_MEMORY, message)
    })
}

#[inline(always)]
pub(crate) fn answer(call: impl FnOnce() -> Outcome<bool>) -> bloomwire_answer {
    // A panic can leave only some of a key's bits set, which is as if the add had not happened.
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Failure::new(BLOOMWIRE_ERROR_PANIC, format_args!("a bug in Bloomwire: {text}")))
    });
    outcome.map_or_else(|Failure(status)| status, bloomwire_answer::from)
}

#[inline(always)]
pub(crate) fn status(call: impl FnOnce() -> Outcome<()>) -> bloomwire_status {
    answer(|| call().map(|()| false))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_status_with_its_message() {
        assert_eq!(answer(|| panic!("lane {}", 9)), BLOOMWIRE_ERROR_PANIC);
        // SAFETY: the message is a C string that lives until the next failure.
        let message = unsafe { std::ffi::CStr::from_ptr(bloomwire_error_message()) };
        assert_eq!(message, c"a bug in Bloomwire: lane 9");
    }
}
