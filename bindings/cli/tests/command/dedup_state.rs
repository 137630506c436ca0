use std::fs::File;
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::{Folder, assert_refused, exchange, numbered};

pub fn end_by(signal: Signal, child: &mut Child) {
    let _open_input = child.stdin.take();
    kill_process(Pid::from_child(child), signal).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
}

#[test]
fn a_run_carries_on_from_the_last() {
    let folder = Folder::new();
    folder.write("s", "");
    assert_eq!(folder.ok("dedup --state s -n 4", "a\nb\n"), b"a\nb\n");
    assert_refused(&folder.run("dedup --state s", "c\n\0\n"), "line 2");
    assert_eq!(folder.ok("dedup --state s -n 4 -p 1e-9", "a\nc\nd\n"), b"d\n");
    folder.ok("build -n 9 --seed 7 -o seeded", "a\n");
    assert_eq!(folder.ok("dedup --state seeded", "a\nb\n"), b"b\n");
}

#[test]
fn a_state_that_will_not_do_is_refused_and_left_alone() {
    let folder = Folder::with_filter("a\n");
    folder.ok("dedup --state grows", "");
    folder.refuses("dedup --state f -n 5", "b\n", "f has --capacity 1, not 5");
    folder.refuses("dedup --state f -p 1%", "b\n", "f has --error-rate 1e-9, not 0.01");
    folder.refuses("dedup --state grows -n 5", "b\n", "is a growing filter");
    folder.refuses("dedup --state list", "b\n", "list");
    folder.refuses("dedup --state no/folder", "b\n", "cannot write no/folder");
    folder.refuses("dedup --state -", "b\n", "regular file");
    assert_eq!(folder.read("list"), b"a\n");
    let out = File::create(folder.path("out")).unwrap();
    let output = folder.command("dedup list --state out").stdout(out).output().unwrap();
    assert_refused(&output, "both the state and the output");
}

#[test]
fn a_second_run_on_one_state_is_refused() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("s", folder.path("link")).unwrap();
    let mut first = folder.command("dedup --state link").spawn().unwrap();
    exchange(&mut first, "a\n", "a\n");
    folder.refuses("dedup --state s", "b\n", "in use by another run");
    assert!(first.wait().unwrap().success());
    assert_eq!(folder.ok("dedup --state s", "a\nb\n"), b"b\n");
}

#[test]
fn a_signal_saves_what_was_printed() {
    for signal in [Signal::INT, Signal::TERM] {
        let folder = Folder::new();
        let mut child = folder.command("dedup --state s").spawn().unwrap();
        exchange(&mut child, "a\nb", "a\n");
        end_by(signal, &mut child);
        assert_eq!(folder.ok("dedup --state s", "a\nb\n"), b"b\n");
    }
}

#[test]
fn a_stream_that_stays_open_is_saved() {
    let folder = Folder::new();
    let mut child = folder.command("dedup --state s").spawn().unwrap();
    exchange(&mut child, "a\n", "a\n");
    while !folder.path("s").exists() {
        thread::sleep(Duration::from_millis(20));
    }
    end_by(Signal::KILL, &mut child);
    assert_eq!(folder.ok("dedup --state s", "a\nb\n"), b"b\n");
}

#[test]
fn lines_that_no_reader_took_are_not_saved() {
    // The short list fits in the pipe, and the long one blocks the write.
    for (lines, is_closed) in [(100, true), (500_000, true), (100, false), (500_000, false)] {
        let (folder, list) = (Folder::new(), numbered(0..lines));
        folder.write("list", &list);
        let mut child = folder.command("dedup list - --state s").spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        if is_closed {
            child.stdout = None;
            assert!(child.wait().unwrap().success());
        } else {
            end_by(Signal::TERM, &mut child);
        }
        assert!(folder.ok("dedup list --state s", "") == list.as_bytes());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_output_that_fails_leaves_the_state_as_it_was() {
    let folder = Folder::new();
    folder.ok("dedup --state s", "a\n");
    folder.write("list", "a\nb\n");
    for out in [File::options().write(true).open("/dev/full"), File::open("/dev/null")] {
        let output = folder.command("dedup list --state s").stdout(out.unwrap()).output();
        assert_refused(&output.unwrap(), "cannot write to standard output");
    }
    assert_eq!(folder.ok("dedup list --state s", ""), b"b\n");
}
