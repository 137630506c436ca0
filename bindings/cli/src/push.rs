//! `bloomwire push`.

use std::path::PathBuf;

use anyhow::Result;
use bloomwire::{RedisFilter, remote::Options};
use clap::Args;

use crate::redisson::Redisson;
use crate::server::{Server, Tls, URL_HELP, on_server};
use crate::{files, merge};

#[derive(Args)]
pub struct Push {
    /// The filter, or - for standard input
    filter: PathBuf,
    #[arg(help = URL_HELP)]
    url: String,
    /// The filter's name in Redis
    name: String,
    /// Add the keys to the filter that is there, which must have the same shape
    #[arg(long, conflicts_with = "ttl")]
    merge: bool,
    /// Expire after this many seconds [default: keep the TTL that is there, if any]
    #[arg(long, value_name = "SECONDS")]
    ttl: Option<f64>,
    #[command(flatten)]
    tls: Tls,
}

impl Push {
    pub fn run(self) -> Result<()> {
        let load = if self.merge { merge::load_part } else { files::load_filter };
        let filter = load(&self.filter)?;
        let options = Options { ttl: self.ttl.map(Options::seconds), lease: None };
        Ok(on_server!(Server::connect(&self.url, &self.tls)?, |redis| if self.merge {
            Redisson::like(filter.params().scheme()).open(redis, &self.name)?.merge(redis, &filter)
        } else {
            RedisFilter::publish(redis, &self.name, &filter, options).map(drop)
        })?)
    }
}
