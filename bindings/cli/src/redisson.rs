//! The options that say that a name in Redis is Redisson's.

use bloomwire::remote::{Owner, RedisResult};
use bloomwire::{Codec, KeyType, RedisFilter};
use clap::Args;
use redis::ConnectionLike;

#[derive(Args, Default)]
#[command(next_help_heading = "For a filter of Redisson's")]
pub struct Redisson {
    /// Its codec: kryo5, marshalling, fst, json, json3 or string
    #[arg(long)]
    codec: Option<Codec>,
    /// The Java type of its keys: string, long or int
    #[arg(long, value_name = "TYPE")]
    key_type: Option<KeyType>,
    /// A key that was added, from which those two are worked out. May be repeated
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    known_member: Vec<String>,
    /// Accept one with no bitmap, which is either new or evicted
    #[arg(long)]
    allow_empty: bool,
}

impl Redisson {
    /// For a filter in Redis that must have the scheme of one in memory.
    pub fn like(scheme: bloomwire::Scheme) -> Self {
        Self { codec: scheme.codec(), key_type: scheme.key_type(), ..Self::default() }
    }

    pub fn is_asked_for(&self) -> bool {
        let Self { codec, key_type, known_member, allow_empty } = self;
        codec.is_some() || key_type.is_some() || !known_member.is_empty() || *allow_empty
    }

    /// Opens a native filter unless one of the options was given.
    pub fn open(&self, redis: &mut impl ConnectionLike, name: &str) -> RedisResult<RedisFilter> {
        if !self.is_asked_for() {
            return RedisFilter::open(redis, name);
        }
        let owner = Owner::Redisson { codec: self.codec, key_type: self.key_type };
        let members: Vec<_> = self.known_member.iter().map(String::as_str).collect();
        RedisFilter::open_foreign(redis, name, owner, &members, self.allow_empty)
    }
}
