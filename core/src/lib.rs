//! A Bloom filter whose bytes are a Redis bitmap, the same in every language.
//!
//! ```
//! use bloomwire::BloomFilter;
//!
//! let mut seen = BloomFilter::new(1_000_000, 0.001)?;
//! assert!(seen.add("https://example.com/"));
//! seen.update([7, 42]);
//! assert!(seen.contains("https://example.com/"));
//! assert_eq!(seen.contains_many(["42", "43"]), [true, false]);
//!
//! let same = BloomFilter::from_bytes(&seen.to_bytes()?)?;
//! assert_eq!(same, seen);
//! # Ok::<(), bloomwire::Error>(())
//! ```
//!
//! The crate needs only `alloc`. The default `std` feature adds files, memory maps, huge pages,
//! multi-core batches and `SharedFilter`. The default `foreign` feature adds the schemes of
//! Redisson, Guava, the Spring recipe and RedisBloom, and `layered` adds growing filters and windows.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "std")]
mod atomic_file;
mod batch;
mod bitmap;
mod body;
mod error;
mod exclusive;
#[cfg(feature = "std")]
mod file;
mod filter;
#[cfg(feature = "foreign")]
mod foreign;
#[cfg(feature = "remote")]
pub mod guard;
mod hash;
mod kernel;
mod key;
#[cfg(feature = "layered")]
mod layered;
#[cfg(feature = "std")]
mod locks;
#[cfg(feature = "std")]
mod parallel;
mod params;
#[cfg(feature = "redis")]
mod redis_rs;
#[cfg(feature = "remote")]
pub mod remote;
mod scheme;
#[cfg(feature = "std")]
mod shared;
mod sizing;
mod stats;
mod stored;
mod table;
mod trailer;
#[cfg(feature = "std")]
#[doc(hidden)]
pub mod utf8;

pub use error::{Damage, Error, ErrorKind, Result};
pub use exclusive::Exclusive;
pub use filter::BloomFilter;
#[cfg(feature = "foreign")]
pub use foreign::{Codec, Funnel, KeyType, Scheme, append_wtf8};
pub use hash::{hash_key, hash_keys};
pub use kernel::Kernel;
pub use key::{Key, KeyRef};
#[cfg(feature = "layered")]
pub use layered::Clock;
#[cfg(feature = "std")]
pub use parallel::{max_threads, set_max_threads};
pub use params::{Kind, Params};
#[cfg(feature = "redis")]
pub use redis_rs::{RedisFilter, RedisGuard};
pub use scheme::Shape;
#[cfg(feature = "std")]
pub use shared::{Shared, SharedFilter};
pub use stats::Stats;
pub use trailer::FORMAT_VERSION;
