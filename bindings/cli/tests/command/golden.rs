use std::fs;
use std::path::Path;

use crate::{Folder, numbered};

#[test]
fn every_golden_file_gives_its_answers() {
    let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/vectors/golden");
    let (folder, list) = (Folder::new(), numbered(0..2000));
    let expected = fs::read_to_string(golden.join("false-positives.txt")).unwrap();
    assert!(expected.starts_with("native:"));
    for (name, mistakes) in expected.lines().map(|line| line.split_once(':').unwrap()) {
        let bytes = fs::read(golden.join(format!("{name}.bloom"))).unwrap();
        folder.write(name, &bytes);
        let mut found = numbered(0..100);
        found.extend(mistakes.split_whitespace().flat_map(|key| [key, "\n"]));
        assert_eq!(folder.ok(&format!("check {name}"), &list), found.as_bytes(), "{name}");
        // No subcommand copies a file of several layers.
        if folder.json(&format!("info {name}"))["layers"] == 1 {
            assert_eq!(folder.ok(&format!("merge {name} -o -"), ""), bytes, "{name}");
        }
    }
}
