//! What counts as a key.

use alloc::{
    borrow::Cow, borrow::ToOwned, boxed::Box, rc::Rc, string::String, sync::Arc, vec::Vec,
};

use crate::Error;

/// A key as the filter sees it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum KeyRef<'a> {
    /// Bytes, or the UTF-8 of text.
    Bytes(&'a [u8]),
    /// An integer, which is the same key as its decimal text.
    Unsigned(u64),
    /// An integer that may be negative.
    Signed(i64),
    /// What [`hash_key`](crate::hash_key) gave for a key. It stands for that key only in a
    /// filter with the same seed.
    Hashed(u64),
    /// The two words that [`Params::hash_keys`](crate::Params::hash_keys) gave for a key under a
    /// foreign scheme. They stand for that key only under that scheme.
    #[cfg(feature = "foreign")]
    Digest([u64; 2]),
}

/// Text, bytes or an integer.
///
/// Keys do not go through [`core::hash::Hash`], whose output differs between platforms,
/// releases and languages. `42`, `"42"` and `b"42"` are one key.
pub trait Key {
    /// The key's value.
    fn as_key(&self) -> KeyRef<'_>;

    /// Starts to fetch whatever `as_key` will read, other than `self`.
    #[doc(hidden)]
    #[inline(always)]
    fn prefetch(&self) {}
}

impl Key for KeyRef<'_> {
    #[inline(always)]
    fn as_key(&self) -> KeyRef<'_> {
        *self
    }
}

impl<K: Key + ?Sized> Key for &K {
    #[inline(always)]
    fn as_key(&self) -> KeyRef<'_> {
        (**self).as_key()
    }

    #[inline(always)]
    fn prefetch(&self) {
        crate::kernel::prefetch(core::ptr::from_ref(*self).cast::<u8>());
    }
}

impl TryFrom<i128> for KeyRef<'_> {
    type Error = Error;

    fn try_from(value: i128) -> Result<Self, Error> {
        u64::try_from(value)
            .map(Self::Unsigned)
            .or_else(|_| i64::try_from(value).map(Self::Signed))
            .map_err(|_| Error::IntegerRange)
    }
}

macro_rules! keys {
    ($([$($generics:tt)*] $type:ty),+ => |$key:ident| $value:expr) => {$(
        impl<$($generics)*> Key for $type {
            #[inline(always)]
            fn as_key(&self) -> KeyRef<'_> {
                let $key = self;
                $value
            }
        }
    )+};
}

keys!([] str, [] String => |text| KeyRef::Bytes(text.as_bytes()));
keys!([] [u8], [] Vec<u8>, [const N: usize] [u8; N] => |bytes| KeyRef::Bytes(bytes));
keys!([] u64 => |number| KeyRef::Unsigned(*number));
// Not `u8`: `update(b"abc")` would then compile, and add three numbers in place of one key.
keys!([] u16, [] u32, [] usize => |number| KeyRef::Unsigned(*number as u64));
keys!([] i64 => |number| KeyRef::Signed(*number));
keys!([] i8, [] i16, [] i32, [] isize => |number| KeyRef::Signed(*number as i64));
keys!(
    [K: Key + ?Sized] Box<K>,
    [K: Key + ?Sized] Rc<K>,
    [K: Key + ?Sized] Arc<K>,
    [K: Key + ToOwned + ?Sized] Cow<'_, K>
    => |pointer| (**pointer).as_key()
);
