//! What a filter's handle holds: one bitmap, or layers of them.

#[cfg(feature = "layered")]
use alloc::boxed::Box;

#[cfg(feature = "layered")]
use crate::layered::Stack;
use crate::table::Table;
use crate::trailer::Trailer;
use crate::{Params, Result};

pub(crate) enum Body {
    Single(Table),
    #[cfg(feature = "layered")]
    Layered(Box<Stack>),
}

/// Reaches a field or a call that a table and a stack both have.
macro_rules! on_body {
    ($body:expr, $($access:tt)+) => {
        match $body {
            $crate::body::Body::Single(table) => table.$($access)+,
            #[cfg(feature = "layered")]
            $crate::body::Body::Layered(stack) => stack.$($access)+,
        }
    };
}
pub(crate) use on_body;

impl Body {
    pub fn empty(params: Params) -> Result<Self> {
        #[cfg(feature = "layered")]
        if params.layering().is_some() {
            return Ok(Self::Layered(Stack::empty(&params)?.into()));
        }
        params.require_one_layer()?;
        Table::zeroed(params).map(Self::Single)
    }

    /// For the calls that need the filter to be one bitmap.
    #[inline]
    pub fn single(&self) -> Result<&Table> {
        match self {
            Self::Single(table) => Ok(table),
            #[cfg(feature = "layered")]
            Self::Layered(_) => Err(crate::Error::LAYERED),
        }
    }

    pub fn single_mut(&mut self) -> Result<&mut Table> {
        match self {
            Self::Single(table) => Ok(table),
            #[cfg(feature = "layered")]
            Self::Layered(_) => Err(crate::Error::LAYERED),
        }
    }

    pub fn copy(&self) -> Result<Self> {
        match self {
            Self::Single(table) => table.copy().map(Self::Single),
            #[cfg(feature = "layered")]
            Self::Layered(stack) => Ok(Self::Layered(stack.copy()?.into())),
        }
    }

    pub fn has_same_bits(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Single(ours), Self::Single(theirs)) => ours.has_same_bits(theirs),
            #[cfg(feature = "layered")]
            (Self::Layered(ours), Self::Layered(theirs)) => ours.has_same_bits(theirs),
            #[cfg(feature = "layered")]
            _ => false,
        }
    }

    /// Once the bitmaps of an outline have been copied, makes it count the keys that other threads
    /// added meanwhile. A layer would otherwise take more than its room after loading.
    pub fn recount(&self, _outline: &mut Trailer) {
        #[cfg(feature = "layered")]
        if let Self::Layered(stack) = self {
            let last = _outline.layers.len() - 1;
            _outline.layers[last].1 = stack.tally_of_copy(last, _outline.layers[last].1);
        }
    }

    /// The unsealed trailer as of now, and the bitmaps that come before it.
    pub fn outline(&self) -> (Trailer, impl Iterator<Item = &Table>) {
        #[allow(unused_mut, reason = "only some features have more to say")]
        let mut trailer = Trailer::new(*on_body!(self, params()), None);
        match self {
            #[cfg(feature = "foreign")]
            Self::Single(table) => trailer.chain = table.chain().cloned(),
            #[cfg(not(feature = "foreign"))]
            Self::Single(_) => {}
            #[cfg(feature = "layered")]
            Self::Layered(stack) => {
                let layer = |index| (stack.table(index).params().shape(), stack.tally(index));
                trailer.layers = (0..trailer.params.layers() as usize).map(layer).collect();
            }
        }
        let table = move |_index| match self {
            Self::Single(table) => table,
            #[cfg(feature = "layered")]
            Self::Layered(stack) => stack.table(_index),
        };
        let count = if self.single().is_ok() { 1 } else { trailer.params.layers() as usize };
        (trailer, (0..count).map(table))
    }
}
