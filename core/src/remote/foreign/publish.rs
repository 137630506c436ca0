//! Putting a filter that was built in memory where its owner will find it.

use alloc::{string::String, sync::Arc, vec, vec::Vec};
use core::ops::Deref;

use super::Live;
use super::config::{Config, Found};
use super::state::State;
use crate::remote::error::{Fault, text};
use crate::remote::names::private_suffix;
use crate::remote::operation::{Io, Operation};
use crate::remote::scripts::{Script, decimal, milliseconds, script};
use crate::remote::upload::{discard, upload};
use crate::remote::{Environment, Options, RedisError, RedisResult};
use crate::table::Table;
use crate::{BloomFilter, Error, Scheme};

static SWAP: Script = script!("expiry", "foreign/config", "foreign/swap");

impl Live {
    pub fn publish<'a, Access: Sync>(
        name: &[u8],
        filter: impl Deref<Target = BloomFilter<Access>> + Send + Sync + 'a,
        options: Options,
        environment: Environment,
    ) -> Operation<'a, Self> {
        let name = name.to_vec();
        Operation::new(|io| async move {
            publish(&io, &name, filter.body.single()?, options, environment.token()).await
        })
    }
}

async fn publish(
    io: &Io,
    name: &[u8],
    table: &Table,
    options: Options,
    token: u64,
) -> RedisResult<Live> {
    options.validate()?;
    let params = *table.params();
    let has_config = match params.scheme() {
        Scheme::Redisson(..) => true,
        Scheme::SpringRecipe(_) => false,
        _ => Err(Error::NotApplicable("a filter from Guava or RedisBloom cannot live in Redis"))?,
    };
    let found = Found::inspect(io, name, has_config).await?;
    let new = has_config.then(|| Config::published(&params, found.config.as_ref(), token));
    match &found.config {
        // Redisson's open handles would answer "absent" for every key.
        Some(old) => {
            old.params(params.scheme())?.require_same_placement(&params)?;
            old.require_encoding(params.scheme())?;
        }
        None if found.len > 0 => return Err(RedisError::Foreign { key: text(name) }),
        None => {}
    }
    let suffix = private_suffix(&found.real_key, token);
    let swapped = async {
        upload(io, name, &suffix, &[], table, options).await?;
        let ttl = options.ttl.map_or(b"keep".into(), milliseconds);
        let old = found.config.as_ref().map(Config::fields).unwrap_or_default();
        let config = new.iter().flat_map(|new| [vec![old.clone(), new.fields()], new.pairs()]);
        let (config, len): (Vec<_>, _) = (config.flatten().collect(), decimal(params.bitmap_len()));
        let mut arguments = vec![&suffix[..], &len, &ttl];
        arguments.extend(config.iter().map(String::as_bytes));
        SWAP.run(io, name, &arguments).await
    };
    if let Err(fault) = swapped.await {
        discard(io, name, &suffix).await;
        return Err(match fault {
            Fault::Error(error) => error,
            Fault::Stale => RedisError::Busy { key: text(name) },
            Fault::Lapsed => RedisError::LeaseLost { key: text(name) },
        });
    }
    let set_bits = Found::inspect(io, name, false).await?.set_bits;
    let found = Found { len: params.bitmap_len(), set_bits, config: new, ..found };
    Ok(Live(Arc::new(State::new(name, params, &found))))
}
