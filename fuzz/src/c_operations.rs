//! The C calls on Redis and the guard, and on the operations that they give.

use std::mem::MaybeUninit;
use std::{ptr, slice};

use bloomwire_c::*;

use crate::c::{Call, Handle, Host};
use crate::c_arguments::Arguments;
use crate::c_batch::Batch;
use crate::c_filters::{self, assert_finite};
use crate::c_params::{
    self, CAPACITY, CODECS, ERROR_RATE, FUNNELS, KEY_TYPES, asks_for_much, is_large,
};

type Out<'a> = Option<&'a mut MaybeUninit<*mut bloomwire_operation>>;

const NAME: &[u8] = b"f";
const MINUTE: f64 = 60.0;

#[derive(Default)]
pub struct Operation {
    handle: Handle<bloomwire_operation>,
    /// The last step's kind, and the words of its requests.
    pub step: Option<(bloomwire_step_kind, Vec<Vec<Vec<u8>>>)>,
    /// Where a claim's result lies, and a copy of it.
    result: Option<(*const u8, Vec<u8>)>,
}

impl Operation {
    pub fn assert_claim_is_whole(&self) {
        if let Some((start, copy)) = &self.result {
            // SAFETY: the header keeps it valid until the operation is freed.
            assert_eq!(unsafe { slice::from_raw_parts(*start, copy.len()) }, copy);
        }
    }
}

