"""A fast Bloom filter whose bytes are a Redis bitmap, the same in every language."""

from bloomwire._native import ArrowAnswers, BloomFilter, Params, max_threads, set_max_threads
from bloomwire._native import __version__ as __version__
from bloomwire._stats import Stats
from bloomwire.errors import (
    BloomwireError,
    FileError,
    FormatError,
    IncompatibleError,
    InvalidArgumentError,
    KeyTypeError,
    OutOfMemoryError,
    ReadOnlyError,
    UnsupportedError,
)

__all__ = [
    "ArrowAnswers",
    "BloomFilter",
    "BloomwireError",
    "FileError",
    "FormatError",
    "IncompatibleError",
    "InvalidArgumentError",
    "KeyTypeError",
    "OutOfMemoryError",
    "Params",
    "ReadOnlyError",
    "Stats",
    "UnsupportedError",
    "max_threads",
    "set_max_threads",
]
