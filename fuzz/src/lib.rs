//! What must hold for any input to a reader: it is refused, or it gives something that works.
//!
//! `tasks.sh fuzz` searches with libFuzzer, and the tests run seeded changes of the same seeds.

mod c;
mod c_arguments;
mod c_batch;
mod c_filters;
mod c_operations;
mod c_params;
mod c_seeds;
mod files;
mod replies;
mod works;

/// A reader, and inputs that it accepts.
pub struct Target {
    /// What `tasks.sh fuzz` calls it.
    pub name: &'static str,
    /// Panics at a fault, and otherwise says whether the input was accepted.
    pub check: fn(&[u8]) -> bool,
    /// Inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// Every target.
pub const TARGETS: &[Target] = &[
    Target { name: "stored", check: files::check_stored, seeds: files::stored_seeds },
    Target { name: "guava", check: files::check_guava, seeds: files::guava_seeds },
    Target { name: "redisbloom", check: files::check_redisbloom, seeds: files::redisbloom_seeds },
    Target { name: "replies", check: replies::check, seeds: replies::seeds },
    Target { name: "c", check: c::check, seeds: c_seeds::seeds },
];

/// Takes the next byte, or 0 at the end.
fn take_byte(input: &mut &[u8]) -> u8 {
    input.split_off_first().copied().unwrap_or(0)
}

/// Takes what [`put_piece`] wrote, or as much of it as there is.
fn take_piece<'a>(input: &mut &'a [u8]) -> &'a [u8] {
    let len = usize::from(u16::from_le_bytes([take_byte(input), take_byte(input)]));
    input.split_off(..len.min(input.len())).unwrap_or_default()
}

fn put_piece(input: &mut Vec<u8>, piece: &[u8]) {
    input.extend(u16::try_from(piece.len()).expect("a seed's pieces are small").to_le_bytes());
    input.extend(piece);
}

/// Gives each trailer in `bytes` its right check, which a search would never find by itself.
fn mend_checks(bytes: &mut [u8]) {
    for magic in 16..bytes.len().saturating_sub(7) {
        if !bytes[magic..].starts_with(b"BLOOMWIR") {
            continue;
        }
        let len = u32::from_le_bytes(bytes[magic - 16..magic - 12].try_into().unwrap());
        if let Some(checked) =
            (magic + 8).checked_sub(len as usize).and_then(|start| bytes.get(start..magic - 8))
        {
            let check = bloomwire::hash_key(checked, 0);
            bytes[magic - 8..magic].copy_from_slice(&check.to_le_bytes());
        }
    }
}
