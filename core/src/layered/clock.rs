//! What tells a window the time.

use core::time::Duration;

/// Gives the time since the Unix epoch, so that a window means the same in another process.
pub type Clock = fn() -> Duration;

/// The wall clock, which other processes share. If that is set back, steady time runs on from its
/// first reading, so that keys do not pile into one slice.
#[cfg(feature = "std")]
pub(super) const DEFAULT: Clock = || {
    use std::time::{Instant, UNIX_EPOCH};

    static START: spin::Once<(Duration, Instant)> = spin::Once::new();
    let wall = UNIX_EPOCH.elapsed().unwrap_or_default();
    let (first, steady) = START.call_once(|| (wall, Instant::now()));
    wall.max(*first + steady.elapsed())
};

/// Time stands still, so nothing is forgotten.
#[cfg(not(feature = "std"))]
pub(super) const DEFAULT: Clock = || Duration::ZERO;
