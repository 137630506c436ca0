//! The handle on a filter in Redis, whose calls each give an [`Operation`].

use alloc::{boxed::Box, string::String, vec::Vec};

use bloomwire::remote::{Options, Owner, RemoteFilter};
use bloomwire::{BloomFilter, Params};
use wasm_bindgen::prelude::*;

use crate::environment::JAVASCRIPT;
use crate::error::Result;
use crate::filter::{Filter, Source};
use crate::foreign::{parse, read_list};
use crate::operation::Operation;
use crate::params::{from_words, to_words};
use crate::room;

fn options(ttl: Option<f64>, lease: Option<f64>) -> Options {
    Options { ttl: ttl.map(Options::seconds), lease: lease.map(Options::seconds) }
}

/// JavaScript may change or free its filter while the operation waits for Redis.
fn private_copy(filter: &Filter) -> Result<Box<BloomFilter>> {
    let copy = filter.get().copy()?;
    room::for_transfer(copy.params())?;
    Ok(Box::new(copy))
}

#[wasm_bindgen]
pub struct Remote(RemoteFilter);

impl From<RemoteFilter> for Remote {
    fn from(filter: RemoteFilter) -> Self {
        Self(filter)
    }
}

#[wasm_bindgen]
impl Remote {
    pub fn open(name: &[u8]) -> Operation {
        RemoteFilter::open(name, JAVASCRIPT).into()
    }

    pub fn create(
        name: &[u8],
        params: &[u64],
        ttl: Option<f64>,
        lease: Option<f64>,
        from_source: bool,
    ) -> Result<Operation> {
        let (params, options) = (from_words(params)?, options(ttl, lease));
        if from_source {
            room::for_bitmap(&params)?;
        }
        Ok(RemoteFilter::create(name, params, options, from_source, JAVASCRIPT).into())
    }

    #[wasm_bindgen(js_name = createRedisson)]
    pub fn create_redisson(
        name: &[u8],
        params: &[u64],
        ttl: Option<f64>,
        allow_empty: bool,
    ) -> Result<Operation> {
        let (params, ttl) = (from_words(params)?, ttl.map(Options::seconds));
        Ok(RemoteFilter::create_redisson(name, params, ttl, allow_empty).into())
    }

    #[wasm_bindgen(js_name = openRedisson)]
    pub fn open_redisson(
        name: &[u8],
        codec: Option<String>,
        key_type: Option<String>,
        lengths: &[f64],
        members: &Source,
        allow_empty: bool,
    ) -> Result<Operation> {
        let owner = Owner::Redisson { codec: parse(codec)?, key_type: parse(key_type)? };
        let members = read_list(lengths, members)?;
        Ok(RemoteFilter::open_foreign(name, owner, members, allow_empty).into())
    }

    #[wasm_bindgen(js_name = openSpringRecipe)]
    pub fn open_spring_recipe(
        name: &[u8],
        capacity: u64,
        error_rate: f64,
        funnel: Option<String>,
        lengths: &[f64],
        members: &Source,
        allow_empty: bool,
    ) -> Result<Operation> {
        let owner = Owner::SpringRecipe { capacity, error_rate, funnel: parse(funnel)? };
        let members = read_list(lengths, members)?;
        Ok(RemoteFilter::open_foreign(name, owner, members, allow_empty).into())
    }

    pub fn publish(
        name: &[u8],
        filter: &Filter,
        ttl: Option<f64>,
        lease: Option<f64>,
    ) -> Result<Operation> {
        let (filter, options) = (private_copy(filter)?, options(ttl, lease));
        Ok(RemoteFilter::publish(name, filter, options, JAVASCRIPT).into())
    }

    pub fn params(&self) -> Box<[u64]> {
        to_words(&self.0.params())
    }

    #[wasm_bindgen(js_name = addMany)]
    pub fn add_many(&self, hashes: Vec<u64>) -> Operation {
        self.0.add_many(hashes).into()
    }

    #[wasm_bindgen(js_name = hasMany)]
    pub fn has_many(&self, hashes: Vec<u64>) -> Result<Operation> {
        room::for_bulk(&self.0.params(), hashes.len())?;
        Ok(self.0.contains_many(hashes).into())
    }

    pub fn update(&self, hashes: Vec<u64>) -> Result<Operation> {
        room::for_bulk(&self.0.params(), hashes.len())?;
        Ok(self.0.update(hashes).into())
    }

    pub fn merge(&self, filter: &Filter) -> Result<Operation> {
        Ok(self.0.merge(private_copy(filter)?).into())
    }

    pub fn rebuild(
        &self,
        capacity: Option<u64>,
        error_rate: Option<f64>,
        lease: Option<f64>,
    ) -> Result<Operation> {
        let old = self.0.params();
        let new = Params::plan(
            capacity.unwrap_or(old.capacity()),
            error_rate.unwrap_or(old.error_rate()),
            None,
        );
        // A plan that fails is for the operation to report.
        new.map_or(Ok(()), |new| room::for_bitmap(&new))?;
        Ok(self.0.rebuild(capacity, error_rate, options(None, lease)).into())
    }

    pub fn snapshot(&self) -> Result<Operation> {
        room::for_bitmap(&self.0.params())?;
        Ok(self.0.snapshot().into())
    }

    pub fn stats(&self) -> Operation {
        self.0.stats().into()
    }

    pub fn ttl(&self) -> Operation {
        self.0.ttl().into()
    }

    pub fn expire(&self, seconds: Option<f64>) -> Operation {
        self.0.expire(seconds.map(Options::seconds)).into()
    }

    pub fn delete(&self) -> Operation {
        self.0.delete().into()
    }
}
