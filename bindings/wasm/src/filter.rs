//! The calls on a whole filter.

use alloc::{boxed::Box, vec, vec::Vec};
use core::{hint::black_box, ptr::NonNull};

use bloomwire::{BloomFilter, Error, Stats};
use wasm_bindgen::prelude::*;

use crate::error::{Result, Thrown};
use crate::params::{from_words, to_words};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface Source { read(start: number, out: Uint8Array): void }
export interface Sink { write(bytes: Uint8Array): void }";

// Both are handed views of Wasm's memory, which they must not keep. Without `catch`, an
// exception would skip Rust's destructors.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Source")]
    pub type Source;

    #[wasm_bindgen(method, catch)]
    pub fn read(this: &Source, start: f64, out: &mut [u8]) -> core::result::Result<(), JsValue>;

    #[wasm_bindgen(typescript_type = "Sink")]
    pub type Sink;

    #[wasm_bindgen(method, catch)]
    fn write(this: &Sink, bytes: &[u8]) -> core::result::Result<(), JsValue>;
}

impl Source {
    /// A copy of `len` bytes, if there is room for one.
    pub fn to_vec(&self, start: usize, len: f64) -> Result<Vec<u8>> {
        if !has_room(len as usize) {
            return Err(Thrown::new("OutOfMemory", "Wasm has no room for so long a key or file"));
        }
        let mut bytes = vec![0; len as usize];
        self.read(start as f64, &mut bytes).map_err(Thrown)?;
        Ok(bytes)
    }
}

/// Memory that every new filter must leave, since a small allocation that failed would trap.
const HEADROOM: usize = 128 << 10;

/// Whether `bytes` could be allocated, and leave the headroom.
pub fn has_room(bytes: usize) -> bool {
    let mut room = Vec::<u8>::new();
    let granted = room.try_reserve_exact(bytes.saturating_add(HEADROOM)).is_ok();
    drop(black_box(room));
    granted
}

/// The estimated count, the fill ratio, the current error rate, and 1 if over capacity.
pub fn to_floats(stats: Stats) -> Box<[f64]> {
    let (count, over) = (stats.estimated_count as f64, u8::from(stats.over_capacity).into());
    Box::new([count, stats.fill_ratio, stats.current_error_rate, over])
}

/// Owns a filter through a pointer, so that the calls in `keys` can use the same one.
#[wasm_bindgen]
pub struct Filter(NonNull<BloomFilter>);

impl Filter {
    #[inline(never)]
    pub fn own(filter: BloomFilter) -> Result<Self> {
        if !has_room(0) {
            let bytes = filter.params().bitmap_len();
            drop(filter);
            return Err(Error::OutOfMemory { bytes }.into());
        }
        #[cfg(feature = "full")]
        let filter = filter.with_clock(crate::environment::since_epoch);
        Ok(Self(Box::leak(Box::new(filter)).into()))
    }

    pub fn get(&self) -> &BloomFilter {
        // SAFETY: `self` owns the filter, and no `Sink` calls back into Wasm to change it.
        unsafe { self.0.as_ref() }
    }

    pub fn get_mut(&mut self) -> &mut BloomFilter {
        // SAFETY: `self` owns the filter, and only the clock runs while this borrow lasts.
        unsafe { self.0.as_mut() }
    }
}

impl Drop for Filter {
    fn drop(&mut self) {
        // SAFETY: `own` leaked this box, and JavaScript forgets the address before it frees.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

#[wasm_bindgen]
impl Filter {
    pub fn empty(params: &[u64]) -> Result<Self> {
        Self::own(BloomFilter::with_params(from_words(params)?)?)
    }

    #[wasm_bindgen(js_name = readStored)]
    pub fn read_stored(len: f64, source: &Source) -> Result<Self> {
        let read_at = |start, out: &mut [u8]| source.read(start as f64, out).map_err(Thrown);
        Self::own(BloomFilter::read_stored(len as u64, read_at)?)
    }

    #[wasm_bindgen(js_name = readBitmap)]
    pub fn read_bitmap(len: f64, source: &Source, params: &[u64], pad: bool) -> Result<Self> {
        let fill = |out: &mut [u8]| source.read(0.0, out).map_err(Thrown);
        Self::own(BloomFilter::read_bitmap(len as u64, from_words(params)?, pad, fill)?)
    }

    #[wasm_bindgen(js_name = writeBitmap)]
    pub fn write_bitmap(&self, sink: &Sink) -> Result<()> {
        sink.write(self.get().try_bitmap()?).map_err(Thrown)
    }

    #[wasm_bindgen(js_name = writeStored)]
    pub fn write_stored(&self, sink: &Sink) -> Result<()> {
        self.get().write_pieces(|piece| sink.write(piece)).map_err(Thrown)
    }

    #[wasm_bindgen(js_name = storedLength)]
    pub fn stored_len(&self) -> f64 {
        self.get().params().stored_len() as f64
    }

    pub fn address(&self) -> *mut BloomFilter {
        self.0.as_ptr()
    }

    pub fn params(&self) -> Box<[u64]> {
        to_words(self.get().params())
    }

    pub fn stats(&self) -> Box<[f64]> {
        to_floats(self.get().stats())
    }

    pub fn copy(&self) -> Result<Self> {
        Self::own(self.get().copy()?)
    }

    pub fn union(&self, other: &Self) -> Result<Self> {
        Self::own(self.get().union(other.get())?)
    }

    pub fn intersection(&self, other: &Self) -> Result<Self> {
        Self::own(self.get().intersection(other.get())?)
    }

    pub fn equals(&self, other: &Self) -> bool {
        self.get() == other.get()
    }

    pub fn clear(&mut self) {
        self.get_mut().clear();
    }
}
