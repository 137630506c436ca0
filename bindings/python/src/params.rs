//! The `Params` class.

use std::hash::{Hash, Hasher};

use bloomwire::Shape;
use pyo3::{prelude::*, types::PyTuple};

use crate::arguments::{self, whole};
use crate::{errors::exception, keys};

/// A filter's shape and the request it was sized for. Making one allocates no bitmap.
///
/// The constructor takes values that were planned elsewhere, in which `capacity` and
/// `error_rate` are only labels. `Params.plan` works them out.
#[pyclass(frozen, eq, hash, module = "bloomwire")]
#[derive(PartialEq)]
pub struct Params(pub bloomwire::Params);

impl Hash for Params {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.shape().hash(state);
    }
}

#[pymethods]
impl Params {
    #[new]
    fn new(
        blocks: &Bound<'_, PyAny>,
        rounds: &Bound<'_, PyAny>,
        shards: &Bound<'_, PyAny>,
        seed: &Bound<'_, PyAny>,
        capacity: &Bound<'_, PyAny>,
        error_rate: f64,
    ) -> PyResult<Self> {
        let shape = Shape {
            blocks: whole("blocks", blocks)?,
            rounds: whole("rounds", rounds)?,
            shards: whole("shards", shards)?,
            seed: whole("seed", seed)?,
        };
        let capacity = whole("capacity", capacity)?;
        bloomwire::Params::from_parts(shape, capacity, error_rate).map(Self).map_err(exception)
    }

    /// The parameters that `BloomFilter` would have with these arguments.
    #[staticmethod]
    #[pyo3(signature = (capacity, error_rate=bloomwire::Params::DEFAULT_ERROR_RATE, seed=0, shards=None))]
    #[pyo3(text_signature = "(capacity, error_rate=0.001, seed=0, shards=None)")]
    pub fn plan(
        capacity: &Bound<'_, PyAny>,
        error_rate: f64,
        #[pyo3(from_py_with = arguments::seed)] seed: u64,
        shards: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let shards = shards.map(|shards| whole("shards", shards)).transpose()?;
        let params = bloomwire::Params::plan(whole("capacity", capacity)?, error_rate, shards);
        Ok(Self(params.map_err(exception)?.with_seed(seed)))
    }

    /// Blocks of 512 bits in each shard.
    #[getter]
    fn blocks(&self) -> u64 {
        self.0.shape().blocks
    }

    /// Blocks that a key touches. It sets eight bits in each.
    #[getter]
    fn rounds(&self) -> u32 {
        self.0.shape().rounds
    }

    /// Parts of the bitmap. All of a key's bits are in one part.
    #[getter]
    fn shards(&self) -> u32 {
        self.0.shape().shards
    }

    /// The seed of the hash.
    #[getter]
    fn seed(&self) -> u64 {
        self.0.shape().seed
    }

    /// The length of the bitmap in bits.
    #[getter]
    fn bits(&self) -> u64 {
        self.0.bits()
    }

    /// How many distinct keys the filter was sized for.
    #[getter]
    fn capacity(&self) -> u64 {
        self.0.capacity()
    }

    /// The false-positive rate that was asked for at that capacity.
    #[getter]
    fn error_rate(&self) -> f64 {
        self.0.error_rate()
    }

    /// The SETBIT offsets of `key` in the whole bitmap, eight for each round.
    #[pyo3(signature = (key, /))]
    pub fn positions(&self, key: &Bound<'_, PyAny>) -> PyResult<Vec<u64>> {
        Ok(self.0.positions(keys::hash(key, self.seed())?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Shape { blocks, rounds, shards, seed } = self.0.shape();
        let values = (blocks, rounds, shards, seed, self.capacity(), self.error_rate());
        (py.get_type::<Self>(), values).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        let Shape { blocks, rounds, shards, seed } = self.0.shape();
        let (capacity, error_rate) = (self.capacity(), self.error_rate());
        format!(
            "Params(blocks={blocks}, rounds={rounds}, shards={shards}, seed={seed}, \
             capacity={capacity}, error_rate={error_rate:?})"
        )
    }
}
