"""Arrow and NumPy columns beside our own Rust batch, which `rust_batch.rs` times."""

import subprocess
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from bloomwire import BloomFilter
from contenders import ERROR_RATE, check_holds
from timing import CAPACITIES, Runs, race, time_a_key, time_two_threads
from workloads import Keys, read

COUNT = 500_000
REPEATS = 5


def columns(keys: Keys) -> dict[str, Any]:
    if isinstance(keys[0], int):
        return {"Arrow int64": pa.array(keys), "NumPy int64": np.array(keys)}
    return {
        "Arrow string": pa.array(keys),
        "Arrow string view": pa.array(keys, pa.string_view()),
        "NumPy S": np.array([key.encode() for key in keys]),
        "NumPy U": np.array(keys),
    }


def ask(rust: Any, operation: str) -> float:
    print(operation, file=rust.stdin, flush=True)
    return float(rust.stdout.readline())


def read_through(column: Any) -> None:
    """Items are padded to the longest, and all of the padding must be read."""
    column.view(np.uint8).max()


def runs(rust: Any, filter: BloomFilter, operation: str, by_mode: dict[str, Any]) -> Runs:
    call = filter.update if operation == "add" else filter.contains_many
    runs: Runs = {("*", "baseline: our Rust batch"): partial(ask, rust, operation)}
    for mode, column in by_mode.items():
        runs[mode, "bloomwire"] = partial(time_a_key, call, column)
        if mode in ("NumPy S", "NumPy U"):
            runs[mode, "floor: a plain read"] = partial(time_a_key, read_through, column)
    # Columns release the GIL, so threads gain here and not on lists.
    mode, column = next(iter(by_mode.items()))
    runs[f"{mode}, two threads", "bloomwire"] = partial(time_two_threads, call, column)
    return runs


def run(inputs: Path, rust_batch: str) -> None:
    print("# Arrow and NumPy: each repeat adds the same keys again, in Rust too")
    pipe = subprocess.PIPE
    for name in ("urls", "text", "ids"):
        added, probes = (read(inputs, name, part)[-COUNT:] for part in ("added", "probes"))
        work = {"add": columns(added), "lookup": columns(probes)}
        for size in ("1M", "100M"):
            filter = BloomFilter(CAPACITIES[size], ERROR_RATE)
            command = [rust_batch, str(inputs / name), str(CAPACITIES[size]), str(len(added))]
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as rust:
                for operation, by_mode in work.items():
                    case = ("Arrow and NumPy", name, size, operation)
                    race(case, runs(rust, filter, operation, by_mode), REPEATS)
            check_holds("bloomwire", filter, added)
