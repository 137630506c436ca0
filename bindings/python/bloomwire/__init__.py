"""A fast Bloom filter whose bytes are a Redis bitmap, the same in every language."""

from bloomwire._native import ArrowAnswers, BloomFilter, Params, max_threads, set_max_threads
from bloomwire._native import __version__ as __version__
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

# The rest is loaded at its first use: with `typing`, it takes many times as long as the filter.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from bloomwire._guard import Claim, Guard
    from bloomwire._guard_base import ClaimStatus
    from bloomwire._redis_filter import RedisFilter
    from bloomwire._schemes import Codec, Funnel, KeyType, Kind, Scheme
    from bloomwire._stats import Stats
else:
    _LOADED_LATER = {
        "_guard": ["Claim", "Guard"],
        "_guard_base": ["ClaimStatus"],
        "_redis_filter": ["RedisFilter"],
        "_schemes": ["Codec", "Funnel", "KeyType", "Kind", "Scheme"],
        "_stats": ["Stats"],
    }

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for module, names in _LOADED_LATER.items():
            if name in names:
                globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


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
