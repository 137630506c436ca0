//! The stored form, Guava's form and RedisBloom's dumps.

use bloomwire::{BloomFilter, ErrorKind, Funnel};

use crate::works::assert_works;
use crate::{mend_checks, put_piece, take_byte, take_piece};

const VECTORS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/vectors");

fn is_accepted(outcome: bloomwire::Result<BloomFilter>) -> bool {
    let refuse = |error: bloomwire::Error| {
        assert!(matches!(error.kind(), ErrorKind::Format | ErrorKind::Unsupported), "{error}");
    };
    outcome.map(assert_works).map_err(refuse).is_ok()
}

pub fn check_stored(input: &[u8]) -> bool {
    is_accepted(BloomFilter::from_bytes(input)) || {
        let mut mended = input.to_vec();
        mend_checks(&mut mended);
        is_accepted(BloomFilter::from_bytes(&mended))
    }
}

/// The golden files, and each without its seal, so that its size can change.
pub fn stored_seeds() -> Vec<Vec<u8>> {
    let entries = std::fs::read_dir(format!("{VECTORS}/golden")).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "bloom"));
    paths.sort();
    let both = |path| {
        let sealed = std::fs::read(path).unwrap();
        let (mut unsealed, filter) = (sealed.clone(), BloomFilter::from_bytes(&sealed).unwrap());
        let footer = &sealed[sealed.len() - 24..];
        let trailer_len = u32::from_le_bytes(*footer.first_chunk().unwrap()) as usize;
        unsealed[filter.params().stored_len() as usize - trailer_len + 2] = 0;
        [sealed, unsealed]
    };
    paths.iter().flat_map(both).collect()
}

/// The first byte picks the funnel.
pub fn check_guava(mut input: &[u8]) -> bool {
    let funnel = Funnel::ALL[usize::from(take_byte(&mut input)) % Funnel::ALL.len()];
    let outcome = BloomFilter::from_guava(input, funnel);
    assert!(outcome.iter().all(|filter| filter.to_guava().unwrap() == input));
    is_accepted(outcome)
}

pub fn guava_seeds() -> Vec<Vec<u8>> {
    let in_guavas_form = |stored: Vec<u8>| BloomFilter::from_bytes(&stored).ok()?.to_guava().ok();
    let forms = stored_seeds().into_iter().filter_map(in_guavas_form);
    forms.zip(0..).map(|(form, funnel)| [&[funnel], &form[..]].concat()).collect()
}

/// Each chunk is how far its iterator is from the right one, and then its data.
pub fn check_redisbloom(mut input: &[u8]) -> bool {
    let (mut chunks, mut iterator) = (Vec::new(), 1u64);
    while !input.is_empty() {
        let (error, data) = (take_byte(&mut input) as i8, take_piece(&mut input));
        iterator += if chunks.is_empty() { 0 } else { data.len() as u64 };
        chunks.push((iterator.wrapping_add_signed(error.into()), data));
    }
    is_accepted(BloomFilter::from_redisbloom(&chunks))
}

pub fn redisbloom_seeds() -> Vec<Vec<u8>> {
    let text = std::fs::read_to_string(format!("{VECTORS}/redisbloom.json")).unwrap();
    let seed = |dump: &serde_json::Value| {
        let mut seed = Vec::new();
        for chunk in dump["chunks"].as_array().unwrap().iter().filter(|chunk| chunk[0] != 0) {
            seed.push(0);
            put_piece(&mut seed, &hex::decode(chunk[1].as_str().unwrap()).unwrap());
        }
        seed
    };
    serde_json::from_str::<Vec<_>>(&text).unwrap().iter().map(seed).collect()
}
