"""The loop that runs an operation, written once for synchronous and asyncio callers."""

from collections.abc import AsyncGenerator, AsyncIterable, Callable, Coroutine
from itertools import islice
from typing import Any, TypeVar

from bloomwire._clients import Client
from bloomwire._columns import column_reader
from bloomwire._keys import is_a, plain
from bloomwire._native import SOURCE_CHUNK, Call, Operation, Params
from bloomwire.errors import BloomwireError

Result = TypeVar("Result")
Source = Callable[[], Any]


async def converse(
    client: Client | None, operation: Operation[Result], source: Source | None = None
) -> Result:
    chunks = None
    client_errors: dict[str, Exception] = {}
    # The first of a source's error, a cancellation or Ctrl-C, to raise once all is cleaned up.
    stopped: BaseException | None = None
    given: Any = None
    try:
        while True:
            step, value = operation.resume(given)
            if step == "done":
                break
            assert client is not None, "a local guard is done at its first step"
            try:
                if step == "send":
                    given = [_reply(reply, client_errors) for reply in await client.send(value)]
                elif stopped is not None:
                    if step == "wait":
                        break
                    given = False
                elif step == "keys":
                    assert source is not None
                    chunks = chunks or _read(client, source, value)
                    given = await anext(chunks, True)
                else:
                    await client.sleep(value)
                    given = None
            except GeneratorExit:
                raise
            except BaseException as error:
                if stopped is not None or step == "wait":
                    raise
                stopped = error
                given = ["interrupted"] * len(value) if step == "send" else False
    except BloomwireError as error:
        if stopped is None:
            error.__cause__ = _cause(error, client_errors)
            stopped = error
    if chunks is not None:
        await chunks.aclose()
    if stopped is not None:
        raise stopped
    result: Result = value
    return result


def finish(conversation: Coroutine[Any, Any, Result]) -> Result:
    """Runs a conversation with a synchronous client, which never suspends."""
    try:
        conversation.send(None)
    except StopIteration as end:
        result: Result = end.value
        return result
    raise AssertionError("a synchronous conversation was suspended")


def _reply(reply: object, client_errors: dict[str, Exception]) -> bytes | str:
    if not isinstance(reply, Exception):
        return reply if isinstance(reply, bytes) else b""
    text = f"{type(reply).__name__}: {reply}"
    # The operation answers that one by itself.
    if not is_a(reply, "redis.exceptions", "NoScriptError"):
        client_errors.setdefault(text, reply)
    return text


def _cause(error: Exception, client_errors: dict[str, Exception]) -> Exception | None:
    """The client's exception that `error` quotes, or else its first."""
    quoted = [cause for text, cause in client_errors.items() if text in str(error)]
    return next(iter(quoted or client_errors.values()), None)


async def _read(client: Client, source: Source, params: Params) -> AsyncGenerator[Call, None]:
    """Gives one call again and again, each time with the hashes of more keys."""
    keys, call = await client.start(source), Call.hashing(params)
    if client.is_async and isinstance(keys, AsyncIterable):
        chunk = []
        async for key in keys:
            # A generator may yield one buffer many times.
            chunk.append(key if isinstance(key, (str, bytes, int)) else plain(key))
            if len(chunk) == SOURCE_CHUNK:
                call.read_iterable(chunk)
                chunk.clear()
                yield call
                await client.sleep(0)
        call.read_iterable(chunk)
    elif reader := column_reader(keys):
        reader(call, keys)
    else:
        rest = iter(keys)
        call.read_iterable(islice(rest, SOURCE_CHUNK))
        while len(call) == SOURCE_CHUNK:
            yield call
            await client.sleep(0)
            call.read_iterable(islice(rest, SOURCE_CHUNK))
    yield call