pub const CALLS: &[Call] = &[
    ("open", |host, arguments| {
        let (form, name) = (arguments.byte() % 3, arguments.buffer(NAME));
        let (codec, key_type, funnel) =
            (arguments.choice(CODECS), arguments.choice(KEY_TYPES), arguments.choice(FUNNELS));
        let (capacity, rate) = (arguments.number(CAPACITY), arguments.real(ERROR_RATE));
        let (allow_empty, members) = (arguments.flag(), Batch::read(arguments, false));
        let (name, size, members) = (name.start(), name.size(), members.get());
        // SAFETY: each pointer is null, a string, or as long as its size.
        start(host, arguments, |_, out| unsafe {
            match form {
                0 => bloomwire_redis_open(name, size, out),
                1 => bloomwire_redis_open_redisson(
                    name,
                    size,
                    codec.start(),
                    key_type.start(),
                    members,
                    allow_empty,
                    out,
                ),
                _ => bloomwire_redis_open_spring_recipe(
                    name,
                    size,
                    capacity,
                    rate,
                    funnel.start(),
                    members,
                    allow_empty,
                    out,
                ),
            }
        });
    }),
    ("create", |host, arguments| {
        let (is_redisson, flag, name) =
            (arguments.flag(), arguments.flag(), arguments.buffer(NAME));
        let (params, options) = (c_params::read(host, arguments), options(arguments));
        if params.as_ref().is_some_and(is_large) {
            return;
        }
        let (name, size, params, options) =
            (name.start(), name.size(), params.as_ref(), options.as_ref());
        // SAFETY: the name is null, or as long as its size.
        start(host, arguments, |_, out| unsafe {
            if is_redisson {
                let ttl = options.map_or(0.0, |options| options.ttl);
                bloomwire_redis_create_redisson(name, size, params, ttl, flag, out)
            } else {
                bloomwire_redis_create(name, size, params, options, flag, out)
            }
        });
    }),
    ("publish", |host, arguments| {
        let (name, options) = (arguments.buffer(NAME), options(arguments));
        let local = host.filters[arguments.slot()].handle.pointer();
        // SAFETY: the name is null or as long as its size, and the filter is null or alive.
        start(host, arguments, |_, out| unsafe {
            bloomwire_redis_publish(name.start(), name.size(), local, options.as_ref(), out)
        });
    }),
    ("on_keys", |host, arguments| {
        let calls = [
            bloomwire_redis_filter_add_many,
            bloomwire_redis_filter_contains_many,
            bloomwire_redis_filter_update,
        ];
        let (call, slot) = (calls[usize::from(arguments.byte() % 3)], arguments.slot());
        let keys = Batch::read(arguments, false);
        // SAFETY: the batch points to what it says.
        start(host, arguments, |host, out| unsafe {
            call(host.redis_filters[slot].get(), keys.get(), out)
        });
    }),
    ("on_filter", |host, arguments| {
        let (form, slot, local) = (arguments.byte() % 7, arguments.slot(), arguments.slot());
        let (seconds, capacity, rate) =
            (arguments.real(MINUTE), arguments.number(0), arguments.real(0.0));
        // No rate gives a smaller filter than the highest.
        if form == 6 && asks_for_much(capacity, 1.0f64.next_down()) {
            return;
        }
        let options = options(arguments);
        start(host, arguments, |host, out| {
            let (filter, local) =
                (host.redis_filters[slot].get(), host.filters[local].handle.pointer());
            match form {
                0 => bloomwire_redis_filter_snapshot(filter, out),
                1 => bloomwire_redis_filter_stats(filter, out),
                2 => bloomwire_redis_filter_ttl(filter, out),
                3 => bloomwire_redis_filter_delete(filter, out),
                4 => bloomwire_redis_filter_expire(filter, seconds, out),
                // SAFETY: the local filter is null or alive.
                5 => unsafe { bloomwire_redis_filter_merge(filter, local, out) },
                _ => bloomwire_redis_filter_rebuild(filter, capacity, rate, options.as_ref(), out),
            }
        });
    }),
    ("guard", |host, arguments| {
        let (is_local, slot, name) = (arguments.flag(), arguments.slot(), arguments.buffer(NAME));
        let (keys, bytes) = (arguments.number(0) as usize, arguments.number(0) as usize);
        let made = host.judge.output(arguments.is_null(), |out| {
            if is_local {
                bloomwire_guard_local(keys, bytes, out)
            } else {
                // SAFETY: the name is null, or as long as its size.
                unsafe { bloomwire_guard_new(name.start(), name.size(), out) }
            }
        });
        host.guards[slot] = Handle::new(made.unwrap_or_default(), bloomwire_guard_free);
    }),
    ("on_guard", |host, arguments| {
        let (form, slot, seconds) =
            (arguments.byte() % 5, arguments.slot(), arguments.real(MINUTE));
        let mut ticket = host.ticket.unwrap_or(bloomwire_ticket { bytes: [0; _] });
        ticket.bytes[usize::from(arguments.byte()) % 48] ^= arguments.byte();
        let (ticket, result) = (arguments.nullable(&ticket), arguments.buffer(b"result"));
        let (key, fingerprint) = (Batch::read(arguments, false), Batch::read(arguments, false));
        // SAFETY: the batches and the result point to what they say.
        start(host, arguments, |host, out| unsafe {
            let guard = host.guards[slot].get();
            match form {
                0 => bloomwire_guard_first(guard, key.get(), seconds, out),
                1 => bloomwire_guard_claim(guard, key.get(), fingerprint.get(), seconds, out),
                2 => bloomwire_guard_extend(guard, ticket, seconds, out),
                3 => bloomwire_guard_complete(
                    guard,
                    ticket,
                    result.start(),
                    result.size(),
                    seconds,
                    out,
                ),
                _ => bloomwire_guard_release(guard, ticket, out),
            }
        });
    }),
    ("step", |host, arguments| {
        let operation = &mut host.operations[arguments.slot()];
        let call = |out: Option<&mut _>| bloomwire_operation_step(operation.handle.get_mut(), out);
        let step = host.judge.output(arguments.is_null(), call);
        // SAFETY: a step's pointers are valid until the next.
        operation.step = step.map(|step| (step.kind, unsafe { words(&step) }));
    }),
    ("reply", |host, arguments| {
        let operation = host.operations[arguments.slot()].handle.get_mut();
        let (index, is_error, data) =
            (arguments.number(0) as usize, arguments.flag(), arguments.rest(b""));
        // SAFETY: the reply is null, or as long as its size.
        host.judge.answer(unsafe {
            bloomwire_operation_reply(operation, index, is_error, data.start(), data.size())
        });
    }),
    ("keys", |host, arguments| {
        let operation = host.operations[arguments.slot()].handle.get_mut();
        let keys = Batch::read(arguments, false);
        // SAFETY: the batch points to what it says.
        host.judge.answer(unsafe { bloomwire_operation_keys(operation, keys.get()) });
    }),
    ("end_keys", |host, arguments| {
        let operation = host.operations[arguments.slot()].handle.get_mut();
        host.judge.answer(bloomwire_operation_end_keys(operation, arguments.flag()));
    }),
    ("take", take),
    ("let_go", |host, arguments| match (arguments.byte() % 3, arguments.slot()) {
        (0, slot) => host.operations[slot] = owning(ptr::null_mut()),
        (1, slot) => {
            host.redis_filters[slot] = Handle::new(ptr::null_mut(), bloomwire_redis_filter_free)
        }
        (_, slot) => host.guards[slot] = Handle::new(ptr::null_mut(), bloomwire_guard_free),
    }),
    ("redis_params", |host, arguments| {
        let filter = host.redis_filters[arguments.slot()].get();
        let params = host
            .judge
            .output(arguments.is_null(), |out| bloomwire_redis_filter_params(filter, out));
        host.params = params.or(host.params);
    }),
];

