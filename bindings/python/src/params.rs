//! The `Params` class.

use std::hash::{Hash, Hasher};
use std::time::Duration;

use bloomwire::{Codec, Funnel, KeyType, Kind, Scheme, Shape};
use pyo3::{
    prelude::*,
    types::{PyTuple, PyType},
};

use crate::arguments::{self, choice, whole};
use crate::{errors::exception, keys};

pub const DEFAULT_WINDOW: Duration = Duration::from_secs(60);

/// A filter's shape and the request it was sized for. Making one allocates no bitmap.
///
/// The constructor takes values that were planned elsewhere, in which `capacity` and
/// `error_rate` are only labels. `Params.plan` works them out. Under a foreign scheme,
/// `blocks`, `rounds`, `shards` and `seed` say nothing of where keys go. In a growing filter or a
/// window, `blocks`, `rounds` and `hashes` are the first layer's.
#[pyclass(frozen, eq, hash, module = "bloomwire")]
#[derive(PartialEq)]
pub struct Params(pub bloomwire::Params);

impl Hash for Params {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.shape().hash(state);
    }
}

impl Params {
    fn wrap(made: bloomwire::Result<bloomwire::Params>) -> PyResult<Self> {
        made.map(Self).map_err(exception)
    }

    /// The kind and what decides how a key is hashed, for a `repr`.
    pub fn describe(&self) -> String {
        if self.0.kind() != Kind::Fixed {
            let seconds = self.seconds().map(|seconds| format!(" seconds={seconds}"));
            let (kind, seed) = (self.kind(), self.seed());
            return format!("kind='{kind}'{} seed={seed}", seconds.unwrap_or_default());
        }
        if self.0.is_native() {
            return format!("seed={} shards={}", self.seed(), self.shards());
        }
        let names = [
            ("scheme", Some(self.scheme())),
            ("codec", self.codec()),
            ("key_type", self.key_type()),
            ("funnel", self.funnel()),
        ];
        names
            .iter()
            .filter_map(|&(field, name)| Some(format!("{field}='{}'", name?)))
            .collect::<Vec<_>>()
            .join(" ")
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
        Self::wrap(bloomwire::Params::from_parts(shape, capacity, error_rate))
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

    /// The parameters that `BloomFilter.growing` would start with, given these arguments.
    #[staticmethod]
    #[pyo3(signature = (
        error_rate=bloomwire::Params::DEFAULT_ERROR_RATE,
        initial_capacity=bloomwire::Params::DEFAULT_INITIAL_CAPACITY,
        seed=0,
    ))]
    #[pyo3(text_signature = "(error_rate=0.001, initial_capacity=4096, seed=0)")]
    pub fn growing(
        error_rate: f64,
        #[pyo3(from_py_with = arguments::initial_capacity)] initial_capacity: u64,
        #[pyo3(from_py_with = arguments::seed)] seed: u64,
    ) -> PyResult<Self> {
        let params = bloomwire::Params::growing(initial_capacity, error_rate);
        Self::wrap(params.map(|params| params.with_seed(seed)))
    }

    /// The parameters that `BloomFilter.window` would have with these arguments.
    #[staticmethod]
    #[pyo3(signature = (capacity, error_rate, seconds=DEFAULT_WINDOW, seed=0))]
    #[pyo3(text_signature = "(capacity, error_rate, seconds=60, seed=0)")]
    pub fn window(
        capacity: &Bound<'_, PyAny>,
        error_rate: f64,
        #[pyo3(from_py_with = arguments::required_duration)] seconds: Duration,
        #[pyo3(from_py_with = arguments::seed)] seed: u64,
    ) -> PyResult<Self> {
        let params = bloomwire::Params::window(whole("capacity", capacity)?, error_rate, seconds);
        Self::wrap(params.map(|params| params.with_seed(seed)))
    }

    /// The parameters that `BloomFilter.redisson` would have with these arguments.
    #[staticmethod]
    #[pyo3(signature = (capacity, error_rate, *, codec, key_type))]
    pub fn redisson(
        capacity: &Bound<'_, PyAny>,
        error_rate: f64,
        codec: &str,
        key_type: &str,
    ) -> PyResult<Self> {
        let capacity = whole("capacity", capacity)?;
        Self::wrap(bloomwire::Params::redisson(
            capacity,
            error_rate,
            choice(codec)?,
            choice(key_type)?,
        ))
    }

    /// The parameters that `BloomFilter.guava` would have with these arguments.
    #[staticmethod]
    #[pyo3(signature = (capacity, error_rate, *, funnel))]
    pub fn guava(capacity: &Bound<'_, PyAny>, error_rate: f64, funnel: &str) -> PyResult<Self> {
        let capacity = whole("capacity", capacity)?;
        Self::wrap(bloomwire::Params::guava(capacity, error_rate, choice(funnel)?))
    }

    /// The parameters that `BloomFilter.spring_recipe` would have with these arguments.
    #[staticmethod]
    #[pyo3(signature = (capacity, error_rate, *, funnel))]
    pub fn spring_recipe(
        capacity: &Bound<'_, PyAny>,
        error_rate: f64,
        funnel: &str,
    ) -> PyResult<Self> {
        let capacity = whole("capacity", capacity)?;
        Self::wrap(bloomwire::Params::spring_recipe(capacity, error_rate, choice(funnel)?))
    }

    /// Pickles name this method.
    #[classmethod]
    fn _from_foreign_parts(
        _class: &Bound<'_, PyType>,
        code: u16,
        bits: u64,
        hashes: u32,
        layers: u32,
        capacity: u64,
        error_rate: f64,
    ) -> PyResult<Self> {
        let scheme = Scheme::from_code(code).map_err(exception)?;
        Self::wrap(bloomwire::Params::from_foreign_parts(
            scheme, bits, hashes, layers, capacity, error_rate,
        ))
    }

    /// Pickles name this method.
    #[classmethod]
    fn _from_layered_parts(
        _class: &Bound<'_, PyType>,
        window: Option<Duration>,
        first: (u64, u32, u64),
        layers: u32,
        bits: u64,
        capacity: u64,
        error_rate: f64,
    ) -> PyResult<Self> {
        let (blocks, rounds, seed) = first;
        let first = Shape { blocks, rounds, shards: 1, seed };
        Self::wrap(bloomwire::Params::from_layered_parts(
            window, first, layers, bits, capacity, error_rate,
        ))
    }

    /// "fixed", "growing" or "window".
    #[getter]
    fn kind(&self) -> &'static str {
        self.0.kind().name()
    }

    /// How long a window finds a key, or None.
    #[getter]
    fn seconds(&self) -> Option<f64> {
        // One division, so that 1.118 comes back as 1.118.
        self.0.window_length().map(|length| length.as_millis() as f64 / 1000.0)
    }

    /// The most distinct keys at which the error rate holds: the capacity, unless the filter grows.
    #[getter]
    fn ceiling(&self) -> u64 {
        self.0.ceiling()
    }

    /// Whose way the filter has of turning a key into bits, such as "native" or "redisson".
    #[getter]
    fn scheme(&self) -> &'static str {
        self.0.scheme().name()
    }

    /// The codec of a Redisson filter, or None.
    #[getter]
    fn codec(&self) -> Option<&'static str> {
        self.0.scheme().codec().map(Codec::name)
    }

    /// The key type of a Redisson filter, or None.
    #[getter]
    fn key_type(&self) -> Option<&'static str> {
        self.0.scheme().key_type().map(KeyType::name)
    }

    /// The funnel of a filter from Guava or the Spring recipe, or None.
    #[getter]
    fn funnel(&self) -> Option<&'static str> {
        self.0.scheme().funnel().map(Funnel::name)
    }

    /// How many bits a key sets.
    #[getter]
    fn hashes(&self) -> u32 {
        self.0.hashes()
    }

    /// How many filters lie end to end in the bitmap.
    #[getter]
    fn layers(&self) -> u32 {
        self.0.layers()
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

    /// How many distinct keys the filter was sized for, which for a growing one is at first.
    #[getter]
    fn capacity(&self) -> u64 {
        self.0.capacity()
    }

    /// The false-positive rate that was asked for at that capacity.
    #[getter]
    fn error_rate(&self) -> f64 {
        self.0.error_rate()
    }

    /// The SETBIT offsets of `key` in the whole bitmap, one for each of the `hashes`.
    #[pyo3(signature = (key, /))]
    pub fn positions(&self, key: &Bound<'_, PyAny>) -> PyResult<Vec<u64>> {
        keys::with_key(key, &self.0, |key| self.0.try_positions(key))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        if !self.0.is_native() {
            let code = self.0.scheme().code();
            let parts = (
                code,
                self.bits(),
                self.hashes(),
                self.layers(),
                self.capacity(),
                self.error_rate(),
            );
            return (py.get_type::<Self>().getattr("_from_foreign_parts")?, parts)
                .into_pyobject(py);
        }
        let Shape { blocks, rounds, shards, seed } = self.0.shape();
        if self.0.kind() != Kind::Fixed {
            let (window, first) = (self.0.window_length(), (blocks, rounds, seed));
            let parts =
                (window, first, self.layers(), self.bits(), self.capacity(), self.error_rate());
            return (py.get_type::<Self>().getattr("_from_layered_parts")?, parts)
                .into_pyobject(py);
        }
        let values = (blocks, rounds, shards, seed, self.capacity(), self.error_rate());
        (py.get_type::<Self>(), values).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        let Shape { blocks, rounds, shards, seed } = self.0.shape();
        let (capacity, error_rate) = (self.capacity(), self.error_rate());
        if !self.0.is_native() || self.0.kind() != Kind::Fixed {
            let (bits, hashes, layers) = (self.bits(), self.hashes(), self.layers());
            return format!(
                "<Params {} bits={bits} hashes={hashes} layers={layers} capacity={capacity} \
                 error_rate={error_rate:?}>",
                self.describe()
            );
        }
        format!(
            "Params(blocks={blocks}, rounds={rounds}, shards={shards}, seed={seed}, \
             capacity={capacity}, error_rate={error_rate:?})"
        )
    }
}
