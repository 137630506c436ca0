"""Bloomwire's exceptions. Where a caller would expect a built-in one, each is that too."""

import errno
import os


class BloomwireError(Exception):
    """The base of all Bloomwire's exceptions. A failed call never stands for "absent"."""


class InvalidArgumentError(BloomwireError, ValueError):
    """An argument is out of range, or is a key that a foreign scheme cannot take."""


class KeyTypeError(BloomwireError, TypeError):
    """A value is not a key, or not a batch of keys."""


class OutOfMemoryError(BloomwireError, MemoryError):
    """The system refused the memory."""


class IncompatibleError(BloomwireError, ValueError):
    """Two filters place keys differently, so they cannot be combined."""


class FormatError(BloomwireError, ValueError):
    """The data is not a whole, undamaged filter."""


class UnsupportedError(BloomwireError, ValueError):
    """The data is a filter that this build cannot read, or the filter has no such call."""


class ReadOnlyError(BloomwireError, TypeError):
    """The filter is a mapping of a file, and cannot be changed."""


class FileError(BloomwireError, OSError):
    """A file could not be read or written. It has `errno` and `filename`."""


class ClaimLostError(BloomwireError):
    """A guard's claim was never acquired, or has been ended, or its lease ran out."""


class RedisFilterError(BloomwireError):
    """A Redis filter's or a guard's call failed. Any exception of the client is its `__cause__`."""


class FilterMissingError(RedisFilterError):
    """The filter, or a shard of it, was never created, or expired, or was deleted or evicted."""


class FilterReplacedError(RedisFilterError):
    """The name now holds another filter than the one that was opened, or an older state of it."""


class ForeignValueError(RedisFilterError):
    """The key holds something that is not this filter, and was left alone."""


class FilterBusyError(RedisFilterError):
    """A rebuild or publish is in the way, or was cut short. Trying again later may work."""


class RedisFullError(RedisFilterError):
    """The server is out of memory, or a local guard is at its limit."""


class RedisReplicaError(RedisFilterError):
    """The server is a read-only replica."""


class RedisDeniedError(RedisFilterError):
    """The server denies a script, command or key that the filter needs."""


class RedisFailedError(RedisFilterError):
    """The client, the connection or the server failed in another way."""


class _FileNotFoundError(FileError, FileNotFoundError):
    pass


class _PermissionError(FileError, PermissionError):
    pass


class _IsADirectoryError(FileError, IsADirectoryError):
    pass


class _NotADirectoryError(FileError, NotADirectoryError):
    pass


def _file_error(code: int | None, errno_name: str, cause: str, path: str) -> FileError:
    # On Windows the system's code is not an errno.
    if code is None or os.name == "nt":
        code = getattr(errno, errno_name)
    else:
        cause = os.strerror(code)
    usual = type(OSError(code, cause))
    matching = (ours for ours in FileError.__subclasses__() if ours.__bases__[-1] is usual)
    return next(matching, FileError)(code, cause, path)
