//! What is trimmed from a line, and what makes one unfit to be a key.

use std::ops::Range;

use memchr::{memchr, memmem};

pub const BOM: &str = "\u{FEFF}";

const NOT_UTF8: &str =
    "is not UTF-8, so it would never match: convert the list, as with iconv, or pass --exact";
const HAS_NUL: &str = "has a NUL byte, as UTF-16 without a BOM, UTF-32 and binary files do: \
     save the list as UTF-8, or pass --exact";
const BAD_UTF16: &str = "has malformed UTF-16, or the U+FFFD that stands for it: \
     repair the list and save it as UTF-8";
const INNER_BOM: &str = "has a BOM inside it, as when a file with no final newline is joined to \
     the next: pass the files separately";

/// The first reason to refuse these whole lines, and its offset.
pub fn first_fault(
    text: &[u8],
    was_utf16: bool,
    needs_utf8: bool,
) -> Option<(usize, &'static str)> {
    let nul = memchr(0, text).map(|at| (at, HAS_NUL));
    if text.is_ascii() {
        return nul;
    }
    let not_utf8 = needs_utf8.then(|| simdutf8::compat::from_utf8(text).err()).flatten();
    let not_utf8 = not_utf8.map(|error| (error.valid_up_to(), NOT_UTF8));
    let bad_utf16 = was_utf16.then(|| bad_utf16(text)).flatten().map(|at| (at, BAD_UTF16));
    [nul, not_utf8, bad_utf16, inner_bom(text).map(|at| (at, INNER_BOM))]
        .into_iter()
        .flatten()
        .min_by_key(|&(at, _)| at)
}

/// The part of `text[line]` that is left without the spaces around it.
#[inline(always)]
pub fn key(text: &[u8], line: Range<usize>) -> Range<usize> {
    match text[line.clone()] {
        [b'!'..=b'~', .., b'!'..=b'~'] => line,
        _ => trim(text, line),
    }
}

fn trim(text: &[u8], line: Range<usize>) -> Range<usize> {
    let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{200B}' | '\u{FEFF}');
    let Ok(whole) = simdutf8::basic::from_utf8(&text[line.clone()]) else { return line };
    let rest = whole.trim_start_matches(is_space);
    let start = line.end - rest.len();
    start..start + rest.trim_end_matches(is_space).len()
}

fn inner_bom(text: &[u8]) -> Option<usize> {
    let mut line_end = 0;
    memmem::find_iter(text, BOM).find(|&at| {
        if at < line_end {
            return false;
        }
        let start = memchr::memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |end| end + 1);
        line_end = memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |end| at + end);
        memmem::find(&text[trim(text, start..line_end)], BOM.as_bytes()).is_some()
    })
}

/// The decoder gives U+FFFD for what is malformed, and U+FFFE for a BOM of the other byte order.
fn bad_utf16(text: &[u8]) -> Option<usize> {
    let marks = ["\u{FFFD}", "\u{FFFE}"].map(|mark| memmem::find(text, mark.as_bytes()));
    marks.into_iter().flatten().chain(appended_ascii(text)).min()
}

/// Lines that `echo >>` adds to a UTF-16 file decode as one last, unended line of valid nonsense.
fn appended_ascii(text: &[u8]) -> Option<usize> {
    let start = memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1);
    let line = str::from_utf8(&text[start..]).ok()?;
    let bytes: Vec<u8> = line.encode_utf16().flat_map(u16::to_le_bytes).collect();
    // Real text whose last unit ends in 0x0A is Gurmukhi, where all of them do.
    let is_gurmukhi = line.chars().all(|c| ('\u{A13}'..='\u{A7F}').contains(&c));
    let is_ascii = bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    (is_ascii && bytes.ends_with(b"\n") && !is_gurmukhi).then_some(start)
}
