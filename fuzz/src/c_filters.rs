//! The C calls on filters in memory and in files.

use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::ptr;

use bloomwire_c::*;

use crate::c::{Call, Handle, Host, Judge};
use crate::c_arguments::{Arguments, Text, up_to_nul};
use crate::c_batch::{Batch, Key};
use crate::c_params::{self, CAPACITY, ERROR_RATE, FUNNELS, asks_for_much, is_large, sizes};

type Out<'a> = Option<&'a mut MaybeUninit<*mut bloomwire_filter>>;

/// A filter, and keys that it must find.
#[derive(Default)]
pub struct Filter {
    pub handle: Handle<bloomwire_filter>,
    keys: Vec<Key>,
}

/// What filters have written, each with the keys that a filter made from it must find.
#[derive(Default)]
pub struct Export {
    bytes: Vec<u8>,
    keys: Vec<Key>,
    files: HashMap<Vec<u8>, Vec<Key>>,
}

impl Filter {
    fn params(&self) -> Option<bloomwire_params> {
        Judge::default().output(false, |out| bloomwire_filter_params(self.handle.get(), out))
    }

    fn note(&mut self, keys: Vec<Key>) {
        let params = self.params().unwrap();
        // A short window may forget them while the input runs.
        if params.kind != BLOOMWIRE_KIND_WINDOW || params.window_ms >= 600_000 {
            self.keys.extend(keys);
        }
    }

    fn assert_finds_its_keys(&self) {
        let filter = self.handle.get();
        for key in &self.keys {
            let answer = match *key {
                // SAFETY: the key is that long.
                Key::Bytes(ref key) => unsafe {
                    bloomwire_filter_contains(filter, key.as_ptr().cast(), key.len())
                },
                Key::Signed(key) => bloomwire_filter_contains_int64(filter, key),
                Key::Unsigned(key) => bloomwire_filter_contains_uint64(filter, key),
            };
            assert_eq!(answer, BLOOMWIRE_YES, "{key:?} was added");
        }
    }

    /// Holds the answers of an add or a lookup to what was added before.
    fn answered(&mut self, is_add: bool, keys: Vec<Key>, answers: &[bool]) {
        for (key, &answer) in keys.iter().zip(answers) {
            assert!(answer != is_add || !self.keys.contains(key), "{key:?} was added");
        }
        if is_add {
            self.note(keys);
        }
    }

    fn stage(&self, arguments: &mut Arguments, number: i64, keys: (u32, usize, usize)) {
        let filter = if arguments.is_null() { ptr::null() } else { self.handle.pointer() };
        let (layout, count, size) = keys;
        // SAFETY: the stage is this thread's.
        unsafe {
            *bloomwire_thread_stage() = bloomwire_stage { filter, size, number, layout, count }
        };
    }
}

impl Drop for Filter {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.assert_finds_its_keys();
        }
    }
}

