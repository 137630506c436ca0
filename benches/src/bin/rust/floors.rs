//! The least that any filter with Bloomwire's format must do.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{Read, Write};
use std::path::Path;

use bloomwire::BloomFilter;
use bloomwire_benches::filter::{Filter, TimedKey};

pub const HASH_AND_READ: &str = "floor: hash and one read";

/// Hashes each key and reads a byte of the block that the hash picks, which it takes from a full
/// filter. It calls every key present.
pub struct HashAndRead {
    memory: BloomFilter,
    hashes: Vec<u64>,
}

impl HashAndRead {
    pub fn new(like: &BloomFilter) -> Self {
        let full = vec![0xFF; like.bitmap().len()];
        let memory = BloomFilter::from_bitmap(&full, *like.params(), false).unwrap();
        Self { memory, hashes: Vec::new() }
    }

    /// In batches the reads wait for nothing, so they overlap.
    fn read_batches(&mut self, keys: &[impl TimedKey], size: usize) {
        let bitmap = self.memory.bitmap();
        for batch in keys.chunks(size.min(4096)) {
            self.hashes.clear();
            bloomwire::hash_keys(batch, 0, &mut self.hashes);
            black_box(self.hashes.iter().fold(true, |all, &hash| all & read(bitmap, hash)));
        }
    }
}

#[inline(always)]
fn read(bitmap: &[u8], hash: u64) -> bool {
    bitmap[((u128::from(hash) * bitmap.len() as u128) >> 64) as usize] != 0
}

impl<K: TimedKey> Filter<K> for HashAndRead {
    fn restore(&mut self) {
        // Leaves the cache as the others' restoring does.
        black_box(self.memory.stats());
    }

    #[inline(always)]
    fn add(&mut self, key: &K) -> bool {
        self.contains(key)
    }

    #[inline(always)]
    fn contains(&self, key: &K) -> bool {
        read(self.memory.bitmap(), bloomwire::hash_key(key, 0))
    }

    fn add_batches(&mut self, keys: &[K], size: usize) {
        self.read_batches(keys, size);
    }

    fn look_up_batches(&mut self, keys: &[K], size: usize, take: &mut dyn FnMut(&[bool])) {
        self.read_batches(keys, size);
        take(&vec![true; keys.len()]);
    }
}

/// Replaces a file so that a crash leaves the old one or the new one.
pub fn replace(path: &Path, bytes: &[u8]) {
    let temporary = path.with_extension("new");
    let mut file = File::create(&temporary).unwrap();
    file.write_all(bytes).and_then(|()| file.sync_all()).unwrap();
    fs::rename(temporary, path).unwrap();
    File::open(path.parent().unwrap()).unwrap().sync_all().unwrap();
}

/// Reads a file into memory that is ready for it, and computes its checksum.
pub fn read_and_hash(path: &Path, memory: &mut [u8]) -> u64 {
    File::open(path).unwrap().read_exact(memory).unwrap();
    bloomwire::hash_key(&*memory, 0)
}
