//! Saving, loading and mapping.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use bloomwire::BloomFilter;
use bloomwire::ErrorKind::{Format, Io, ReadOnly};
use tempfile::TempDir;

use crate::stored::{GOLDEN, with_field};
use crate::{assert_fails, finds_all, sample};

pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().mode() & 0o7777
}

#[test]
fn a_new_file_has_the_usual_mode_and_a_replaced_one_keeps_its_own() {
    let folder = TempDir::new().unwrap();
    let [path, plain] = ["filter", "plain"].map(|name| folder.path().join(name));
    fs::write(&plain, "").unwrap();
    sample(10).save(&path).unwrap();
    assert_eq!(mode(&path), mode(&plain));
    for kept in [0o600, 0o640, 0o666, 0o444] {
        fs::set_permissions(&path, Permissions::from_mode(kept)).unwrap();
        sample(kept.into()).save(&path).unwrap();
        assert_eq!(mode(&path), kept);
        assert_eq!(fs::read(&path).unwrap(), sample(kept.into()).to_bytes().unwrap());
    }
    assert_eq!(names_in(folder.path()), ["filter", "plain"]);
}

#[test]
fn saving_goes_through_symbolic_links() {
    let folder = TempDir::new().unwrap();
    let at = |name| folder.path().join(name);
    fs::create_dir(at("inner")).unwrap();
    symlink("inner/link", at("current")).unwrap();
    symlink("../real", at("inner/link")).unwrap();
    // The links dangle at first, and then lead to a file.
    for filter in [sample(10), sample(1000)] {
        filter.save(at("current")).unwrap();
        assert!(at("current").is_symlink() && at("inner/link").is_symlink());
        assert_eq!(BloomFilter::load(at("real")).unwrap(), filter);
    }
    symlink("loop", at("loop")).unwrap();
    assert_fails(sample(10).save(at("loop")), Io, "symbolic links");
    assert_eq!(names_in(folder.path()), ["current", "inner", "loop", "real"]);
}

#[test]
fn the_longest_file_name_is_saved() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("n".repeat(255));
    sample(10).save(&path).unwrap();
    assert_eq!(BloomFilter::load(&path).unwrap(), sample(10));
}

#[test]
fn what_is_not_a_regular_file_is_named_and_left_alone() {
    let folder = TempDir::new().unwrap();
    let at = |name| folder.path().join(name);
    fs::create_dir(at("folder")).unwrap();
    assert!(Command::new("mkfifo").arg(at("pipe")).status().unwrap().success());
    symlink("pipe", at("link")).unwrap();
    for (name, cause) in [
        ("folder", "folder: is a directory"),
        ("pipe", "pipe: not a regular file"),
        ("link", "link: not a regular file"),
        ("missing/filter", "missing/filter: No such file"),
        ("missing/", "missing/: "),
    ] {
        assert_fails(sample(10).save(at(name)), Io, cause);
        assert_fails(BloomFilter::load(at(name)), Io, cause);
        assert_fails(BloomFilter::mmap(at(name)), Io, cause);
    }
    assert!(fs::metadata(at("link")).unwrap().file_type().is_fifo());
    assert_eq!(names_in(folder.path()), ["folder", "link", "pipe"]);
}

#[test]
fn damaged_files_are_neither_loaded_nor_mapped() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("filter");
    let cuts = (1..GOLDEN.len()).map(|len| (GOLDEN[..len].to_vec(), "truncated"));
    for (bytes, cause) in cuts.chain([
        (Vec::new(), "empty"),
        (b"<html>502 Bad Gateway</html>".to_vec(), "HTML"),
        (with_field(8, &(1u64 << 27).to_le_bytes()), "not 17179869184"),
    ]) {
        fs::write(&path, bytes).unwrap();
        assert_fails(BloomFilter::load(&path), Format, cause);
        assert_fails(BloomFilter::mmap(&path), Format, cause);
    }
    fs::write(&path, with_field(40, &[0; 8])).unwrap();
    assert_fails(BloomFilter::load(&path), Format, "bitmap fails its checksum");
    assert!(BloomFilter::mmap(&path).unwrap().contains("hello"), "mapping skips the seal");
}

#[test]
fn a_mapping_is_read_only_and_outlives_its_file() {
    let folder = TempDir::new().unwrap();
    let (path, filter) = (folder.path().join("filter"), sample(200_000));
    filter.save(&path).unwrap();
    let mapped = BloomFilter::mmap(&path).unwrap();
    assert!(mapped.is_read_only());
    for refused in [
        mapped.add(1).map(drop),
        mapped.add_many([1]).map(drop),
        mapped.update(0..200_000),
        mapped.union_with(&filter),
        mapped.intersect_with(&filter),
        mapped.clear(),
    ] {
        assert_fails(refused, ReadOnly, "read-only");
    }
    assert!(mapped.copy().unwrap().add("a copy can change"));

    mapped.save(&path).unwrap();
    assert_eq!(BloomFilter::load(&path).unwrap(), filter);
    sample(1).save(&path).unwrap();
    assert_eq!(BloomFilter::mmap(&path).unwrap(), sample(1));
    fs::remove_file(&path).unwrap();
    for kernel in bloomwire::Kernel::available() {
        filter.save(&path).unwrap();
        assert!(finds_all(&BloomFilter::mmap(&path).unwrap().with_kernel(kernel), 0..200_000));
    }
    assert!(mapped == filter && mapped.stats() == filter.stats());
}

#[test]
#[cfg(target_os = "linux")]
fn a_replaced_file_keeps_its_acl() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};

    const NAME: &str = "system.posix_acl_access";
    // Version 2, then the owner, user 4321, the group, the mask and others: tag, rights and id.
    let words: [u32; 11] = [2, 0x6_0001, !0, 0x6_0002, 4321, 0x4, !0, 0x6_0010, !0, 0x20, !0];
    let (acl, folder) = (words.map(u32::to_le_bytes).concat(), TempDir::new().unwrap());
    let path = folder.path().join("filter");
    sample(10).save(&path).unwrap();
    setxattr(&path, NAME, &acl, XattrFlags::empty()).unwrap();
    sample(20).save(&path).unwrap();
    let mut kept = [0; 44];
    getxattr(&path, NAME, &mut kept[..]).unwrap();
    assert_eq!((&kept[..], mode(&path)), (&acl[..], 0o660));
}
