"""Times `Guard.first` beside a bare SET, on the Redis at REDIS_PORT."""

import asyncio
import os
from collections.abc import Callable
from statistics import median
from time import perf_counter_ns
from typing import Any
from uuid import uuid4

import bloomwire.asyncio
import redis.asyncio
from bloomwire._native import CoreGuard
from timing import print_row

CALLS = 5
SECONDS = 1.4
TOKEN = os.urandom(16)


def contenders(client: Any, guard: Any) -> dict[str, Callable[[str], Any]]:
    _, [[_, sha, *_]] = CoreGuard.redis(b"").first("any", 10).resume(None)
    return {
        "bloomwire": guard.first,
        "baseline: SET NX PX": lambda key: client.set(key, TOKEN, nx=True, px=10_000),
        "floor: bare EVALSHA": lambda key: client.evalsha(sha, 1, key, TOKEN, 10_000),
    }


async def race(interface: str, calls: dict[str, Callable[[str], Any]], waits: bool) -> None:
    """Takes short turns and the median, since a round trip can be lucky as well as unlucky."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    end = perf_counter_ns() + SECONDS * 1e9
    while perf_counter_ns() < end:
        for name, call in calls.items():
            keys = [str(uuid4()) for _ in range(CALLS)]
            start = perf_counter_ns()
            for key in keys:
                assert await call(key) if waits else call(key)
            times[name].append((perf_counter_ns() - start) / CALLS)
    for name, turns in times.items():
        print_row(interface, "uuids", "-", "first", "one", name, time=median(turns))


async def race_both() -> None:
    address: dict[str, Any] = {"host": "127.0.0.1", "port": int(os.environ["REDIS_PORT"])}
    with redis.Redis(**address) as client:
        await race("Python guard", contenders(client, bloomwire.Guard(client)), waits=False)
    async with redis.asyncio.Redis(**address) as awaited:
        guard = bloomwire.asyncio.Guard(awaited)
        await race("Python asyncio guard", contenders(awaited, guard), waits=True)


def run() -> None:
    asyncio.run(race_both())
