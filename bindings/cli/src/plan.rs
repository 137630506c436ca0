//! `bloomwire plan`, and the sizing options that it shares with `build`.

use anyhow::Result;
use bloomwire::Params;
use clap::Args;

use crate::numbers;
use crate::report::{Report, three_digits};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Plan {
    /// Distinct keys to make room for, such as 1000000, 1e6 or 1M
    #[arg(short = 'n', long, value_name = "N", value_parser = numbers::count::<u64>)]
    capacity: u64,
    #[command(flatten)]
    sizing: Sizing,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Plan {
    pub fn run(self) -> Result<()> {
        let params = self.sizing.plan(self.capacity)?;
        let drops = expected_drops(&params);
        let text = format!("{} of that many distinct lines, in dedup", three_digits(drops));
        Report::of_params(&params).field("expected_drops", drops, text).print(self.json)
    }
}

/// The lines that look seen while the filter fills. Each meets the rate of those before it.
fn expected_drops(params: &Params) -> f64 {
    let steps = params.capacity().min(1000);
    let width = params.capacity() as f64 / steps as f64;
    let rate = |step| params.error_rate_at(((step as f64 + 0.5) * width) as u64);
    (0..steps).map(rate).sum::<f64>() * width
}

/// All that shapes a filter besides its capacity.
#[derive(Args)]
pub struct Sizing {
    /// False-positive rate of the full filter, such as 0.001, 1e-3 or 0.1%
    #[arg(short = 'p', long, value_name = "P", value_parser = numbers::rate)]
    #[arg(default_value_t = Params::DEFAULT_ERROR_RATE)]
    error_rate: f64,
    /// Seed of the hash, in decimal or 0x hexadecimal; another seed has other false positives
    #[arg(long, value_name = "N", value_parser = numbers::seed, default_value_t = 0)]
    pub seed: u64,
    /// Parts of the bitmap [default: the fewest that each fit in a Redis value]
    #[arg(long, value_name = "N", value_parser = numbers::count::<u32>)]
    shards: Option<u32>,
}

impl Sizing {
    pub fn plan(&self, capacity: u64) -> Result<Params> {
        Ok(Params::plan(capacity, self.error_rate, self.shards)?.with_seed(self.seed))
    }
}
