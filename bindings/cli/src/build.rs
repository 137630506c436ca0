//! `bloomwire build`. The keys are hashed and set aside first, because the filter's size, or
//! whether they fit the given one, depends on how many are distinct.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
use bloomwire::{BloomFilter, KeyRef, hash_keys};
use clap::Args;
use indicatif::{HumanBytes, HumanCount, ProgressBar};
use same_file::Handle;

use crate::files::{self, Output};
use crate::keys::Lists;
use crate::numbers;
use crate::plan::Sizing;
use crate::report::Report;
use crate::spool::Spool;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Build {
    #[command(flatten)]
    lists: Lists,
    #[command(flatten)]
    output: Output,
    /// Distinct keys to make room for, such as 1e6 or 1M [default: as many as the lists have]
    #[arg(short = 'n', long, value_name = "N", value_parser = numbers::count::<u64>)]
    capacity: Option<u64>,
    #[command(flatten)]
    sizing: Sizing,
    /// Write a filter even if the lists have no keys
    #[arg(long)]
    allow_empty: bool,
    /// The most threads to use; 0 is one for each core
    #[arg(long, value_name = "N", value_parser = numbers::count::<usize>, default_value_t = 0)]
    threads: usize,
    /// Print the filter's parameters and the counts of keys as JSON
    #[arg(long)]
    json: bool,
}

impl Build {
    pub fn run(self) -> Result<()> {
        self.validate()?;
        bloomwire::set_max_threads(self.threads);
        let progress = self.lists.progress(true);
        let spool = self.hash_lists(&progress)?;
        let keys = spool.len();
        // A failed export leaves an empty list, whose filter would call every key absent.
        ensure!(
            keys > 0 || self.allow_empty,
            "the input has no keys, so nothing was written: pass --allow-empty if that is right"
        );

        let surely_fits = self.capacity.is_some_and(|capacity| keys <= capacity);
        let reports = self.json || io::stderr().is_terminal();
        progress.set_message("counting");
        // When it decides nothing and nobody sees it, an upper bound will do.
        let distinct = if surely_fits && !reports { keys } else { spool.count_distinct()? };
        let capacity = self.capacity.unwrap_or(distinct.max(1));
        ensure!(
            distinct <= capacity,
            "the input has {} distinct keys, over the capacity of {}, so nothing was written: \
             pass --capacity {distinct} or more, or leave it out",
            HumanCount(distinct),
            HumanCount(capacity),
        );

        progress.set_message("adding");
        let mut filter = BloomFilter::with_params(self.sizing.plan(capacity)?)?;
        spool.for_each(|hashes| filter.update(hashes.iter().map(|&hash| KeyRef::Hashed(hash))))?;
        progress.set_message("writing");
        self.output.write(&filter)?;
        progress.finish_and_clear();
        self.report(&filter, keys, distinct)
    }

    fn validate(&self) -> Result<()> {
        self.sizing.plan(self.capacity.unwrap_or(1))?;
        self.output.validate()?;
        let path = &self.output.path;
        ensure!(!(self.json && files::is_standard(path)), "--json and -o - need the same output");
        self.lists.validate(files::regular(path, Handle::stdout).as_ref())?;
        // In `cat list | bloomwire build -o list` there is no input file to compare with.
        ensure!(
            self.lists.total_len().is_some() || !self.output.holds_other_data(),
            "{} is not a filter, and may be the list that feeds the pipe: \
             remove it or choose another output",
            path.display(),
        );
        Ok(())
    }

    fn hash_lists(&self, progress: &ProgressBar) -> Result<Spool> {
        let (mut spool, mut hashes) = (Spool::default(), Vec::new());
        self.lists.read(progress, |batch| {
            hashes.clear();
            hash_keys(batch.keys(), self.sizing.seed, &mut hashes);
            spool.extend(&hashes)
        })?;
        Ok(spool)
    }

    fn report(&self, filter: &BloomFilter, keys: u64, distinct: u64) -> Result<()> {
        let mut stderr = io::stderr();
        if stderr.is_terminal() && !self.json {
            let size = HumanBytes(filter.params().stored_len());
            let (keys, distinct) = (HumanCount(keys), HumanCount(distinct));
            let _ = writeln!(stderr, "{keys} keys, {distinct} distinct, in a filter of {size}");
        }
        if self.json {
            let report = Report::of_params(filter.params());
            report.count("keys", keys).count("distinct_keys", distinct).print(true)?;
        }
        Ok(())
    }
}
