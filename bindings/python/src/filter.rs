//! The `BloomFilter` class. Its `add` and `contains` are in `one_key`.

use std::time::Duration;

use bloomwire::{Error, Kind, SharedFilter, Stats};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple, PyType};

use crate::arguments::{self, choice, dump_chunk, with_bytes};
use crate::batch::{self, Operation};
use crate::params::{DEFAULT_WINDOW, Params};
use crate::{errors::exception, keys};

/// A set that always finds a key that was added, and finds any other at about `error_rate`.
///
/// It is sized for `capacity` distinct keys. It takes more, and still finds them all, but its
/// rate then rises. Keys are `str`, bytes and integers, and `42`, `"42"` and `b"42"` are one
/// key. Any number of threads may share a filter.
#[pyclass(frozen, weakref, module = "bloomwire")]
pub struct BloomFilter(pub SharedFilter);

impl BloomFilter {
    fn wrap(made: bloomwire::Result<bloomwire::BloomFilter>) -> PyResult<Self> {
        Ok(Self(made.map_err(exception)?.into_shared()))
    }

    fn empty(params: Params) -> PyResult<Self> {
        Self::wrap(bloomwire::BloomFilter::with_params(params.0))
    }

    /// Runs work on a whole bitmap, with the GIL released unless getting it back could take
    /// longer than the work.
    fn scan<T: Send>(&self, py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
        if self.0.params().bitmap_len() < 1 << 18 { work() } else { py.detach(work) }
    }

    fn export<'py>(
        &self,
        py: Python<'py>,
        len: fn(&bloomwire::Params) -> bloomwire::Result<u64>,
        write: fn(&SharedFilter, &mut [u8]) -> bloomwire::Result<()>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        loop {
            let (len, mut outcome) = (len(self.0.params()).map_err(exception)?, Ok(()));
            let bytes = PyBytes::new_with(py, len as usize, |out| {
                outcome = self.scan(py, || write(&self.0, out));
                Ok(())
            })?;
            match outcome {
                // Another thread has changed the number of layers.
                Err(Error::OutputLength { .. }) if self.0.params().kind() == Kind::Growing => {}
                outcome => return outcome.map(|()| bytes).map_err(exception),
            }
        }
    }
}

