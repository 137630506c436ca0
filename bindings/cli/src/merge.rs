//! `bloomwire merge`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use bloomwire::{BloomFilter, Error, Kind};
use clap::Args;
use indicatif::HumanCount;

use crate::files::{self, Output};

#[derive(Args)]
pub struct Merge {
    /// Filters that were built with the same --capacity, --error-rate, --seed and --shards
    #[arg(required = true, value_name = "FILTER")]
    filters: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

impl Merge {
    pub fn run(self) -> Result<()> {
        self.output.validate()?;
        let mut merged = load_part(&self.filters[0])?;
        for path in &self.filters[1..] {
            let mut part = load_part(path)?;
            // Two requests can give one shape. Keep the roomier, whatever the order of the files.
            let roomier = request(&part) > request(&merged);
            match merged.union_with(&part) {
                Err(Error::Incompatible { name, left, right }) if part.params().is_native() => {
                    bail!(
                        "{} and {} differ in {name} ({left} and {right}): build every part with the \
                     same --capacity, large enough for all the keys together, and the same \
                     --error-rate, --seed and --shards",
                        files::name(&self.filters[0]),
                        files::name(path),
                    )
                }
                other => other?,
            }
            if roomier {
                part.union_with(&merged)?;
                merged = part;
            }
        }
        let stats = merged.stats();
        ensure!(
            !stats.over_capacity,
            "the parts hold {} {} distinct keys together, over their capacity of {}, so nothing \
             was written: build every part with the same, larger --capacity",
            if stats.fill_ratio < 1.0 { "about" } else { "at least" },
            HumanCount(stats.estimated_count),
            HumanCount(merged.params().capacity()),
        );
        self.output.write(&merged)
    }
}

/// Loads a filter whose keys are to go into another.
pub fn load_part(path: &Path) -> Result<BloomFilter> {
    let part = files::load_filter(path)?;
    let kind = part.params().kind();
    ensure!(
        kind == Kind::Fixed,
        "{} is a {} filter, whose layers cannot be merged: only fixed filters can, which \
         --capacity makes",
        files::name(path),
        kind.name(),
    );
    Ok(part)
}

fn request(filter: &BloomFilter) -> (u64, f64) {
    (filter.params().capacity(), -filter.params().error_rate())
}
