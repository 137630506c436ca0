//! Opening and creating.

use alloc::{string::String, sync::Arc, vec, vec::Vec};
use core::time::Duration;

use super::config::{Config, Found, config_name};
use super::recognise::recognise;
use super::state::State;
use super::{Live, bitmap};
use crate::remote::error::{Fault, text};
use crate::remote::operation::{Io, Operation};
use crate::remote::scripts::{Script, decimal, milliseconds, script};
use crate::remote::{Options, RedisError, RedisResult};
use crate::sizing::power;
use crate::{Codec, Error, Funnel, Key, KeyRef, KeyType, Params, Scheme};

static CREATE: Script = script!("expiry", "foreign/config", "foreign/create");

/// Who keeps a foreign filter in Redis, and what is known of how it encodes keys. Redis records
/// none of that, and a wrong guess would miss every key.
#[derive(Debug, Clone, Copy)]
pub enum Owner {
    /// Redisson's `RBloomFilter`.
    Redisson {
        /// The codec that its clients use.
        codec: Option<Codec>,
        /// The type of its keys in Java.
        key_type: Option<KeyType>,
    },
    /// The Spring `BloomFilterHelper` recipe.
    SpringRecipe {
        /// The helper's `expectedInsertions`.
        capacity: u64,
        /// The helper's `fpp`.
        error_rate: f64,
        /// The helper's funnel.
        funnel: Option<Funnel>,
    },
}

impl Owner {
    /// Every scheme that fits what is known.
    fn schemes(self) -> Vec<Scheme> {
        fn choices<T: Copy>(known: Option<T>, all: &[T]) -> Vec<T> {
            known.map_or_else(|| all.into(), |known| vec![known])
        }
        match self {
            Self::Redisson { codec, key_type } => {
                let with_types = |codec| {
                    let types = choices(key_type, KeyType::ALL).into_iter();
                    types.map(move |key_type| Scheme::Redisson(codec, key_type))
                };
                choices(codec, Codec::ALL).into_iter().flat_map(with_types).collect()
            }
            Self::SpringRecipe { funnel, .. } => {
                choices(funnel, Funnel::ALL).into_iter().map(Scheme::SpringRecipe).collect()
            }
        }
    }

    fn params(self, name: &[u8], found: &Found, scheme: Scheme) -> RedisResult<Params> {
        let (Self::SpringRecipe { capacity, error_rate, .. }, Some(funnel)) =
            (self, scheme.funnel())
        else {
            let config =
                found.config.as_ref().ok_or(RedisError::Missing { key: config_name(name) })?;
            return config
                .params(scheme)
                .map_err(|_| RedisError::Foreign { key: config_name(name) });
        };
        Ok(Params::spring_recipe(capacity, error_rate, funnel)?)
    }
}

impl Live {
    pub fn open(
        name: &[u8],
        owner: Owner,
        members: impl IntoIterator<Item: Key>,
        allow_empty: bool,
    ) -> Operation<'static, Self> {
        let Some(members) = members.into_iter().map(as_bytes).collect::<Option<Vec<_>>>() else {
            return Operation::failed(Error::Invalid("a known member cannot be a hash"));
        };
        let name = name.to_vec();
        Operation::new(|io| async move { open(&io, &name, owner, &members, allow_empty).await })
    }

    pub fn create(
        name: &[u8],
        params: Params,
        ttl: Option<Duration>,
        allow_empty: bool,
    ) -> Operation<'static, Self> {
        let Scheme::Redisson(codec, key_type) = params.scheme() else {
            return Operation::failed(Error::NotApplicable(
                "of the foreign schemes, only Redisson's has filters to create in Redis",
            ));
        };
        let name = name.to_vec();
        Operation::new(|io| async move {
            Options { ttl, lease: None }.validate()?;
            let ttl = ttl.map_or(b"-1".into(), milliseconds);
            let (last, pairs) =
                (decimal(params.bitmap_len() - 1), Config::of(&params, String::new()).pairs());
            let mut arguments = vec![&last[..], &ttl];
            arguments.extend(pairs.iter().map(String::as_bytes));
            CREATE.run(&io, &name, &arguments).await.map_err(|fault| match fault {
                Fault::Error(error) => error,
                _ => RedisError::Foreign { key: text(&name) },
            })?;
            let owner = Owner::Redisson { codec: Some(codec), key_type: Some(key_type) };
            open(&io, &name, owner, &[], allow_empty).await
        })
    }
}

fn as_bytes(key: impl Key) -> Option<Vec<u8>> {
    match key.as_key() {
        KeyRef::Bytes(bytes) => Some(bytes.into()),
        KeyRef::Unsigned(number) => Some(decimal(number)),
        KeyRef::Signed(number) => Some(itoa::Buffer::new().format(number).into()),
        KeyRef::Hashed(_) | KeyRef::Digest(_) => None,
    }
}

async fn open(
    io: &Io,
    name: &[u8],
    owner: Owner,
    members: &[Vec<u8>],
    allow_empty: bool,
) -> RedisResult<Live> {
    let (schemes, is_redisson) = (owner.schemes(), matches!(owner, Owner::Redisson { .. }));
    if schemes.len() > 1 && members.is_empty() {
        return Err(RedisError::InvalidArgument(if is_redisson {
            "Redis does not record the codec or the key type, and wrong ones miss every key: \
             name both, or give a known member"
        } else {
            "Redis does not record the funnel, and a wrong one misses every key: name it, or give \
             a known member"
        }));
    }
    let found = Found::inspect(io, name, is_redisson).await?;
    let state =
        |scheme| Ok::<_, RedisError>(State::new(name, owner.params(name, &found, scheme)?, &found));
    let first = state(schemes[0])?;
    if found.len == 0 && !allow_empty {
        return Err(RedisError::NoBitmap { key: text(name) });
    }
    if !is_redisson {
        check_length(io, &first, found.len).await?;
    }
    let chosen = match members {
        [] => first,
        _ => state(recognise(io, &first, schemes, members).await?)?,
    };
    if let Some(config) = &found.config {
        config.require_encoding(chosen.params.scheme())?;
    }
    Ok(Live(Arc::new(chosen)))
}

/// A wrong size misses every key, and one that is too large shows in a bitmap that ends too early.
async fn check_length(io: &Io, state: &State, len: u64) -> RedisResult<()> {
    let unreached = 1.0 - len as f64 / state.params.bitmap_len() as f64;
    // Halved, since the recipe's remainder can make the last offsets half as likely as the first.
    let chance = power(1.0 - unreached / 2.0, bitmap::count_ones(io, state).await?);
    if unreached >= 0.0 && chance > 1e-12 {
        return Ok(());
    }
    Err(RedisError::InvalidArgument(
        "the bitmap's length does not fit that capacity and error rate: give the numbers that the \
         helper was made with",
    ))
}
