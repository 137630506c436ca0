//! Writes the benchmarks' keys into a folder, one a line, for the other languages.
//!
//! `NAME.added.txt` has the keys to add, and `NAME.probes.txt` as many to look up, half of them
//! added. For UUIDs there are also `present` and `absent`, of which 95% and 5% were added.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::Path;

use bloomwire_benches::{Workload, document, id, long_url, probes, short_id, text, url, uuid};

const COUNT: usize = 1_000_000;

fn main() -> Result<()> {
    let folder = std::env::args_os().nth(1).expect("usage: inputs FOLDER");
    let folder = Path::new(&folder);
    write(folder, "uuids.present", probes(COUNT, 95, uuid))?;
    write(folder, "uuids.absent", probes(COUNT, 5, uuid))?;
    write_both(folder, "uuids", Workload::new(COUNT, uuid))?;
    write_both(folder, "short-ids", Workload::new(COUNT, short_id))?;
    write_both(folder, "long-urls", Workload::new(COUNT / 5, long_url))?;
    write_both(folder, "4kb", Workload::new(COUNT / 200, document))?;
    write_both(folder, "urls", Workload::new(COUNT, url))?;
    write_both(folder, "text", Workload::new(COUNT, text))?;
    // Last, since `tasks.sh` takes it as the sign that all are there.
    write_both(folder, "ids", Workload::new(COUNT, id))
}

fn write_both(folder: &Path, name: &str, workload: Workload<impl Display>) -> Result<()> {
    write(folder, &format!("{name}.added"), workload.added)?;
    write(folder, &format!("{name}.probes"), workload.probes)
}

fn write(folder: &Path, name: &str, keys: Vec<impl Display>) -> Result<()> {
    let mut file = BufWriter::new(File::create(folder.join(format!("{name}.txt")))?);
    keys.iter().try_for_each(|key| writeln!(file, "{key}"))?;
    file.flush()
}
