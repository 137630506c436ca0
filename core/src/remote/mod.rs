//! Filters that live in Redis, with no I/O of their own.
//!
//! Each call gives an [`Operation`], which yields requests and takes their replies until it has
//! a result. The host sends them through the user's own client, so TLS, pools and clusters are
//! that client's. `docs/redis.md` describes what is stored and what can go wrong.

mod bitmaps;
pub(crate) mod error;
mod filter;
mod foreign;
mod header;
mod join;
mod keys;
mod layered;
mod names;
mod native;
mod operation;
mod options;
mod repeats;
mod replace;
pub(crate) mod scripts;
mod shard;
mod staging;
mod touched;
mod upload;
mod witness;

pub use error::{RedisError, RedisErrorKind, RedisResult, SourceError};
pub use filter::RemoteFilter;
pub use foreign::Owner;
pub use operation::{Input, Operation, Reply, Request, SOURCE_CHUNK, Step};
pub use options::{Environment, Options, Outcome};
