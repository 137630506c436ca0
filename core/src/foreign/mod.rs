//! Filters whose bits lie where another library puts them: Redisson, Guava, the Spring recipe
//! and RedisBloom. `docs/format.md` defines each.

mod chain;
mod codecs;
mod digest;
mod guava;
mod params;
mod redisbloom;
mod scheme;
mod text;
mod trailer;

pub(crate) use chain::Chain;
#[cfg(feature = "remote")]
pub(crate) use digest::Digest;
pub(crate) use digest::Digester;
pub(crate) use params::Layout;
pub use scheme::{Codec, Funnel, KeyType, Scheme};
pub use text::append_wtf8;
