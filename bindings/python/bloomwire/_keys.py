"""Keys that the native module does not read by itself."""

import operator
from numbers import Integral
from typing import Any

from bloomwire.errors import KeyTypeError


def plain(key: Any) -> bytes | int:
    """The same key as an exact `bytes` or `int`."""
    try:
        if isinstance(key, Integral) and not isinstance(key, bool):
            return operator.index(key)
        if is_bytes_like(key):
            return memoryview(key).tobytes()
    except TypeError:
        pass
    raise KeyTypeError(f"a key is a str, bytes or an int, not {type(key).__name__}")


def is_bytes_like(value: Any) -> bool:
    """Whether `value` is a string of bytes. Arrays of numbers have buffers too, and are not."""
    if hasattr(type(value), "__array_interface__"):
        return False
    try:
        with memoryview(value) as view:
            return view.ndim == 1 and view.format.lstrip("@=<>!") in ("B", "b", "c")
    except TypeError:
        return False
