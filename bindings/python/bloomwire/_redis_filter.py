"""Filters in Redis, through a synchronous client."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, overload

from bloomwire._clients import Client
from bloomwire._conversation import Source, converse, finish
from bloomwire._handle import Handle, encode, members
from bloomwire._native import BloomFilter, Params, Remote
from bloomwire._schemes import Codec, Funnel, KeyType
from bloomwire._stats import Stats

if TYPE_CHECKING:
    from typing_extensions import Self

    from bloomwire._native import _Column, _Key, _Time, _Whole


class RedisFilter(Handle):
    """A filter that lives in Redis, which services in every language can share.

    The client is a `redis.Redis` or a `redis.RedisCluster`. Threads may share a handle. A fault
    raises a `RedisFilterError`, and never reads as "absent".
    """

    _adapter = Client

    @classmethod
    def create(
        cls,
        client: Any,
        name: str | bytes,
        capacity: _Whole,
        error_rate: float = 0.001,
        ttl: _Time | None = None,
        shards: int | None = None,
        source: Source | None = None,
        *,
        seed: int = 0,
        lease: _Time | None = None,
    ) -> Self:
        """Makes the filter, or opens the one that `name` has, whatever its parameters.

        A new one is filled from `source()` before anyone can see it. Of callers that race, one
        does that and the others wait.
        """
        params = Params.plan(capacity, error_rate, seed, shards)
        return finish(cls._create(client, name, params, ttl, lease, source))

    @classmethod
    def create_growing(
        cls,
        client: Any,
        name: str | bytes,
        error_rate: float = 0.001,
        initial_capacity: _Whole = 4096,
        ttl: _Time | None = None,
        seed: int = 0,
        source: Source | None = None,
    ) -> Self:
        """Makes a filter that adds layers as it fills, or opens the one that `name` has.

        A new one is filled from `source()` before anyone can see it. Callers that race may each
        read their source.
        """
        params = Params.growing(error_rate, initial_capacity, seed)
        return finish(cls._create(client, name, params, ttl, None, source))

    @classmethod
    def create_window(
        cls,
        client: Any,
        name: str | bytes,
        capacity: _Whole,
        error_rate: float,
        seconds: _Time = 60,
        ttl: _Time | None = None,
        seed: int = 0,
    ) -> Self:
        """Makes a window on the server's clock, or opens the one of that length that `name` has."""
        params = Params.window(capacity, error_rate, seconds, seed)
        return finish(cls._create(client, name, params, ttl, None, None))

    @classmethod
    def open(cls, client: Any, name: str | bytes) -> Self:
        """Opens the filter called `name`, be it fixed, growing or a window."""
        return finish(cls._attach(client, name, Remote.open(encode(name))))

    @classmethod
    def open_redisson(
        cls,
        client: Any,
        name: str | bytes,
        *,
        codec: Codec | None = None,
        key_type: KeyType | None = None,
        known_member: _Key | None = None,
        known_members: Iterable[_Key] = (),
        allow_empty: bool = False,
    ) -> Self:
        """Opens Redisson's `RBloomFilter` called `name`.

        Redis records neither the codec nor the key type, so name both, or give keys that were
        added. A filter with no bitmap is new or evicted, and opens only with `allow_empty`.
        """
        known = members(known_member, known_members)
        start = Remote.open_redisson(encode(name), codec, key_type, known, allow_empty)
        return finish(cls._attach(client, name, start))

    @classmethod
    def create_redisson(
        cls,
        client: Any,
        name: str | bytes,
        capacity: _Whole,
        error_rate: float,
        *,
        codec: Codec,
        key_type: KeyType,
        ttl: _Time | None = None,
        allow_empty: bool = False,
    ) -> Self:
        """Redisson's `tryInit`. A filter that is there is opened as by `open_redisson`."""
        params = Params.redisson(capacity, error_rate, codec=codec, key_type=key_type)
        start = Remote.create_redisson(encode(name), params, ttl, allow_empty)
        return finish(cls._attach(client, name, start))

    @classmethod
    def open_spring_recipe(
        cls,
        client: Any,
        name: str | bytes,
        capacity: _Whole,
        error_rate: float,
        *,
        funnel: Funnel | None = None,
        known_member: _Key | None = None,
        known_members: Iterable[_Key] = (),
        allow_empty: bool = False,
    ) -> Self:
        """Opens the bitmap of a Spring `BloomFilterHelper` that was made with these numbers.

        Name the funnel, or give keys that were added, which also confirm the numbers.
        """
        known = members(known_member, known_members)
        start = Remote.open_spring_recipe(
            encode(name), capacity, error_rate, funnel, known, allow_empty
        )
        return finish(cls._attach(client, name, start))

    @classmethod
    def publish(
        cls, client: Any, name: str | bytes, filter: BloomFilter, ttl: _Time | None = None
    ) -> Self:
        """Makes `filter` the contents of `name`, which may be new. Open handles follow."""
        return finish(cls._attach(client, name, Remote.publish(encode(name), filter, ttl)))

    def add(self, key: _Key, /) -> bool:
        """Adds `key`, and says whether it is new."""
        return finish(converse(self._client, self._remote.add(key)))

    def contains(self, key: _Key, /) -> bool:
        """False if `key` was never added; True if it was, or on a false positive."""
        return finish(converse(self._client, self._remote.contains(key)))

    def __contains__(self, key: _Key, /) -> bool:
        return self.contains(key)

    def update(self, keys: Iterable[_Key] | _Column | BloomFilter, /) -> None:
        """Adds every key of an iterable, a column or a filter in memory, in the fastest way."""
        finish(self._update(keys))

    @overload
    def add_many(self, keys: _Column, /) -> Any: ...
    @overload
    def add_many(self, keys: Iterable[_Key], /) -> list[bool]: ...
    def add_many(self, keys: Any, /) -> Any:
        """Adds each key in order, and says which were new. A column is answered in kind."""
        return finish(self._answer(keys, adds=True))

    @overload
    def contains_many(self, keys: _Column, /) -> Any: ...
    @overload
    def contains_many(self, keys: Iterable[_Key], /) -> list[bool]: ...
    def contains_many(self, keys: Any, /) -> Any:
        """`contains` for each key, in order. A column is answered in kind."""
        return finish(self._answer(keys, adds=False))

    def merge(self, filter: BloomFilter, /) -> None:
        """Adds all the keys of `filter`, which must have the same shape."""
        finish(converse(self._client, self._remote.merge(filter)))

    def rebuild(
        self,
        source: Source,
        capacity: _Whole | None = None,
        error_rate: float | None = None,
        *,
        lease: _Time | None = None,
    ) -> None:
        """Replaces the contents by the keys of `source()` and those that anyone adds meanwhile.

        If the source raises, the filter is left as it was. None keeps the capacity or the rate.
        """
        finish(self._rebuild(source, capacity, error_rate, lease))

    def snapshot(self) -> BloomFilter:
        """A copy in memory, with at least every key that was added before the call."""
        return finish(converse(self._client, self._remote.snapshot()))

    def stats(self) -> Stats:
        """How full the filter is. The server counts the bits."""
        return finish(converse(self._client, self._remote.stats()))

    def ttl(self) -> float | None:
        """The seconds until the filter expires, if it does."""
        return finish(converse(self._client, self._remote.ttl()))

    def expire(self, seconds: _Time | None) -> None:
        """Makes the filter expire after this long, or with None never."""
        finish(converse(self._client, self._remote.expire(seconds)))

    def delete(self) -> None:
        """Deletes the filter, and no other that has taken its name."""
        finish(converse(self._client, self._remote.delete()))
