//! Puts off SIGINT and SIGTERM until the lines in hand are written and the state is saved.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

#[derive(Default, Clone)]
pub struct Signals {
    signal: Arc<OnceLock<i32>>,
    write: Arc<Mutex<Option<Write>>>,
}

/// A write that is under way.
#[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has the signals"))]
struct Write {
    start: Instant,
    only_copy: Vec<u8>,
}

impl Signals {
    pub fn came(&self) -> bool {
        self.signal.get().is_some()
    }

    /// If `write` is stuck after a signal, `only_copy` is rescued and the process ends.
    pub fn during_write<T>(&self, only_copy: &[u8], write: impl FnOnce() -> T) -> T {
        *self.write() = Some(Write { start: Instant::now(), only_copy: only_copy.into() });
        let outcome = write();
        *self.write() = None;
        outcome
    }

    fn write(&self) -> MutexGuard<'_, Option<Write>> {
        self.write.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(unix)]
impl Signals {
    pub fn catch(&self, wake: impl FnOnce() + Send + 'static) -> io::Result<()> {
        use signal_hook::consts::{SIGINT, SIGTERM};

        let mut incoming = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
        let signals = self.clone();
        std::thread::spawn(move || {
            let Some(signal) = incoming.forever().next() else { return };
            signals.signal.get_or_init(|| signal);
            wake();
            loop {
                signals.end_if_stuck();
                std::thread::sleep(super::PATIENCE / 10);
            }
        });
        Ok(())
    }

    /// Ends the process by the signal, if one came, so that a shell sees the real cause.
    pub fn obey(&self) {
        if let Some(&signal) = self.signal.get() {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    }

    fn end_if_stuck(&self) {
        use std::io::Write;

        if let Some(write) = &*self.write()
            && write.start.elapsed() > super::PATIENCE
        {
            if !write.only_copy.is_empty() {
                let note = super::output::rescue(&write.only_copy);
                let _ = writeln!(io::stderr(), "bloomwire: the output is blocked. {note}");
            }
            self.obey();
        }
    }
}

#[cfg(not(unix))]
impl Signals {
    pub fn catch(&self, _: impl FnOnce()) -> io::Result<()> {
        Ok(())
    }

    pub fn obey(&self) {}
}
