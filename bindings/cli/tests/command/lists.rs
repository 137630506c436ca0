use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use crate::{Folder, assert_refused, numbered, stored};

const KEYS: [&str; 5] = ["a", "two words", "café", "上海😀", "ਪਸ"];

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn utf16_be(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_be_bytes).collect()
}

#[test]
fn every_way_of_saving_a_list_gives_the_same_filter() {
    let folder = Folder::new();
    let clean = KEYS.join("\n") + "\n";
    let windows = format!("\u{FEFF}{}\r\n", KEYS.join("\r\n"));
    let variants: [(&str, Vec<u8>); _] = [
        ("clean", clean.clone().into()),
        ("no final newline", KEYS.join("\n").into()),
        ("BOM and CRLF", windows.clone().into()),
        ("lone CR", clean.replace('\n', "\r").into()),
        ("blank lines", clean.replace('\n', "\n\n \t\r\r\n").into()),
        ("spaces", KEYS.join(" \u{A0}\n\t\u{3000}\u{200B}").into()),
        ("joined files", windows.repeat(3).into()),
        ("repeats across many reads", windows.repeat(50_000).into()),
        ("UTF-16", utf16(&windows)),
        ("UTF-16, no final newline", utf16(windows.trim_end())),
        ("UTF-16 BE", utf16_be(&windows)),
        ("joined UTF-16", utf16(&windows).repeat(20_000)),
        ("gzip", gzip(&clean)),
        ("gzip members", [gzip(&clean[..5]), gzip(""), gzip(&clean[5..])].concat()),
        ("gzip of UTF-16", gzip(utf16(&windows))),
    ];
    for (name, list) in variants {
        assert_eq!(folder.ok("build -o -", &list), stored(&KEYS), "{name}");
        folder.write("list", list);
        assert_eq!(folder.ok("build list -o -", ""), stored(&KEYS), "{name}");
    }
}

#[test]
fn files_with_no_final_newline_are_not_joined() {
    let folder = Folder::new();
    folder.write("first", "a");
    folder.write("last", "c");
    assert_eq!(folder.ok("build first - last -o -", "b"), stored(&["a", "b", "c"]));
}

#[test]
fn keys_that_would_never_match_are_refused_with_their_line() {
    let folder = Folder::new();
    let start = utf16("\u{FEFF}a\r\n");
    let cases: [(Vec<u8>, &str); _] = [
        (b"a\n\ncaf\xE9\n".into(), "line 3 is not UTF-8"),
        (b"a\r\n\r\xC9\xCF\xBA\xA3".into(), "line 3 is not UTF-8"),
        (["abc\r\n".repeat(300_000).as_bytes(), b"\xFF"].concat(), "line 300001 is not UTF-8"),
        (utf16("a\nb\n"), "line 1 has a NUL"),
        (utf16_be("a\nb\n"), "line 1 has a NUL"),
        (b"\xFF\xFE\0\0a\0\0\0".into(), "line 1 has a NUL"),
        ("a\nb\u{FEFF}c\n".into(), "line 2 has a BOM inside"),
        ([b"a\n", &start[..]].concat(), "line 2 is not UTF-8"),
        ([&start[..], b"b"].concat(), "line 2 has malformed UTF-16"),
        ([&start[..], b"\0\xD8b\0"].concat(), "line 2 has malformed UTF-16"),
        ([&start[..], &utf16_be("\u{FEFF}b\n")].concat(), "line 2 has malformed UTF-16"),
        ([&start[..], b"added\n"].concat(), "line 2 has malformed UTF-16"),
        ([&start[..], b"more\r\n"].concat(), "line 2 has malformed UTF-16"),
    ];
    for (list, cause) in cases {
        folder.refuses("build -o f", list, &format!("standard input: {cause}"));
        assert!(!folder.path("f").exists());
    }
}

#[test]
fn damaged_gzip_is_refused() {
    let folder = Folder::new();
    let whole = gzip(numbered(0..20));
    let mut flipped = whole.clone();
    flipped[whole.len() - 6] ^= 1;
    let cuts = (0..whole.len()).map(|len| whole[..len].to_vec());
    for bytes in cuts.chain([flipped, [&whole[..], b"appended\n"].concat()]) {
        folder.write("list.gz", bytes);
        folder.refuses("build list.gz -o f", "", "gzip data is truncated or corrupt");
    }
}

#[test]
fn the_line_that_gzip_cuts_off_is_not_answered() {
    let list = numbered(100_000..101_000);
    let output = Folder::with_filter(&list).run("check -v f", &gzip(&list)[..500]);
    assert_refused(&output, "truncated");
    assert_eq!(output.stdout, b"");
}

#[test]
fn a_line_may_have_one_mebibyte() {
    let folder = Folder::new();
    let longest = "x".repeat(1 << 20);
    for (options, end) in [("", ""), ("", "\n"), ("", "\r\n"), (" --exact", "\n")] {
        let build = format!("build -o -{options}");
        assert_eq!(folder.ok(&build, format!("a\n{longest}{end}")), stored(&["a", &longest]));
        folder.refuses(&build, format!("a\n{longest}x{end}"), "line 2 is longer");
        folder.refuses(&build, longest.repeat(3), "line 1 is longer");
    }
}

#[test]
fn exact_takes_the_bytes_as_they_are() {
    let folder = Folder::new();
    let keys: [&[u8]; _] = [b"\xFF\xFEa", b" b \r", b"", b"c\0\rd"];
    let list = [keys.join(&b'\n'), b"\n".into()].concat();
    folder.ok("build --exact -o f", gzip(&list));
    assert_eq!(folder.read("f"), stored(&keys));
    assert_eq!(folder.ok("check --exact f", &list), list);
}
