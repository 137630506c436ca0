"""Finds out how a batch is to be read, and answers it in kind.

A library is looked up in `sys.modules`: unless the caller has imported it, the batch is not its.
"""

import sys
from array import array
from collections.abc import Iterable
from itertools import chain
from typing import Any

from bloomwire._keys import is_bytes_like
from bloomwire._native import Call
from bloomwire.errors import KeyTypeError

# NumPy's variable-width strings have no public layout, so they become objects, this many at once.
_OBJECTS_AT_ONCE = 4096


def answer(call: Call, keys: Any) -> Any:
    if _is(keys, "numpy", "ndarray"):
        return _numpy(call, keys)
    if _is(keys, "pandas", "Series", "Index"):
        return _pandas(call, keys)
    if _is(keys, "pandas.api.extensions", "ExtensionArray"):
        answers = _pandas(call, sys.modules["pandas"].Series(keys, copy=False))
        return answers.array if call.wants_answers else None
    if _is(keys, "polars", "Series"):
        return _polars(call, keys)
    if _is(keys, "pandas", "DataFrame"):
        raise KeyTypeError("a table is not a batch of keys: pass one of its columns")
    if hasattr(keys, "__arrow_c_array__") or hasattr(keys, "__arrow_c_stream__"):
        return _arrow(call, keys)
    if isinstance(keys, (str, bytes)) or (is_bytes_like(keys) and not isinstance(keys, array)):
        raise KeyTypeError(
            f"a batch is an iterable of keys, not a single {type(keys).__name__}: "
            "put it in a list, or use add or contains"
        )
    if not isinstance(keys, Iterable) and not hasattr(keys, "__getitem__"):
        raise KeyTypeError(f"a batch is an iterable of keys, not {type(keys).__name__}")
    return call.on_iterable(keys)


def _is(value: object, module: str, *classes: str) -> bool:
    library = sys.modules.get(module)
    return library is not None and any(
        isinstance(value, getattr(library, name, ())) for name in classes
    )


def _arrow(call: Call, keys: Any) -> Any:
    answers = call.on_arrow(keys)
    if call.wants_answers and _is(keys, "pyarrow", "Array", "ChunkedArray"):
        pa = sys.modules["pyarrow"]
        whole = pa.array(answers)
        return whole if isinstance(keys, pa.Array) else pa.chunked_array([whole])
    return answers


def _polars(call: Call, keys: Any) -> Any:
    pl = sys.modules["polars"]
    if keys.dtype == pl.Object:
        raise KeyTypeError("a Polars column of objects cannot be read: pass its to_list()")
    answers = call.on_arrow(keys)
    return pl.Series(answers).alias(keys.name) if call.wants_answers else None


def _pandas(call: Call, keys: Any) -> Any:
    np, pd = sys.modules["numpy"], sys.modules["pandas"]
    if isinstance(keys, pd.MultiIndex):
        raise KeyTypeError("a MultiIndex is not a batch of keys: pass one of its levels")
    values = keys.array
    if isinstance(values, pd.arrays.ArrowExtensionArray):
        answers = _arrow(call, values.__arrow_array__())
        if not call.wants_answers:
            return None
        null = answers.is_null().to_numpy()
        found = answers.fill_null(False).to_numpy()
    else:
        # A float column is refused even if its NaNs are nulls, since it may have rounded its ids.
        null = np.asarray(values.isna())
        present = np.asarray(values[~null] if null.any() else values)
        found = _numpy_vector(call, present)
        if not call.wants_answers:
            return None
        found = _scatter(found, null)
    column = pd.arrays.BooleanArray(found, null) if null.any() else found
    if isinstance(keys, pd.Index):
        return column
    return pd.Series(column, index=keys.index, name=keys.name, copy=False)


def _numpy(call: Call, keys: Any) -> Any:
    np = sys.modules["numpy"]
    if keys.ndim == 0:
        raise KeyTypeError("a batch is an iterable of keys, not a 0-dimensional array")
    vector = np.asarray(keys).reshape(-1)
    null = _numpy_nulls(keys, vector)
    found = _numpy_vector(call, vector if null is None else vector[~null])
    if not call.wants_answers:
        return None
    if null is None:
        return found.reshape(keys.shape)
    return np.ma.MaskedArray(_scatter(found, null), mask=null).reshape(keys.shape)


def _numpy_nulls(keys: Any, vector: Any) -> Any:
    """Which items of `vector` are null, or None if this kind of array has no nulls."""
    np = sys.modules["numpy"]
    null = None
    if _is(keys, "numpy.ma", "MaskedArray"):
        null = np.ma.getmaskarray(keys).flatten()
    if not isinstance(getattr(vector.dtype, "na_object", ""), str):
        missing = np.isnan(vector.astype(np.dtypes.StringDType(na_object=np.nan)))
        null = missing if null is None else null | missing
    return null


def _numpy_vector(call: Call, keys: Any) -> Any:
    np = sys.modules["numpy"]
    kind = keys.dtype.kind
    # An empty array is of floats unless its maker says otherwise.
    if kind in "OT" or keys.size == 0:
        starts = range(0, keys.size, _OBJECTS_AT_ONCE)
        pieces = (keys[start : start + _OBJECTS_AT_ONCE].tolist() for start in starts)
        return np.frombuffer(bytearray(call.on_iterable(chain.from_iterable(pieces))), bool)
    if kind not in "iuSU":
        raise KeyTypeError(f"a column of keys holds text, bytes or integers, not {keys.dtype}")
    readable = np.require(keys, keys.dtype.newbyteorder("="), "A")
    return np.frombuffer(call.on_numpy(readable, kind), bool)


def _scatter(found: Any, null: Any) -> Any:
    """Puts the answers at the rows that are not null."""
    if len(found) == len(null):
        return found
    spread = sys.modules["numpy"].zeros(len(null), bool)
    spread[~null] = found
    return spread
