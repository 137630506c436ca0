"""Bloomwire beside the Python filters, and its columns beside Rust. Prints rows for report.py.

usage: bench.py INPUTS RUST_BATCH [WORD...]. Words keep only the cases that have them all.
"""

import gc
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter_ns
from typing import Any

import abloom
import bloomwire
import fastbloom_rs
import numpy as np
import pyarrow as pa
import rbloom

ERROR_RATE = 0.001
COUNT = 500_000
# Enough to touch every page of the largest filter.
FILLERS = 500_000
REPEATS = 3
COLUMN_REPEATS = 7

Keys = list[Any]
# A mode and a contender, and what measures nanoseconds a key for them.
Runs = dict[tuple[str, str], Callable[[], float]]


def add_each(filter: Any, keys: Keys) -> None:
    for key in keys:
        filter.add(key)


def look_up_each(filter: Any, keys: Keys) -> list[bool]:
    return [key in filter for key in keys]


def timed(call: Callable[[Any], object], make_keys: Callable[[], Any]) -> float:
    keys = make_keys()
    start = perf_counter_ns()
    _answers = call(keys)
    return (perf_counter_ns() - start) / len(keys)


def race(label: str, runs: Runs, repeats: int) -> None:
    """Contenders take turns, so that a noisy moment hits them alike, and the best time counts."""
    rounds = [[run() for run in runs.values()] for _ in range(repeats)]
    for (mode, contender), times in zip(runs, zip(*rounds, strict=True), strict=True):
        print(label, mode, contender, f"{min(times):.2f}", sep="\t", flush=True)


def make_filters(capacity: int) -> dict[str, Any]:
    filters = {
        "bloomwire": bloomwire.BloomFilter(capacity, ERROR_RATE),
        "abloom": abloom.BloomFilter(capacity, ERROR_RATE),
        "abloom, saveable": abloom.BloomFilter(capacity, ERROR_RATE, serializable=True),
        "rbloom": rbloom.Bloom(capacity, ERROR_RATE),
        "fastbloom-rs": fastbloom_rs.BloomFilter(capacity, ERROR_RATE),
    }
    for filter in filters.values():
        add_each(filter, list(range(1 << 40, (1 << 40) + FILLERS)))
    return filters


def calls(name: str, filter: Any, operation: str, numeric: bool) -> dict[str, Any]:
    """A contender's fastest calls for one key and for a batch."""
    if name == "fastbloom-rs":
        prefix = ("add" if operation == "add" else "contains") + ("_int" if numeric else "_str")
        one, batch = getattr(filter, prefix), getattr(filter, prefix + "_batch")
        if operation == "lookup":
            batch = partial(batch, check_type=False)
        return {"one": lambda keys: [one(key) for key in keys], "batch": batch}
    if operation == "add":
        return {"one": partial(add_each, filter), "batch": filter.update}
    if name == "bloomwire":
        return {"one": partial(look_up_each, filter), "batch": filter.contains_many}
    return {"*": partial(look_up_each, filter)}


def race_peers(label: str, filters: dict[str, Any], operation: str, text: str) -> None:
    numeric = label.startswith("ids")
    known = parse(text, numeric)
    # abloom and rbloom use the hash that Python caches on a string. A key that has just been
    # read has none yet, so strings are made anew for each run, and reused ones get their own rows.
    fresh = (lambda: known) if numeric else partial(parse, text, numeric)
    runs: Runs = {}
    reused: Runs = {}
    for name, filter in filters.items():
        for mode, call in calls(name, filter, operation, numeric).items():
            runs[mode, name] = partial(timed, call, fresh)
            if name in ("bloomwire", "abloom") and not numeric:
                reused[mode, name] = partial(timed, call, lambda: known)
    runs["one", "the loop alone"] = partial(timed, partial(look_up_each, ()), lambda: known)
    race(f"Python\t{label}\t{operation}", runs, REPEATS)
    race(f"Python\treused {label}\t{operation}", reused, REPEATS)


def columns(keys: Keys) -> dict[str, Any]:
    if isinstance(keys[0], int):
        return {"Arrow int64": pa.array(keys), "NumPy int64": np.array(keys)}
    return {
        "Arrow string": pa.array(keys),
        "Arrow string view": pa.array(keys, pa.string_view()),
        "NumPy S": np.array([key.encode() for key in keys]),
        "NumPy U": np.array(keys),
    }


def race_rust(label: str, filter: Any, operation: str, keys: Keys, rust: Any) -> None:
    def ask_rust() -> float:
        print(operation, file=rust.stdin, flush=True)
        return float(rust.stdout.readline())

    call = filter.update if operation == "add" else filter.contains_many
    runs: Runs = {("*", "Rust batch"): ask_rust}
    for mode, column in columns(keys).items():
        runs[mode, "bloomwire"] = partial(timed, call, partial(lambda same: same, column))
    race(f"Arrow and NumPy\t{label}\t{operation}", runs, COLUMN_REPEATS)


def parse(text: str, numeric: bool) -> Keys:
    lines = text.split("\n")
    return list(map(int, lines)) if numeric else lines


def workload(stem: str) -> dict[str, str]:
    """`COUNT` lines to add, and as many to look up, of which about half were added."""
    added, probes = (
        Path(f"{stem}.{part}.txt").read_text("utf-8").splitlines()[-COUNT:]
        for part in ("added", "probes")
    )
    return {"add": "\n".join(added), "lookup": "\n".join(probes)}


def main(inputs: str, rust_batch: str, *words: str) -> None:
    bloomwire.set_max_threads(1)
    gc.disable()
    print(f"# Python {sys.version.split()[0]}: one thread, {COUNT:,} keys a run, loop included")
    print("# Python: the 100M filters are nearly empty, which favours peers that stop early")
    for size, capacity in [("1M", 1_000_000), ("100M", 100_000_000)]:
        for name in ("urls", "text", "ids"):
            if not all(word in (name, size) for word in words):
                continue
            label, filters = f"{name}\t{size}", make_filters(capacity)
            command = [rust_batch, f"{inputs}/{name}", str(capacity), str(COUNT)]
            pipe = subprocess.PIPE
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as rust:
                for operation, text in workload(f"{inputs}/{name}").items():
                    race_peers(label, filters, operation, text)
                    keys = parse(text, name == "ids")
                    race_rust(label, filters["bloomwire"], operation, keys, rust)


if __name__ == "__main__":
    main(*sys.argv[1:])
