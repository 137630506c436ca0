"""A fast Bloom filter whose bytes are a Redis bitmap, the same in every language."""

from bloomwire._guard import Claim, Guard
from bloomwire._guard_base import ClaimStatus
from bloomwire._native import ArrowAnswers, BloomFilter, Params, max_threads, set_max_threads
from bloomwire._native import __version__ as __version__
from bloomwire._redis_filter import RedisFilter
from bloomwire._schemes import Codec, Funnel, KeyType, Kind, Scheme
from bloomwire._stats import Stats
from bloomwire.errors import (
    BloomwireError,
    ClaimLostError,
    FileError,
    FilterBusyError,
    FilterMissingError,
    FilterReplacedError,
    ForeignValueError,
    FormatError,
    IncompatibleError,
    InvalidArgumentError,
    KeyTypeError,
    OutOfMemoryError,
    ReadOnlyError,
    RedisDeniedError,
    RedisFailedError,
    RedisFilterError,
    RedisFullError,
    RedisReplicaError,
    UnsupportedError,
)

__all__ = [
    "ArrowAnswers",
    "BloomFilter",
    "BloomwireError",
    "Claim",
    "ClaimLostError",
    "ClaimStatus",
    "Codec",
    "FileError",
    "FilterBusyError",
    "FilterMissingError",
    "FilterReplacedError",
    "ForeignValueError",
    "FormatError",
    "Funnel",
    "Guard",
    "IncompatibleError",
    "InvalidArgumentError",
    "KeyType",
    "KeyTypeError",
    "Kind",
    "OutOfMemoryError",
    "Params",
    "ReadOnlyError",
    "RedisDeniedError",
    "RedisFailedError",
    "RedisFilter",
    "RedisFilterError",
    "RedisFullError",
    "RedisReplicaError",
    "Scheme",
    "Stats",
    "UnsupportedError",
    "max_threads",
    "set_max_threads",
]
