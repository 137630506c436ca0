//! What needs a process of its own: memory figures, resource limits and forks.

use std::path::Path;
use std::process::Command;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{env, fs, thread};

use bloomwire::ErrorKind::{Io, OutOfMemory};
use bloomwire::{BloomFilter, set_max_threads};
use tempfile::TempDir;

use crate::files::names_in;
use crate::{assert_fails, finds_all, sample};

const MIB: u64 = 1 << 20;

/// Runs `prepare` here, then `child` in a new process that runs only `test`, with one path.
fn in_child(test: &str, prepare: impl FnOnce(&Path), child: impl FnOnce(&Path)) {
    const PATH_VARIABLE: &str = "BLOOMWIRE_TEST_FILE";
    if let Some(path) = env::var_os(PATH_VARIABLE) {
        return child(path.as_ref());
    }
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("filter");
    prepare(&path);
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", &format!("processes::{test}")])
        .env(PATH_VARIABLE, path)
        .current_dir(&folder)
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "{}: {report}", output.status);
}

fn peak_memory() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<u64>().unwrap() * 1024
}

fn limit(resource: i32, bytes: u64) {
    let limit = libc::rlimit { rlim_cur: bytes as _, rlim_max: bytes as _ };
    // SAFETY: the call only reads `limit`.
    assert_eq!(unsafe { libc::setrlimit(resource as _, &limit) }, 0);
}

#[cfg(feature = "remote")]
fn allow_more_memory(bytes: u64) {
    let mapped = fs::read_to_string("/proc/self/statm").unwrap();
    let pages: u64 = mapped.split(' ').next().unwrap().parse().unwrap();
    // SAFETY: the call has no preconditions.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    limit(libc::RLIMIT_AS as _, pages * page + bytes);
}

#[test]
fn another_process_finds_every_key_with_one_copy_in_memory() {
    let prepare = |path: &Path| {
        let mut filter = BloomFilter::new(34_000_000, 0.001).unwrap();
        filter.update(0..100_000);
        filter.save(path).unwrap();
    };
    in_child("another_process_finds_every_key_with_one_copy_in_memory", prepare, |path| {
        let (size, before) = (fs::metadata(path).unwrap().len(), peak_memory());
        assert!((63 * MIB..65 * MIB).contains(&size));
        let mapped = BloomFilter::mmap(path).unwrap();
        assert!(mapped.contains(7));
        assert!(peak_memory() < before + 8 * MIB, "mapping copied the file");
        let loaded = BloomFilter::load(path).unwrap();
        assert!(finds_all(&loaded, 0..100_000));
        loaded.save("a bare name").unwrap();
        let growth = peak_memory() - before;
        assert!((size - 8 * MIB..size + 8 * MIB).contains(&growth), "grew by {growth} bytes");
    });
}

#[test]
fn a_failed_save_leaves_the_old_file_and_no_litter() {
    let prepare = |path: &Path| sample(10).save(path).unwrap();
    in_child("a_failed_save_leaves_the_old_file_and_no_litter", prepare, |path| {
        // SAFETY: ignoring a signal runs no code. The write then fails, as on a full disk.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
        limit(libc::RLIMIT_FSIZE as _, 300_000);
        assert_fails(sample(500_000).save(path), Io, "filter: File too large");
        assert_fails(sample(500_000).save("new"), Io, "new: File too large");
        assert_eq!(BloomFilter::load(path).unwrap(), sample(10));
        assert_eq!(names_in(path.parent().unwrap()), ["filter"]);
    });
}

#[test]
fn refused_memory_is_an_error() {
    let child = |_: &Path| {
        let filter = BloomFilter::new(600_000_000, 0.001).unwrap();
        limit(libc::RLIMIT_AS as _, 2048 * MIB);
        assert_fails(BloomFilter::new(10_000_000_000, 0.001), OutOfMemory, "cannot allocate");
        assert_fails(filter.copy(), OutOfMemory, "cannot allocate");
        assert_fails(filter.to_bytes().map(drop), OutOfMemory, "cannot allocate");
    };
    in_child("refused_memory_is_an_error", |_| (), child);
}

