//! The filters of Redisson, Guava, the Spring recipe and RedisBloom.

use std::ffi::c_char;

use bloomwire_c::*;

use crate::env::{Array, Env, Outcome};
use crate::filter::{Filter, make};
use crate::gathered::Gathered;
use crate::params::{from_java, to_java};
use crate::redis::{Operation, start};

/// The name of a codec, key type or funnel. Java gives an empty one for none.
struct Choice(Vec<u8>);

impl Choice {
    fn read(env: Env, name: &Array<u8>) -> Outcome<Self> {
        env.read_c_string(name).map(Self)
    }

    /// A C string that lives as long as `self`, or null.
    fn get(&self) -> *const c_char {
        if self.0 == [0] { std::ptr::null() } else { self.0.as_ptr().cast() }
    }
}

natives! {
    fn schemeNames(env, fields: Array<u64>) -> Array<u8> {
        let params = from_java(env, &fields)?;
        let names = env.output(|out| bloomwire_params_scheme(Some(&params), out))?;
        let names = [names.name, names.codec, names.key_type, names.funnel];
        env.array(names.map(|name| name.map(|letter| letter as u8)).as_flattened())
    }

    fn planRedisson(
        env, capacity: u64, rate: f64, codec: Array<u8>, key_type: Array<u8>
    ) -> Array<u64> {
        let (codec, key_type) = (Choice::read(env, &codec)?, Choice::read(env, &key_type)?);
        // SAFETY: each choice is a C string or null.
        to_java(env, env.output(|out| unsafe {
            bloomwire_params_redisson(capacity, rate, codec.get(), key_type.get(), out)
        })?)
    }

    fn planFunnelled(env, guava: bool, capacity: u64, rate: f64, funnel: Array<u8>) -> Array<u64> {
        let plan = if guava { bloomwire_params_guava } else { bloomwire_params_spring_recipe };
        let funnel = Choice::read(env, &funnel)?;
        // SAFETY: the choice is a C string or null.
        to_java(env, env.output(|out| unsafe { plan(capacity, rate, funnel.get(), out) })?)
    }

    fn fromGuava(env, data: Array<u8>, funnel: Array<u8>) -> Filter {
        let (data, funnel) = (env.read_all(&data)?, Choice::read(env, &funnel)?);
        // SAFETY: the data comes with its own length, and the choice is a C string or null.
        make(env, |out| unsafe {
            bloomwire_filter_from_guava(data.as_ptr().cast(), data.len(), funnel.get(), out)
        })
    }

    fn fromRedisBloom(env, iterators: Array<u64>, data: Gathered) -> Filter {
        let chunk = |(iterator, data): (u64, &[u8])| {
            bloomwire_chunk { iterator, data: data.as_ptr().cast(), size: data.len() }
        };
        let chunks: Vec<_> = env.read_all(&iterators)?.into_iter().zip(data.each()).map(chunk).collect();
        // SAFETY: each pointer comes with its own length, and Java keeps the data alive.
        make(env, |out| unsafe { bloomwire_filter_from_redisbloom(chunks.as_ptr(), chunks.len(), out) })
    }

    fn redisOpenRedisson(
        env, name: Array<u8>, codec: Array<u8>, key_type: Array<u8>, members: Gathered,
        allow_empty: bool
    ) -> Operation {
        let (name, members) = (env.read_all(&name)?, members.batch());
        let (codec, key_type) = (Choice::read(env, &codec)?, Choice::read(env, &key_type)?);
        // SAFETY: the name comes with its own length, each choice is a C string or null, and Java
        // keeps the members alive.
        start(env, |out| unsafe {
            bloomwire_redis_open_redisson(
                name.as_ptr().cast(), name.len(), codec.get(), key_type.get(), Some(&members),
                allow_empty, out,
            )
        })
    }

    fn redisOpenSpringRecipe(
        env, name: Array<u8>, capacity: u64, rate: f64, funnel: Array<u8>, members: Gathered,
        allow_empty: bool
    ) -> Operation {
        let (name, funnel) = (env.read_all(&name)?, Choice::read(env, &funnel)?);
        // SAFETY: as in `redisOpenRedisson`.
        start(env, |out| unsafe {
            bloomwire_redis_open_spring_recipe(
                name.as_ptr().cast(), name.len(), capacity, rate, funnel.get(),
                Some(&members.batch()), allow_empty, out,
            )
        })
    }

    fn redisCreateRedisson(
        env, name: Array<u8>, fields: Array<u64>, ttl: f64, allow_empty: bool
    ) -> Operation {
        let (name, params) = (env.read_all(&name)?, from_java(env, &fields)?);
        let text = name.as_ptr().cast();
        // SAFETY: the pointer comes with its own length.
        start(env, |out| unsafe {
            bloomwire_redis_create_redisson(text, name.len(), Some(&params), ttl, allow_empty, out)
        })
    }
}
