//! The shared library, loaded from the path in `BLOOMWIRE_LIBRARY`, and a filter of it.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::path::Path;
use std::ptr::{null, null_mut};

use bloomwire::BloomFilter;
use bloomwire_benches::filter::{Filter, TimedKey, Value, is_plain};
use bloomwire_c::{BLOOMWIRE_KEYS_PACKED, BLOOMWIRE_KEYS_UINT64, bloomwire_keys, bloomwire_stats};

type Pointer = *mut c_void;

/// Declares `Library`, with a field for each function `bloomwire_filter_NAME`.
macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        /// The signatures are the header's. Every call passes live handles and whole slices.
        pub struct Library {
            $($name: extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Library {
            fn find(library: &libloading::Library) -> Self {
                Self { $($name: function(library, concat!("bloomwire_filter_", stringify!($name))),)* }
            }
        }
    };
}

functions! {
    from_bytes(*const u8, usize, &mut Pointer) -> i32;
    copy(Pointer, &mut Pointer) -> i32;
    free(Pointer);
    add(Pointer, *const u8, usize) -> i32;
    contains(Pointer, *const u8, usize) -> i32;
    add_uint64(Pointer, u64) -> i32;
    contains_uint64(Pointer, u64) -> i32;
    update(Pointer, &bloomwire_keys) -> i32;
    contains_many(Pointer, &bloomwire_keys, *mut bool) -> i32;
    union_with(Pointer, Pointer) -> i32;
    intersect_with(Pointer, Pointer) -> i32;
    clear(Pointer) -> i32;
    stats(Pointer, *mut bloomwire_stats) -> i32;
    save(Pointer, *const c_char) -> i32;
    load(*const c_char, &mut Pointer) -> i32;
    mmap(*const c_char, &mut Pointer) -> i32;
}

fn function<T: Copy>(library: &libloading::Library, name: &str) -> T {
    // SAFETY: `T` is the function's signature in the header, and the library is never unloaded.
    *unsafe { library.get(name.as_bytes()) }.unwrap()
}

fn succeed(status: i32) {
    assert_eq!(status, 0);
}

fn c_path(path: &Path) -> CString {
    CString::new(path.as_os_str().as_encoded_bytes()).unwrap()
}

impl Library {
    /// Its batches keep to one thread.
    pub fn open() -> &'static Self {
        let path = std::env::var_os("BLOOMWIRE_LIBRARY").expect("BLOOMWIRE_LIBRARY is not set");
        // SAFETY: it is our own library, which runs no code on loading.
        let library = Box::leak(Box::new(unsafe { libloading::Library::new(path) }.unwrap()));
        function::<extern "C" fn(usize)>(library, "bloomwire_set_max_threads")(1);
        Box::leak(Box::new(Self::find(library)))
    }

    fn make(&'static self, call: impl FnOnce(&mut Pointer) -> i32) -> Handle {
        let mut pointer = null_mut();
        succeed(call(&mut pointer));
        Handle { c: self, pointer }
    }

    pub fn import(&'static self, filter: &BloomFilter) -> Handle {
        let bytes = filter.to_bytes().unwrap();
        self.make(|out| (self.from_bytes)(bytes.as_ptr(), bytes.len(), out))
    }

    pub fn load(&'static self, path: &Path) -> Handle {
        self.make(|out| (self.load)(c_path(path).as_ptr(), out))
    }

    pub fn mmap(&'static self, path: &Path) -> Handle {
        self.make(|out| (self.mmap)(c_path(path).as_ptr(), out))
    }
}

pub struct Handle {
    pub c: &'static Library,
    pointer: Pointer,
}

// SAFETY: the header lets any threads call one filter at once.
unsafe impl Sync for Handle {}

impl Handle {
    #[inline(always)]
    pub fn add(&self, key: &impl TimedKey) -> bool {
        1 == match key.value() {
            Value::Text(text) => (self.c.add)(self.pointer, text.as_ptr(), text.len()),
            Value::Number(number) => (self.c.add_uint64)(self.pointer, number),
        }
    }

