//! Driving a conversation with Redis: its requests, their replies, and its source of keys.

use std::ffi::{c_char, c_void};
use std::mem::{self, MaybeUninit};

use bloomwire::Params;
use bloomwire::remote::{self, Input, Operation, RemoteFilter, Request, Step};

use crate::keys::{bloomwire_keys, hashes};
use crate::pointers::{items, put, required};
use crate::redis::bloomwire_redis_filter;
use crate::status::{Failure, Outcome, bloomwire_status, reserve, status};

/// One of the `BLOOMWIRE_STEP_` numbers.
pub type bloomwire_step_kind = u32;

/// The operation has succeeded. Take its result, if it has one, and free it.
pub const BLOOMWIRE_STEP_DONE: bloomwire_step_kind = 0;
/// Send the requests, in any order or all at once, and pass on the reply or the error of each.
pub const BLOOMWIRE_STEP_SEND: bloomwire_step_kind = 1;
/// Pass on the source's next keys, or how it ended. The first such step is the moment to start
/// the source.
pub const BLOOMWIRE_STEP_KEYS: bloomwire_step_kind = 2;
/// Sleep for `wait_ms`.
pub const BLOOMWIRE_STEP_WAIT: bloomwire_step_kind = 3;

/// How many keys to take from a source at a time. The lease is renewed between steps.
pub const BLOOMWIRE_SOURCE_CHUNK: usize = 8192;
const _: () = assert!(BLOOMWIRE_SOURCE_CHUNK == remote::SOURCE_CHUNK);

/// A whole command, as hiredis's `redisCommandArgv` takes it: EVALSHA or EVAL, the script's hash
/// or source, the number of keys, the keys, and the arguments. The words are binary.
#[repr(C)]
pub struct bloomwire_request {
    /// Whether the command is EVALSHA.
    pub by_hash: bool,
    /// How many keys follow the first three words. They are all in one cluster slot.
    pub key_count: usize,
    /// How many words there are.
    pub word_count: usize,
    /// The words, which do not end in NUL.
    pub words: *const *const c_char,
    /// Their sizes.
    pub sizes: *const usize,
}

/// What an operation needs next. Its pointers are valid until the next step.
#[repr(C)]
pub struct bloomwire_step {
    /// What to do.
    pub kind: bloomwire_step_kind,
    /// How many requests to send.
    pub request_count: usize,
    /// The requests.
    pub requests: *const bloomwire_request,
    /// How long to sleep, in milliseconds.
    pub wait_ms: u64,
}

/// A call on a filter in Redis, which does no I/O itself. Freeing it half way is safe.
pub struct bloomwire_operation {
    /// `None` until `begin` has run.
    operation: Option<Running>,
    /// Set until the first step of a call on a batch, which can take more keys until then.
    begin: Option<Box<dyn FnOnce(Vec<u64>) -> Running>>,
    input: Input,
    /// Set while the operation waits for keys.
    source: Option<Params>,
    commands: Vec<Command>,
    requests: Vec<bloomwire_request>,
    pub(crate) result: Option<remote::Outcome>,
}

type Running = Operation<'static, remote::Outcome>;

/// What a `bloomwire_request` points into.
struct Command {
    request: Request,
    _key_count: String,
    words: Vec<*const c_char>,
    sizes: Vec<usize>,
}

impl Command {
    fn new(request: Request) -> Self {
        let key_count = request.keys.len().to_string();
        let start = [if request.by_hash { "EVALSHA" } else { "EVAL" }, request.script, &key_count];
        let rest = request.keys.iter().chain(&request.arguments).map(Vec::as_slice);
        let words = start.into_iter().map(str::as_bytes).chain(rest);
        let (words, sizes) = words.map(|word| (word.as_ptr().cast::<c_char>(), word.len())).unzip();
        Self { request, _key_count: key_count, words, sizes }
    }

    fn view(&self) -> bloomwire_request {
        bloomwire_request {
            by_hash: self.request.by_hash,
            key_count: self.request.keys.len(),
            word_count: self.words.len(),
            words: self.words.as_ptr(),
            sizes: self.sizes.as_ptr(),
        }
    }
}

impl bloomwire_operation {
    const EMPTY: Self = Self {
        operation: None,
        begin: None,
        input: Input::Nothing,
        source: None,
        commands: Vec::new(),
        requests: Vec::new(),
        result: None,
    };

    fn step(&mut self) -> Outcome<bloomwire_step> {
        (self.source, self.commands) = (None, Vec::new());
        if let Some(begin) = self.begin.take()
            && let Input::Hashes(hashes) = mem::take(&mut self.input)
        {
            self.operation = Some(begin(hashes));
        }
        let Some(operation) = &mut self.operation else { return out_of_turn() };
        let (kind, wait_ms) = match operation.resume(mem::take(&mut self.input)) {
            Step::Send(requests) => {
                self.input =
                    Input::Replies(vec![Err("no reply was passed on".into()); requests.len()]);
                self.commands.extend(requests.into_iter().map(Command::new));
                (BLOOMWIRE_STEP_SEND, 0)
            }
            Step::Keys { params } => {
                self.source = Some(params);
                (BLOOMWIRE_STEP_KEYS, 0)
            }
            Step::Wait(time) => (BLOOMWIRE_STEP_WAIT, time.as_millis() as u64),
            Step::Done(result) => {
                self.result = Some(result?);
                (BLOOMWIRE_STEP_DONE, 0)
            }
        };
        self.requests = self.commands.iter().map(Command::view).collect();
        Ok(bloomwire_step {
            kind,
            request_count: self.requests.len(),
            requests: self.requests.as_ptr(),
            wait_ms,
        })
    }
}

