"""Times a filter in the Redis at REDIS_PORT, end to end."""

import os
from functools import partial
from pathlib import Path

import redis
from bloomwire import RedisFilter
from contenders import call_each, check_holds
from timing import Call, print_row, time_a_key, time_in_batches
from workloads import read

CAPACITY = 1_000_000
REPEATS = 3


def measure(operation: str, keys: list[str], filter: RedisFilter) -> dict[str, float]:
    calls: dict[str, list[Call]] = {
        "add": [filter.add, filter.add_many, filter.update],
        "lookup": [filter.contains, filter.contains_many, filter.contains_many],
    }
    one, many, bulk = calls[operation]
    return {
        "one": time_a_key(partial(call_each, one), keys[-1000:]),
        "batch of 100": time_in_batches(100, many, keys[: len(keys) // 100]),
        "batch of 1,000": time_in_batches(1000, many, keys[len(keys) // 100 :][:20_000]),
        "1M keys": time_a_key(bulk, keys),
    }


def run(inputs: Path) -> None:
    client = redis.Redis("127.0.0.1", int(os.environ["REDIS_PORT"]))
    create = partial(RedisFilter.create, client, "bench", CAPACITY)
    print(f"# Python on Redis: redis-py {redis.__version__} with hiredis, over loopback")
    for operation, part in [("add", "added"), ("lookup", "probes")]:
        keys = read(inputs, "urls", part)
        rounds = []
        for _ in range(REPEATS):
            if operation == "add":
                create().delete()
            rounds.append(measure(operation, keys, create()))
        if operation == "add":
            check_holds("bloomwire", create(), keys)
        for mode in rounds[0]:
            best = min(times[mode] for times in rounds)
            print_row("Python on Redis", "urls", "1M", operation, mode, "bloomwire", time=best)
