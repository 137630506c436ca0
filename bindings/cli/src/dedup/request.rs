//! The filter that the options ask for.

use anyhow::{Result, ensure};
use bloomwire::{BloomFilter, Kind, Params};
use clap::Args;

use crate::numbers;

/// Far below the other commands', because a false positive here drops a line.
const DEFAULT_ERROR_RATE: f64 = 1e-9;
/// A first layer of under 2 MB, which spares every later line the probes of three smaller ones.
const INITIAL_CAPACITY: u64 = 1 << 18;

#[derive(Args)]
pub struct Request {
    /// Make room for just this many distinct lines, such as 1e8 or 100M [default: grow as needed]
    #[arg(short = 'n', long, value_name = "N", value_parser = numbers::count::<u64>)]
    capacity: Option<u64>,
    /// The highest chance that a new line is dropped, such as 0.001 or 0.1% [default: 1e-9]
    #[arg(short = 'p', long, value_name = "P", value_parser = numbers::rate)]
    error_rate: Option<f64>,
}

impl Request {
    pub fn params(&self) -> Result<Params> {
        let rate = self.error_rate.unwrap_or(DEFAULT_ERROR_RATE);
        Ok(match self.capacity {
            Some(capacity) => Params::new(capacity, rate)?,
            None => Params::growing(INITIAL_CAPACITY, rate)?,
        })
    }

    pub fn new_filter(&self) -> Result<BloomFilter> {
        Ok(BloomFilter::with_params(self.params()?)?)
    }

    /// Fails unless the existing filter called `name` will do. It decides what was not asked for.
    pub fn accept(&self, found: &Params, name: &str) -> Result<()> {
        const REMEDY: &str = "leave the option out, or start a new filter";
        ensure!(found.is_native(), "{name} has another library's scheme, which dedup cannot use");
        ensure!(found.kind() != Kind::Window, "{name} is a window, which would forget lines");
        if let Some(asked) = self.capacity {
            let (grows, capacity) = (found.kind() == Kind::Growing, found.capacity());
            ensure!(!grows, "{name} is a growing filter, and takes no --capacity: {REMEDY}");
            ensure!(asked == capacity, "{name} has --capacity {capacity}, not {asked}: {REMEDY}");
        }
        if let Some(asked) = self.error_rate {
            let rate = found.error_rate();
            ensure!(asked == rate, "{name} has --error-rate {rate:?}, not {asked:?}: {REMEDY}");
        }
        Ok(())
    }
}