pub const CALLS: &[Call] = &[
    ("new", |host, arguments| {
        let (capacity, rate) = (arguments.number(CAPACITY), arguments.real(ERROR_RATE));
        if !asks_for_much(capacity, rate) {
            make(host, arguments, Vec::new(), |out| bloomwire_filter_new(capacity, rate, out));
        }
    }),
    ("with_params", |host, arguments| {
        let params = c_params::read(host, arguments);
        if !params.as_ref().is_some_and(is_large) {
            make(host, arguments, Vec::new(), |out| {
                bloomwire_filter_with_params(params.as_ref(), out)
            });
        }
    }),
    ("copy", |host, arguments| {
        let from = &host.filters[arguments.slot()];
        let (filter, keys) = (from.handle.pointer(), from.keys.clone());
        // SAFETY: it is null, or lives until its slot is given to the copy.
        make(host, arguments, keys, |out| bloomwire_filter_copy(unsafe { filter.as_ref() }, out));
    }),
    ("free", |host, arguments| {
        let handle = Handle::new(ptr::null_mut(), bloomwire_filter_free);
        host.filters[arguments.slot()] = Filter { handle, keys: Vec::new() };
    }),
    ("add", |host, arguments| one_key(host, arguments, true)),
    ("contains", |host, arguments| one_key(host, arguments, false)),
    ("add_many", |host, arguments| many_keys(host, arguments, true)),
    ("contains_many", |host, arguments| many_keys(host, arguments, false)),
    ("update", |host, arguments| {
        let (filter, is_staged, batch) = batch_call(&mut host.filters, arguments);
        // SAFETY: the batch and the stage point to what they say.
        let status = unsafe {
            if is_staged {
                bloomwire_staged_update(batch.raw.data)
            } else {
                bloomwire_filter_update(filter.handle.get(), batch.get())
            }
        };
        if host.judge.answer(status).is_some() {
            filter.note(batch.keys());
        }
    }),
    ("combine", |host, arguments| {
        let (how, slot, other) = (arguments.byte() % 3, arguments.slot(), arguments.slot());
        let calls =
            [bloomwire_filter_union_with, bloomwire_filter_intersect_with, bloomwire_filter_equals];
        let status = calls[usize::from(how)](
            host.filters[slot].handle.get(),
            host.filters[other].handle.get(),
        );
        let (theirs, ours) = (host.filters[other].keys.clone(), &mut host.filters[slot].keys);
        match (how, host.judge.answer(status)) {
            (1, Some(_)) => ours.retain(|key| theirs.contains(key)),
            (0, Some(_)) | (2, Some(true)) if slot != other => {
                ours.extend(theirs.into_iter().take(512))
            }
            _ => {}
        }
    }),
    ("clear", |host, arguments| {
        let filter = &mut host.filters[arguments.slot()];
        filter.assert_finds_its_keys();
        if host.judge.answer(bloomwire_filter_clear(filter.handle.get())).is_some() {
            filter.keys.clear();
        }
    }),
    ("inspect", |host, arguments| {
        let (filter, is_null) = (host.filters[arguments.slot()].handle.get(), arguments.is_null());
        let params = host.judge.output(is_null, |out| bloomwire_filter_params(filter, out));
        host.params = params.or(host.params);
        assert_finite(host.judge.output(is_null, |out| bloomwire_filter_stats(filter, out)));
    }),
    ("export", |host, arguments| {
        let (form, filter) = (usize::from(arguments.byte() % 3), &host.filters[arguments.slot()]);
        let sizes = filter.params().map(|params| sizes(&params).expect("its parameters are valid"));
        let size = sizes.map_or(0, |sizes| [sizes.stored, sizes.bitmap, sizes.guava][form]);
        let call =
            [bloomwire_filter_to_bytes, bloomwire_filter_bitmap, bloomwire_filter_to_guava][form];
        let (is_null, size) = arguments.room(size as usize);
        // SAFETY: `out` is null, or that long.
        let write = |out: *mut u8| unsafe { call(filter.handle.get(), out.cast(), size) };
        if let Some(bytes) = host.judge.bytes(is_null, size, write) {
            // The other forms can be read with other parameters, and then miss their keys.
            host.export.keys = if form == 0 { filter.keys.clone() } else { Vec::new() };
            host.export.bytes = bytes;
        }
    }),
    ("import", |host, arguments| {
        let (form, pad, funnel) =
            (arguments.byte() % 3, arguments.flag(), arguments.choice(FUNNELS));
        let (params, place) = (c_params::read(host, arguments), arguments.array::<2>());
        let data = arguments.rest(&host.export.bytes);
        let is_exported = form == 0 && *data.bytes == *host.export.bytes;
        let keys = if is_exported { host.export.keys.clone() } else { Vec::new() };
        if form == 1 && params.as_ref().is_some_and(is_large) {
            return;
        }
        // SAFETY: each pointer is null, a string, or as long as its size.
        make(host, &mut Arguments(&place), keys, |out| unsafe {
            match form {
                0 => bloomwire_filter_from_bytes(data.start(), data.size(), out),
                1 => bloomwire_filter_from_bitmap(
                    data.start(),
                    data.size(),
                    params.as_ref(),
                    pad,
                    out,
                ),
                _ => bloomwire_filter_from_guava(data.start(), data.size(), funnel.start(), out),
            }
        });
    }),
    ("from_redisbloom", |host, arguments| {
        let (count, is_null) = (arguments.byte() % 8, arguments.is_null());
        let pieces: Vec<_> =
            (0..count).map(|_| (arguments.number(1), arguments.buffer(b""))).collect();
        let chunks: Vec<_> = (pieces.iter())
            .map(|(iterator, data)| bloomwire_chunk {
                iterator: *iterator,
                data: data.start(),
                size: data.size(),
            })
            .collect();
        let start = if is_null { ptr::null() } else { chunks.as_ptr() };
        // SAFETY: each pointer is null, or as long as its size.
        make(host, arguments, Vec::new(), |out| unsafe {
            bloomwire_filter_from_redisbloom(start, count.into(), out)
        });
    }),
    ("save", |host, arguments| {
        let (name, path) = path(host, arguments);
        let filter = &host.filters[arguments.slot()];
        // SAFETY: the path is a string or null.
        let status = unsafe { bloomwire_filter_save(filter.handle.get(), path.start()) };
        if host.judge.answer(status).is_some() {
            host.export.files.insert(name, filter.keys.clone());
        }
    }),
    ("load", |host, arguments| {
        let call = if arguments.flag() { bloomwire_filter_mmap } else { bloomwire_filter_load };
        let (name, path) = path(host, arguments);
        let keys = host.export.files.get(&name).cloned().unwrap_or_default();
        // SAFETY: the path is a string or null.
        make(host, arguments, keys, |out| unsafe { call(path.start(), out) });
    }),
];

