//! A filter in Redis, as operations that `bloomwire._conversation` runs.

mod guard;
mod operation;

use std::{mem::take, ops::Deref, time::Duration};

use bloomwire::remote::{Environment, Options, Owner, RemoteFilter};
use bloomwire::{Funnel, SharedFilter};
use pyo3::prelude::*;

pub use guard::{CoreGuard, Ticket};
pub use operation::Operation;

use crate::arguments::{choice, duration, whole};
use crate::batch::{self, Call, MIN_KEYS_TO_DETACH, Target};
use crate::{filter::BloomFilter, keys, params::Params};

/// What is known of a filter in Redis. It has no connection.
#[pyclass(frozen, module = "bloomwire._native")]
pub struct Remote(RemoteFilter);

/// Keeps a filter alive for as long as an operation reads it.
struct Held(Py<BloomFilter>);

impl Deref for Held {
    type Target = SharedFilter;

    fn deref(&self) -> &SharedFilter {
        &self.0.get().0
    }
}

impl Remote {
    fn open_foreign(
        name: &[u8],
        owner: Owner,
        members: &[Bound<'_, PyAny>],
        allow_empty: bool,
    ) -> PyResult<Operation> {
        // The scheme may not be known yet, but of those that take text only this one has no
        // surrogates.
        let is_raw = matches!(owner, Owner::SpringRecipe { funnel: Some(Funnel::Bytes), .. });
        let members: Vec<_> =
            members.iter().map(|key| keys::to_vec(key, !is_raw)).collect::<PyResult<_>>()?;
        Ok(Operation::quick(RemoteFilter::open_foreign(name, owner, members, allow_empty)))
    }

    fn hash(&self, key: &Bound<'_, PyAny>) -> PyResult<Vec<u64>> {
        let (params, mut words) = (self.0.params(), Vec::new());
        keys::with_key(key, &params, |key| params.hash_keys([key], &mut words))?;
        Ok(words)
    }
}

#[pymethods]
impl Remote {
    #[staticmethod]
    fn open(name: &[u8]) -> Operation {
        Operation::quick(RemoteFilter::open(name, Environment::SYSTEM))
    }

    #[staticmethod]
    fn create(
        name: &[u8],
        params: &Params,
        #[pyo3(from_py_with = duration)] ttl: Option<Duration>,
        #[pyo3(from_py_with = duration)] lease: Option<Duration>,
        from_source: bool,
    ) -> Operation {
        let (params, options) = (params.0, Options { ttl, lease });
        let create = RemoteFilter::create(name, params, options, from_source, Environment::SYSTEM);
        Operation::long(create)
    }

    #[staticmethod]
    fn open_redisson(
        name: &[u8],
        codec: Option<&str>,
        key_type: Option<&str>,
        members: Vec<Bound<'_, PyAny>>,
        allow_empty: bool,
    ) -> PyResult<Operation> {
        let (codec, key_type) = (codec.map(choice).transpose()?, key_type.map(choice).transpose()?);
        Self::open_foreign(name, Owner::Redisson { codec, key_type }, &members, allow_empty)
    }

    #[staticmethod]
    fn open_spring_recipe(
        name: &[u8],
        capacity: &Bound<'_, PyAny>,
        error_rate: f64,
        funnel: Option<&str>,
        members: Vec<Bound<'_, PyAny>>,
        allow_empty: bool,
    ) -> PyResult<Operation> {
        let (capacity, funnel) = (whole("capacity", capacity)?, funnel.map(choice).transpose()?);
        Self::open_foreign(
            name,
            Owner::SpringRecipe { capacity, error_rate, funnel },
            &members,
            allow_empty,
        )
    }

    #[staticmethod]
    fn create_redisson(
        name: &[u8],
        params: &Params,
        #[pyo3(from_py_with = duration)] ttl: Option<Duration>,
        allow_empty: bool,
    ) -> Operation {
        Operation::quick(RemoteFilter::create_redisson(name, params.0, ttl, allow_empty))
    }

    #[staticmethod]
    fn publish(
        name: &[u8],
        filter: Py<BloomFilter>,
        #[pyo3(from_py_with = duration)] ttl: Option<Duration>,
    ) -> Operation {
        let options = Options { ttl, lease: None };
        Operation::long(RemoteFilter::publish(name, Held(filter), options, Environment::SYSTEM))
    }

    #[getter]
    fn params(&self) -> Params {
        Params(self.0.params())
    }

    fn add(&self, key: &Bound<'_, PyAny>) -> PyResult<Operation> {
        Ok(Operation::quick(self.0.add_many(self.hash(key)?)))
    }

    fn contains(&self, key: &Bound<'_, PyAny>) -> PyResult<Operation> {
        Ok(Operation::quick(self.0.contains_many(self.hash(key)?)))
    }

    /// A batch call, to be given its keys and then passed to `send`.
    fn call(&self, adds: bool, wants_answers: bool) -> Call {
        let operation = match (adds, wants_answers) {
            (false, _) => batch::Operation::ContainsMany,
            (true, true) => batch::Operation::AddMany,
            (true, false) => batch::Operation::Update,
        };
        Call::new(Target::Redis(self.0.params()), operation)
    }

    /// Sends the keys that `call` has read, and leaves the answers in it.
    fn send(&self, call: Bound<'_, Call>) -> Operation {
        let hashes = take(&mut call.borrow_mut().hashes);
        let is_long = hashes.len() >= MIN_KEYS_TO_DETACH;
        let kind = call.borrow().operation;
        let operation = match kind {
            batch::Operation::Update => self.0.update(hashes).map(|()| Vec::new()),
            batch::Operation::AddMany => self.0.add_many(hashes),
            batch::Operation::ContainsMany => self.0.contains_many(hashes),
        };
        Operation::new(operation, is_long, Some(call.unbind()))
    }

    fn merge(&self, filter: Py<BloomFilter>) -> Operation {
        Operation::long(self.0.merge(Held(filter)))
    }

    fn rebuild(
        &self,
        capacity: Option<&Bound<'_, PyAny>>,
        error_rate: Option<f64>,
        #[pyo3(from_py_with = duration)] lease: Option<Duration>,
    ) -> PyResult<Operation> {
        let capacity = capacity.map(|capacity| whole("capacity", capacity)).transpose()?;
        Ok(Operation::long(self.0.rebuild(capacity, error_rate, Options { ttl: None, lease })))
    }

    fn snapshot(&self) -> Operation {
        Operation::long(self.0.snapshot())
    }

    fn stats(&self) -> Operation {
        Operation::quick(self.0.stats())
    }

    fn ttl(&self) -> Operation {
        Operation::quick(self.0.ttl())
    }

    fn expire(&self, #[pyo3(from_py_with = duration)] ttl: Option<Duration>) -> Operation {
        Operation::quick(self.0.expire(ttl))
    }

    fn delete(&self) -> Operation {
        Operation::quick(self.0.delete())
    }
}
