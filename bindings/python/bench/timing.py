"""Times calls and prints their rows."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter_ns
from typing import Any

QUICK = bool(os.environ.get("QUICK"))
CAPACITIES = {"1k": 1000, "1M": 1_000_000, "100M": 100_000_000}

Call = Callable[[Any], Any]
# A mode and a contender, and what measures nanoseconds for them.
Runs = dict[tuple[str, str], Callable[[], float]]


def timed(call: Callable[..., object], *arguments: object) -> float:
    start = perf_counter_ns()
    _freed_after_the_clock_stops = call(*arguments)
    return perf_counter_ns() - start


def time_a_key(call: Call, keys: Any) -> float:
    return timed(call, keys) / len(keys)


def time_in_batches(size: int, call: Call, keys: Any) -> float:
    def call_each(batches: list[Any]) -> None:
        for batch in batches:
            call(batch)

    batches = [keys[start : start + size] for start in range(0, len(keys), size)]
    return timed(call_each, batches) / len(keys)


def time_two_threads(call: Call, keys: Any) -> float:
    halves = keys[: len(keys) // 2], keys[len(keys) // 2 :]
    with ThreadPoolExecutor(2) as pool:
        return timed(lambda: list(pool.map(call, halves))) / len(keys)


def print_row(*case: str, time: float) -> None:
    print(*case, f"{time:.2f}", sep="\t", flush=True)


def race(case: tuple[str, str, str, str], runs: Runs, repeats: int) -> None:
    """Contenders take turns, so that a noisy moment hits them alike, and the best time counts.

    A case is an interface, keys, a capacity and a call.
    """
    rounds = [[run() for run in runs.values()] for _ in range(1 if QUICK else repeats)]
    for (mode, contender), times in zip(runs, zip(*rounds, strict=True), strict=True):
        print_row(*case, mode, contender, time=min(times))
