//! Saves that are killed or run out of room.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::thread;
use std::time::Instant;

use rustix::process::Signal;

use crate::{Folder, assert_refused, exchange, finish};

/// Each saves 6 MB to `f`, with a key more than it had.
const BUILD: &str = "build -n 1M -p 1e-9 -o f";
const DEDUP: &str = "dedup --state f";
const MERGE: &str = "merge f new -o f";
const KEYS: &str = "old\nnew\n";

/// A folder with `f`, and what that holds before and after a save.
fn before_and_after() -> (Folder, [Vec<u8>; 2]) {
    let folder = Folder::new();
    folder.ok(BUILD, KEYS);
    let new = folder.read("f");
    folder.write("new", &new);
    folder.ok(BUILD, "old\n");
    let old = folder.read("f");
    assert_eq!(folder.ok("check f", KEYS), b"old\n");
    assert_eq!(folder.ok("check new", KEYS), KEYS.as_bytes());
    (folder, [old, new])
}

/// Starts a run and ends its input, at which it begins to save.
fn start_saving(folder: &Folder, arguments: &str) -> Child {
    let mut child = folder.command(arguments).spawn().unwrap();
    if arguments == DEDUP {
        exchange(&mut child, KEYS, "new\n");
    } else {
        // More than a pipe holds, so the command is running by the end of it.
        child.stdin.as_mut().unwrap().write_all(KEYS.repeat(20_000).as_bytes()).unwrap();
    }
    child.stdin = None;
    child
}

#[test]
fn sigkill_leaves_the_old_file_or_the_new() {
    const MOMENTS: u32 = 25;
    let (folder, versions) = before_and_after();
    for arguments in [BUILD, DEDUP] {
        let save = |delay| {
            folder.write("f", &versions[0]);
            let (mut child, start) = (start_saving(&folder, arguments), Instant::now());
            if let Some(delay) = delay {
                thread::sleep(delay);
                child.kill().unwrap();
            }
            let (status, time) = (child.wait().unwrap(), start.elapsed());
            let allowed = &versions[usize::from(status.success())..];
            assert!(allowed.contains(&folder.read("f")), "{arguments}, killed after {delay:?}");
            (status, time)
        };
        let (_, whole) = save(None);
        let ends = (0..MOMENTS).map(|moment| save(Some(whole * moment / MOMENTS)).0);
        assert!(ends.filter(|end| end.signal() == Some(Signal::KILL.as_raw())).count() > 0);
        assert!(save(None).0.success(), "what a killed run leaves must not stop the next");
    }
}

#[test]
fn a_save_that_stops_at_a_given_byte_leaves_the_old_file() {
    let (folder, [old, _]) = before_and_after();
    let files = || fs::read_dir(folder.path("")).unwrap().count();
    folder.ok(DEDUP, "");
    for arguments in [BUILD, DEDUP, MERGE] {
        for sectors in [0, 1, 4000, (old.len() - 1) / 512] {
            let run = |signal| {
                let limits = format!("ulimit -c 0 && ulimit -f {sectors} && trap {signal} XFSZ");
                finish(folder.limited(&limits, arguments).spawn().unwrap(), KEYS.as_bytes())
            };
            // With the signal ignored the write fails, as on a full disk.
            let files_before = files();
            assert_refused(&run("''"), "cannot write f: File too large");
            assert_eq!(files(), files_before);
            assert_eq!(run("-").status.signal(), Some(Signal::XFSZ.as_raw()));
            assert!(folder.read("f") == old, "{arguments}, stopped at sector {sectors}");
        }
    }
}

#[test]
fn half_a_filter_in_a_named_stream_is_a_failure() {
    let folder = Folder::new();
    let mut child = folder.command("build -n 1M -o /dev/stdout").spawn().unwrap();
    child.stdin.take().unwrap().write_all(KEYS.as_bytes()).unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    assert_refused(&child.wait_with_output().unwrap(), "Broken pipe");
    if cfg!(target_os = "linux") {
        folder.refuses("build -o /dev/full", KEYS, "No space left");
    }
}
