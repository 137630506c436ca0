"""How each filter that can be saved is made, saved and loaded."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import abloom
import fastbloom_rs
import pybloomfilter  # type: ignore[import-not-found]
import rbloom
from bloomwire import BloomFilter
from contenders import ERROR_RATE, FIXED, add
from xxhash import xxh3_64_intdigest  # type: ignore[import-not-found]

MAPPED_PEER = "pybloomfiltermmap3"


@dataclass
class Saveable:
    make: Callable[[int, float], Any]
    save: Callable[[Any, str], object]
    load: Callable[[str], Any]


def synced(write: Callable[[Any, str], object]) -> Callable[[Any, str], None]:
    """Syncs the file and its folder afterwards, as our `save` does."""

    def save(filter: Any, path: str) -> None:
        write(filter, path)
        for name in (path, os.path.dirname(path)):
            descriptor = os.open(name, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)

    return save


def stable_hash(key: object) -> int:
    """rbloom refuses to save a filter that uses Python's own hash."""
    return int(xxh3_64_intdigest(str(key).encode()))


SAVEABLE = {
    "bloomwire": Saveable(BloomFilter, BloomFilter.save, BloomFilter.load),
    "abloom, saveable": Saveable(
        FIXED["abloom, saveable"],
        synced(lambda filter, path: Path(path).write_bytes(filter.to_bytes())),
        lambda path: abloom.BloomFilter.from_bytes(Path(path).read_bytes()),
    ),
    "rbloom": Saveable(
        partial(rbloom.Bloom, hash_func=stable_hash),
        synced(rbloom.Bloom.save),
        lambda path: rbloom.Bloom.load(path, stable_hash),
    ),
    "fastbloom-rs": Saveable(
        FIXED["fastbloom-rs"],
        synced(fastbloom_rs.PyBloomFilter.save_to_file_with_hashes),
        fastbloom_rs.PyBloomFilter.from_file_with_hashes,
    ),
}


def write_mapped_peer(path: str, capacity: int, keys: Any) -> None:
    filter = pybloomfilter.BloomFilter(capacity, ERROR_RATE, path)
    add(filter, keys)
    filter.sync()
    filter.close()


def open_mapped_peer(path: str) -> Any:
    return pybloomfilter.BloomFilter.open(path, "r")
