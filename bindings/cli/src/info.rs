//! `bloomwire info`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::files;
use crate::report::{Report, percent};

#[derive(Args)]
pub struct Info {
    /// The filter, or - for standard input
    filter: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let filter = files::load_filter(&self.filter)?;
        let stats = filter.stats();
        let (rate, kernel) = (stats.current_error_rate, filter.kernel().name());
        let over_capacity = if stats.over_capacity { "yes" } else { "no" };
        Report::of_params(filter.params())
            .count("estimated_count", stats.estimated_count)
            .field("fill_ratio", stats.fill_ratio, percent(stats.fill_ratio))
            .field("current_error_rate", rate, percent(rate))
            .field("over_capacity", stats.over_capacity, over_capacity)
            .field("kernel", kernel, kernel)
            .print(self.json)
    }
}
