//! How writers take turns.
//!
//! Atomic ORs would keep every bit, but cost eight locked instructions a block and can tell two
//! threads that one key is new. So one add locks the stripes of its blocks, and a batch locks a
//! gate in front of all the stripes. A turn lasts microseconds at most and runs no caller's
//! code, so waiting is a spin.

use alloc::boxed::Box;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Relaxed, Release, SeqCst};

use crate::table::{Turns, View};

/// What a held lock contains. It changes in the child of a fork, where the threads that held
/// locks are gone, and so frees them all. A write that was cut short only leaves bits set.
static HELD: AtomicU32 = AtomicU32::new(1);
const FREE: u32 = 0;

/// Differs between a process and the children that it forks after this call.
#[cfg(feature = "remote")]
pub(crate) fn generation() -> u32 {
    #[cfg(unix)]
    free_locks_after_forks();
    HELD.load(Relaxed)
}

/// Aligned so that no two locks share a cache line.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Lock(AtomicU32);

impl Lock {
    #[inline]
    fn acquire(&self) {
        let held = HELD.load(Relaxed);
        while self.0.swap(held, SeqCst) == held {
            self.wait();
        }
    }

    #[inline]
    fn release(&self) {
        self.0.store(FREE, Release);
    }

    #[inline]
    fn is_held(&self) -> bool {
        self.0.load(SeqCst) == HELD.load(Relaxed)
    }

    #[cold]
    fn wait(&self) {
        let mut spins = 0;
        while self.is_held() {
            if spins < 200 {
                spins += 1;
                core::hint::spin_loop();
            } else {
                // The holder has probably lost its core.
                std::thread::yield_now();
            }
        }
    }
}

impl Turns for &Lock {
    #[inline]
    fn exclude_writers(self) -> impl Sized {
        self.acquire();
        OnDrop(move || self.release())
    }
}

pub(crate) struct BlockLocks {
    gate: Box<Lock>,
    /// A power of two, at most 64 so that a set of them is a `u64`.
    stripes: Box<[Lock]>,
}

impl BlockLocks {
    pub fn new(blocks: u64) -> Self {
        #[cfg(unix)]
        free_locks_after_forks();
        let stripes = (blocks / 64).clamp(1, 64).next_power_of_two();
        Self { gate: Box::default(), stripes: (0..stripes).map(|_| Lock::default()).collect() }
    }

    /// Visits the stripes of a set that is not empty in ascending order, which rules out deadlock.
    #[inline(always)]
    fn for_each_stripe(&self, mut set: u64, visit: fn(&Lock)) {
        loop {
            visit(&self.stripes[set.trailing_zeros() as usize]);
            set &= set - 1;
            if set == 0 {
                return;
            }
        }
    }

    #[cold]
    fn yield_to_batch(&self, set: u64) {
        self.for_each_stripe(set, Lock::release);
        self.gate.wait();
        self.for_each_stripe(set, Lock::acquire);
    }
}

impl Turns for &BlockLocks {
    #[inline]
    fn exclude_writers(self) -> impl Sized {
        let turn = self.gate.exclude_writers();
        self.stripes.iter().filter(|stripe| stripe.is_held()).for_each(Lock::wait);
        turn
    }

    #[inline(always)]
    fn exclude_writers_of(self, view: View<'_>, hash: u64) -> impl Sized {
        // Requested first, so that the cache miss does not wait for the lock.
        view.prefetch(hash);
        let last = self.stripes.len() as u64 - 1;
        let set = view.shape().probes(hash).fold(0, |set, probe| set | 1 << (probe.block & last));
        self.for_each_stripe(set, Lock::acquire);
        // We lock stripes and then read the gate, and a batch does the reverse. All of it is
        // sequentially consistent, so at least one side sees the other.
        while self.gate.is_held() {
            self.yield_to_batch(set);
        }
        OnDrop(move || self.for_each_stripe(set, Lock::release))
    }
}

struct OnDrop<F: Fn()>(F);

impl<F: Fn()> Drop for OnDrop<F> {
    #[inline]
    fn drop(&mut self) {
        self.0();
    }
}

#[cfg(unix)]
fn free_locks_after_forks() {
    use core::sync::atomic::AtomicBool;

    extern "C" fn in_child() {
        HELD.fetch_add(1, Relaxed);
    }

    // Not a `Once`, which is itself a lock that a fork can leave held. Racing threads may each
    // register the handler, which does no harm.
    static REGISTERED: AtomicBool = AtomicBool::new(false);
    if !REGISTERED.load(SeqCst) {
        // SAFETY: the handler only changes an atomic, which is allowed in the child of a fork.
        let status = unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
        REGISTERED.store(status == 0, SeqCst);
    }
}
