"""The keys that every language's benchmark reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from timing import QUICK

Keys = list[Any]


def read(inputs: Path, name: str, part: str) -> Keys:
    with (inputs / f"{name}.{part}.txt").open(encoding="utf-8") as file:
        lines = islice(file, 4000 if QUICK else None)
        return list(map(int if name in ("ids", "short-ids") else str.rstrip, lines))


@dataclass
class Feed:
    """Hands out keys as new objects.

    abloom and rbloom use the hash that Python caches on a string. A key that has just been read has
    none yet, and a `reused` one has.
    """

    keys: Keys
    reused: bool = False

    def take(self, part: int = 0, parts: int = 1) -> Keys:
        keys = self.keys[len(self.keys) * part // parts : len(self.keys) * (part + 1) // parts]
        if isinstance(keys[0], int):
            return [key + 0 for key in keys]
        keys = "\n".join(keys).split("\n")
        if self.reused:
            hash(tuple(keys))
        return keys


def fillers(count: int, series: int = 1) -> Sequence[int]:
    """Keys that are in no file and no other series."""
    return range(series << 40, (series << 40) + count)
