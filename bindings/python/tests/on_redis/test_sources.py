import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import bloomwire
import pytest

ASYNCIO = pytest.mark.parametrize("on", ["asyncio", "asyncio cluster"], indirect=True)


def test_one_racer_fills_the_filter(on, name):
    calls = []

    def source():
        calls.append(time.sleep(0.05))
        return range(20_000)

    def race(_):
        return all(on.create(name, 20_000, shards=3, source=source).contains_many(range(20_000)))

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(race, range(6))) == [True] * 6
    assert len(calls) == 1


def test_one_of_many_adders_is_told_new(on, name):
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(on.create(name).add, ["key"] * 32)) == 1


def test_a_rebuild_keeps_what_is_added_meanwhile(on, name):
    f = on.create(name, shards=3, source=lambda: ["old"])
    other = bloomwire.RedisFilter.open(on.admin, name)

    def source():
        yield from range(8192)
        assert other.add("meanwhile") and "old" in other
        with pytest.raises(bloomwire.FilterBusyError):
            other.rebuild(list)
        yield from range(8192, 2 * 8192)

    f.rebuild(source, capacity=50_000, lease=30)
    assert f.params.capacity == 50_000 and all(f.contains_many(range(2 * 8192)))
    assert other.contains_many(["old", "meanwhile"]) == [False, True]


def failing(error):
    def source():
        yield from range(10_000)
        raise error

    return source


@pytest.mark.parametrize(
    "source, raised",
    [
        (failing(ZeroDivisionError()), ZeroDivisionError),
        (failing(bloomwire.FormatError()), bloomwire.FormatError),
        (lambda: [1, None], bloomwire.KeyTypeError),
        (lambda: "text", bloomwire.KeyTypeError),
        (lambda: None, bloomwire.KeyTypeError),
        ([1, 2], bloomwire.InvalidArgumentError),
    ],
)
def test_a_failing_source_changes_nothing(on, name, source, raised):
    with pytest.raises(raised):
        on.create(name, shards=2, source=source)
    assert on.keys(name) == []
    f = on.create(name, shards=2, source=lambda: ["old"])
    with pytest.raises(raised):
        f.rebuild(source)
    assert f.contains_many(["old", 1]) == [True, False] and len(on.keys(name)) == 2


@pytest.mark.parametrize("on", ["sync"], indirect=True)
def test_ctrl_c_cleans_up(on, name):
    with pytest.raises(KeyboardInterrupt):
        on.create(name, source=failing(KeyboardInterrupt()))
    assert on.keys(name) == []


async def generator():
    buffer = bytearray()
    for key in range(10_000):
        buffer[:] = b"%d" % key
        yield buffer


async def coroutine():
    await asyncio.sleep(0)
    return range(10_000)


@ASYNCIO
@pytest.mark.parametrize("source", [generator, coroutine])
def test_async_sources(on, name, source):
    assert on.create(name, source=source).contains_many(range(10_001)) == [True] * 10_000 + [False]


@ASYNCIO
@pytest.mark.parametrize("during", ["the source", "a request"])
def test_a_cancelled_rebuild_cleans_up(on, name, during):
    # With a timeout redis-py writes through `wait_for`, which before 3.12 can lose a cancellation.
    on.client = on.connect(socket_timeout=None)
    f = on.create(name, shards=2, source=lambda: ["old"])

    async def source():
        asyncio.current_task().cancel()
        if during == "the source":
            await asyncio.Event().wait()
        return ["new"]

    async def cancel():
        task = asyncio.create_task(f.target.rebuild(source))
        await asyncio.wait([task])
        return task.cancelled()

    assert on.wait(cancel())
    assert f.contains("old") and len(on.keys(name)) == 2
