//! A filter in Redis, as operations that `bloomwire._conversation` runs.

mod operation;

use std::{mem::take, ops::Deref, time::Duration};

use bloomwire::SharedFilter;
use bloomwire::remote::{Environment, Options, RemoteFilter};
use pyo3::prelude::*;

pub use operation::Operation;

use crate::arguments::{duration, whole};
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
        Ok(Operation::quick(self.0.add_many(vec![keys::hash(key, self.0.seed())?.0])))
    }

    fn contains(&self, key: &Bound<'_, PyAny>) -> PyResult<Operation> {
        Ok(Operation::quick(self.0.contains_many(vec![keys::hash(key, self.0.seed())?.0])))
    }

    /// A batch call, to be given its keys and then passed to `send`.
    fn call(&self, adds: bool, wants_answers: bool) -> Call {
        let operation = match (adds, wants_answers) {
            (false, _) => batch::Operation::ContainsMany,
            (true, true) => batch::Operation::AddMany,
            (true, false) => batch::Operation::Update,
        };
        Call::new(Target::Redis { seed: self.0.seed() }, operation)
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
