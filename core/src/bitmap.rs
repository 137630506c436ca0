//! The memory behind a filter: blocks aligned to cache lines, on the heap or in a mapping.

use alloc::alloc::{Layout, alloc_zeroed, dealloc};
use core::{cell::UnsafeCell, ptr::NonNull, slice};

use crate::scheme::{BLOCK_BYTES, LANES};
use crate::{Error, Result};

/// A block's lanes as they lie in memory, so in Redis's bit order on any CPU.
pub(crate) type Words = [u64; LANES];

/// 512 bits. Only the kernels reach into it through a shared reference.
#[repr(C, align(64))]
pub(crate) struct Block(UnsafeCell<Words>);

impl Block {
    #[inline(always)]
    pub fn as_ptr(&self) -> *mut u64 {
        self.0.get().cast()
    }
}

// SAFETY: with `std` the kernels access blocks atomically. Without it there is no shared
// filter, so every write comes through a `&mut BloomFilter` and cannot race.
unsafe impl Sync for Block {}

pub(crate) struct Bitmap {
    start: NonNull<Block>,
    len: usize,
    owner: Owner,
}

enum Owner {
    Heap(Layout),
    #[cfg(feature = "std")]
    Mapping(#[expect(dead_code, reason = "held to unmap on drop")] memmap2::MmapRaw),
}

// SAFETY: a bitmap owns its memory, which belongs to no thread.
unsafe impl Send for Bitmap {}
// SAFETY: a shared bitmap gives out only blocks, which are `Sync`.
unsafe impl Sync for Bitmap {}

// A panic can leave some of a key's bits unset, which is as if the add had not happened.
impl core::panic::UnwindSafe for Bitmap {}
impl core::panic::RefUnwindSafe for Bitmap {}

impl Bitmap {
    /// `blocks` clear blocks, of which there must be at least one.
    pub fn zeroed(blocks: u64) -> Result<Self> {
        let refused = || Error::OutOfMemory { bytes: blocks * BLOCK_BYTES };
        let len = usize::try_from(blocks).map_err(|_| refused())?;
        let layout = Layout::array::<Block>(len.max(1)).map_err(|_| refused())?;
        #[cfg(all(feature = "std", any(unix, windows)))]
        if layout.size() >= HUGE_PAGE / 2 {
            return Self::in_huge_pages(len).map_err(|_| refused());
        }
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { alloc_zeroed(layout) }).ok_or_else(refused)?;
        Ok(Self { start: start.cast(), len, owner: Owner::Heap(layout) })
    }

    /// Probes are random, so with small pages nearly each one would also miss the TLB.
    #[cfg(all(feature = "std", any(unix, windows)))]
    fn in_huge_pages(len: usize) -> std::io::Result<Self> {
        let padded = (len * size_of::<Block>()).next_multiple_of(HUGE_PAGE) + HUGE_PAGE;
        let mapping = memmap2::MmapRaw::from(memmap2::MmapMut::map_anon(padded)?);
        // Only a hint: a kernel without transparent huge pages refuses it.
        #[cfg(target_os = "linux")]
        let _ = mapping.advise(memmap2::Advice::HugePage);
        let address = mapping.as_ptr().addr();
        Ok(Self::within(mapping, address.next_multiple_of(HUGE_PAGE) - address, len))
    }

    /// `len` blocks of `mapping`, from the byte at `offset`. If the mapping is read-only, the
    /// caller must never write to them.
    #[cfg(feature = "std")]
    pub fn within(mapping: memmap2::MmapRaw, offset: usize, len: usize) -> Self {
        let start = mapping.as_mut_ptr().wrapping_add(offset).cast::<Block>();
        assert!(start.is_aligned() && offset + len * size_of::<Block>() <= mapping.len());
        let start = NonNull::new(start).expect("a mapping is never at address 0");
        Self { start, len, owner: Owner::Mapping(mapping) }
    }

    #[inline(always)]
    pub fn blocks(&self) -> &[Block] {
        // SAFETY: both constructors give `len` aligned, initialised blocks that `owner` keeps.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    /// # Safety
    /// Nothing may write to the bitmap while the slice lives.
    pub unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: blocks have no padding, and the caller rules out writes.
        unsafe { slice::from_raw_parts(self.start.as_ptr().cast(), size_of_val(self.blocks())) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        let len = size_of_val(self.blocks());
        // SAFETY: the borrow is unique, and any bytes are a valid block.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr().cast(), len) }
    }
}

#[cfg(all(feature = "std", any(unix, windows)))]
const HUGE_PAGE: usize = 2 << 20;

impl Drop for Bitmap {
    fn drop(&mut self) {
        match self.owner {
            // SAFETY: `zeroed` allocated `start` with this layout.
            Owner::Heap(layout) => unsafe { dealloc(self.start.as_ptr().cast(), layout) },
            #[cfg(feature = "std")]
            Owner::Mapping(_) => {}
        }
    }
}
