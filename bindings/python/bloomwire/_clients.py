"""Sends commands through redis-py's clients, which are never imported here."""

import time
from collections.abc import Callable
from typing import Any

from bloomwire._keys import is_a
from bloomwire.errors import InvalidArgumentError

Command = list[Any]

# redis-py's option for a binary reply, whatever `decode_responses` says.
_UNDECODED = {"NEVER_DECODE": True}


class Client:
    """A synchronous client. Its coroutines never suspend, so they need no event loop."""

    package = "redis"
    is_async = False

    def __init__(self, client: Any) -> None:
        is_pipeline = is_a(client, f"{self.package}.client", "Pipeline") or is_a(
            client, f"{self.package}.cluster", "ClusterPipeline"
        )
        if is_pipeline:
            raise InvalidArgumentError(
                "Bloomwire needs each reply at once, so pass the client and not a pipeline"
            )
        if not is_a(client, self.package, "Redis", "RedisCluster"):
            given = type(client)
            raise InvalidArgumentError(
                f"the client must be a {self.package}.Redis or {self.package}.RedisCluster, not "
                f"{given.__module__}.{given.__name__}; bloomwire takes synchronous clients, "
                "and bloomwire.asyncio those of redis.asyncio"
            )
        self._client = client
        # A pipeline would take a second connection, which may be on another database.
        self._can_pipeline = not (
            getattr(client, "connection", None) or getattr(client, "single_connection_client", None)
        )

    async def send(self, commands: list[Command]) -> list[Any]:
        """The reply to each command, or its exception."""
        replies = []
        try:
            if len(commands) > 1 and self._can_pipeline:
                pipeline = self._client.pipeline(transaction=False)
                for command in commands:
                    pipeline.execute_command(*command, **_UNDECODED)
                results = pipeline.execute(raise_on_error=False)
                return list(await results if self.is_async else results)
            for command in commands:
                reply = self._client.execute_command(*command, **_UNDECODED)
                replies.append(await reply if self.is_async else reply)
        except Exception as error:
            # Those not yet sent fail alike, rather than each wait for a server that is down.
            replies += [error] * (len(commands) - len(replies))
        return replies

    async def sleep(self, seconds: float) -> None:
        if seconds:
            time.sleep(seconds)

    async def start(self, source: Callable[[], Any]) -> Any:
        """The keys of a source."""
        return source()