/// Hands the operation that `make` gives to the caller.
pub(crate) fn start<T: Into<remote::Outcome> + 'static>(
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
    make: impl FnOnce() -> Outcome<Operation<'static, T>>,
) -> bloomwire_status {
    hand_over(out, || {
        let operation = Some(make()?.map(T::into));
        Ok(bloomwire_operation { operation, ..bloomwire_operation::EMPTY })
    })
}

/// Hands over an operation that runs `call` on `keys`, and on any that are passed on before its
/// first step. The batch's pointers must follow the header's rules.
pub(crate) unsafe fn start_on_keys<T: Into<remote::Outcome> + 'static>(
    filter: Option<&bloomwire_redis_filter>,
    keys: Option<&bloomwire_keys>,
    call: fn(&RemoteFilter, Vec<u64>) -> Operation<'static, T>,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    hand_over(out, || {
        let filter = required(filter, "filter")?.0.clone();
        let params = filter.params();
        Ok(bloomwire_operation {
            // SAFETY: the caller's promise.
            input: Input::Hashes(unsafe { hashes(keys, &params)? }),
            source: Some(params),
            begin: Some(Box::new(move |hashes| call(&filter, hashes).map(T::into))),
            ..bloomwire_operation::EMPTY
        })
    })
}

fn hand_over(
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
    make: impl FnOnce() -> Outcome<bloomwire_operation>,
) -> bloomwire_status {
    status(|| put(out, || Ok(Box::into_raw(Box::new(make()?)))))
}

pub(crate) fn out_of_turn<T>() -> Outcome<T> {
    Err(Failure::invalid(format_args!("the operation has no such request, need or result now")))
}

/// Runs the operation until it needs something or is done. A failure here is the operation's own.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_operation_step(
    operation: Option<&mut bloomwire_operation>,
    out: Option<&mut MaybeUninit<bloomwire_step>>,
) -> bloomwire_status {
    status(|| put(out, || required(operation, "operation")?.step()))
}

/// Passes on the bulk string that request `index` gave or, with `is_error`, the text of whatever
/// error the server or the client gave. NOSCRIPT is such an error, and the operation deals with it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_operation_reply(
    operation: Option<&mut bloomwire_operation>,
    index: usize,
    is_error: bool,
    data: *const c_void,
    size: usize,
) -> bloomwire_status {
    status(|| {
        // SAFETY: the header's rule for a pointer with a size.
        let data = unsafe { items(data.cast::<u8>(), size, "data")? };
        match &mut required(operation, "operation")?.input {
            Input::Replies(replies) if index < replies.len() => {
                replies[index] = if is_error {
                    Err(String::from_utf8_lossy(data).into())
                } else {
                    let mut copy = Vec::new();
                    reserve(&mut copy, size, "the reply")?;
                    copy.extend_from_slice(data);
                    Ok(copy)
                };
                Ok(())
            }
            _ => out_of_turn(),
        }
    })
}

/// Passes on some more of the source's keys. It may be called several times in one step.
/// Before the first step of an add_many, an update or a contains_many, it extends that batch.
/// If it fails it has taken none of the keys: pass them again, or end the source as `failed`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_operation_keys(
    operation: Option<&mut bloomwire_operation>,
    keys: Option<&bloomwire_keys>,
) -> bloomwire_status {
    status(|| {
        let operation = required(operation, "operation")?;
        let Some(params) = operation.source else { return out_of_turn() };
        // SAFETY: the header's rules for a batch.
        let more = unsafe { hashes(keys, &params)? };
        match &mut operation.input {
            Input::Hashes(hashes) => {
                reserve(hashes, more.len(), "the batch")?;
                hashes.extend(more);
            }
            input => *input = Input::Hashes(more),
        }
        Ok(())
    })
}

/// Says that the source has given all its keys, in a step that passes on none, or that it
/// `failed`, after which the operation cleans up and fails too.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_operation_end_keys(
    operation: Option<&mut bloomwire_operation>,
    failed: bool,
) -> bloomwire_status {
    status(|| {
        let operation = required(operation, "operation")?;
        let has_source = operation.source.is_some() && operation.begin.is_none();
        if !has_source || !(failed || matches!(operation.input, Input::Nothing)) {
            return out_of_turn();
        }
        operation.source = None;
        operation.input = if failed { Input::SourceFailed } else { Input::SourceEnded };
        Ok(())
    })
}

/// Frees an operation, finished or not. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_operation_free(operation: *mut bloomwire_operation) {
    if !operation.is_null() {
        // SAFETY: `hand_over` made it from a box, and the caller gives it up.
        drop(unsafe { Box::from_raw(operation) });
    }
}
