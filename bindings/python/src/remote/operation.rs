//! An operation's steps and inputs as Python values.

use std::mem::take;
use std::sync::{Mutex, PoisonError};

use bloomwire::remote::{self, Input, Outcome, Reply, Request, Step};
use pyo3::types::{PyBool, PyBytes, PyList, PyString};
use pyo3::{IntoPyObjectExt, intern, prelude::*};

use super::{Remote, guard::claim_tuple};
use crate::filter::{BloomFilter, stats_tuple};
use crate::{batch::Call, errors::redis_exception, params::Params};

/// A call on a filter in Redis or on a guard, which does nothing until it is resumed.
#[pyclass(generic, module = "bloomwire._native")]
pub struct Operation {
    /// Never locked: the mutex only makes it `Sync`.
    steps: Mutex<remote::Operation<'static, Outcome>>,
    /// Whether a step can be enough work to release the GIL for.
    is_long: bool,
    /// Where a batch's answers go.
    call: Option<Py<Call>>,
}

impl Operation {
    pub fn new<T: Into<Outcome> + 'static>(
        steps: remote::Operation<'static, T>,
        is_long: bool,
        call: Option<Py<Call>>,
    ) -> Self {
        Self { steps: Mutex::new(steps.map(T::into)), is_long, call }
    }

    pub fn quick(steps: remote::Operation<'static, impl Into<Outcome> + 'static>) -> Self {
        Self::new(steps, false, None)
    }

    pub fn long(steps: remote::Operation<'static, impl Into<Outcome> + 'static>) -> Self {
        Self::new(steps, true, None)
    }

    fn result<'py>(&self, py: Python<'py>, outcome: Outcome) -> PyResult<Bound<'py, PyAny>> {
        match (outcome, &self.call) {
            (Outcome::Nothing, _) => Ok(py.None().into_bound(py)),
            (Outcome::Answers(answers), Some(call)) => {
                call.borrow_mut(py).answers = answers;
                Ok(py.None().into_bound(py))
            }
            (Outcome::Answers(answers), None) => answers[0].into_bound_py_any(py),
            (Outcome::Filter(filter), _) => Remote(filter).into_bound_py_any(py),
            (Outcome::Snapshot(copy), _) => BloomFilter(copy.into_shared()).into_bound_py_any(py),
            (Outcome::Stats(stats), _) => stats_tuple(py, stats),
            (Outcome::Claim(claim), _) => claim_tuple(py, claim),
            (Outcome::Ttl(ttl), _) => ttl.map(|ttl| ttl.as_secs_f64()).into_bound_py_any(py),
        }
    }
}

#[pymethods]
impl Operation {
    /// Takes what the last step asked for, or None to start, and gives the next step:
    ///
    /// - `("send", commands)` asks for a list with the bytes, or the error's text, of each.
    /// - `("keys", params)` asks for a `Call` that has read some of the source, or else whether the
    ///   source ended well.
    /// - `("wait", seconds)` asks for None.
    /// - `("done", result)` is the last.
    fn resume<'py>(
        &mut self,
        given: &Bound<'py, PyAny>,
    ) -> PyResult<(Bound<'py, PyString>, Bound<'py, PyAny>)> {
        let (py, input) = (given.py(), input(given)?);
        let steps = self.steps.get_mut().unwrap_or_else(PoisonError::into_inner);
        let resume = || steps.resume(input);
        let (kind, value) = match if self.is_long { py.detach(resume) } else { resume() } {
            Step::Send(requests) => {
                let commands = requests.into_iter().map(|request| command(py, request));
                let commands = commands.collect::<PyResult<Vec<_>>>()?;
                (intern!(py, "send"), commands.into_bound_py_any(py))
            }
            Step::Keys { params } => (intern!(py, "keys"), Params(params).into_bound_py_any(py)),
            Step::Wait(time) => (intern!(py, "wait"), time.as_secs_f64().into_bound_py_any(py)),
            Step::Done(outcome) => {
                (intern!(py, "done"), self.result(py, outcome.map_err(redis_exception)?))
            }
        };
        Ok((kind.clone(), value?))
    }
}

fn input(given: &Bound<'_, PyAny>) -> PyResult<Input> {
    Ok(if given.is_none() {
        Input::Nothing
    } else if let Ok(replies) = given.cast::<PyList>() {
        Input::Replies(replies.iter().map(|value| reply(&value)).collect())
    } else if let Ok(ended_well) = given.cast::<PyBool>() {
        if ended_well.is_true() { Input::SourceEnded } else { Input::SourceFailed }
    } else {
        Input::Hashes(take(&mut given.cast::<Call>()?.borrow_mut().hashes))
    })
}

fn reply(value: &Bound<'_, PyAny>) -> Reply {
    match value.cast::<PyBytes>() {
        Ok(bytes) => Ok(bytes.as_bytes().to_vec()),
        Err(_) => Err(value.to_string()),
    }
}

/// The arguments of redis-py's `execute_command`.
fn command(py: Python<'_>, request: Request) -> PyResult<Bound<'_, PyList>> {
    let name = if request.by_hash { intern!(py, "EVALSHA") } else { intern!(py, "EVAL") };
    let words = PyList::new(py, [name])?;
    words.append(PyBytes::new(py, request.script.as_bytes()))?;
    words.append(request.keys.len())?;
    for word in request.keys.iter().chain(&request.arguments) {
        words.append(PyBytes::new(py, word))?;
    }
    Ok(words)
}
