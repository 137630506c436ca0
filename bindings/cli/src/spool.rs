//! Holds any number of hashes in bounded memory, and counts the distinct ones exactly.
//!
//! Hashes are split by their top byte. Equal hashes then meet in one part, whose set is small
//! enough for the cache, and a part's blocks lie side by side in the filter.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Mutex;
use std::thread;

use ahash::AHashSet;
use anyhow::{Context, Result};

const PARTS: usize = 256;
/// Hashes in a page. Memory holds one page for each part: 16 MiB in all.
const PAGE: usize = 8192;

pub struct Spool {
    parts: Box<[Part; PARTS]>,
    /// Full pages. The file has no name, so it is gone however the process ends.
    file: Option<Mutex<File>>,
}

#[derive(Default)]
struct Part {
    last_page: Vec<u64>,
    page_offsets: Vec<u64>,
}

impl Default for Spool {
    fn default() -> Self {
        Self { parts: Box::new(std::array::from_fn(|_| Part::default())), file: None }
    }
}

impl Spool {
    pub fn len(&self) -> u64 {
        let len = |part: &Part| part.page_offsets.len() * PAGE + part.last_page.len();
        self.parts.iter().map(|part| len(part) as u64).sum()
    }

    pub fn extend(&mut self, hashes: &[u64]) -> Result<()> {
        for &hash in hashes {
            let index = (hash >> 56) as usize;
            let page = &mut self.parts[index].last_page;
            page.push(hash);
            if page.len() == PAGE {
                self.write_page(index).with_context(advice)?;
            }
        }
        Ok(())
    }

    /// Keys with one hash are one key to the filter, so this is the capacity that they need.
    pub fn count_distinct(&self) -> Result<u64> {
        let parts = Mutex::new(self.parts.iter());
        let next_part = || parts.lock().ok()?.next();
        let count = || {
            let (mut set, mut distinct) = (AHashSet::new(), 0);
            while let Some(part) = next_part() {
                set.clear();
                self.read_part(part, |hashes| {
                    for &hash in hashes {
                        set.insert(hash);
                    }
                })?;
                distinct += set.len() as u64;
            }
            Ok(distinct)
        };
        thread::scope(|scope| {
            // The parts of a thread that cannot start fall to the others.
            let helpers: Vec<_> = (1..bloomwire::max_threads().min(PARTS))
                .map_while(|_| thread::Builder::new().spawn_scoped(scope, count).ok())
                .collect();
            let own = count();
            let others = helpers.into_iter().map(|helper| helper.join().expect("no panic"));
            others.chain([own]).sum()
        })
    }

    /// Gives every hash to `each`, repeats included.
    pub fn for_each(&self, mut each: impl FnMut(&[u64])) -> Result<()> {
        self.parts.iter().try_for_each(|part| self.read_part(part, &mut each))
    }

    #[cold]
    fn write_page(&mut self, index: usize) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Mutex::new(tempfile::tempfile()?)),
        };
        let (file, part) = (file.get_mut().expect("no panic"), &mut self.parts[index]);
        part.page_offsets.push(file.seek(SeekFrom::End(0))?);
        file.write_all(bytemuck::cast_slice(&part.last_page))?;
        part.last_page.clear();
        Ok(())
    }

    fn read_part(&self, part: &Part, mut each: impl FnMut(&[u64])) -> Result<()> {
        if let Some(file) = &self.file {
            let mut page = vec![0u64; PAGE];
            for &offset in &part.page_offsets {
                let mut file = file.lock().expect("no panic");
                file.seek(SeekFrom::Start(offset))
                    .and_then(|_| file.read_exact(bytemuck::cast_slice_mut(&mut page)))
                    .with_context(advice)?;
                drop(file);
                each(&page);
            }
        }
        each(&part.last_page);
        Ok(())
    }
}

fn advice() -> String {
    let folder = std::env::temp_dir();
    format!("cannot keep 8 bytes a key in {} (TMPDIR chooses the folder)", folder.display())
}
