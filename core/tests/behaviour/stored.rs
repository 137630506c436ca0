//! The stored form, whole and damaged. Offsets are those of `docs/format.md`.

use bloomwire::ErrorKind::{Format, Unsupported};
use bloomwire::{BloomFilter, Params};
use xxhash_rust::xxh3::xxh3_64;

use crate::{assert_fails, sample};

pub const GOLDEN: &[u8] = include_bytes!("../../../tests/vectors/golden.bloom");
const GOLDEN_KEYS: [&str; 4] = ["hello", "布隆过滤器", "42", ""];
const BITMAP_LEN: usize = GOLDEN.len() - 96;

/// The golden file with `field` at offset `at` of its trailer, and a check to match.
pub fn with_field(at: usize, field: &[u8]) -> Vec<u8> {
    let mut bytes = GOLDEN.to_vec();
    let trailer = &mut bytes[BITMAP_LEN..];
    trailer[at..at + field.len()].copy_from_slice(field);
    recheck(trailer);
    bytes
}

fn recheck(trailer: &mut [u8]) {
    let (checked, rest) = trailer.split_at_mut(trailer.len() - 16);
    rest[..8].copy_from_slice(&xxh3_64(checked).to_le_bytes());
}

#[test]
fn the_golden_file_is_loaded_and_reproduced() {
    let params = Params::plan(100, 1e-6, Some(2)).unwrap().with_seed(7);
    let mut built = BloomFilter::with_params(params).unwrap();
    built.update(GOLDEN_KEYS);
    assert_eq!(built.to_bytes().unwrap(), GOLDEN);
    let loaded = BloomFilter::from_bytes(GOLDEN).unwrap();
    assert_eq!((&loaded, loaded.params()), (&built, &params));
    assert_eq!(loaded.contains_many(GOLDEN_KEYS), [true; 4]);
}

#[test]
fn every_writer_gives_the_same_bytes_at_every_size() {
    // From one block, whose seal takes XXH3's short path, to several pieces of a stream.
    for filter in [1, 60, 90, 120, 500, 540, 300_000].map(sample) {
        let (bytes, mut streamed) = (filter.to_bytes().unwrap(), Vec::new());
        filter.write_to(&mut streamed).unwrap();
        assert!(streamed == bytes && bytes.len() as u64 == filter.params().stored_len());
        assert!(crate::pieces(&filter) == bytes);
        assert_eq!(bytes[filter.bitmap().len()..][40..48], xxh3_64(filter.bitmap()).to_le_bytes());
        assert_eq!(BloomFilter::from_bytes(&bytes).unwrap(), filter);
        assert!(filter.into_shared().to_bytes().unwrap() == bytes);
    }
}

#[test]
fn every_truncation_is_refused() {
    for whole in [GOLDEN.to_vec(), sample(300).to_bytes().unwrap()] {
        for cut in 1..whole.len() {
            assert_fails(BloomFilter::from_bytes(&whole[..cut]), Format, "truncated");
            assert_fails(BloomFilter::from_bytes(&whole[cut..]), Format, "");
        }
    }
}

#[test]
fn every_flipped_byte_is_refused() {
    for at in 0..GOLDEN.len() {
        let cause = match at.checked_sub(BITMAP_LEN) {
            None => "bitmap fails its checksum",
            Some(..88) => "trailer fails its checksum",
            Some(_) => "footer is missing",
        };
        for flip in 1..=255 {
            let mut bytes = GOLDEN.to_vec();
            bytes[at] ^= flip;
            assert_fails(BloomFilter::from_bytes(&bytes), Format, cause);
        }
    }
}

#[test]
fn what_arrives_in_place_of_a_filter_is_named() {
    let impostors: [(&[u8], &str); 8] = [
        (b"", "empty"),
        (b"<!DOCTYPE html>\n<title>404 Not Found</title>", "HTML"),
        ("\u{FEFF}\r\n<html><title>找不到</title>".as_bytes(), "HTML"),
        (br#"{"error":"access denied"}"#, "is text"),
        (b"one key\r\nanother key\r\n", "is text"),
        (b"\x1F\x8B\x08\0\0\0\0\0\0\x03", "gzip"),
        (&[GOLDEN, GOLDEN].concat(), "its bitmap has"),
        (&[GOLDEN, b"\n"].concat(), "footer is missing"),
    ];
    for (bytes, cause) in impostors {
        assert_fails(BloomFilter::from_bytes(bytes), Format, cause);
    }
}

#[test]
fn a_trailer_that_claims_gigabytes_is_refused_for_its_length() {
    for (blocks, claim) in [(1u64 << 27, "17179869184"), (1 << 31, "274877906944")] {
        let bytes = with_field(8, &blocks.to_le_bytes());
        assert_fails(BloomFilter::from_bytes(&bytes), Format, claim);
        assert_fails(BloomFilter::from_bytes(&bytes[BITMAP_LEN..]), Format, claim);
    }
}

#[test]
fn invalid_values_under_a_right_check_are_refused() {
    let fields: [(usize, &[u8]); 10] = [
        (3, &[0]),
        (3, &[17]),
        (4, &[0; 4]),
        (4, &[0xFF; 4]),
        (8, &[0; 8]),
        (8, &[0xFF; 8]),
        (8, &(1u64 << 32).to_le_bytes()),
        (24, &[0; 8]),
        (32, &f64::NAN.to_le_bytes()),
        (32, &1f64.to_le_bytes()),
    ];
    for (at, field) in fields {
        assert_fails(BloomFilter::from_bytes(&with_field(at, field)), Format, "invalid parameters");
    }
}

#[test]
fn an_unsealed_value_loads_whatever_its_bits_and_spare_bytes() {
    let mut bytes = with_field(2, &[0]);
    assert_eq!(BloomFilter::from_bytes(&bytes).unwrap().to_bytes().unwrap(), GOLDEN);
    bytes[0] = 0xFF;
    assert_eq!(BloomFilter::from_bytes(&bytes).unwrap().bitmap(), &bytes[..BITMAP_LEN]);
    let spare = BloomFilter::from_bytes(&with_field(48, &[0xAB; 24])).unwrap();
    assert_eq!(spare.to_bytes().unwrap(), GOLDEN);
}

#[test]
fn what_a_later_release_may_write_asks_for_an_upgrade() {
    for (at, value, cause) in
        [(76, 2, "format version 2"), (0, 200, "kind 200"), (1, 99, "scheme 99"), (2, 3, "flags 3")]
    {
        assert_fails(BloomFilter::from_bytes(&with_field(at, &[value])), Unsupported, cause);
    }
    for len in (24..200).chain([65_536u32]) {
        let footer = [&len.to_le_bytes()[..], &2u32.to_le_bytes(), &[0; 8], b"BLOOMWIR"].concat();
        let mut trailer = [vec![0; len as usize - 24], footer].concat();
        recheck(&mut trailer);
        assert_fails(BloomFilter::from_bytes(&trailer), Unsupported, "format version 2");
        trailer[len as usize - 20] = 1;
        recheck(&mut trailer);
        assert!(BloomFilter::from_bytes(&trailer).is_err());
    }
}
