//! The file of `--state`.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use bloomwire::BloomFilter;
use same_file::Handle;

use super::output::Output;
use super::request::Request;
use crate::files;

const SHORTEST_INTERVAL: Duration = Duration::from_secs(2);
/// The next save waits for this many times as long as the last one took.
const WORK_A_SAVE: u32 = 20;

pub struct State {
    path: PathBuf,
    _lock: File,
    is_new: bool,
    has_changed: bool,
    next_save: Instant,
}

impl State {
    /// Keeps other runs out, since each would save over the other's lines.
    pub fn lock(path: PathBuf, output_file: Option<&Handle>) -> Result<Self> {
        let name = path.display();
        let is_file = !files::is_standard(&path) && (path.is_file() || !path.exists());
        ensure!(is_file, "the state must be a regular file, which {name} is not");
        ensure!(
            output_file.is_none() || files::regular(&path, Handle::stdout).as_ref() != output_file,
            "{name} is both the state and the output: choose another output"
        );
        let lock = open_lock(&path).with_context(|| format!("cannot write {name}"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(
                "{name} is in use by another run: wait for it, or share a filter with --redis"
            ),
            locked => locked.with_context(|| format!("cannot lock {name}"))?,
        }
        // An empty file is what `mktemp` leaves.
        let is_new = !path.try_exists()? || path.metadata()?.len() == 0;
        let next_save = Instant::now() + SHORTEST_INTERVAL;
        Ok(Self { path, _lock: lock, is_new, has_changed: false, next_save })
    }

    pub fn load(&self, request: &Request) -> Result<BloomFilter> {
        if self.is_new {
            return request.new_filter();
        }
        let filter = files::load_filter(&self.path)?;
        request.accept(filter.params(), &files::name(&self.path))?;
        Ok(filter)
    }

    pub fn note_change(&mut self) {
        self.has_changed = true;
    }

    pub fn is_behind(&self) -> bool {
        self.is_new || self.has_changed
    }

    pub fn save_at(&self) -> Option<Instant> {
        self.has_changed.then_some(self.next_save)
    }

    /// Every line in `filter` must have been written to `output`.
    pub fn save(&mut self, filter: &BloomFilter, output: &Output) -> Result<()> {
        let start = Instant::now();
        // A crash of the machine must not keep the state and lose its lines.
        output.sync().context(files::STDOUT_FAILED)?;
        filter.save(&self.path)?;
        (self.is_new, self.has_changed) = (false, false);
        self.next_save = Instant::now() + SHORTEST_INTERVAL.max(start.elapsed() * WORK_A_SAVE);
        Ok(())
    }
}

/// The lock is a file of its own, because each save replaces the state. It lies beside the real
/// file, so that runs that come through a symbolic link meet there.
fn open_lock(state: &Path) -> Result<File> {
    // Windows cannot lock a file that is open only for appending.
    let open = |path: &Path| File::options().read(true).append(true).create(true).open(path);
    if state.is_symlink() && !state.exists() {
        open(state)?;
    }
    let real = fs::canonicalize(state).unwrap_or_else(|_| state.into());
    let name = real.file_name().context("it is not a file's name")?;
    let lock = real.with_file_name(format!(".{}.lock", name.display()));
    // Reading is enough for a lock that another user made.
    Ok(File::open(&lock).or_else(|_| open(&lock))?)
}
