//! The keys that every benchmark uses. They are seeded, so each run and language gets the same.

pub mod filter;
pub mod matrix;
pub mod race;

use fastrand::Rng;

/// Keys to add, and as many to look up, of which a random half were added.
pub struct Workload<K> {
    pub added: Vec<K>,
    pub probes: Vec<K>,
}

/// `count` keys to look up, of which `percent` are among the first `count` serial numbers.
pub fn probes<K>(count: usize, percent: usize, make: fn(u64) -> K) -> Vec<K> {
    let first = (count - count * percent / 100) as u64;
    let mut serials: Vec<u64> = (first..first + count as u64).collect();
    Rng::with_seed(1).shuffle(&mut serials);
    serials.into_iter().map(make).collect()
}

impl<K> Workload<K> {
    /// `make` gives the key for a serial number, and must give distinct keys for distinct ones.
    pub fn new(count: usize, make: fn(u64) -> K) -> Self {
        Self { added: (0..count as u64).map(make).collect(), probes: probes(count, 50, make) }
    }
}

/// URLs of about 30 to 130 bytes, 60 on average.
pub fn url(serial: u64) -> String {
    let mut random = Rng::with_seed(serial);
    let mut url = String::from("https://");
    push_word(&mut url, &mut random);
    url.push_str([".example.com", ".example", ".example.org"][random.usize(..3)]);
    let depth = if random.u8(..10) == 0 { random.u8(4..9) } else { random.u8(0..5) };
    for _ in 0..depth {
        url.push('/');
        push_word(&mut url, &mut random);
    }
    format!("{url}/{serial}")
}

/// 2 to 16 Chinese characters and a number, as in user names and search queries.
pub fn text(serial: u64) -> String {
    let mut random = Rng::with_seed(serial);
    let words: String = (0..random.u8(2..=16)).map(|_| random.char('一'..='龥')).collect();
    format!("{words}{serial}")
}

/// Database ids scattered below 2^31, so nearly all of 9 or 10 digits.
pub fn id(serial: u64) -> u64 {
    serial.wrapping_mul(0x4F1B_BCDD) % (1 << 31)
}

/// Counters of up to seven digits, as a young table has.
pub fn short_id(serial: u64) -> u64 {
    serial
}

/// Random UUIDs in their usual text.
pub fn uuid(serial: u64) -> String {
    let digits = format!("{:032x}", Rng::with_seed(serial).u128(..));
    let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]);
    groups.join("-")
}

/// URLs with tracking parameters, of about 100 to 400 bytes.
pub fn long_url(serial: u64) -> String {
    let (mut random, mut url) = (Rng::with_seed(!serial), url(serial) + "?");
    for _ in 0..random.u8(3..18) {
        push_word(&mut url, &mut random);
        url.push('=');
        push_word(&mut url, &mut random);
        url.push('&');
    }
    url
}

/// Documents of 4 KB.
pub fn document(serial: u64) -> String {
    let mut random = Rng::with_seed(serial);
    (0..4096).map(|_| random.alphanumeric()).collect()
}

fn push_word(text: &mut String, random: &mut Rng) {
    for _ in 0..random.u8(3..=14) {
        text.push(random.lowercase());
    }
}
