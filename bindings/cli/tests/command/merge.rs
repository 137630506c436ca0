use crate::{Folder, numbered};

/// Filters `a` and `b`, of 600 keys each and 1,000 together.
fn parts(first: &str, second: &str) -> Folder {
    let folder = Folder::new();
    folder.ok(&format!("build -o a {first}"), numbered(0..600));
    folder.ok(&format!("build -o b {second}"), numbered(400..1000));
    folder
}

#[test]
fn merged_parts_equal_one_build() {
    let folder = parts("-n 1000", "-n 1000");
    folder.ok("merge a b -o a", "");
    assert_eq!(folder.read("a"), folder.ok("build -o -", numbered(0..1000)));
}

#[test]
fn the_order_of_the_parts_does_not_matter() {
    let folder = parts("-n 1000", "-n 1001");
    assert_eq!(folder.ok("merge a b -o -", ""), folder.ok("merge b a -o -", ""));
}

#[test]
fn an_overfull_result_is_not_written() {
    let folder = parts("-n 600", "-n 600");
    let old = folder.read("a");
    folder.refuses("merge a b -o a", "", "over their capacity of 600");
    assert_eq!(folder.read("a"), old);
}

#[test]
fn a_mismatch_is_named_with_its_remedy() {
    parts("-n 1k", "-n 2k").refuses("merge a b -o c", "", "the same --capacity");
    parts("-n 1k", "-n 1k --seed 7").refuses("merge a b -o c", "", "differ in seed (0 and 7)");
}
