//! The Python code that this module calls.
//!
//! It is loaded with the module, because a later import fails in a process that has no file
//! descriptor left or is shutting down.

use pyo3::{call::PyCallArgs, prelude::*, sync::PyOnceLock, types::PyDict};

pub static COLUMNS: Module = Module::new("bloomwire._columns");
pub static ERRORS: Module = Module::new("bloomwire.errors");
pub static KEYS: Module = Module::new("bloomwire._keys");
pub static OS: Module = Module::new("os");

pub fn load(py: Python<'_>) -> PyResult<()> {
    [&OS, &ERRORS, &KEYS, &COLUMNS].iter().try_for_each(|module| module.names(py).map(drop))
}

pub struct Module {
    name: &'static str,
    /// A copy, since shutdown may clear the module's own.
    names: PyOnceLock<Py<PyDict>>,
}

impl Module {
    const fn new(name: &'static str) -> Self {
        Self { name, names: PyOnceLock::new() }
    }

    fn names<'py>(&self, py: Python<'py>) -> PyResult<&Bound<'py, PyDict>> {
        let copy = || py.import(self.name)?.dict().copy().map(Bound::unbind);
        Ok(self.names.get_or_try_init(py, copy)?.bind(py))
    }

    pub fn call<'py>(
        &self,
        py: Python<'py>,
        name: impl IntoPyObject<'py>,
        arguments: impl PyCallArgs<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.names(py)?.as_any().get_item(name)?.call1(arguments)
    }
}
