"""What the synchronous and the asyncio `Guard` and `Claim` have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Literal, NoReturn

from bloomwire._clients import Client
from bloomwire._conversation import converse
from bloomwire._handle import encode
from bloomwire._keys import is_bytes_like
from bloomwire._native import CoreGuard, Operation, Ticket
from bloomwire.errors import BloomwireError, ClaimLostError

if TYPE_CHECKING:
    from typing_extensions import Buffer, Self

    from bloomwire._native import _Time, _Whole

ClaimStatus = Literal["acquired", "in_progress", "done", "conflict"]


class GuardBase:
    _adapter: ClassVar[type[Client]]

    def __init__(self, client: Any, namespace: str | bytes = CoreGuard.NAMESPACE) -> None:
        self._client: Client | None = self._adapter(client)
        self._core = CoreGuard.redis(encode(namespace))
        self._place = repr(namespace)

    @classmethod
    def local(
        cls,
        max_keys: _Whole = CoreGuard.MAX_KEYS,
        max_result_bytes: _Whole = CoreGuard.MAX_RESULT_BYTES,
    ) -> Self:
        """A guard that only this process sees. At a limit it raises `RedisFullError`."""
        self = cls.__new__(cls)
        self._client, self._place = None, "local"
        self._core = CoreGuard.local(max_keys, max_result_bytes)
        return self

    def __repr__(self) -> str:
        return f"<Guard {self._place}>"


class ClaimBase:
    def __init__(
        self, guard: GuardBase, status: ClaimStatus, ticket: Ticket | None, result: bytes | None
    ) -> None:
        self._client, self._core = guard._client, guard._core
        self._status, self._ticket, self._result = status, ticket, result
        self._needs_release = ticket is not None

    @property
    def status(self) -> ClaimStatus:
        """What the call to `claim` found. Later calls do not change it."""
        return self._status

    @property
    def acquired(self) -> bool:
        """This caller got the key, and should do the work."""
        return self._status == "acquired"

    @property
    def in_progress(self) -> bool:
        """Another caller owns the key."""
        return self._status == "in_progress"

    @property
    def done(self) -> bool:
        """An earlier owner completed the key, and left `result`."""
        return self._status == "done"

    @property
    def conflict(self) -> bool:
        """The key is owned or done under another fingerprint."""
        return self._status == "conflict"

    @property
    def result(self) -> bytes | None:
        """The stored result if the status is "done", and otherwise None."""
        return self._result

    def __bool__(self) -> NoReturn:
        raise TypeError("a claim is neither true nor false: test `claim.acquired` or its `status`")

    def __repr__(self) -> str:
        return f"<Claim {self._status}>"

    async def _extend(self, lease: _Time) -> None:
        await self._run(self._core.extend(self._owned(), lease))

    async def _complete(self, result: str | Buffer, ttl: _Time) -> None:
        if not (isinstance(result, str) or is_bytes_like(result)):
            raise TypeError(f"a result is bytes or a str, not {type(result).__name__}")
        await self._run(self._core.complete(self._owned(), result, ttl))
        self._needs_release = False

    async def _release(self) -> None:
        await self._run(self._core.release(self._owned()))
        self._needs_release = False

    async def _leave(self, body_error: BaseException | None) -> None:
        try:
            if self._needs_release:
                await self._release()
        except BloomwireError:
            if body_error is None:
                raise

    async def _run(self, operation: Operation[None]) -> None:
        try:
            await converse(self._client, operation)
        except ClaimLostError:
            self._needs_release = False
            raise

    def _owned(self) -> Ticket:
        if self._ticket is None:
            raise ClaimLostError(f"the claim was never acquired: its status is {self._status!r}")
        return self._ticket
