"""Calls that go over a whole filter: union, statistics, save, load and mmap."""

import os
from collections.abc import Callable
from functools import partial
from mmap import ACCESS_READ, mmap
from operator import ior
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from bloomwire import BloomFilter
from contenders import ERROR_RATE, add, check_holds
from saved import MAPPED_PEER, SAVEABLE, open_mapped_peer, synced, write_mapped_peer
from timing import CAPACITIES, QUICK, race, timed
from workloads import fillers

# Enough to fill a 1M filter, and to touch every page of a 100M one.
KEYS = 1_000_000
SAMPLE = fillers(1000)

Timers = dict[str, Callable[[], float]]


def filled(name: str, capacity: int, series: int) -> Any:
    """A peer gets `KEYS` keys at most, since it does the same work whichever bits are set."""
    filter = SAVEABLE[name].make(capacity, ERROR_RATE)
    if name == "bloomwire":
        for start in fillers(capacity, series)[::KEYS]:
            filter.update(np.arange(start, start + KEYS))
    else:
        add(filter, fillers(KEYS, series))
    return filter


def union(filter: Any, other: Any) -> float:
    """In place. Ours starts from a copy each time, since it could skip bits that are set."""
    if isinstance(filter, BloomFilter):
        filter = filter.copy()
    time = timed(ior, filter, other) if hasattr(filter, "__ior__") else timed(filter.union, other)
    check_holds("a union", filter, fillers(1000, series=2))
    return time


def save(write: Callable[[Any, str], object], filter: Any, path: str) -> float:
    Path(path).unlink(missing_ok=True)
    return timed(write, filter, path)


def read_into(target: memoryview, path: str) -> None:
    """Into memory that is already in use, so with no page fault."""
    descriptor = os.open(path, os.O_RDONLY)
    assert os.readv(descriptor, [target]) == len(target)
    os.close(descriptor)


def map_file(path: str) -> mmap:
    descriptor = os.open(path, os.O_RDONLY)
    mapping = mmap(descriptor, 0, access=ACCESS_READ)
    os.close(descriptor)
    return mapping


def timers(capacity: int, folder: str) -> dict[str, Timers]:
    filters = {name: filled(name, capacity, series=1) for name in SAVEABLE}
    unions: Timers = {}
    saves: Timers = {}
    loads: Timers = {}
    for name, filter in filters.items():
        unions[name] = partial(union, filter, filled(name, capacity, series=2))
        saves[name] = partial(save, SAVEABLE[name].save, filter, f"{folder}/{name}")
        loads[name] = partial(timed, SAVEABLE[name].load, f"{folder}/{name}")

    data, plain = filters["bloomwire"].bitmap(), f"{folder}/plain"
    target = memoryview(bytearray(data))
    copy: Timers = {"floor: a plain copy": partial(timed, target.__setitem__, slice(None), data)}
    write = synced(lambda data, path: Path(path).write_bytes(data))
    write_mapped_peer(f"{folder}/{MAPPED_PEER}", capacity, SAMPLE)
    return {
        "stats": {
            "bloomwire": partial(timed, filters["bloomwire"].stats),
            "rbloom": partial(timed, lambda: filters["rbloom"].approx_items),
            "fastbloom-rs": partial(timed, filters["fastbloom-rs"].estimate_set_cardinality),
            **copy,
        },
        "union": unions | copy,
        "save": saves | {"floor: a plain write": partial(save, write, data, plain)},
        "load": loads | {"floor: a plain read": partial(timed, read_into, target, plain)},
        "mmap": {
            "bloomwire": partial(timed, BloomFilter.mmap, f"{folder}/bloomwire"),
            MAPPED_PEER: partial(timed, open_mapped_peer, f"{folder}/{MAPPED_PEER}"),
            "floor: a plain mapping": partial(timed, map_file, plain),
        },
    }


def check_files(folder: str) -> None:
    for name, saveable in SAVEABLE.items():
        check_holds(name, saveable.load(f"{folder}/{name}"), SAMPLE)
    check_holds("bloomwire", BloomFilter.mmap(f"{folder}/bloomwire"), SAMPLE)
    check_holds(MAPPED_PEER, open_mapped_peer(f"{folder}/{MAPPED_PEER}"), SAMPLE)


def run() -> None:
    print("# Python, whole filter: every save is synced; at 100M only our filter is full")
    for size, repeats in [("1M", 15)] if QUICK else [("1M", 15), ("100M", 3)]:
        with TemporaryDirectory() as folder:
            for call, by_name in timers(CAPACITIES[size], folder).items():
                runs = {("one", name): timer for name, timer in by_name.items()}
                race(("Python, whole filter", "-", size, call), runs, repeats)
            check_files(folder)
