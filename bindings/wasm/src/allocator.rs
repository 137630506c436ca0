//! An allocator that refuses a bitmap unless it leaves room to go on.
//!
//! A filter grows in the middle of a call, where nothing can check for room first. A bitmap that
//! is refused is an error, but one that just fitted would make the next small allocation trap.

use core::alloc::{GlobalAlloc, Layout};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dlmalloc::GlobalDlmalloc;

use crate::filter::has_room;
use crate::room::in_flight;

/// Only a bitmap is zeroed and aligned to a block.
const BLOCK: usize = 64;

static IS_REMOTE: AtomicBool = AtomicBool::new(false);

/// Runs a step of a call on Redis, whose bitmaps must also leave room to move them.
pub fn for_redis<T>(step: impl FnOnce() -> T) -> T {
    IS_REMOTE.store(true, Relaxed);
    let result = step();
    IS_REMOTE.store(false, Relaxed);
    result
}

pub struct Sparing;

// SAFETY: each call passes its caller's promises on to dlmalloc, and a refused block is freed once.
unsafe impl GlobalAlloc for Sparing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { GlobalDlmalloc.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { GlobalDlmalloc.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        unsafe { GlobalDlmalloc.realloc(block, layout, size) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        let block = unsafe { GlobalDlmalloc.alloc_zeroed(layout) };
        let spare = if IS_REMOTE.load(Relaxed) { in_flight(layout.size() as u64) } else { 0 };
        if layout.align() < BLOCK || block.is_null() || has_room(spare as usize) {
            return block;
        }
        // SAFETY: it was just allocated with this layout.
        unsafe { self.dealloc(block, layout) };
        null_mut()
    }
}
