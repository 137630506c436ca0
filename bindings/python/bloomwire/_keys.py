"""Keys that the native module does not read by itself.

`import bloomwire` loads this, so it imports nothing slow.
"""

from __future__ import annotations

import sys

from bloomwire.errors import KeyTypeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def plain(key: Any) -> bytes | int:
    """The same key as an exact `bytes` or `int`."""
    try:
        is_integer = isinstance(key, int) or is_a(key, "numbers", "Integral")
        if is_integer and not isinstance(key, bool):
            return int(key.__index__())
        if is_bytes_like(key):
            return memoryview(key).tobytes()
    except (AttributeError, TypeError):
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


def is_a(value: object, module: str, *classes: str) -> bool:
    """Imports nothing: unless the caller has imported `module`, the value is not its."""
    library = sys.modules.get(module)
    return library is not None and any(
        isinstance(value, getattr(library, name, ())) for name in classes
    )
