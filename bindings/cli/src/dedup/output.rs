//! Standard output, and whether what went there has arrived.

use std::fs::File;
use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use same_file::Handle;

/// Not `io::stdout`, which has a buffer and reports a bad descriptor as success.
pub struct Output(Handle);

impl Output {
    pub fn new() -> io::Result<Self> {
        Handle::stdout().map(Self)
    }

    pub fn write(&self, text: &[u8]) -> io::Result<()> {
        self.0.as_file().write_all(text)
    }

    pub fn sync(&self) -> io::Result<()> {
        let file = self.0.as_file();
        if crate::files::is_regular(file) { file.sync_data() } else { Ok(()) }
    }

    /// Waits until a pipe is empty, since what is in it is lost if the reader ends. Says whether
    /// that came before `gives_up`.
    pub fn wait_for_reader(&self, gives_up: impl Fn() -> bool) -> io::Result<bool> {
        while has_unread(self.0.as_file())? {
            if gives_up() {
                return Ok(false);
            }
            thread::sleep(Duration::from_millis(2));
        }
        Ok(true)
    }
}

#[cfg(unix)]
fn has_unread(file: &File) -> io::Result<bool> {
    use std::os::unix::fs::FileTypeExt;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    if !file.metadata()?.file_type().is_fifo() {
        return Ok(false);
    }
    // Asked first, so that a reader that takes the rest and then ends is no failure.
    let mut pipe = [PollFd::new(file, PollFlags::OUT)];
    rustix::io::retry_on_intr(|| poll(&mut pipe, Some(&Timespec::default())))?;
    let has_unread = rustix::io::ioctl_fionread(file)? > 0;
    if has_unread && pipe[0].revents().contains(PollFlags::ERR) {
        return Err(io::ErrorKind::BrokenPipe.into());
    }
    Ok(has_unread)
}

#[cfg(not(unix))]
fn has_unread(_: &File) -> io::Result<bool> {
    Ok(false)
}

/// Keeps lines that Redis has recorded and the output has not taken, and says where they are.
pub fn rescue(lines: &[u8]) -> String {
    let keep = || {
        let mut file = tempfile::Builder::new().prefix("bloomwire-unwritten-").tempfile()?;
        file.write_all(lines)?;
        io::Result::Ok(file.keep()?.1)
    };
    let place = keep().map(|path| format!("in {}", path.display())).unwrap_or_else(|_| {
        let _ = io::stderr().write_all(lines);
        "above".into()
    });
    format!("Redis has recorded lines that may not have been written, which are {place}")
}
