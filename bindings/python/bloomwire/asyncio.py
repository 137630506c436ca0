"""Filters in Redis and the guard, through the clients of `redis.asyncio`."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterable, Awaitable, Iterable
from typing import TYPE_CHECKING, Any, NoReturn, overload

from bloomwire._clients import Client
from bloomwire._conversation import Source, converse
from bloomwire._guard_base import ClaimBase, GuardBase
from bloomwire._handle import Handle, encode, members
from bloomwire._native import BloomFilter, CoreGuard, Params, Remote
from bloomwire._schemes import Codec, Funnel, KeyType
from bloomwire._stats import Stats

if TYPE_CHECKING:
    from typing_extensions import Buffer, Self

    from bloomwire._native import _Column, _Key, _Parts, _Time, _Whole

__all__ = ["Claim", "Guard", "RedisFilter"]


class _AsyncClient(Client):
    package = "redis.asyncio"
    is_async = True

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def start(self, source: Source) -> Any:
        keys = source()
        # Some database cursors are both, and awaiting them does not give the rows.
        waits = isinstance(keys, Awaitable) and not isinstance(keys, AsyncIterable)
        return await keys if waits else keys


class RedisFilter(Handle):
    """`bloomwire.RedisFilter`, with each call that reaches Redis to be awaited.

    The client is a `redis.asyncio.Redis` or a `redis.asyncio.RedisCluster`. A source may also be
    a coroutine function, or give an async iterable.
    """

    _adapter = _AsyncClient

    @classmethod
    async def create(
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
        params = Params.plan(capacity, error_rate, seed, shards)
        return await cls._create(client, name, params, ttl, lease, source)

    @classmethod
    async def create_growing(
        cls,
        client: Any,
        name: str | bytes,
        error_rate: float = 0.001,
        initial_capacity: _Whole = 4096,
        ttl: _Time | None = None,
        seed: int = 0,
        source: Source | None = None,
    ) -> Self:
        params = Params.growing(error_rate, initial_capacity, seed)
        return await cls._create(client, name, params, ttl, None, source)

    @classmethod
    async def create_window(
        cls,
        client: Any,
        name: str | bytes,
        capacity: _Whole,
        error_rate: float,
        seconds: _Time = 60,
        ttl: _Time | None = None,
        seed: int = 0,
    ) -> Self:
        params = Params.window(capacity, error_rate, seconds, seed)
        return await cls._create(client, name, params, ttl, None, None)

    @classmethod
    async def open(cls, client: Any, name: str | bytes) -> Self:
        return await cls._attach(client, name, Remote.open(encode(name)))

    @classmethod
    async def open_redisson(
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
        known = members(known_member, known_members)
        start = Remote.open_redisson(encode(name), codec, key_type, known, allow_empty)
        return await cls._attach(client, name, start)

    @classmethod
    async def create_redisson(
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
        params = Params.redisson(capacity, error_rate, codec=codec, key_type=key_type)
        start = Remote.create_redisson(encode(name), params, ttl, allow_empty)
        return await cls._attach(client, name, start)

    @classmethod
    async def open_spring_recipe(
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
        known = members(known_member, known_members)
        start = Remote.open_spring_recipe(
            encode(name), capacity, error_rate, funnel, known, allow_empty
        )
        return await cls._attach(client, name, start)

    @classmethod
    async def publish(
        cls, client: Any, name: str | bytes, filter: BloomFilter, ttl: _Time | None = None
    ) -> Self:
        return await cls._attach(client, name, Remote.publish(encode(name), filter, ttl))

    async def add(self, key: _Key, /) -> bool:
        return await converse(self._client, self._remote.add(key))

    async def contains(self, key: _Key, /) -> bool:
        return await converse(self._client, self._remote.contains(key))

    def __contains__(self, key: object, /) -> NoReturn:
        raise TypeError("`in` cannot wait for Redis: use `await filter.contains(key)`")

    async def update(self, keys: Iterable[_Key] | _Column | BloomFilter, /) -> None:
        await self._update(keys)

    @overload
    async def add_many(self, keys: _Column, /) -> Any: ...
    @overload
    async def add_many(self, keys: Iterable[_Key], /) -> list[bool]: ...
    async def add_many(self, keys: Any, /) -> Any:
        return await self._answer(keys, adds=True)

    @overload
    async def contains_many(self, keys: _Column, /) -> Any: ...
    @overload
    async def contains_many(self, keys: Iterable[_Key], /) -> list[bool]: ...
    async def contains_many(self, keys: Any, /) -> Any:
        return await self._answer(keys, adds=False)

    async def merge(self, filter: BloomFilter, /) -> None:
        await converse(self._client, self._remote.merge(filter))

    async def rebuild(
        self,
        source: Source,
        capacity: _Whole | None = None,
        error_rate: float | None = None,
        *,
        lease: _Time | None = None,
    ) -> None:
        await self._rebuild(source, capacity, error_rate, lease)

    async def snapshot(self) -> BloomFilter:
        return await converse(self._client, self._remote.snapshot())

    async def stats(self) -> Stats:
        return await converse(self._client, self._remote.stats())

    async def ttl(self) -> float | None:
        return await converse(self._client, self._remote.ttl())

    async def expire(self, seconds: _Time | None) -> None:
        await converse(self._client, self._remote.expire(seconds))

    async def delete(self) -> None:
        await converse(self._client, self._remote.delete())


class Guard(GuardBase):
    """`bloomwire.Guard`, with `first` and `claim` to be awaited, on a local guard too.

    The client is a `redis.asyncio.Redis` or a `redis.asyncio.RedisCluster`.
    """

    _adapter = _AsyncClient

    async def first(self, key: _Parts, ttl: _Time = CoreGuard.WINDOW) -> bool:
        return await converse(self._client, self._core.first(key, ttl))

    async def claim(
        self, key: _Parts, fingerprint: _Parts | None = None, lease: _Time = CoreGuard.LEASE
    ) -> Claim:
        return Claim(self, *await converse(self._client, self._core.claim(key, fingerprint, lease)))


class Claim(ClaimBase):
    """`bloomwire.Claim`, with calls to be awaited: `async with await guard.claim(key) as claim`."""

    async def extend(self, lease: _Time = CoreGuard.LEASE) -> None:
        await self._extend(lease)

    async def complete(self, result: str | Buffer = b"", ttl: _Time = CoreGuard.KEEP) -> None:
        await self._complete(result, ttl)

    async def release(self) -> None:
        await self._release()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        await self._leave(error)
