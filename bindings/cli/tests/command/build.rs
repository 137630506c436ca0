use std::fs::{self, File};

use bloomwire::BloomFilter;

use crate::{Folder, assert_refused, finish, numbered, stored};

#[test]
fn order_repeats_and_threads_do_not_change_the_filter() {
    let folder = Folder::new();
    let list = numbered(0..5000);
    let expected = stored(&list.lines().collect::<Vec<_>>());
    let shuffled = numbered(2000..5000) + &list;
    for options in ["--threads 1", "--threads 3", "--capacity 5000"] {
        assert_eq!(folder.ok(&format!("build -o - {options}"), &shuffled), expected);
    }
}

#[test]
fn a_list_too_long_for_memory_is_counted_exactly() {
    let folder = Folder::new();
    folder.write("list", numbered(0..2_500_000));
    let report = folder.json("build list list -o f");
    assert_eq!(report["keys"], 5_000_000);
    assert_eq!(report["distinct_keys"], 2_500_000);
    let mut expected = BloomFilter::new(2_500_000, 0.001).unwrap();
    expected.update(0..2_500_000);
    assert!(folder.read("f") == expected.to_bytes().unwrap());

    let mut no_room = folder.command("build list -o g");
    no_room.env("TMPDIR", folder.path("missing"));
    assert_refused(&finish(no_room.spawn().unwrap(), b""), "TMPDIR");
}

#[test]
fn one_key_too_many_is_refused_and_the_old_filter_stays() {
    let folder = Folder::with_filter("old\n");
    let old = folder.read("f");
    folder.refuses("build -o f -n 10k", numbered(0..10_001).repeat(2), "--capacity 10001 or more");
    assert_eq!(folder.read("f"), old);
}

#[test]
fn false_positives_do_not_hide_keys_from_the_count() {
    let folder = Folder::new();
    folder.refuses("build -o f -n 9999 -p 50%", numbered(0..10_000), "10,000 distinct");
}

#[test]
fn an_empty_list_replaces_a_filter_only_on_request() {
    let folder = Folder::with_filter("a\n");
    for arguments in ["build -o f", "build --capacity 10 -o f"] {
        folder.refuses(arguments, "\n \n", "no keys");
    }
    assert!(BloomFilter::load(folder.path("f")).unwrap().contains("a"));
    folder.ok("build --allow-empty -o f", "\n \n");
    assert!(BloomFilter::load(folder.path("f")).unwrap().is_empty());
}

#[test]
fn the_output_never_replaces_an_input() {
    let folder = Folder::with_filter("a\n");
    fs::hard_link(folder.path("list"), folder.path("link")).unwrap();
    for output in ["list", "./list", "link"] {
        folder.refuses(&format!("build list -o {output}"), "", "both an input and the output");
    }
    let redirected = folder.command("build -o list").stdin(open(&folder)).output();
    assert_refused(&redirected.unwrap(), "both an input and the output");
    for arguments in ["build list -o -", "check f list"] {
        let appending = folder.command(arguments).stdout(open(&folder)).output();
        assert_refused(&appending.unwrap(), "both an input and the output");
    }
    folder.refuses("build -o list", "a\n", "feeds the pipe");
    assert_eq!(folder.read("list"), b"a\n");

    folder.ok("build -o f", "b\n");
    assert_eq!(folder.read("f"), stored(&["b"]));
}

fn open(folder: &Folder) -> File {
    File::options().read(true).append(true).open(folder.path("list")).unwrap()
}

#[test]
fn bad_paths_are_named() {
    let folder = Folder::new();
    folder.refuses("build missing -o f", "", "cannot read missing");
    folder.refuses("build . -o f", "", "cannot read .");
    folder.refuses("build -o missing/f", "a", "cannot write missing/f");
    folder.refuses("build -o .", "a", "it is a folder");
}

#[cfg(unix)]
#[test]
fn devices_are_read_and_written_as_streams() {
    let folder = Folder::new();
    assert_eq!(folder.ok("build /dev/stdin -o /dev/stdout", "a\n"), stored(&["a"]));
}
