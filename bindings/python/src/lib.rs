//! The native half of the `bloomwire` Python package.

mod arguments;
mod batch;
mod columns;
mod errors;
mod filter;
mod imports;
mod keys;
mod memory;
mod one_key;
mod params;
mod remote;

use pyo3::prelude::*;

/// Limits the threads that one batch may use, the caller's included, in the whole process.
///
/// 1 starts none, and 0 restores the default of one for each core.
#[pyfunction]
fn set_max_threads(limit: &Bound<'_, PyAny>) -> PyResult<()> {
    bloomwire::set_max_threads(arguments::whole::<u32>("limit", limit)? as usize);
    Ok(())
}

/// The most threads that one batch may use.
#[pyfunction]
fn max_threads() -> usize {
    bloomwire::max_threads()
}

#[pymodule(gil_used = false)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    imports::load(py)?;
    keys::integer::prepare(py)?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<filter::BloomFilter>()?;
    module.add_class::<params::Params>()?;
    module.add_class::<batch::Call>()?;
    module.add_class::<columns::ArrowAnswers>()?;
    module.add_class::<remote::Remote>()?;
    module.add_class::<remote::Operation>()?;
    module.add_class::<remote::CoreGuard>()?;
    module.add_class::<remote::Ticket>()?;
    module.add("SOURCE_CHUNK", bloomwire::remote::SOURCE_CHUNK)?;
    module.add_function(wrap_pyfunction!(set_max_threads, module)?)?;
    module.add_function(wrap_pyfunction!(max_threads, module)?)?;
    one_key::install(&py.get_type::<filter::BloomFilter>())
}
