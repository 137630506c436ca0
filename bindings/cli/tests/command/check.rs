use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::{Folder, assert_refused, finish, numbered};

#[test]
fn selects_and_exits_as_grep_does() {
    let folder = Folder::with_filter("a\nb\n");
    for (arguments, input, printed, code) in [
        ("check f", "b\nx\n\na\nb", "b\na\nb\n", 0),
        ("check f", "x\n", "", 1),
        ("check f", "", "", 1),
        ("check -v f", "a\n\nx\n", "x\n", 0),
        ("check -v f list", "", "", 1),
        ("check -c f list -", "a\nx\n", "3\n", 0),
        ("check -c f", "x\n", "0\n", 1),
        ("check f", "\u{FEFF} a\t\r\nb\ra \n", " a\t\r\nb\na \n", 0),
        ("check --only-keys f", "\u{FEFF} a\t\r\nb", "a\nb\n", 0),
        ("check f missing", "", "", 2),
    ] {
        let output = folder.run(arguments, input);
        assert_eq!(String::from_utf8(output.stdout).unwrap(), printed, "{arguments} on {input:?}");
        assert_eq!(output.status.code(), Some(code), "{arguments} on {input:?}");
    }
}

#[test]
fn lines_before_a_refused_one_are_answered() {
    let output = Folder::with_filter("a\nb\n").run("check f", b"a\n\xFF\nb\n");
    assert_refused(&output, "line 2");
    assert_eq!(output.stdout, b"a\n");
}

#[test]
fn a_damaged_filter_gives_no_answers() {
    let folder = Folder::with_filter("a\n");
    let whole = folder.read("f");
    let mut flipped = whole.clone();
    flipped[3] ^= 1;
    for (bytes, cause) in [
        (&flipped[..], "fails its checksum"),
        (&whole[..whole.len() - 1], "truncated"),
        (b"<html>404</html>", "HTML"),
    ] {
        folder.write("bad", bytes);
        for arguments in ["check -v bad list", "check -v - list", "info bad", "merge f bad -o g"] {
            folder.refuses(arguments, bytes, cause);
        }
    }
}

#[test]
fn the_filter_can_come_from_a_pipe() {
    let folder = Folder::with_filter("a\n");
    assert_eq!(folder.ok("check - list", folder.read("f")), b"a\n");
    folder.refuses("check -", folder.read("f"), "cannot both");
}

#[test]
fn a_slow_pipe_is_answered_line_by_line() {
    let folder = Folder::with_filter("a\nb\n");
    let mut child = folder.command("check f").spawn().unwrap();
    let (mut stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let (sender, answers) = mpsc::channel();
    thread::spawn(move || BufReader::new(stdout).lines().try_for_each(|line| sender.send(line)));
    for (piece, answer) in [("a\n", "a"), ("x\nb\r\n ", "b"), ("a\n", " a")] {
        stdin.write_all(piece.as_bytes()).unwrap();
        assert_eq!(answers.recv_timeout(Duration::from_secs(60)).unwrap().unwrap(), answer);
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with_filter(&numbered(0..1000));
    for arguments in
        ["check f list", "build list -o -", "info f", "plan -n 1", "completions zsh", "--help"]
    {
        let (_, writer) = std::io::pipe().unwrap();
        let output = finish(folder.command(arguments).stdout(writer).spawn().unwrap(), b"");
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{arguments}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = Folder::with_filter("a\n");
    let full = std::fs::File::create("/dev/full").unwrap();
    assert_refused(&folder.command("check f list").stdout(full).output().unwrap(), "cannot write");
}
