//! `bloomwire pull`.

use anyhow::Result;
use clap::Args;

use crate::files::Output;
use crate::redisson::Redisson;
use crate::server::{Server, Tls, URL_HELP, on_server};

#[derive(Args)]
pub struct Pull {
    #[arg(help = URL_HELP)]
    url: String,
    /// The filter's name in Redis
    name: String,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    tls: Tls,
    #[command(flatten)]
    redisson: Redisson,
}

impl Pull {
    pub fn run(self) -> Result<()> {
        self.output.validate()?;
        let mut server = Server::connect(&self.url, &self.tls)?;
        let filter =
            on_server!(server, |redis| self.redisson.open(redis, &self.name)?.snapshot(redis)?);
        self.output.write(&filter)
    }
}
