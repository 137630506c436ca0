//! Filters that are made of several native ones: growing filters and windows.

mod clock;
mod params;
mod stack;
mod sweep;
mod trailer;

pub use clock::Clock;
pub(crate) use params::{Layering, SLICES};
pub(crate) use stack::Stack;
