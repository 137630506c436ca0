//! `bloomwire info`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use bloomwire::{Params, Stats};
use clap::Args;

use crate::files;
use crate::redisson::Redisson;
use crate::report::{Report, percent};
use crate::server::{Server, Tls, URL_HELP, on_server};

#[derive(Args)]
pub struct Info {
    #[arg(value_name = "FILTER|URL", help = format!("The filter, - for standard input, or {URL_HELP}"))]
    filter: PathBuf,
    /// After a URL, the filter's name in Redis
    name: Option<String>,
    /// Exit with 1 if the filter is over its capacity. A missing one exits with 2, as any error
    #[arg(long)]
    check: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tls: Tls,
    #[command(flatten)]
    redisson: Redisson,
}

impl Info {
    pub fn run(self) -> Result<ExitCode> {
        let (stats, report) = match &self.name {
            Some(name) => self.of_redis(name)?,
            None => self.of_file()?,
        };
        let printed = report.print(self.json);
        // Before any error of the printing, since a closed pipe would count as success.
        if self.check && stats.over_capacity {
            let _ = writeln!(io::stderr(), "bloomwire: the filter is over its capacity");
            return Ok(ExitCode::from(1));
        }
        printed.map(|()| ExitCode::SUCCESS)
    }

    fn of_file(&self) -> Result<(Stats, Report)> {
        let is_url = self.filter.to_string_lossy().contains("://");
        ensure!(!is_url, "give the filter's name after the URL");
        ensure!(
            !self.redisson.is_asked_for(),
            "a file records its scheme, and needs no options for it"
        );
        let filter = files::load_filter(&self.filter)?;
        let (stats, kernel) = (filter.stats(), filter.kernel().name());
        Ok((stats, report(filter.params(), stats).field("kernel", kernel, kernel)))
    }

    fn of_redis(&self, name: &str) -> Result<(Stats, Report)> {
        let mut server = Server::connect(&self.filter.to_string_lossy(), &self.tls)?;
        let (stats, ttl, params) = on_server!(server, |redis| {
            let filter = self.redisson.open(redis, name)?;
            (filter.stats(redis)?, filter.ttl(redis)?, filter.params())
        });
        let ttl = ttl.map(|ttl| ttl.as_secs_f64());
        let text = ttl.map_or("none".into(), |seconds| format!("{seconds:.0} s"));
        Ok((stats, report(&params, stats).field("ttl", ttl, text)))
    }
}

fn report(params: &Params, stats: Stats) -> Report {
    let Stats { fill_ratio, current_error_rate, over_capacity, .. } = stats;
    Report::of_params(params)
        .count("estimated_count", stats.estimated_count)
        .field("fill_ratio", fill_ratio, percent(fill_ratio))
        .field("current_error_rate", current_error_rate, percent(current_error_rate))
        .field("over_capacity", over_capacity, if over_capacity { "yes" } else { "no" })
}
