"""Finds out how a batch is to be read, and answers it in kind.

`import bloomwire` loads this, so it imports nothing slow.
"""

from __future__ import annotations

import sys
from itertools import chain

from bloomwire._keys import is_a, is_bytes_like
from bloomwire.errors import KeyTypeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from bloomwire._native import Call

    # Gives the answers in kind, once the call has them.
    _Answer = Callable[[], Any]

# NumPy's variable-width strings have no public layout, so they become objects, this many at once.
_OBJECTS_AT_ONCE = 4096


def read(call: Call, keys: Any) -> _Answer:
    if reader := column_reader(keys):
        return reader(call, keys)
    call.read_iterable(keys)
    return call.answer_list


def column_reader(keys: Any) -> Callable[[Call, Any], _Answer] | None:
    """What reads this column, or None for any other iterable. What is no batch is refused."""
    if is_a(keys, "numpy", "ndarray"):
        return _numpy
    if is_a(keys, "pandas", "Series", "Index"):
        return _pandas
    if is_a(keys, "pandas.api.extensions", "ExtensionArray"):
        return _pandas_array
    if is_a(keys, "polars", "Series"):
        return _polars
    if is_a(keys, "pandas", "DataFrame"):
        raise KeyTypeError("a table is not a batch of keys: pass one of its columns")
    if hasattr(keys, "__arrow_c_array__") or hasattr(keys, "__arrow_c_stream__"):
        return _arrow
    if isinstance(keys, (str, bytes)) or (is_bytes_like(keys) and not is_a(keys, "array", "array")):
        raise KeyTypeError(
            f"a batch is an iterable of keys, not a single {type(keys).__name__}: "
            "put it in a list, or use add or contains"
        )
    if not hasattr(keys, "__iter__") and not hasattr(keys, "__getitem__"):
        raise KeyTypeError(f"a batch is an iterable of keys, not {type(keys).__name__}")
    return None


def _arrow(call: Call, keys: Any) -> _Answer:
    call.read_arrow(keys)
    if is_a(keys, "pyarrow", "Array"):
        return lambda: sys.modules["pyarrow"].array(call.answer_arrow())
    if is_a(keys, "pyarrow", "ChunkedArray"):
        pa = sys.modules["pyarrow"]
        return lambda: pa.chunked_array([pa.array(call.answer_arrow())])
    return call.answer_arrow


def _polars(call: Call, keys: Any) -> _Answer:
    pl = sys.modules["polars"]
    if keys.dtype == pl.Object:
        raise KeyTypeError("a Polars column of objects cannot be read: pass its to_list()")
    call.read_arrow(keys)
    return lambda: pl.Series(call.answer_arrow()).alias(keys.name)


def _pandas_array(call: Call, keys: Any) -> _Answer:
    series = _pandas(call, sys.modules["pandas"].Series(keys, copy=False))
    return lambda: series().array


def _pandas(call: Call, keys: Any) -> _Answer:
    np, pd = sys.modules["numpy"], sys.modules["pandas"]
    if isinstance(keys, pd.MultiIndex):
        raise KeyTypeError("a MultiIndex is not a batch of keys: pass one of its levels")
    # Taken now, since another task may change the Series while Redis answers.
    values, name, index = keys.array, keys.name, getattr(keys, "index", None)

    def in_kind(found: Any, null: Any) -> Any:
        column = pd.arrays.BooleanArray(found, null) if null.any() else found
        return column if index is None else pd.Series(column, index=index, name=name, copy=False)

    def from_arrow(answers: Any) -> Any:
        return in_kind(answers.fill_null(False).to_numpy(), answers.is_null().to_numpy())

    if isinstance(values, pd.arrays.ArrowExtensionArray):
        arrow = _arrow(call, values.__arrow_array__())
        return lambda: from_arrow(arrow())
    # A float column is refused even if its NaNs are nulls, since it may have rounded its ids.
    null = np.array(values.isna())
    vector = _numpy_vector(call, np.asarray(values[~null] if null.any() else values))
    return lambda: in_kind(_scatter(vector(), null), null)


def _numpy(call: Call, keys: Any) -> _Answer:
    np = sys.modules["numpy"]
    if keys.ndim == 0:
        raise KeyTypeError("a batch is an iterable of keys, not a 0-dimensional array")
    vector = np.asarray(keys).reshape(-1)
    null = _numpy_nulls(keys, vector)
    found = _numpy_vector(call, vector if null is None else vector[~null])
    if null is None:
        return lambda: found().reshape(keys.shape)
    return lambda: np.ma.MaskedArray(_scatter(found(), null), mask=null).reshape(keys.shape)


def _numpy_nulls(keys: Any, vector: Any) -> Any:
    """Which items of `vector` are null, or None if this kind of array has no nulls."""
    np = sys.modules["numpy"]
    null = None
    if is_a(keys, "numpy.ma", "MaskedArray"):
        null = np.ma.getmaskarray(keys).flatten()
    if not isinstance(getattr(vector.dtype, "na_object", ""), str):
        missing = np.isnan(vector.astype(np.dtypes.StringDType(na_object=np.nan)))
        null = missing if null is None else null | missing
    return null


def _numpy_vector(call: Call, keys: Any) -> _Answer:
    np = sys.modules["numpy"]
    kind = keys.dtype.kind
    # An empty array is of floats unless its maker says otherwise.
    if kind in "OT" or keys.size == 0:
        starts = range(0, keys.size, _OBJECTS_AT_ONCE)
        pieces = (keys[start : start + _OBJECTS_AT_ONCE].tolist() for start in starts)
        call.read_iterable(chain.from_iterable(pieces))
    elif kind in "iuSU":
        call.read_numpy(np.require(keys, keys.dtype.newbyteorder("="), "A"), kind)
    else:
        raise KeyTypeError(f"a column of keys holds text, bytes or integers, not {keys.dtype}")
    return lambda: np.frombuffer(call.answer_bytes(), bool)


def _scatter(found: Any, null: Any) -> Any:
    """Puts the answers at the rows that are not null."""
    if len(found) == len(null):
        return found
    spread = sys.modules["numpy"].zeros(len(null), bool)
    spread[~null] = found
    return spread