    #[inline(always)]
    pub fn contains(&self, key: &impl TimedKey) -> bool {
        1 == match key.value() {
            Value::Text(text) => (self.c.contains)(self.pointer, text.as_ptr(), text.len()),
            Value::Number(number) => (self.c.contains_uint64)(self.pointer, number),
        }
    }

    fn copy(&self) -> Self {
        self.c.make(|out| (self.c.copy)(self.pointer, out))
    }

    pub fn clear(&self) {
        succeed((self.c.clear)(self.pointer));
    }

    pub fn union_with(&self, other: &Self) {
        succeed((self.c.union_with)(self.pointer, other.pointer));
    }

    pub fn stats(&self) {
        succeed((self.c.stats)(self.pointer, MaybeUninit::uninit().as_mut_ptr()));
    }

    pub fn save(&self, path: &Path) {
        succeed((self.c.save)(self.pointer, c_path(path).as_ptr()));
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        (self.c.free)(self.pointer);
    }
}

/// A filter that can be restored, and the batches that a C caller would have at hand.
pub struct CFilter {
    pub now: Handle,
    pub start: Handle,
    params: bloomwire::Params,
    batches: Vec<bloomwire_keys>,
    /// What `batches` point to besides the keys.
    ends: Vec<usize>,
    answers: Vec<bool>,
}

impl CFilter {
    pub fn new(c: &'static Library, like: &BloomFilter) -> Self {
        let (start, params) = (c.import(like), *like.params());
        Self { now: start.copy(), start, params, batches: vec![], ends: vec![], answers: vec![] }
    }
}

/// Describes `keys`, whose text lies end to end, and fills in their `ends`.
fn describe(keys: &[impl TimedKey], ends: &mut [usize]) -> bloomwire_keys {
    let (layout, data, size, ends) = match keys[0].value() {
        Value::Number(_) => (BLOOMWIRE_KEYS_UINT64, keys.as_ptr().cast(), 0, null()),
        Value::Text(first) => {
            for (key, end) in keys.iter().zip(&mut *ends) {
                let Value::Text(text) = key.value() else { unreachable!("keys are of one type") };
                *end = text.as_ptr().addr() + text.len() - first.as_ptr().addr();
            }
            (BLOOMWIRE_KEYS_PACKED, first.as_ptr().cast(), ends[keys.len() - 1], ends.as_ptr())
        }
    };
    bloomwire_keys { layout, count: keys.len(), data, size, ends, separator: 0 }
}

impl<K: TimedKey> Filter<K> for CFilter {
    fn restore(&mut self) {
        if is_plain(&self.params) {
            succeed((self.now.c.intersect_with)(self.now.pointer, self.start.pointer));
        } else {
            self.now = self.start.copy();
        }
    }

    #[inline(always)]
    fn add(&mut self, key: &K) -> bool {
        self.now.add(key)
    }

    #[inline(always)]
    fn contains(&self, key: &K) -> bool {
        self.now.contains(key)
    }

    fn bits(&self) -> Option<u64> {
        Some(self.params.bits())
    }

    fn lay_out(&mut self, keys: &[K], size: usize) {
        self.ends.resize(keys.len(), 0);
        self.answers.resize(keys.len(), false);
        let batches = keys.chunks(size).zip(self.ends.chunks_mut(size));
        self.batches = batches.map(|(keys, ends)| describe(keys, ends)).collect();
    }

    fn add_batches(&mut self, _: &[K], _: usize) {
        self.batches.iter().for_each(|batch| succeed((self.now.c.update)(self.now.pointer, batch)));
    }

    fn look_up_batches(&mut self, _: &[K], _: usize, take: &mut dyn FnMut(&[bool])) {
        for batch in &self.batches {
            let answers = &mut self.answers[..batch.count];
            succeed((self.now.c.contains_many)(self.now.pointer, batch, answers.as_mut_ptr()));
            take(answers);
        }
    }
}
