//! usage: with-redis COMMAND...
//!
//! Runs a command beside a throwaway Redis and a cluster, whose ports on 127.0.0.1 it finds in
//! `REDIS_PORT` and `REDIS_CLUSTER_PORT`.

use std::error::Error;
use std::process::{Command, ExitCode};

use bloomwire_tests::{RedisCluster, RedisServer};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut words = std::env::args_os().skip(1);
    let program = words.next().ok_or("usage: with-redis COMMAND...")?;
    let (server, cluster) = (RedisServer::start()?, RedisCluster::start("redis-server", false)?);
    let mut command = Command::new(program);
    // `cargo run` sets these. Build scripts watch them, so a build in the command would start over.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            command.env_remove(name);
        }
    }
    let status = command
        .args(words)
        .env("REDIS_PORT", server.port().to_string())
        .env("REDIS_CLUSTER_PORT", cluster.nodes[0].port().to_string())
        .status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
