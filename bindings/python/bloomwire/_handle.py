"""What the synchronous and the asyncio `RedisFilter` have in common."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from bloomwire._clients import Client
from bloomwire._columns import column_reader, read
from bloomwire._conversation import Source, converse
from bloomwire._native import BloomFilter, Operation, Params, Remote
from bloomwire.errors import InvalidArgumentError

if TYPE_CHECKING:
    from typing_extensions import Self

    from bloomwire._native import _Key, _Time, _Whole


class Handle:
    _adapter: ClassVar[type[Client]]
    _client: Client
    _name: str | bytes
    _remote: Remote

    def __init__(self) -> None:
        raise TypeError("a RedisFilter comes from RedisFilter.create, open or publish")

    @property
    def name(self) -> str | bytes:
        """The name that it was opened by."""
        return self._name

    @property
    def params(self) -> Params:
        """The parameters as last seen, which growth, a rebuild or a publish can change."""
        return self._remote.params

    def positions(self, key: _Key, /) -> list[int]:
        """The offsets of `key` in the whole bitmap. With one shard, GETBIT takes them as is."""
        return self.params.positions(key)

    def __repr__(self) -> str:
        return f"<RedisFilter {self._name!r} {self.params}>"

    @classmethod
    async def _attach(
        cls, client: Any, name: str | bytes, start: Operation[Remote], source: Source | None = None
    ) -> Self:
        self = cls.__new__(cls)
        self._client, self._name = cls._adapter(client), name
        self._remote = await converse(self._client, start, source)
        return self

    @classmethod
    async def _create(
        cls,
        client: Any,
        name: str | bytes,
        params: Params,
        ttl: _Time | None,
        lease: _Time | None,
        source: Source | None,
    ) -> Self:
        if source is not None:
            _require_callable(source)
        create = Remote.create(encode(name), params, ttl, lease, source is not None)
        return await cls._attach(client, name, create, source)

    async def _rebuild(
        self, source: Source, capacity: _Whole | None, error_rate: float | None, lease: _Time | None
    ) -> None:
        _require_callable(source)
        await converse(self._client, self._remote.rebuild(capacity, error_rate, lease), source)

    async def _update(self, keys: Any) -> None:
        if isinstance(keys, BloomFilter):
            return await converse(self._client, self._remote.merge(keys))
        call = self._remote.call(adds=True, wants_answers=False)
        read(call, keys)
        await converse(self._client, self._remote.send(call))

    async def _answer(self, keys: Any, adds: bool) -> Any:
        call = self._remote.call(adds, wants_answers=True)
        answer = read(call, keys)
        await converse(self._client, self._remote.send(call))
        return answer()


def encode(name: str | bytes) -> bytes:
    return name.encode() if isinstance(name, str) else name


def members(one: _Key | None, several: Iterable[_Key]) -> list[_Key]:
    """The known members together."""
    column_reader(several)  # Refuses a single string.
    return [*several] if one is None else [one, *several]


def _require_callable(source: Source) -> None:
    if not callable(source):
        raise InvalidArgumentError(
            f"a source is a callable that gives the keys, not {type(source).__name__}: "
            "it must not read them until it is called, or keys added meanwhile would be lost"
        )
