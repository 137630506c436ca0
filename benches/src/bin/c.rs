//! The shared C library beside the Rust crate, in one process. Prints rows for `report.py`.

use std::hint::black_box;
use std::ptr::{null, null_mut};

use bloomwire::{BloomFilter, Key, SharedFilter};
use bloomwire_benches::race::{CAPACITIES, ERROR_RATE, Run, count, race};
use bloomwire_benches::{Workload, id, text, url};
use bloomwire_c::{BLOOMWIRE_KEYS_PACKED, BLOOMWIRE_KEYS_UINT64, bloomwire_keys};
use libloading::Library;

type Handle = *mut std::ffi::c_void;

/// The signatures are the header's. Every call below passes a live handle and whole slices.
struct Functions {
    new: extern "C" fn(u64, f64, &mut Handle) -> i32,
    free: extern "C" fn(Handle),
    /// Each pair adds and looks up.
    text: [extern "C" fn(Handle, *const u8, usize) -> i32; 2],
    number: [extern "C" fn(Handle, u64) -> i32; 2],
    update: extern "C" fn(Handle, &bloomwire_keys) -> i32,
    contains_many: extern "C" fn(Handle, &bloomwire_keys, *mut bool) -> i32,
}

fn function<T: Copy>(library: &Library, name: &str) -> T {
    // SAFETY: `T` is the function's signature in the header, and the library is never unloaded.
    *unsafe { library.get(format!("bloomwire_{name}").as_bytes()) }.unwrap()
}

struct State<'a> {
    c: &'a Functions,
    handle: Handle,
    batch: bloomwire_keys,
    answers: Vec<bool>,
    owned: BloomFilter,
    shared: SharedFilter,
}

trait CKey: Key + Sync + Sized {
    fn call(&self, state: &State, which: usize) -> bool;

    /// `ends` holds what the batch points to besides the keys.
    fn batch(keys: &[Self], ends: &mut Vec<usize>) -> bloomwire_keys;
}

impl CKey for &str {
    fn call(&self, state: &State, which: usize) -> bool {
        state.c.text[which](state.handle, self.as_ptr(), self.len()) == 1
    }

    fn batch(keys: &[Self], ends: &mut Vec<usize>) -> bloomwire_keys {
        let data = keys[0].as_ptr();
        *ends = keys.iter().map(|key| key.as_ptr().addr() + key.len() - data.addr()).collect();
        let (count, size, ends) = (keys.len(), ends[keys.len() - 1], ends.as_ptr());
        bloomwire_keys {
            layout: BLOOMWIRE_KEYS_PACKED,
            count,
            data: data.cast(),
            size,
            ends,
            separator: 0,
        }
    }
}

impl CKey for u64 {
    fn call(&self, state: &State, which: usize) -> bool {
        state.c.number[which](state.handle, *self) == 1
    }

    fn batch(keys: &[Self], _: &mut Vec<usize>) -> bloomwire_keys {
        let (count, data) = (keys.len(), keys.as_ptr().cast());
        bloomwire_keys {
            layout: BLOOMWIRE_KEYS_UINT64,
            count,
            data,
            size: 0,
            ends: null(),
            separator: 0,
        }
    }
}

fn succeeded(status: i32) -> usize {
    assert_eq!(status, 0);
    0
}

fn measure<K: CKey>(label: &str, c: &Functions, capacity: u64, [added, probes]: [Vec<K>; 2]) {
    let adds: [Run<State, K>; 6] = [
        ("one", "bloomwire", |s, keys| count(keys, |key| key.call(s, 0))),
        ("one", "Rust", |s, keys| count(keys, |key| s.owned.add(key))),
        ("one", "Rust, shared", |s, keys| count(keys, |key| s.shared.add(key).unwrap())),
        ("batch", "bloomwire", |s, _| succeeded((s.c.update)(s.handle, &s.batch))),
        ("batch", "Rust", |s, keys| {
            s.owned.update(keys);
            0
        }),
        ("batch", "Rust, shared", |s, keys| s.shared.update(keys).map(|()| 0).unwrap()),
    ];
    let lookups: [Run<State, K>; 4] = [
        ("one", "bloomwire", |s, keys| count(keys, |key| key.call(s, 1))),
        ("one", "Rust", |s, keys| count(keys, |key| s.owned.contains(key))),
        ("batch", "bloomwire", |s, _| {
            succeeded((s.c.contains_many)(s.handle, &s.batch, s.answers.as_mut_ptr()))
        }),
        ("batch", "Rust", |s, keys| black_box(s.owned.contains_many(keys)).len()),
    ];
    let (mut handle, mut ends) = (null_mut(), Vec::new());
    succeeded((c.new)(capacity, ERROR_RATE, &mut handle));
    let owned = BloomFilter::new(capacity, ERROR_RATE).unwrap();
    let (shared, answers) = (owned.clone().into_shared(), vec![false; probes.len()]);
    let mut state = State { c, handle, batch: K::batch(&added, &mut ends), answers, owned, shared };
    race(&format!("C\t{label}\tadd"), &mut state, &added, &adds);
    state.batch = K::batch(&probes, &mut ends);
    race(&format!("C\t{label}\tlookup"), &mut state, &probes, &lookups);
    assert!(state.answers == state.owned.contains_many(&probes));
    (c.free)(handle);
}

/// The keys, copied end to end into `buffer`.
fn packed<'a>(keys: &[String], buffer: &'a mut String) -> Vec<&'a str> {
    *buffer = keys.concat();
    let mut rest = buffer.as_str();
    let next = |key: &String| {
        let (key, after) = rest.split_at(key.len());
        rest = after;
        key
    };
    keys.iter().map(next).collect()
}

fn main() {
    let path = std::env::args_os().nth(1).expect("usage: c LIBRARY");
    // SAFETY: it is our own library, which runs no code on loading.
    let library = unsafe { Library::new(path) }.unwrap();
    let c = Functions {
        new: function(&library, "filter_new"),
        free: function(&library, "filter_free"),
        text: ["filter_add", "filter_contains"].map(|name| function(&library, name)),
        number: ["filter_add_uint64", "filter_contains_uint64"]
            .map(|name| function(&library, name)),
        update: function(&library, "filter_update"),
        contains_many: function(&library, "filter_contains_many"),
    };
    function::<extern "C" fn(usize)>(&library, "set_max_threads")(1);
    bloomwire::set_max_threads(1);
    for (size, capacity, count) in CAPACITIES {
        for (name, make) in [("urls", url as fn(u64) -> String), ("text", text)] {
            let (Workload { added, probes }, [first, second]) =
                (Workload::new(count, make), &mut [String::new(), String::new()]);
            let keys = [packed(&added, first), packed(&probes, second)];
            measure(&format!("{name}\t{size}"), &c, capacity as u64, keys);
        }
        let Workload { added, probes } = Workload::new(count, id);
        measure(&format!("ids\t{size}"), &c, capacity as u64, [added, probes]);
    }
}