/// Puts the operation that `call` gives in a slot.
fn start(
    host: &mut Host,
    arguments: &mut Arguments,
    call: impl FnOnce(&Host, Out) -> bloomwire_status,
) {
    let (slot, mut judge) = (arguments.slot(), std::mem::take(&mut host.judge));
    if let Some(made) = judge.output(arguments.is_null(), |out| call(host, out)) {
        host.operations[slot] = owning(made);
    }
    host.judge = judge;
}

fn owning(operation: *mut bloomwire_operation) -> Operation {
    Operation { handle: Handle::new(operation, bloomwire_operation_free), step: None, result: None }
}

fn options(arguments: &mut Arguments) -> Option<bloomwire_redis_options> {
    let options = bloomwire_redis_options { ttl: arguments.real(0.0), lease: arguments.real(0.0) };
    arguments.nullable(options)
}

/// Reads all that a step points to, which must still be valid.
unsafe fn words(step: &bloomwire_step) -> Vec<Vec<Vec<u8>>> {
    assert_eq!(step.kind == BLOOMWIRE_STEP_SEND, step.request_count > 0);
    let read = |request: &bloomwire_request| {
        assert!(request.key_count > 0 && request.word_count >= 3 + request.key_count);
        // SAFETY: the caller's promise.
        let word = |at| unsafe {
            slice::from_raw_parts((*request.words.add(at)).cast::<u8>(), *request.sizes.add(at))
                .to_vec()
        };
        (0..request.word_count).map(word).collect()
    };
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(step.requests, step.request_count) }.iter().map(read).collect()
}

fn take(host: &mut Host, arguments: &mut Arguments) {
    let (form, slot) = (arguments.byte() % 6, arguments.slot());
    // SAFETY: it is null or alive, and nothing else uses it during this call.
    let operation = unsafe { host.operations[slot].handle.pointer().as_mut() };
    let judge = &mut host.judge;
    match form {
        0 => {
            let made = judge.output(arguments.is_null(), |out| {
                bloomwire_operation_take_redis_filter(operation, out)
            });
            let Some(filter) = made.map(|made| Handle::new(made, bloomwire_redis_filter_free))
            else {
                return;
            };
            let params =
                judge.output(false, |out| bloomwire_redis_filter_params(filter.get(), out));
            if !is_large(&params.unwrap()) {
                host.redis_filters[arguments.slot()] = filter;
            }
        }
        1 => c_filters::make(host, arguments, Vec::new(), |out| {
            bloomwire_operation_take_filter(operation, out)
        }),
        2 => {
            let (is_null, count) = arguments.room(3);
            // SAFETY: `out` is null, or has that much room.
            judge.answers(is_null, count, |out| unsafe {
                bloomwire_operation_take_answers(operation, out, count)
            });
        }
        3 => assert_finite(
            judge.output(arguments.is_null(), |out| bloomwire_operation_take_stats(operation, out)),
        ),
        4 => {
            let ttl = judge
                .output(arguments.is_null(), |out| bloomwire_operation_take_ttl(operation, out));
            assert!(ttl.is_none_or(|ttl| ttl >= -1));
        }
        _ => {
            let claim = judge
                .output(arguments.is_null(), |out| bloomwire_operation_take_claim(operation, out));
            let Some(bloomwire_claim { state, ticket, result, result_size }) = claim else {
                return;
            };
            if state == BLOOMWIRE_CLAIM_ACQUIRED {
                host.ticket = Some(ticket);
            }
            // SAFETY: the result is that long.
            let copy = unsafe { slice::from_raw_parts(result.cast::<u8>(), result_size) }.to_vec();
            host.operations[slot].result = Some((result.cast(), copy));
        }
    }
}
