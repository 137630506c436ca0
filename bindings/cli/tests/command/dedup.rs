use std::collections::HashSet;
use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use crate::{Folder, assert_refused, exchange, numbered};

#[test]
fn the_output_is_that_of_an_exact_set_through_two_growths() {
    let lines: Vec<_> = (0..3_000_000u64).map(|n| format!("{}\n", n * n % 2_800_003)).collect();
    let mut seen = HashSet::new();
    let firsts: String = lines.iter().filter(|&line| seen.insert(line)).cloned().collect();
    let folder = Folder::new();
    assert!(folder.ok("dedup --state s", lines.concat()) == firsts.as_bytes());
    let info = folder.json("info s");
    assert_eq!((&info["layers"], &info["estimated_count"]), (&3.into(), &seen.len().into()));
}

#[test]
fn lines_that_differ_in_any_way_are_kept() {
    let lines = b"a\n\n a\na \n \n\t\nA\ncaf\xE9\ncaf\xE8\ncaf\xC3\xA9\n\xC2\xA0a\n";
    assert_eq!(Folder::new().ok("dedup", lines.repeat(2)), lines);
}

#[test]
fn how_a_list_was_saved_makes_no_difference() {
    let folder = Folder::new();
    assert_eq!(
        folder.ok("dedup --state s", "\u{FEFF}é\r\n\r\nb\r\né\r\nb"),
        "é\r\n\r\nb\r\n".as_bytes()
    );
    let utf16: Vec<_> = "\u{FEFF}é\n\nb\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&utf16).unwrap();
    for list in [&utf16[..], &gzip.finish().unwrap(), "b\ré\r".as_bytes()] {
        assert_eq!(folder.ok("dedup --state s", list), b"");
    }
    assert_eq!(folder.ok("dedup", "\u{FEFF}"), b"");
    assert_eq!(folder.ok("dedup --exact", "a\r\na\n\0\n\0\n"), b"a\r\na\n\0\n");
    folder.refuses("dedup", "a\0\n\0", "line 1 has a NUL");
}

#[test]
fn check_finds_every_line_in_the_state() {
    let (folder, list) = (Folder::new(), "a\n  indented\ntrailing \n");
    folder.ok("dedup --state s", list);
    assert_eq!(
        folder.ok("check s", format!("{list} a\n other\n")),
        format!("{list} a\n").as_bytes()
    );
}

#[test]
fn a_line_is_printed_before_the_next_arrives() {
    let folder = Folder::new();
    let mut child = folder.command("dedup").spawn().unwrap();
    exchange(&mut child, "\n", "\n");
    exchange(&mut child, "a\nb", "a\n");
    exchange(&mut child, "\r\na\n", "b\r\n");
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_first_line_past_the_capacity_stops_the_run_after_a_save() {
    let (folder, fitting) = (Folder::new(), numbered(0..1000));
    assert_eq!(folder.ok("dedup -n 1000", fitting.repeat(2)), fitting.as_bytes());
    let output = folder.run("dedup -n 1000 --state s", fitting.repeat(2) + "new\n");
    assert_refused(&output, "after line 2,000: the filter is full at 1,000");
    assert_eq!(output.stdout, fitting.as_bytes());
    assert_eq!(folder.read("s"), folder.ok("build -p 1e-9 -o -", &fitting));
    assert_eq!(folder.ok("dedup --state s", &fitting), b"");
    assert_refused(&folder.run("dedup --state s", numbered(0..1100)), "is full");
}

#[test]
fn a_growing_filter_stops_at_its_ceiling() {
    let folder = Folder::new();
    let params = bloomwire::Params::growing(10, 1e-16).unwrap();
    bloomwire::BloomFilter::with_params(params).unwrap().save(folder.path("s")).unwrap();
    let output = folder.run("dedup --state s", numbered(0..2000));
    assert_refused(&output, "is full");
    assert_eq!(output.stdout, numbered(0..params.ceiling() as u32).as_bytes());
}

#[test]
fn plan_predicts_the_dropped_lines() {
    let folder = Folder::new();
    let expected = folder.json("plan -n 1M -p 0.01")["expected_drops"].as_f64().unwrap();
    let printed = folder.ok("dedup -n 1M -p 0.01", numbered(0..1_000_000));
    let dropped = 1e6 - printed.iter().filter(|&&byte| byte == b'\n').count() as f64;
    assert!(expected > 1000.0 && (dropped - expected).abs() < 4.0 * expected.sqrt());
}
