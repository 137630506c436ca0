"""Times a filter in the Redis at REDIS_PORT, end to end. Prints rows for report.py.

usage: on_redis.py INPUTS [WORD...]. With a word other than its one case's, it does nothing.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter_ns
from typing import Any

import redis
from bloomwire import RedisFilter

CAPACITY = 1_000_000
REPEATS = 3


def in_batches(keys: list[str], size: int, count: int) -> list[list[str]]:
    return [keys[start : start + size] for start in range(0, count, size)]


def timed(call: Callable[[Any], object], arguments: list[Any], keys: int) -> float:
    start = perf_counter_ns()
    for argument in arguments:
        call(argument)
    return (perf_counter_ns() - start) / keys


def measure(operation: str, keys: list[str], filter: RedisFilter) -> dict[str, float]:
    calls: dict[str, list[Callable[[Any], object]]] = {
        "add": [filter.add, filter.add_many, filter.update],
        "lookup": [filter.contains, filter.contains_many, filter.contains_many],
    }
    one, many, bulk = calls[operation]
    return {
        "one": timed(one, keys[-1000:], 1000),
        "batch of 100": timed(many, in_batches(keys, 100, 10_000), 10_000),
        "batch of 1,000": timed(many, in_batches(keys[10_000:], 1000, 20_000), 20_000),
        "1M keys": timed(bulk, [keys], len(keys)),
    }


def main(inputs: str, *words: str) -> None:
    if not set(words) <= {"urls", "1M"}:
        return
    client = redis.Redis("127.0.0.1", int(os.environ["REDIS_PORT"]))
    create = partial(RedisFilter.create, client, "bench", CAPACITY)
    print(f"# Python on Redis: redis-py {redis.__version__} with hiredis, over loopback")
    for operation, part in [("add", "added"), ("lookup", "probes")]:
        keys = Path(f"{inputs}/urls.{part}.txt").read_text("utf-8").splitlines()[-CAPACITY:]
        rounds = []
        for _ in range(REPEATS):
            if operation == "add":
                create().delete()
            rounds.append(measure(operation, keys, create()))
        for mode in rounds[0]:
            best = f"{min(times[mode] for times in rounds):.2f}"
            print("Python on Redis", "urls", "1M", operation, mode, "bloomwire", best, sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
