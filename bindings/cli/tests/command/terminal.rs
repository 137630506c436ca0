use std::fs::File;
use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::{Folder, assert_refused};

/// The side of a pseudo-terminal where a person sits.
struct Terminal {
    keyboard: File,
    screen: Receiver<u8>,
}

impl Terminal {
    /// Also gives the side for the command.
    fn open() -> (Self, File) {
        let pty = rustix_openpty::openpty(None, None).unwrap();
        let keyboard = File::from(pty.controller);
        let mut output = keyboard.try_clone().unwrap();
        let (sender, screen) = mpsc::channel();
        thread::spawn(move || {
            let mut byte = [0];
            while output.read_exact(&mut byte).is_ok() && sender.send(byte[0]).is_ok() {}
        });
        (Self { keyboard, screen }, pty.user.into())
    }

    #[track_caller]
    fn wait_for(&self, text: &str) {
        let mut shown = Vec::new();
        while !shown.ends_with(text.as_bytes()) {
            let Ok(byte) = self.screen.recv_timeout(Duration::from_secs(60)) else {
                panic!("{text:?} is not in {:?}", String::from_utf8_lossy(&shown));
            };
            shown.push(byte);
        }
    }
}

#[test]
fn build_shows_progress_and_then_a_summary() {
    let folder = Folder::new();
    let (terminal, tty) = Terminal::open();
    let mut child = folder.command("build -o f").env("TERM", "xterm").stderr(tty).spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(b"a\nb\na\n").unwrap();
    terminal.wait_for(" 6 B");
    assert!(child.wait().unwrap().success());
    terminal.wait_for("\x1B[2K3 keys, 2 distinct");
}

#[test]
fn the_bar_knows_the_size_of_files() {
    let folder = Folder::with_filter("a\nb\n");
    let (terminal, tty) = Terminal::open();
    let status = folder.command("check -c f list list").env("TERM", "xterm").stderr(tty).output();
    assert_eq!(status.unwrap().stdout, b"4\n");
    terminal.wait_for("/8 B");
}

#[test]
fn check_answers_each_typed_line() {
    let folder = Folder::with_filter("a\n");
    let (mut terminal, tty) = Terminal::open();
    let mut child =
        folder.command("check f").stdin(tty.try_clone().unwrap()).stdout(tty).spawn().unwrap();
    terminal.keyboard.write_all(b"a\n").unwrap();
    terminal.wait_for("a\r\na\r\n");
    terminal.keyboard.write_all(b"\x04").unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_filter_is_not_written_to_the_screen() {
    let folder = Folder::with_filter("a\n");
    let (_terminal, tty) = Terminal::open();
    assert_refused(&folder.command("build list -o -").stdout(tty).output().unwrap(), "binary");
}
