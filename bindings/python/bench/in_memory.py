"""Adds and lookups of lists of keys. Every timed add is of keys that the filter has not seen."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

import contenders
from contenders import ERROR_RATE, FIXED, WITH_FLOOR, Calls, Makers, add, calls, check_holds
from timing import (
    CAPACITIES,
    QUICK,
    Runs,
    print_row,
    race,
    time_a_key,
    time_in_batches,
    time_two_threads,
)
from workloads import Feed, Keys, fillers, read

REPEATS = 1 if QUICK else 4
LOOPS = 40
USUAL_MODES = ("one", "batch")
BATCH_SIZES = {"batch of 10": 10, "batch of 1,000": 1000}

Filters = dict[str, Any]


def time_mode(mode: str, calls: Calls, keys: Keys) -> float:
    if mode == "two threads":
        return time_two_threads(calls.one, keys)
    if mode == "one" or calls.batch is None:
        return time_a_key(calls.one, keys)
    if mode == "batch":
        return time_a_key(calls.batch, keys)
    return time_in_batches(BATCH_SIZES[mode], calls.batch, keys)


def make(makers: Makers, size: str) -> Filters:
    """Filters with a few keys on every page, so that no page fault is timed."""
    filters = {name: maker(CAPACITIES[size], ERROR_RATE) for name, maker in makers.items()}
    keys = list(map(str, fillers(CAPACITIES[size] // 100)))
    for filter in filters.values():
        add(filter, keys)
    return filters


def race_through(
    case: tuple[str, str, str, str],
    filters: Filters,
    feed: Feed,
    modes: Sequence[str] = USUAL_MODES,
) -> None:
    """Each filter goes through the keys once, with a new part of them for each mode and repeat."""
    operation = case[-1]

    def run(mode: str, calls: Calls, turns: Iterator[int]) -> float:
        return time_mode(mode, calls, feed.take(next(turns), len(modes) * REPEATS))

    runs: Runs = {}
    for name, filter in filters.items():
        its_calls, turns = calls(filter, operation, feed.keys[0]), count()
        runs |= {(mode, name): partial(run, mode, its_calls, turns) for mode in modes}
    race(case, runs, REPEATS)
    if operation == "add":
        for name, filter in filters.items():
            check_holds(name, filter, feed.keys)


def add_and_look_up(
    inputs: Path,
    keys: str,
    size: str,
    filters: Filters,
    modes: Sequence[str] = USUAL_MODES,
    interface: str = "Python",
) -> None:
    name = keys.removeprefix("reused ")
    for operation, part in [("add", "added"), ("lookup", "probes")]:
        feed = Feed(read(inputs, name, part), reused=name != keys)
        race_through((interface, keys, size, operation), filters, feed, modes)


def each_kind_of_key(inputs: Path) -> None:
    print('# Python: "reused" strings already hold Python\'s hash, which abloom and rbloom take')
    print("# Python: the bare C call reads one word a cache line of the key, and one of a buffer")
    for keys in ("urls", "text", "ids", "uuids", "short-ids", "long-urls", "4kb", "reused urls"):
        add_and_look_up(inputs, keys, "1M", make(WITH_FLOOR, "1M"))


def large(inputs: Path) -> None:
    print("# Python: the 100M filters for adds and lookups are nearly empty")
    filters = make(WITH_FLOOR, "100M")
    for keys in ("urls", "text", "ids", "reused uuids"):
        add_and_look_up(inputs, keys, "100M", filters)


def race_new_filters(
    case: tuple[str, str, str, str], makers: Makers, added: Feed, loops: int
) -> Filters:
    """Times filling new filters from empty, and returns the last of each."""
    filters: Filters = {}

    def fill(mode: str, name: str) -> float:
        filters[name] = makers[name](CAPACITIES[case[2]], ERROR_RATE)
        return time_mode(mode, calls(filters[name], "add", added.keys[0]), added.take())

    race(case, looped(fill, list(makers), loops), REPEATS)
    for name, filter in filters.items():
        check_holds(name, filter, added.keys)
    return filters


def looped(run: Callable[[str, str], float], names: list[str], loops: int) -> Runs:
    def average(mode: str, name: str) -> float:
        return mean(run(mode, name) for _ in range(loops))

    return {(mode, name): partial(average, mode, name) for name in names for mode in USUAL_MODES}


def small(inputs: Path) -> None:
    def look_up(filters: Filters, probes: Feed, mode: str, name: str) -> float:
        return time_mode(mode, calls(filters[name], "lookup", probes.keys[0]), probes.take())

    for name in ("uuids", "short-ids"):
        keys = read(inputs, name, "added")
        added, probes = Feed(keys[:1000]), Feed(Random(1).sample(keys[500:1500], 1000))
        filters = race_new_filters(("Python", name, "1k", "add"), WITH_FLOOR, added, LOOPS)
        runs = looped(partial(look_up, filters, probes), list(filters), LOOPS)
        race(("Python", name, "1k", "lookup"), runs, REPEATS)


def other_modes(inputs: Path) -> None:
    print("# Python: two threads call one key at a time and share the GIL, so no peer needs a lock")
    for modes in (list(BATCH_SIZES), ["two threads"]):
        filters = make(WITH_FLOOR, "1M")
        add_and_look_up(inputs, "uuids", "1M", filters, modes)
    for part in ("present", "absent"):
        case = ("Python", f"uuids, mostly {part}", "1M", "lookup")
        race_through(case, filters, Feed(read(inputs, "uuids", part)))


def accuracy(inputs: Path) -> None:
    added = read(inputs, "uuids", "added")
    others = list(set(read(inputs, "uuids", "absent")).difference(added))
    for name, maker in FIXED.items():
        filter = maker(len(added), ERROR_RATE)
        add(filter, added)
        check_holds(name, filter, added)
        bits = contenders.bits(filter) / len(added)
        rate = contenders.count_found(filter, others) / len(others)
        print("=", "Python", name, f"{bits:.2f}", f"{rate:.6f}", sep="\t")


def growing(inputs: Path) -> None:
    print("# Python: pybloom-live is slow, so it is filled once and looks up fewer keys")
    case = ("Python, growing", "uuids", "1M")
    added, probes = (Feed(read(inputs, "uuids", part)) for part in ("added", "probes"))
    filters = race_new_filters((*case, "add"), contenders.GROWING, added, loops=1)
    race_through((*case, "lookup"), filters, probes)

    peer = contenders.scalable_peer()
    for operation, keys in [("add", added.take()), ("lookup", probes.take(0, 10))]:
        time = time_mode("one", calls(peer, operation, keys[0]), keys)
        print_row(*case, operation, "*", "pybloom-live", time=time)
    check_holds("pybloom-live", peer, added.keys)


def other_kinds(inputs: Path) -> None:
    for kind, makers in contenders.OTHER_KINDS.items():
        add_and_look_up(inputs, "uuids", "1M", make(makers, "1M"), interface=f"Python, {kind}")
