//! A guard, as operations that `bloomwire._conversation` runs.

use std::time::Duration;

use bloomwire::guard::{self, Claim, Digest, LocalLimits};
use bloomwire::remote::Environment;
use pyo3::types::{PyBytes, PyList, PyTuple};
use pyo3::{IntoPyObjectExt, prelude::*};

use super::Operation;
use crate::arguments::{required_duration, whole};
use crate::keys;

/// A guard in Redis or in this process. It has no connection.
#[pyclass(frozen, module = "bloomwire._native")]
pub struct CoreGuard(guard::Guard);

/// The proof of owning a claim, which never shows its bytes.
#[pyclass(frozen, module = "bloomwire._native")]
pub struct Ticket(guard::Ticket);

#[pymethods]
impl CoreGuard {
    #[classattr]
    const NAMESPACE: &str = guard::Guard::DEFAULT_NAMESPACE;
    #[classattr]
    const WINDOW: u64 = guard::Guard::DEFAULT_WINDOW.as_secs();
    #[classattr]
    const LEASE: u64 = guard::Guard::DEFAULT_LEASE.as_secs();
    #[classattr]
    const KEEP: u64 = guard::Guard::DEFAULT_KEEP.as_secs();
    #[classattr]
    const MAX_KEYS: usize = LocalLimits::DEFAULT.keys;
    #[classattr]
    const MAX_RESULT_BYTES: usize = LocalLimits::DEFAULT.result_bytes;

    #[staticmethod]
    fn redis(namespace: &[u8]) -> Self {
        Self(guard::Guard::redis(namespace, Environment::SYSTEM))
    }

    #[staticmethod]
    fn local(max_keys: &Bound<'_, PyAny>, max_result_bytes: &Bound<'_, PyAny>) -> PyResult<Self> {
        let limits = LocalLimits {
            keys: whole("max_keys", max_keys)?,
            result_bytes: whole("max_result_bytes", max_result_bytes)?,
        };
        Ok(Self(guard::Guard::local(limits, Environment::SYSTEM)))
    }

    fn first(
        &self,
        key: &Bound<'_, PyAny>,
        #[pyo3(from_py_with = required_duration)] ttl: Duration,
    ) -> PyResult<Operation> {
        Ok(Operation::quick(self.0.first(digest(key)?, ttl)))
    }

    fn claim(
        &self,
        key: &Bound<'_, PyAny>,
        fingerprint: Option<&Bound<'_, PyAny>>,
        #[pyo3(from_py_with = required_duration)] lease: Duration,
    ) -> PyResult<Operation> {
        let fingerprint = fingerprint.map(digest).transpose()?.unwrap_or_else(Digest::none);
        Ok(Operation::quick(self.0.claim(digest(key)?, fingerprint, lease)))
    }

    fn extend(
        &self,
        ticket: &Ticket,
        #[pyo3(from_py_with = required_duration)] lease: Duration,
    ) -> Operation {
        Operation::quick(self.0.extend(ticket.0, lease))
    }

    fn complete(
        &self,
        ticket: &Ticket,
        result: &Bound<'_, PyAny>,
        #[pyo3(from_py_with = required_duration)] ttl: Duration,
    ) -> PyResult<Operation> {
        Ok(Operation::quick(self.0.complete(ticket.0, bytes(result)?, ttl)))
    }

    fn release(&self, ticket: &Ticket) -> Operation {
        Operation::quick(self.0.release(ticket.0))
    }
}

/// A claim's status, ticket and result.
pub fn claim_tuple(py: Python<'_>, claim: Claim) -> PyResult<Bound<'_, PyAny>> {
    match claim {
        Claim::Acquired(ticket) => ("acquired", Some(Ticket(ticket)), None),
        Claim::InProgress => ("in_progress", None, None),
        Claim::Done(result) => ("done", None, Some(PyBytes::new(py, &result))),
        Claim::Conflict => ("conflict", None, None),
    }
    .into_bound_py_any(py)
}

fn digest(key: &Bound<'_, PyAny>) -> PyResult<Digest> {
    if !key.is_instance_of::<PyTuple>() && !key.is_instance_of::<PyList>() {
        return keys::convert(key, false, |key| Digest::of(key));
    }
    let parts = key.try_iter()?.map(|part| bytes(&part?)).collect::<PyResult<Vec<_>>>()?;
    Ok(Digest::of_parts(parts))
}

fn bytes(value: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    keys::to_vec(value, false)
}
