//! Writes the benchmarks' keys into a folder, one a line, for the other languages.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufWriter, Result, Write};
use std::path::Path;

use bloomwire_benches::{Workload, id, text, url};

fn main() -> Result<()> {
    let folder = std::env::args_os().nth(1).expect("usage: inputs FOLDER");
    write(folder.as_ref(), "urls", url)?;
    write(folder.as_ref(), "text", text)?;
    write(folder.as_ref(), "ids", id)
}

fn write<K: Display>(folder: &Path, name: &str, make: fn(u64) -> K) -> Result<()> {
    let Workload { added, probes } = Workload::new(1_000_000, make);
    for (part, keys) in [("added", added), ("probes", probes)] {
        let mut file = BufWriter::new(File::create(folder.join(format!("{name}.{part}.txt")))?);
        keys.iter().try_for_each(|key| writeln!(file, "{key}"))?;
        file.flush()?;
    }
    Ok(())
}
