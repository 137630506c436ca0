//! Undoes gzip and UTF-16, which are known by their first bytes.

use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use flate2::read::MultiGzDecoder;

const GZIP: &[u8] = b"\x1F\x8B";
const UTF16_BOMS: [&[u8]; 2] = [b"\xFF\xFE", b"\xFE\xFF"];

pub struct Text {
    pub reader: Box<dyn Read>,
    pub was_utf16: bool,
}

pub fn text(bytes: impl Read + 'static, path: &Path, exact: bool) -> io::Result<Text> {
    let (mut head, mut reader) = peek(bytes)?;
    // A download that was cut off before its second byte is still not a list.
    let is_stub = GZIP.starts_with(&head) && path.extension().is_some_and(|end| end == "gz");
    if head == GZIP || is_stub {
        (head, reader) = peek(Gunzip(MultiGzDecoder::new(reader)))?;
    }
    let was_utf16 = !exact && UTF16_BOMS.contains(&&*head);
    if was_utf16 {
        reader = Box::new(DecodeReaderBytes::new(reader));
    }
    Ok(Text { reader, was_utf16 })
}

/// The first two bytes, and a reader that still gives them. It stops at a line end, so as to hold
/// up no answer.
fn peek(mut reader: impl Read + 'static) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut head = Vec::new();
    let mut at_end = false;
    while !at_end && head.len() < 2 && head != b"\n" {
        at_end = reader.by_ref().take(1).read_to_end(&mut head)? == 0;
    }
    let start = Cursor::new(head.clone());
    // A terminal reports its end only once.
    let whole: Box<dyn Read> = if at_end { Box::new(start) } else { Box::new(start.chain(reader)) };
    Ok((head, whole))
}

/// Names gzip in the decoder's errors, which say as little as "unexpected end of file".
struct Gunzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|cause| match cause.raw_os_error() {
            Some(_) => cause,
            None => io::Error::other(format!("the gzip data is truncated or corrupt: {cause}")),
        })
    }
}