#[test]
#[cfg(feature = "remote")]
fn a_batch_too_large_for_the_memory_is_an_error() {
    use bloomwire::{Funnel, Params};

    let child = |_: &Path| {
        let kinds =
            [Params::new(9, 0.1), Params::growing(9, 0.1), Params::guava(9, 0.1, Funnel::Long)];
        allow_more_memory(4 * MIB);
        for params in kinds.map(Result::unwrap) {
            let (mut filter, endless) =
                (BloomFilter::with_params(params).unwrap(), || std::iter::from_fn(|| Some(7)));
            let known = 0..1u64 << 40;
            assert_fails(filter.try_add_many(known).map(drop), OutOfMemory, "cannot allocate");
            assert!(filter.is_empty());
            assert_fails(
                filter.try_contains_many(endless()).map(drop),
                OutOfMemory,
                "cannot allocate",
            );
            assert_fails(filter.try_add_many(endless()).map(drop), OutOfMemory, "cannot allocate");
            assert_fails(
                params.hash_keys(endless(), &mut Vec::new()),
                OutOfMemory,
                "cannot allocate",
            );
        }
    };
    in_child("a_batch_too_large_for_the_memory_is_an_error", |_| (), child);
}

#[test]
#[cfg(feature = "remote")]
fn a_local_guard_that_is_refused_memory_forgets_nothing() {
    use bloomwire::guard::{Digest, Guard, LocalGuard, LocalLimits};

    let child = |_: &Path| {
        let guard = LocalGuard::new(LocalLimits::DEFAULT);
        let first = |key: u64| guard.first(Digest::of(key), Guard::DEFAULT_KEEP);
        // Its table is then nearly full, and the next is larger than an allocator's arena.
        assert!((0..458_000).all(|key| first(key).unwrap()));
        allow_more_memory(4 * MIB);
        let refusal = (458_000..460_000).find_map(|key| first(key).err()).unwrap();
        assert!(refusal.to_string().contains("cannot allocate"), "{refusal}");
        assert!(!first(7).unwrap());
    };
    in_child("a_local_guard_that_is_refused_memory_forgets_nothing", |_| (), child);
}

#[test]
fn a_save_that_is_killed_leaves_the_old_file_and_no_litter() {
    let prepare = |path: &Path| sample(10).save(path).unwrap();
    in_child("a_save_that_is_killed_leaves_the_old_file_and_no_litter", prepare, |path| {
        let large = sample(500_000);
        for written in [0, 1, 300_000, large.params().stored_len() - 1] {
            // The write that would pass the limit brings a signal that ends the process.
            let status = status_of_fork(|| {
                limit(libc::RLIMIT_CORE as _, 0);
                limit(libc::RLIMIT_FSIZE as _, written);
                large.save(path).is_ok()
            });
            assert_eq!(libc::WTERMSIG(status), libc::SIGXFSZ);
            assert_eq!(BloomFilter::load(path).unwrap(), sample(10));
            assert_eq!(names_in(path.parent().unwrap()), ["filter"]);
        }
    });
}

/// The wait status of a fork that runs `work`, which is 0 if that gave `true`.
fn status_of_fork(work: impl FnOnce() -> bool) -> i32 {
    // SAFETY: the child uses only the filter and what libc keeps usable after a fork (memory and
    // new threads), and leaves without running the parent's exit handlers.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            // Turns a deadlock into a failure.
            libc::alarm(60);
            libc::_exit(i32::from(!work()));
        }
        let mut status = -1;
        assert!(child > 0 && libc::waitpid(child, &mut status, 0) == child);
        status
    }
}

#[test]
fn a_fork_can_write_though_other_threads_held_locks() {
    let child = |_: &Path| {
        set_max_threads(2);
        let (filter, stop) = (sample(1000).into_shared(), AtomicBool::new(false));
        let (other, started) = (sample(1000), Barrier::new(3));
        let repeat = |write: &dyn Fn()| {
            started.wait();
            while !stop.load(Relaxed) {
                write();
            }
        };
        let failure = thread::scope(|scope| {
            scope.spawn(|| repeat(&|| filter.union_with(&other).unwrap()));
            scope.spawn(|| repeat(&|| assert!(!filter.add(7).unwrap())));
            started.wait();
            let writes = || {
                finds_all(&filter, 0..1000)
                    && filter.add("new").is_ok_and(|new| new)
                    && filter.update(0..140_000).is_ok()
                    && finds_all(&filter, 0..140_000)
            };
            let failure = (0..50).map(|_| status_of_fork(writes)).find(|&status| status != 0);
            stop.store(true, Relaxed);
            failure
        });
        assert_eq!(failure, None);
    };
    in_child("a_fork_can_write_though_other_threads_held_locks", |_| (), child);
}