/// Puts the filter that `call` gives in a slot.
pub fn make(
    host: &mut Host,
    arguments: &mut Arguments,
    keys: Vec<Key>,
    call: impl FnOnce(Out) -> bloomwire_status,
) {
    let slot = arguments.slot();
    let Some(made) = host.judge.output(arguments.is_null(), call) else { return };
    let filter = Filter { handle: Handle::new(made, bloomwire_filter_free), keys };
    if !is_large(&filter.params().unwrap()) {
        host.filters[slot] = filter;
    }
}

pub fn assert_finite(stats: Option<bloomwire_stats>) {
    for bloomwire_stats { fill_ratio, current_error_rate, .. } in stats.iter() {
        assert!((0.0..=1.0).contains(fill_ratio) && (0.0..=1.0).contains(current_error_rate));
    }
}

fn one_key(host: &mut Host, arguments: &mut Arguments, is_add: bool) {
    let (form, filter) = (arguments.byte() % 5, &mut host.filters[arguments.slot()]);
    let (number, text) = (arguments.number(1), arguments.buffer(b"1"));
    let (handle, signed, start) = (filter.handle.get(), number as i64, text.start());
    if form >= 3 {
        filter.stage(arguments, signed, (0, 0, text.size()));
    }
    // SAFETY: the key is null or as long as its size, and the staged filter is null or alive.
    let status = unsafe {
        match (form, is_add) {
            (0, true) => bloomwire_filter_add(handle, start, text.size()),
            (0, false) => bloomwire_filter_contains(handle, start, text.size()),
            (1, true) => bloomwire_filter_add_uint64(handle, number),
            (1, false) => bloomwire_filter_contains_uint64(handle, number),
            (2, true) => bloomwire_filter_add_int64(handle, signed),
            (2, false) => bloomwire_filter_contains_int64(handle, signed),
            (3, true) => bloomwire_staged_add(start),
            (3, false) => bloomwire_staged_contains(start),
            (_, true) => bloomwire_staged_add_int64(),
            (_, false) => bloomwire_staged_contains_int64(),
        }
    };
    let key = match form {
        0 | 3 => Key::Bytes(text.bytes.into()),
        1 => Key::Unsigned(number),
        _ => Key::Signed(signed),
    };
    if let Some(answer) = host.judge.answer(status) {
        filter.answered(is_add, vec![key], &[answer]);
    }
    // SAFETY: the stage is this thread's.
    assert!(unsafe { (*bloomwire_thread_stage()).filter }.is_null());
}

fn batch_call<'a>(
    filters: &'a mut [Filter],
    arguments: &mut Arguments,
) -> (&'a mut Filter, bool, Batch) {
    let (is_staged, filter) = (arguments.flag(), &mut filters[arguments.slot()]);
    let batch = Batch::read(arguments, is_staged);
    if is_staged {
        filter.stage(arguments, 0, (batch.raw.layout, batch.raw.count, batch.raw.size));
    }
    (filter, is_staged, batch)
}

fn many_keys(host: &mut Host, arguments: &mut Arguments, is_add: bool) {
    let (filter, is_staged, batch) = batch_call(&mut host.filters, arguments);
    let (handle, count) = (filter.handle.get(), batch.raw.count);
    // SAFETY: the batch and the stage point to what they say, and `out` is null or has room.
    let answers = host.judge.answers(arguments.is_null() || count > 4096, count, |out| unsafe {
        match (is_staged, is_add) {
            (false, true) => bloomwire_filter_add_many(handle, batch.get(), out),
            (false, false) => bloomwire_filter_contains_many(handle, batch.get(), out),
            (true, true) => bloomwire_staged_add_many(batch.raw.data, out),
            (true, false) => bloomwire_staged_contains_many(batch.raw.data, out),
        }
    });
    if let Some(answers) = answers {
        filter.answered(is_add, batch.keys(), &answers);
    }
}

/// A name, and its path in the host's folder or null. With no dots, it cannot lead out of there.
fn path(host: &mut Host, arguments: &mut Arguments) -> (Vec<u8>, Text) {
    let mut name = up_to_nul(&arguments.text(b"a")).into_bytes();
    name.retain(|&byte| byte != b'.');
    let folder = host.folder.get_or_insert_with(|| tempfile::tempdir().unwrap());
    let path = up_to_nul(&[folder.path().as_os_str().as_bytes(), b"/", &name].concat());
    // With and without slashes in front, it is one file.
    name.retain(|&byte| byte != b'/');
    (name, Text(arguments.nullable(path)))
}
