//! The names of a filter's keys.

use alloc::{format, vec::Vec};

const CRC_POLYNOMIAL: u16 = 0x1021;

/// Shard 0 is the name itself, so that a filter of one shard is one key.
pub(super) fn shard_key(name: &[u8], index: usize) -> Vec<u8> {
    if index == 0 { name.to_vec() } else { [name, format!(":shard:{index}").as_bytes()].concat() }
}

/// What to append to a shard's key for the keys that must share its cluster slot.
///
/// Wrapping the key in braces would break a client's prefix, an ACL's pattern, and any name with
/// a brace of its own. So each suffix ends in two characters that bring the key's CRC back to
/// what it was. Any of them can therefore follow another.
pub(super) struct Suffixes {
    pub staging: Vec<u8>,
    pub scratch: [Vec<u8>; 2],
}

impl Suffixes {
    /// `key` must be as Redis sees it, with any prefix of the client's.
    pub fn of(key: &[u8]) -> Self {
        let state = crc(0, key);
        let [staging, left, right] = ["staging", "left", "right"].map(|label| suffix(state, label));
        Self { staging, scratch: [left, right] }
    }
}

/// A suffix for a staging key that no other caller has.
pub(super) fn private_suffix(key: &[u8], token: u64) -> Vec<u8> {
    suffix(crc(0, key), &format!("staging:{token:x}"))
}

pub(super) fn layer_suffix(key: &[u8], index: usize) -> Vec<u8> {
    suffix(crc(0, key), &format!("layer:{index}"))
}

fn suffix(state: u16, label: &str) -> Vec<u8> {
    // Two bytes are XORed into the state, which then takes 16 steps. This undoes those steps.
    let wanted = (0..16).fold(state, |state, _| {
        if state & 1 == 1 { (state ^ CRC_POLYNOMIAL) >> 1 | 0x8000 } else { state >> 1 }
    });
    // About one attempt in 17 needs only letters and digits.
    let mut attempt = 0;
    loop {
        let start = format!(":{label}:{attempt}").into_bytes();
        let end = (crc(state, &start) ^ wanted).to_be_bytes();
        if end.iter().all(u8::is_ascii_alphanumeric) {
            return [&start[..], &end].concat();
        }
        attempt += 1;
    }
}

/// Redis Cluster's CRC-16, carried on from `state`.
fn crc(state: u16, bytes: &[u8]) -> u16 {
    bytes.iter().fold(state, |state, &byte| {
        (0..8).fold(state ^ u16::from(byte) << 8, |state, _| {
            state << 1 ^ if state & 0x8000 == 0 { 0 } else { CRC_POLYNOMIAL }
        })
    })
}

#[test]
fn every_key_has_a_suffix_that_keeps_its_crc() {
    assert_eq!(crc(0, b"123456789"), 0x31C3);
    for state in 0..=u16::MAX {
        assert_eq!(crc(state, &suffix(state, "staging")), state);
    }
}
