//! Cuts a stream into batches of lines, in one buffer and with no allocation for a line.

use std::ops::Range;

use anyhow::{Result, bail};
use memchr::{memrchr, memrchr2};

use super::clean::{self, BOM};
use super::decode::Text;
use super::scan;

/// The longest line, without its line end.
const MAX_LINE: usize = 1 << 20;
const TOO_LONG: &str = "is longer than the limit of 1 MiB: a list has one key a line";
/// Small enough to stay in cache from the read to the last pass over it.
const READ_LEN: usize = 128 << 10;

#[derive(Clone)]
struct Line {
    /// As written, without a BOM or its line end.
    whole: Range<u32>,
    key: Range<u32>,
}

/// Some whole lines of a list.
pub struct Batch<'a> {
    text: &'a [u8],
    lines: &'a [Line],
}

/// A copy of a batch, which can go to another thread.
#[derive(Default)]
pub struct BatchBuffer {
    text: Vec<u8>,
    lines: Vec<Line>,
}

impl BatchBuffer {
    pub fn set(&mut self, batch: &Batch<'_>) {
        batch.text.clone_into(&mut self.text);
        batch.lines.clone_into(&mut self.lines);
    }

    pub fn get(&self) -> Batch<'_> {
        Batch { text: &self.text, lines: &self.lines }
    }
}

impl Batch<'_> {
    /// Each key with the spaces around it.
    pub fn whole_lines(&self) -> impl ExactSizeIterator<Item = &[u8]> + Send {
        self.lines.iter().map(|line| self.slice(&line.whole))
    }

    /// The place and the whole of each line that has spaces around its key.
    pub fn padded_lines(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let padded = self.lines.iter().enumerate().filter(|(_, line)| line.whole != line.key);
        padded.map(|(place, line)| (place, self.slice(&line.whole)))
    }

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
                out.extend_from_slice(self.slice(&line.whole));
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
    keeps_every_line: bool,
    buffer: Vec<u8>,
    /// What has been read but not yet given out.
    pending: Range<usize>,
    at_end: bool,
    line_ends: Vec<u32>,
    lines: Vec<Line>,
    lines_passed: u64,
    /// Why the next line is refused. Those before it are given out first.
    fault: Option<&'static str>,
}

impl Lines {
    pub fn new(source: Text, exact: bool, keeps_every_line: bool) -> Self {
        Self {
            source,
            exact,
            keeps_every_line,
            buffer: Vec::new(),
            pending: 0..0,
            at_end: false,
            line_ends: Vec::new(),
            lines: Vec::new(),
            lines_passed: 0,
            fault: None,
        }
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
        let (text, exact) = (&self.buffer[..len], self.exact);
        let (was_utf16, every_line) = (self.source.was_utf16, self.keeps_every_line);
        let fault = if exact { None } else { clean::first_fault(text, was_utf16, !every_line) };
        let fault_at = fault.map_or(usize::MAX, |(at, _)| at);
        let end_bytes = if exact { *b"\n\n" } else { *b"\n\r" };
        let ends = scan::offsets(text, end_bytes, &mut self.line_ends);
        let unended = text.last().filter(|last| !end_bytes.contains(last)).map(|_| len);
        let (mut start, mut passed) = (0, 0);
        let mut lines = std::mem::take(&mut self.lines);
        lines.clear();
        for end in ends.iter().map(|&end| end as usize).chain(unended) {
            if end < start {
                // The LF of a CRLF.
                continue;
            }
            if fault_at < end || end - start > MAX_LINE {
                // Length first, because a long line may be cut in the middle of a character.
                let fault = fault.filter(|_| end - start <= MAX_LINE);
                self.fault = Some(fault.map_or(TOO_LONG, |(_, cause)| cause));
                break;
            }
            let key = if exact { start..end } else { clean::key(text, start..end) };
            if start < key.start && text[start..].starts_with(BOM.as_bytes()) {
                start += BOM.len();
            }
            // A BOM with nothing after it is an empty file, not a blank line.
            if exact || !key.is_empty() || (every_line && start < len) {
                let narrow = |range: Range<usize>| range.start as u32..range.end as u32;
                lines.push(Line { whole: narrow(start..end), key: narrow(key) });
            }
            passed += 1;
            start = end + 1 + usize::from(text[end..].starts_with(b"\r\n"));
        }
        self.lines = lines;
        self.lines_passed += passed;
    }
}
