//! The ways in which a column's keys lie in memory.

use std::slice::from_raw_parts;

use crate::batch::{Batch, CHUNK};
use crate::keys::{Plain, padding::unpadded_len, utf8::Text};

/// Items of one width at regular distances.
#[derive(Clone, Copy)]
pub struct Items {
    pub start: *const u8,
    pub stride: isize,
    pub width: usize,
}

/// What an item means.
#[derive(Clone, Copy)]
pub enum Layout {
    Integer {
        signed: bool,
    },
    /// The key itself.
    Bytes,
    /// NumPy's `S`: the key, then zeros.
    PaddedBytes,
    /// NumPy's `U`: aligned 32-bit code points, then zeros.
    PaddedText,
    /// Where the key starts in `data`. The next item says where it ends.
    Offset {
        data: *const u8,
    },
    /// Arrow's view: a length, then a short key or a long one's place in one of `buffers`.
    View {
        buffers: *const *const u8,
    },
}

#[derive(Clone, Copy)]
pub struct Values {
    pub layout: Layout,
    pub items: Items,
}

// SAFETY: the pointers are only read through, and their owner outlives the threads that do so.
unsafe impl Send for Values {}
// SAFETY: as for `Send`.
unsafe impl Sync for Values {}

impl Values {
    /// # Safety
    /// Each row is an item that is laid out as `self` says.
    pub unsafe fn feed(
        self,
        batch: &mut Batch<'_>,
        mut rows: impl ExactSizeIterator<Item = usize> + Send,
    ) -> bloomwire::Result<()> {
        // A loop for each layout, so that none branches on it.
        macro_rules! feed {
            ($read:expr) => {
                batch.feed(rows.map(move |row| $read(self, row)))
            };
        }
        // SAFETY: the caller's promise, and each arm reads items as its layout says.
        unsafe {
            match (self.layout, self.items.width) {
                (Layout::Integer { signed: true }, 8) => feed!(Self::read::<i64>),
                (Layout::Integer { signed: false }, 8) => feed!(Self::read::<u64>),
                (Layout::Integer { .. }, _) => feed!(Self::integer),
                (Layout::Bytes, _) => feed!(Self::item),
                (Layout::PaddedBytes, _) => feed!(Self::unpadded),
                (Layout::Offset { .. }, 4) => feed!(Self::between::<u32>),
                (Layout::Offset { .. }, _) => feed!(Self::between::<u64>),
                (Layout::View { .. }, _) => feed!(Self::viewed),
                (Layout::PaddedText, _) => {
                    while rows.len() > 0 {
                        batch.feed_plain(rows.len().min(CHUNK), |_| {
                            let bytes = self.item(rows.next()?);
                            let points = from_raw_parts(bytes.as_ptr().cast(), bytes.len() / 4);
                            Some(Plain::Text(Text::Padded(points)))
                        })?;
                    }
                    Ok(())
                }
            }
        }
    }

    /// An integer of any width. A `u64` wraps.
    ///
    /// # Safety
    /// As for `feed`, here and below, with the layout that the function is for.
    #[inline(always)]
    pub unsafe fn integer(self, row: usize) -> i64 {
        // SAFETY: the type has the item's width.
        unsafe {
            match (self.items.width, matches!(self.layout, Layout::Integer { signed: true })) {
                (1, true) => self.read::<i8>(row).into(),
                (1, false) => self.read::<u8>(row).into(),
                (2, true) => self.read::<i16>(row).into(),
                (2, false) => self.read::<u16>(row).into(),
                (4, true) => self.read::<i32>(row).into(),
                (4, false) => self.read::<u32>(row).into(),
                _ => self.read(row),
            }
        }
    }

    #[inline(always)]
    fn address(self, row: usize) -> *const u8 {
        self.items.start.wrapping_offset(row as isize * self.items.stride)
    }

    #[inline(always)]
    unsafe fn read<T>(self, row: usize) -> T {
        // SAFETY: the item is a `T`.
        unsafe { self.address(row).cast::<T>().read_unaligned() }
    }

    #[inline(always)]
    unsafe fn item<'a>(self, row: usize) -> &'a [u8] {
        // SAFETY: the item has this width.
        unsafe { from_raw_parts(self.address(row), self.items.width) }
    }

    #[inline(always)]
    unsafe fn unpadded<'a>(self, row: usize) -> &'a [u8] {
        // SAFETY: the caller's promise.
        let item = unsafe { self.item(row) };
        &item[..unpadded_len(item)]
    }

    #[inline(always)]
    unsafe fn between<'a, Offset: Into<u64>>(self, row: usize) -> &'a [u8] {
        // SAFETY: there is one more offset than there are rows, and each lies within `data`.
        unsafe {
            let Layout::Offset { data } = self.layout else { std::hint::unreachable_unchecked() };
            let [start, end] = self.read::<[Offset; 2]>(row).map(|offset| offset.into() as usize);
            from_raw_parts(data.add(start), end - start)
        }
    }

    #[inline(always)]
    unsafe fn viewed<'a>(self, row: usize) -> &'a [u8] {
        const LONGEST_INLINE: u32 = 12;
        // SAFETY: a view that is not null points within its buffer.
        unsafe {
            let Layout::View { buffers } = self.layout else { std::hint::unreachable_unchecked() };
            let [len, _prefix, buffer, offset] = self.read::<[u32; 4]>(row);
            let start = if len <= LONGEST_INLINE {
                self.address(row).add(4)
            } else {
                (*buffers.add(buffer as usize)).add(offset as usize)
            };
            from_raw_parts(start, len as usize)
        }
    }
}
