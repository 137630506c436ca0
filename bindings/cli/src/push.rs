//! `bloomwire push`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use bloomwire::RedisFilter;
use bloomwire::remote::{Options, RedisError};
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
    /// How long this push may stall, and so how long it blocks the next if it dies
    #[arg(long, value_name = "SECONDS", conflicts_with = "merge")]
    #[arg(default_value_t = Options::DEFAULT_LEASE.as_secs_f64())]
    lease: f64,
    #[command(flatten)]
    tls: Tls,
}

impl Push {
    pub fn run(self) -> Result<()> {
        let load = if self.merge { merge::load_part } else { files::load_filter };
        let filter = load(&self.filter)?;
        let lease = Some(Options::seconds(self.lease));
        let options = Options { ttl: self.ttl.map(Options::seconds), lease };
        let pushed = on_server!(Server::connect(&self.url, &self.tls)?, |redis| if self.merge {
            Redisson::like(filter.params().scheme()).open(redis, &self.name)?.merge(redis, &filter)
        } else {
            RedisFilter::publish(redis, &self.name, &filter, options).map(drop)
        });
        match pushed {
            Err(busy @ RedisError::Busy { .. }) => bail!(
                "{busy}. A push that was cut off holds the name until its --lease ends, after {} \
                 seconds by default",
                Options::DEFAULT_LEASE.as_secs(),
            ),
            pushed => Ok(pushed?),
        }
    }
}
