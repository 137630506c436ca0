"""The guard, through a synchronous client or in this process."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bloomwire._clients import Client
from bloomwire._conversation import converse, finish
from bloomwire._guard_base import ClaimBase, GuardBase
from bloomwire._native import CoreGuard

if TYPE_CHECKING:
    from typing_extensions import Buffer, Self

    from bloomwire._native import _Parts, _Time


class Guard(GuardBase):
    """Makes a repeated request take effect once. Unlike a filter, it is exact.

    The client is a `redis.Redis` or a `redis.RedisCluster`. A key or a fingerprint is a `str`,
    bytes or an `int`, or a tuple or list of them. Threads may share a guard.
    """

    _adapter = Client

    def first(self, key: _Parts, ttl: _Time = CoreGuard.WINDOW) -> bool:
        """True for exactly one caller, and False for the others until `ttl` has passed."""
        return finish(converse(self._client, self._core.first(key, ttl)))

    def claim(
        self, key: _Parts, fingerprint: _Parts | None = None, lease: _Time = CoreGuard.LEASE
    ) -> Claim:
        """Tries to own `key` for `lease`. A repeat with another `fingerprint` is a conflict."""
        found = finish(converse(self._client, self._core.claim(key, fingerprint, lease)))
        return Claim(self, *found)


class Claim(ClaimBase):
    """What `Guard.claim` found. Its calls raise `ClaimLostError` unless it still owns the key.

    Leaving a `with` block releases it, if it was acquired and has not been ended.
    """

    def extend(self, lease: _Time = CoreGuard.LEASE) -> None:
        """Makes the lease end `lease` from now."""
        finish(self._extend(lease))

    def complete(self, result: str | Buffer = b"", ttl: _Time = CoreGuard.KEEP) -> None:
        """Ends the claim, and gives `result` to those who claim the key within `ttl`."""
        finish(self._complete(result, ttl))

    def release(self) -> None:
        """Ends the claim, so that the next caller acquires the key."""
        finish(self._release())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        finish(self._leave(error))
