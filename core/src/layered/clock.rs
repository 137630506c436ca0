//! What tells a window the time.

use core::time::Duration;

/// Gives the time since the Unix epoch, so that a window means the same in another process.
pub type Clock = fn() -> Duration;

/// The wall clock is read once, and steady time is added to it. Setting the system's clock
/// therefore neither expires keys early nor piles them into one slice.
#[cfg(feature = "std")]
pub(super) const DEFAULT: Clock = || {
    use std::time::{Instant, UNIX_EPOCH};

    static START: spin::Once<(Duration, Instant)> = spin::Once::new();
    let (wall, steady) =
        START.call_once(|| (UNIX_EPOCH.elapsed().unwrap_or_default(), Instant::now()));
    *wall + steady.elapsed()
};

/// Time stands still, so nothing is forgotten.
#[cfg(not(feature = "std"))]
pub(super) const DEFAULT: Clock = || Duration::ZERO;
