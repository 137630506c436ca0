//! Throwaway Redis servers for tests, benchmarks and the demo.

mod cluster;
mod server;

pub use cluster::RedisCluster;
pub use server::RedisServer;