pub fn stats_tuple(py: Python<'_>, stats: Stats) -> PyResult<Bound<'_, PyAny>> {
    let Stats { estimated_count, fill_ratio, current_error_rate, over_capacity, .. } = stats;
    let values = (estimated_count, fill_ratio, current_error_rate, over_capacity);
    py.import("bloomwire._stats")?.call_method1("Stats", values)
}

#[pymethods]
impl BloomFilter {
    #[new]
    #[pyo3(signature = (capacity, error_rate=bloomwire::Params::DEFAULT_ERROR_RATE, seed=0, shards=None))]
    #[pyo3(text_signature = "(capacity, error_rate=0.001, seed=0, shards=None)")]
    fn new(
        capacity: &Bound<'_, PyAny>,
        error_rate: f64,
        #[pyo3(from_py_with = arguments::seed)] seed: u64,
        shards: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        Self::empty(Params::plan(capacity, error_rate, seed, shards)?)
    }

    /// A filter that needs no capacity. It adds layers as it fills, and stays under `error_rate`
    /// up to `params.ceiling` keys.
    #[classmethod]
    #[pyo3(signature = (
        error_rate=bloomwire::Params::DEFAULT_ERROR_RATE,
        initial_capacity=bloomwire::Params::DEFAULT_INITIAL_CAPACITY,
        seed=0,
    ))]
    #[pyo3(text_signature = "($cls, error_rate=0.001, initial_capacity=4096, seed=0)")]
    fn growing(
        _class: &Bound<'_, PyType>,
        error_rate: f64,
        #[pyo3(from_py_with = arguments::initial_capacity)] initial_capacity: u64,
        #[pyo3(from_py_with = arguments::seed)] seed: u64,
    ) -> PyResult<Self> {
        Self::empty(Params::growing(error_rate, initial_capacity, seed)?)
    }

    /// A filter that finds a key for `seconds` after its last add, and forgets it within 1.25
    /// times that. `capacity` is the most distinct keys that are added in any `seconds`.
    #[classmethod]
    #[pyo3(signature = (capacity, error_rate, seconds=DEFAULT_WINDOW, seed=0))]
    #[pyo3(text_signature = "($cls, capacity, error_rate, seconds=60, seed=0)")]
    fn window(
        _class: &Bound<'_, PyType>,
        capacity: &Bound<'_, PyAny>,
        error_rate: f64,
        #[pyo3(from_py_with = arguments::required_duration)] seconds: Duration,
        #[pyo3(from_py_with = arguments::seed)] seed: u64,
    ) -> PyResult<Self> {
        Self::empty(Params::window(capacity, error_rate, seconds, seed)?)
    }

    /// An empty filter with the size and the bits of Redisson's `tryInit`.
    #[classmethod]
    #[pyo3(signature = (capacity, error_rate, *, codec, key_type))]
    fn redisson(
        _class: &Bound<'_, PyType>,
        capacity: &Bound<'_, PyAny>,
        error_rate: f64,
        codec: &str,
        key_type: &str,
    ) -> PyResult<Self> {
        Self::empty(Params::redisson(capacity, error_rate, codec, key_type)?)
    }

    /// An empty filter with the size and the bits of Guava's `BloomFilter.create`.
    #[classmethod]
    #[pyo3(signature = (capacity, error_rate, *, funnel))]
    fn guava(
        _class: &Bound<'_, PyType>,
        capacity: &Bound<'_, PyAny>,
        error_rate: f64,
        funnel: &str,
    ) -> PyResult<Self> {
        Self::empty(Params::guava(capacity, error_rate, funnel)?)
    }

    /// An empty filter with the size and the bits of the Spring `BloomFilterHelper` recipe.
    #[classmethod]
    #[pyo3(signature = (capacity, error_rate, *, funnel))]
    fn spring_recipe(
        _class: &Bound<'_, PyType>,
        capacity: &Bound<'_, PyAny>,
        error_rate: f64,
        funnel: &str,
    ) -> PyResult<Self> {
        Self::empty(Params::spring_recipe(capacity, error_rate, funnel)?)
    }

    /// Reads what Guava's `writeTo` wrote. It does not record the funnel, and a wrong one misses
    /// every key.
    #[classmethod]
    #[pyo3(signature = (data, *, funnel))]
    fn from_guava(
        _class: &Bound<'_, PyType>,
        data: &Bound<'_, PyAny>,
        funnel: &str,
    ) -> PyResult<Self> {
        let funnel = choice(funnel)?;
        Self::wrap(with_bytes(data, |data| bloomwire::BloomFilter::from_guava(data, funnel))?)
    }

    /// What Guava's `readFrom` reads, for a filter with Guava's scheme.
    fn to_guava<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        self.export(py, bloomwire::Params::guava_len, SharedFilter::to_guava_into)
    }

    /// Reads the `(iterator, data)` replies of `BF.SCANDUMP`, in order, with or without the last.
    #[classmethod]
    fn from_redisbloom(class: &Bound<'_, PyType>, chunks: &Bound<'_, PyAny>) -> PyResult<Self> {
        let chunks: Vec<_> =
            chunks.try_iter()?.map(|reply| dump_chunk(&reply?)).collect::<PyResult<_>>()?;
        Self::wrap(class.py().detach(|| bloomwire::BloomFilter::from_redisbloom(&chunks)))
    }

    fn __contains__(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
        keys::with_key(key, self.0.params(), |key| self.0.try_contains(key))
    }

    /// Adds every key of an iterable, a column or another filter, in the fastest way.
    ///
    /// If a key is refused or the iterable raises, the keys before that point have been added.
    #[pyo3(signature = (keys, /))]
    fn update(this: &Bound<'_, Self>, keys: &Bound<'_, PyAny>) -> PyResult<()> {
        match keys.cast::<Self>() {
            Ok(other) => this.get().__ior__(this.py(), other.get()),
            Err(_) => batch::run(this, Operation::Update, keys).map(drop),
        }
    }

    /// Adds each key in order, and says which were new. If it raises, no key has been added,
    /// unless the filter was refused memory to grow.
    ///
    /// A NumPy, Arrow, pandas or Polars column is answered in kind, and any other iterable with
    /// a list. A null answers null and is not added.
    #[pyo3(signature = (keys, /))]
    fn add_many<'py>(
        this: &Bound<'py, Self>,
        keys: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        batch::run(this, Operation::AddMany, keys)
    }

    /// `contains` for each key, in order, and several times as fast.
    ///
    /// A NumPy, Arrow, pandas or Polars column is answered in kind, and any other iterable with
    /// a list. A null answers null.
    #[pyo3(signature = (keys, /))]
    fn contains_many<'py>(
        this: &Bound<'py, Self>,
        keys: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        batch::run(this, Operation::ContainsMany, keys)
    }

    /// The SETBIT offsets of `key`, one for each of `params.hashes`.
    #[pyo3(signature = (key, /))]
    fn positions(&self, key: &Bound<'_, PyAny>) -> PyResult<Vec<u64>> {
        self.params().positions(key)
    }

    /// The filter's shape as of now, and the request it was sized for.
    #[getter]
    fn params(&self) -> Params {
        Params(*self.0.params())
    }

    /// Whether this is a mapping of a file, which cannot be changed.
    #[getter]
    fn read_only(&self) -> bool {
        self.0.is_read_only()
    }

    /// How full the filter is. This reads the whole bitmap.
    fn stats<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        stats_tuple(py, self.scan(py, || self.0.stats()))
    }

    /// The raw bitmap: what Redis holds after SETBIT at every position of every key.
    fn bitmap<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        self.export(py, |params| Ok(params.bitmap_len()), SharedFilter::bitmap_into)
    }

    /// A filter from a raw bitmap, such as Redis's GET of a key filled by SETBIT.
    ///
    /// Such a value ends at its last set bit, which `pad` accepts. A raw bitmap carries no
    /// parameters or checksum, so wrong ones or a cut-off value with `pad` lose keys unnoticed.
    #[classmethod]
    #[pyo3(signature = (data, params, pad=false))]
    fn from_bitmap(
        _class: &Bound<'_, PyType>,
        data: &Bound<'_, PyAny>,
        params: &Params,
        pad: bool,
    ) -> PyResult<Self> {
        Self::wrap(with_bytes(data, |data| {
            bloomwire::BloomFilter::from_bitmap(data, params.0, pad)
        })?)
    }

    /// The stored form, which `from_bytes` reads in any language.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        self.export(py, |params| Ok(params.stored_len()), SharedFilter::to_bytes_into)
    }

    /// Reads the stored form, and verifies its checksums.
    #[classmethod]
    fn from_bytes(_class: &Bound<'_, PyType>, data: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::wrap(with_bytes(data, bloomwire::BloomFilter::from_bytes)?)
    }

    /// Writes the stored form atomically: a reader or a crash sees the old file or the new one.
    fn save(&self, py: Python<'_>, path: &Bound<'_, PyAny>) -> PyResult<()> {
        let path = arguments::path(path)?;
        py.detach(|| self.0.save(path)).map_err(exception)
    }

    /// Reads a saved filter into memory, and verifies its checksums.
    #[classmethod]
    fn load(class: &Bound<'_, PyType>, path: &Bound<'_, PyAny>) -> PyResult<Self> {
        let path = arguments::path(path)?;
        Self::wrap(class.py().detach(|| bloomwire::BloomFilter::load(path)))
    }

    /// Maps a saved filter read-only, in constant time, and verifies only its trailer.
    ///
    /// Replace a mapped file by a rename, as `save` does, and never write over it in place.
    #[classmethod]
    fn mmap(class: &Bound<'_, PyType>, path: &Bound<'_, PyAny>) -> PyResult<Self> {
        let path = arguments::path(path)?;
        class.py().detach(|| bloomwire::BloomFilter::mmap(path)).map(Self).map_err(exception)
    }

    /// An independent, changeable copy in memory.
    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        Self::wrap(self.scan(py, || self.0.copy()))
    }

    /// Forgets every key.
    fn clear(&self, py: Python<'_>) -> PyResult<()> {
        self.scan(py, || self.0.clear()).map_err(exception)
    }

    /// A new filter with the keys of all, exactly as if they had been added to one.
    #[pyo3(signature = (*others))]
    fn union(&self, py: Python<'_>, others: Vec<Py<Self>>) -> PyResult<Self> {
        let result = self.copy(py)?;
        others.iter().try_for_each(|other| result.__ior__(py, other.get()))?;
        Ok(result)
    }

    /// A new filter that finds every key that all find. Its statistics overestimate them.
    #[pyo3(signature = (*others))]
    fn intersection(&self, py: Python<'_>, others: Vec<Py<Self>>) -> PyResult<Self> {
        let result = self.copy(py)?;
        others.iter().try_for_each(|other| result.__iand__(py, other.get()))?;
        Ok(result)
    }

    /// Whether `other` has every bit of this filter, and so finds every key that this one does.
    #[pyo3(signature = (other, /))]
    fn issubset(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.scan(py, || self.0.is_subset(&other.0)).map_err(exception)
    }

    /// Whether this filter has every bit of `other`.
    #[pyo3(signature = (other, /))]
    fn issuperset(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        other.issubset(py, self)
    }

    fn __or__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        Self::wrap(self.scan(py, || self.0.union(&other.0)))
    }

    fn __and__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        Self::wrap(self.scan(py, || self.0.intersection(&other.0)))
    }

    fn __ior__(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        self.scan(py, || self.0.union_with(&other.0)).map_err(exception)
    }

    fn __iand__(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        self.scan(py, || self.0.intersect_with(&other.0)).map_err(exception)
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> bool {
        self.scan(py, || self.0 == other.0)
    }

    fn __le__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.issubset(py, other)
    }

    fn __lt__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        Ok(self.issubset(py, other)? && !self.__eq__(py, other))
    }

    fn __bool__(&self, py: Python<'_>) -> bool {
        !self.scan(py, || self.0.is_empty())
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        self.copy(py)
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, py: Python<'_>, _memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.copy(py)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>().getattr("from_bytes")?, (self.to_bytes(py)?,)).into_pyobject(py)
    }

    fn __sizeof__(&self) -> u64 {
        let owned = if self.read_only() { 0 } else { self.0.params().bitmap_len() };
        size_of::<Self>() as u64 + owned
    }

    fn __repr__(&self) -> String {
        let params = self.0.params();
        let (capacity, error_rate) = (params.capacity(), params.error_rate());
        format!(
            "<BloomFilter capacity={capacity} error_rate={error_rate:?} {}{}>",
            self.params().describe(),
            if self.read_only() { " read-only" } else { "" }
        )
    }
}
