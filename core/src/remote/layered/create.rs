//! Putting a layered filter under a free name, empty or from memory.

use alloc::{sync::Arc, vec, vec::Vec};

use super::Layered;
use super::state::{Numbers, State};
use crate::body::Body;
use crate::remote::error::{Fault, text};
use crate::remote::names::private_suffix;
use crate::remote::operation::Io;
use crate::remote::scripts::{Script, decimal, milliseconds, script};
use crate::remote::shard::Value;
use crate::remote::upload::{discard, upload};
use crate::remote::{Environment, Options, RedisError, RedisResult};
use crate::scheme::BLOCK_BYTES;
use crate::sizing::REDIS_VALUE_BLOCKS;
use crate::trailer::Trailer;
use crate::{BloomFilter, Error, KeyRef, Kind, Params, Shape};

static CREATE: Script = script!("expiry", "layered/guard", "layered/create");

impl Layered {
    /// Racers may each read their source. Nobody can add before one of them has won.
    pub async fn create(
        (io, name, environment): (&Io, &[u8], Environment),
        params: Params,
        options: Options,
        from_source: bool,
    ) -> RedisResult<Self> {
        options.validate()?;
        if from_source && params.kind() == Kind::Window {
            return Err(
                Error::NotApplicable("a window takes no source, whose keys have no times").into()
            );
        }
        let Value { real_key, len, .. } = Value::inspect(io, name).await?;
        if len.is_none() {
            let params = params.emptied()?;
            fitting_len(params.shape())?;
            let filter = if from_source { Some(read_source(io, params).await?) } else { None };
            let body = filter.as_ref().map(|filter| &filter.body);
            if let Some(made) =
                put((io, name, environment), real_key, &params, body, options).await?
            {
                return Ok(made);
            }
        }
        let opened = Self::open(io, name).await?;
        // Its caller would otherwise lose keys that it expects to find.
        let (found, wanted) = (opened.params().window_ms(), params.window_ms());
        if found != wanted {
            return Err(RedisError::OtherWindow { key: text(name), found, wanted });
        }
        Ok(opened)
    }

    pub async fn publish(
        (io, name, environment): (&Io, &[u8], Environment),
        body: &Body,
        options: Options,
    ) -> RedisResult<Self> {
        options.validate()?;
        let taken = Error::NotApplicable(
            "a growing filter or a window is published only under a name that is free, since adds \
             to the old one could not be kept: delete that first",
        );
        let Value { real_key, len: None, .. } = Value::inspect(io, name).await? else {
            return Err(taken.into());
        };
        let params = body.outline().0.params;
        Ok(put((io, name, environment), real_key, &params, Some(body), options)
            .await?
            .ok_or(taken)?)
    }
}

pub(super) fn fitting_len(layer: Shape) -> RedisResult<u64> {
    let bytes = layer.blocks * BLOCK_BYTES;
    if layer.blocks <= REDIS_VALUE_BLOCKS {
        Ok(bytes)
    } else {
        Err(RedisError::LayerTooLarge { bytes })
    }
}

async fn read_source(io: &Io, params: Params) -> RedisResult<BloomFilter> {
    let mut filter = BloomFilter::with_params(params)?;
    while let Some(hashes) = io.hashes(params).await? {
        filter.try_update(hashes.into_iter().map(KeyRef::Hashed))?;
    }
    Ok(filter)
}

/// `None` if the name has been taken.
async fn put(
    (io, name, environment): (&Io, &[u8], Environment),
    real_key: Vec<u8>,
    params: &Params,
    body: Option<&Body>,
    options: Options,
) -> RedisResult<Option<Layered>> {
    let (mut outline, tables) = match body.map(Body::outline) {
        Some((outline, tables)) => (outline, tables.collect()),
        None => (Trailer::of_empty_layers(*params), Vec::new()),
    };
    let state = State::new(name, real_key, environment.token(), params, outline.layers.len())?;
    let shapes = &state.layers().shapes;
    if outline.layers.iter().map(|(shape, _)| shape).ne(shapes) {
        return Err(
            Error::Invalid("the filter's layers are not sized as Bloomwire sizes them").into()
        );
    }
    let ttl = options.ttl.map_or(b"-1".into(), milliseconds);
    let mut arguments = vec![state.every_possible_layer(), Vec::new(), ttl];
    let stagings: Vec<_> =
        tables.iter().map(|_| private_suffix(&state.real_key, environment.token())).collect();
    for (index, &shape) in shapes.iter().enumerate() {
        arguments.extend([
            decimal(fitting_len(shape)?),
            stagings.get(index).cloned().unwrap_or_default(),
        ]);
    }
    let outcome = async {
        for (index, table) in tables.iter().enumerate() {
            upload(io, name, &stagings[index], &stagings[..index], table, options).await?;
        }
        body.into_iter().for_each(|body| body.recount(&mut outline));
        arguments[1] = state.head(numbers(&outline))?;
        CREATE.run(io, name, &arguments.iter().map(Vec::as_slice).collect::<Vec<_>>()).await
    };
    let Err(fault) = outcome.await else { return Ok(Some(Layered(Arc::new(state)))) };
    for suffix in &stagings {
        discard(io, name, suffix).await;
    }
    match fault {
        Fault::Stale => Ok(None),
        Fault::Lapsed => Err(RedisError::LeaseLost { key: text(name) }),
        Fault::Error(error) => Err(error),
    }
}

fn numbers(Trailer { params, layers, .. }: &Trailer) -> Numbers {
    match params.kind() {
        Kind::Window => core::array::from_fn(|slice| layers[slice].1),
        _ => [layers.len() as u64, layers[layers.len() - 1].1, 0, 0, 0],
    }
}
