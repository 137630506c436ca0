//! The lock on a local guard's entries, which a fork can leave held for ever.

#[cfg(feature = "std")]
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use spin::MutexGuard;

use crate::remote::RedisResult;

pub(super) struct Mutex<T> {
    value: spin::Mutex<T>,
    /// That of the process that last locked it.
    #[cfg(feature = "std")]
    generation: AtomicU32,
}

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self {
            value: spin::Mutex::new(value),
            #[cfg(feature = "std")]
            generation: crate::locks::generation().into(),
        }
    }

    #[cfg(not(feature = "std"))]
    pub fn lock(&self) -> RedisResult<MutexGuard<'_, T>> {
        Ok(self.value.lock())
    }

    /// Fails if a thread of the parent held it at a fork, since the value may be half changed.
    #[cfg(feature = "std")]
    pub fn lock(&self) -> RedisResult<MutexGuard<'_, T>> {
        // A child's first holder needs a moment to record that it is the child's.
        const PATIENCE: u32 = 100_000;
        let (generation, mut doubts) = (crate::locks::generation(), 0);
        while doubts < PATIENCE {
            if let Some(value) = self.value.try_lock() {
                self.generation.store(generation, Relaxed);
                return Ok(value);
            }
            doubts += u32::from(self.generation.load(Relaxed) != generation);
            std::thread::yield_now();
        }
        Err(crate::remote::RedisError::InvalidArgument(
            "this local guard was in use when the process forked: make a new one in the child",
        ))
    }
}

#[cfg(all(test, feature = "std"))]
#[test]
fn a_lock_that_a_parent_held_is_an_error() {
    let mutex = Mutex::new(());
    let _held = mutex.lock().unwrap();
    mutex.generation.store(0, Relaxed);
    assert!(mutex.lock().is_err());
}
