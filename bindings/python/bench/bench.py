"""Bloomwire beside the other Python filters. Prints rows for the report.

usage: bench.py INPUTS RUST_BATCH [GROUP...], beside a Redis at REDIS_PORT. With QUICK set it takes
few keys, which shows only that every case works.
"""

import gc
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter

import bloomwire
import columns
import guard
import in_memory
import on_redis
import start_up
import whole_filter


def main(folder: str, rust_batch: str, *chosen: str) -> None:
    inputs = Path(folder)
    groups: dict[str, Callable[[], None]] = {
        "keys": partial(in_memory.each_kind_of_key, inputs),
        "large": partial(in_memory.large, inputs),
        "small": partial(in_memory.small, inputs),
        "modes": partial(in_memory.other_modes, inputs),
        "accuracy": partial(in_memory.accuracy, inputs),
        "growing": partial(in_memory.growing, inputs),
        "kinds": partial(in_memory.other_kinds, inputs),
        "columns": partial(columns.run, inputs, rust_batch),
        "start-up": partial(start_up.run, inputs),
        "redis": partial(on_redis.run, inputs),
        "guard": guard.run,
        # Last, since the disk may stay busy after it.
        "whole": whole_filter.run,
    }
    if not set(chosen) <= set(groups):
        sys.exit(f"The groups are: {', '.join(groups)}")
    bloomwire.set_max_threads(1)
    gc.disable()
    print(f"# Python: CPython {sys.version.split()[0]}, the loop included")
    for name in chosen or groups:
        start = perf_counter()
        groups[name]()
        gc.collect()
        print(f"Python, {name}: {perf_counter() - start:.1f} s", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
