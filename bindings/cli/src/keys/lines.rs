//! Cuts a stream into batches of lines, in one buffer and with no allocation for a line.

use std::ops::Range;

use anyhow::{Result, bail};
use memchr::{memchr, memchr_iter, memchr2_iter, memrchr, memrchr2};

use super::clean::{self, BOM};
use super::decode::Text;

/// The longest line, without its line end.
const MAX_LINE: usize = 1 << 20;
const TOO_LONG: &str = "is longer than the limit of 1 MiB: a list has one key a line";
/// Small enough to stay in cache from the read to the last pass over it.
const READ_LEN: usize = 128 << 10;

struct Line {
    /// As written, without its line end.
    whole: Range<u32>,
    key: Range<u32>,
}

/// Lines that hold a key.
pub struct Batch<'a> {
    text: &'a [u8],
    lines: &'a [Line],
}

impl Batch<'_> {
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &[u8]> + Send {
        self.lines.iter().map(|line| self.slice(&line.key))
    }

    /// Appends the selected lines to `out` as they were written, or only their keys. A BOM is
    /// left out, and a line ends in LF unless it ended in CRLF.
    pub fn copy_selected(&self, selected: &[bool], only_keys: bool, out: &mut Vec<u8>) {
        for (line, _) in self.lines.iter().zip(selected).filter(|&(_, &selected)| selected) {
            if only_keys {
                out.extend_from_slice(self.slice(&line.key));
            } else {
                let mut whole = self.slice(&line.whole);
                if line.whole.start < line.key.start {
                    whole = whole.strip_prefix(BOM.as_bytes()).unwrap_or(whole);
                }
                out.extend_from_slice(whole);
                if self.text[line.whole.end as usize..].starts_with(b"\r\n") {
                    out.push(b'\r');
                }
            }
            out.push(b'\n');
        }
    }

    fn slice(&self, range: &Range<u32>) -> &[u8] {
        &self.text[range.start as usize..range.end as usize]
    }
}

pub struct Lines {
    source: Text,
    exact: bool,
    buffer: Vec<u8>,
    /// What has been read but not yet given out.
    pending: Range<usize>,
    at_end: bool,
    lines: Vec<Line>,
    lines_passed: u64,
    /// Why the next line is refused. Those before it are given out first.
    fault: Option<&'static str>,
}

impl Lines {
    pub fn new(source: Text, exact: bool) -> Self {
        let (buffer, lines) = (Vec::new(), Vec::new());
        let (at_end, fault) = (false, None);
        Self { source, exact, buffer, pending: 0..0, at_end, lines, lines_passed: 0, fault }
    }

    pub fn next_batch(&mut self) -> Result<Option<Batch<'_>>> {
        if let Some(fault) = self.fault {
            bail!("line {} {fault}", self.lines_passed + 1);
        }
        if self.at_end {
            return Ok(None);
        }
        let len = self.fill()?;
        self.pending.start = len;
        self.split(len);
        Ok(Some(Batch { text: &self.buffer[..len], lines: &self.lines }))
    }

    /// Reads until the buffer starts with whole lines, or one too long, and gives their length.
    fn fill(&mut self) -> Result<usize> {
        self.buffer.copy_within(self.pending.clone(), 0);
        self.pending = 0..self.pending.len();
        loop {
            let old = self.pending.end;
            self.buffer.resize(self.buffer.len().max(old + READ_LEN), 0);
            let len = old + self.source.reader.read(&mut self.buffer[old..][..READ_LEN])?;
            self.pending.end = len;
            self.at_end = len == old;
            if self.at_end {
                return Ok(len);
            }
            let from = old.saturating_sub(1);
            let fresh = &self.buffer[from..len];
            let last_end = if self.exact {
                memrchr(b'\n', fresh)
            } else {
                // A final CR may be half of a CRLF.
                memrchr2(b'\n', b'\r', fresh.strip_suffix(b"\r").unwrap_or(fresh))
            };
            match last_end {
                Some(end) => return Ok(from + end + 1),
                None if len > MAX_LINE + 1 => return Ok(len),
                None => {}
            }
        }
    }

    /// Notes the lines of the first `len` bytes, up to the first that is refused.
    fn split(&mut self, len: usize) {
        let text = &self.buffer[..len];
        let fault = if self.exact { None } else { clean::first_fault(text, self.source.was_utf16) };
        let fault_at = fault.map_or(usize::MAX, |(at, _)| at);
        let (mut start, mut passed) = (0, 0);
        self.lines.clear();
        let mut end_line = |end: usize| {
            if end < start {
                // The LF of a CRLF.
                return Ok(());
            }
            if end - start > MAX_LINE {
                return Err(TOO_LONG);
            }
            if let Some((_, fault)) = fault.filter(|_| fault_at < end) {
                return Err(fault);
            }
            let key = if self.exact { start..end } else { clean::key(text, start..end) };
            if self.exact || !key.is_empty() {
                let narrow = |range: Range<usize>| range.start as u32..range.end as u32;
                self.lines.push(Line { whole: narrow(start..end), key: narrow(key) });
            }
            passed += 1;
            start = end + 1 + usize::from(text[end..].starts_with(b"\r\n"));
            Ok(())
        };
        let has_cr = !self.exact && memchr(b'\r', text).is_some();
        let mut outcome = match has_cr {
            true => memchr2_iter(b'\n', b'\r', text).try_for_each(&mut end_line),
            false => memchr_iter(b'\n', text).try_for_each(&mut end_line),
        };
        if text.last().is_some_and(|&last| last != b'\n' && !(has_cr && last == b'\r')) {
            outcome = outcome.and_then(|()| end_line(len));
        }
        self.fault = outcome.err();
        self.lines_passed += passed;
    }
}
