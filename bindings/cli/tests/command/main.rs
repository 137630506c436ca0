//! Tests of the real binary.

mod build;
mod check;
mod dedup;
mod dedup_redis;
#[cfg(unix)]
mod dedup_state;
#[cfg(unix)]
mod disk_faults;
mod golden;
mod layered;
mod lists;
mod merge;
mod options;
mod redis;
mod redis_faults;
#[cfg(unix)]
mod terminal;

use std::io::{Read, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::{fs, thread};

use bloomwire::BloomFilter;
use serde_json::Value;
use tempfile::TempDir;

const BLOOMWIRE: &str = env!("CARGO_BIN_EXE_bloomwire");

/// A scratch folder in which to run the command. Arguments are split at spaces.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with `list` and its filter, `f`.
    fn with_filter(list: &str) -> Self {
        let folder = Self::new();
        folder.write("list", list);
        folder.ok("build list -o f -p 1e-9", "");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        self.complete(Command::new(BLOOMWIRE), arguments)
    }

    /// The command, under what the shell's `limits` set.
    #[cfg(unix)]
    fn limited(&self, limits: &str, arguments: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limits} && exec \"$0\" \"$@\""), BLOOMWIRE]);
        self.complete(shell, arguments)
    }

    fn complete(&self, mut command: Command, arguments: &str) -> Command {
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str, input: impl AsRef<[u8]>) -> Output {
        finish(self.command(arguments).spawn().unwrap(), input.as_ref())
    }

    #[track_caller]
    fn ok(&self, arguments: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
        let output = self.run(arguments, input);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && errors.is_empty(), "{arguments}: {errors}");
        output.stdout
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_slice(&self.ok(&format!("{arguments} --json"), "")).unwrap()
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, input: impl AsRef<[u8]>, cause: &str) {
        let output = self.run(arguments, input);
        assert_refused(&output, cause);
        assert_eq!(output.stdout, b"");
    }
}

fn finish(mut child: Child, input: &[u8]) -> Output {
    let mut stdin = child.stdin.take().unwrap();
    thread::scope(|scope| {
        // The command may rightly stop before it has read everything.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

#[track_caller]
fn assert_refused(output: &Output, cause: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains(cause), "{cause:?} is not in {message:?}");
    assert_eq!(output.status.code(), Some(2));
}

/// Gives a running command `lines`, and expects `answer` while its input is still open.
#[track_caller]
fn exchange(child: &mut Child, lines: &str, answer: &str) {
    child.stdin.as_mut().unwrap().write_all(lines.as_bytes()).unwrap();
    let mut printed = vec![0; answer.len()];
    child.stdout.as_mut().unwrap().read_exact(&mut printed).unwrap();
    assert_eq!(String::from_utf8_lossy(&printed), answer);
}

fn numbered(numbers: Range<u32>) -> String {
    numbers.map(|number| format!("{number}\n")).collect()
}

/// The stored form that the library gives for these distinct keys.
fn stored<Key: AsRef<[u8]>>(keys: &[Key]) -> Vec<u8> {
    let mut filter = BloomFilter::new(keys.len() as u64, 0.001).unwrap();
    filter.extend(keys.iter().map(Key::as_ref));
    filter.to_bytes().unwrap()
}
