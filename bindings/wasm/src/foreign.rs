//! The parameters and the files of other libraries' filters.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::str::FromStr;

use bloomwire::{BloomFilter, Codec, Error, Funnel, KeyType, Params, Scheme};
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::filter::{Filter, Source};
use crate::params::to_words;

pub fn parse<T: FromStr<Err = Error>>(name: Option<String>) -> Result<Option<T>> {
    Ok(name.map(|name| name.parse()).transpose()?)
}

/// The code of the scheme with these names. One that it needs and lacks is refused as a wrong one.
#[wasm_bindgen(js_name = schemeCode)]
pub fn scheme_code(name: &str, codec: &str, key_type: &str, funnel: &str) -> Result<u16> {
    let scheme = match name {
        "redisson" => Scheme::Redisson(codec.parse()?, key_type.parse()?),
        "guava" => Scheme::Guava(funnel.parse()?),
        "guava32" => Scheme::Guava32(funnel.parse()?),
        "spring_recipe" => Scheme::SpringRecipe(funnel.parse()?),
        "redisbloom" => Scheme::RedisBloom,
        _ => {
            let refusal = "the scheme must be native, which has no codec, key type or funnel, or \
                           one of: redisson guava guava32 spring_recipe redisbloom";
            return Err(Error::Invalid(refusal).into());
        }
    };
    Ok(scheme.code())
}

/// The scheme's name, codec, key type and funnel, with a comma between them.
#[wasm_bindgen(js_name = schemeNames)]
pub fn scheme_names(code: u16) -> Result<String> {
    let scheme = Scheme::from_code(code)?;
    let names = [
        Some(scheme.name()),
        scheme.codec().map(Codec::name),
        scheme.key_type().map(KeyType::name),
        scheme.funnel().map(Funnel::name),
    ];
    Ok(names.map(Option::unwrap_or_default).join(","))
}

/// Sizes a filter as its owner would, unless `bits` says that it was sized elsewhere.
#[wasm_bindgen(js_name = planForeign)]
pub fn plan_foreign(
    scheme: u16,
    capacity: u64,
    error_rate: f64,
    bits: Option<u64>,
    hashes: u32,
    layers: u32,
) -> Result<Box<[u64]>> {
    let params = match (Scheme::from_code(scheme)?, bits) {
        (scheme, Some(bits)) => {
            Params::from_foreign_parts(scheme, bits, hashes, layers, capacity, error_rate)
        }
        (Scheme::Redisson(codec, key_type), _) => {
            Params::redisson(capacity, error_rate, codec, key_type)
        }
        (Scheme::Guava(funnel), _) => Params::guava(capacity, error_rate, funnel),
        (Scheme::SpringRecipe(funnel), _) => Params::spring_recipe(capacity, error_rate, funnel),
        _ => Err(Error::NotApplicable("a filter of this scheme can be read, but not sized")),
    };
    Ok(to_words(&params?))
}

/// Copies a list of byte strings from a source that takes a place in the list for its start.
pub fn read_list(lengths: &[f64], source: &Source) -> Result<Vec<Vec<u8>>> {
    lengths.iter().enumerate().map(|(index, &len)| source.to_vec(index, len)).collect()
}

#[wasm_bindgen]
impl Filter {
    #[wasm_bindgen(js_name = readGuava)]
    pub fn read_guava(len: f64, source: &Source, funnel: &str) -> Result<Self> {
        let funnel = funnel.parse()?;
        let filter = BloomFilter::from_guava(&source.to_vec(0, len)?, funnel)?;
        Self::own(filter)
    }

    #[wasm_bindgen(js_name = toGuava)]
    pub fn to_guava(&self) -> Result<Vec<u8>> {
        Ok(self.get().to_guava()?)
    }

    #[wasm_bindgen(js_name = readRedisBloom)]
    pub fn read_redisbloom(iterators: &[u64], lengths: &[f64], source: &Source) -> Result<Self> {
        let chunks: Vec<_> = iterators.iter().copied().zip(read_list(lengths, source)?).collect();
        Self::own(BloomFilter::from_redisbloom(&chunks)?)
    }
}
