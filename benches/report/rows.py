"""Reads what the benchmarks print.

A row is tab-separated: interface, keys, capacity, call, mode, contender, nanoseconds. Our own
contender is `bloomwire`. One whose mode is `*` has one way to do the call, which stands beside each
of ours. A name that starts with `baseline:` or `floor:` is a yardstick and not a rival.

A line `=`, interface, contender, bits a key, measured rate gives a filter's size and accuracy. A
line that starts with `#` is a note.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

OURS = "bloomwire"


@dataclass(frozen=True)
class Cell:
    keys: str
    capacity: str
    call: str
    mode: str
    ours: float
    others: dict[str, float]

    def best_rival(self) -> tuple[str, float] | None:
        """Its name, and how many times as fast Bloomwire is."""
        rivals = [name for name in self.others if not name.startswith(("baseline:", "floor:"))]
        if not rivals:
            return None
        best = min(rivals, key=self.others.__getitem__)
        return best, self.others[best] / self.ours

    def floor(self) -> float | None:
        """The time that the tightest floor took."""
        times = (time for name, time in self.others.items() if name.startswith("floor:"))
        return max(times, default=None)


@dataclass
class Run:
    cells: dict[str, list[Cell]] = field(default_factory=dict)
    accuracy: dict[tuple[str, str], tuple[float, float]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read(lines: Iterable[str]) -> Run:
    run = Run()
    times: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    for line in lines:
        if line.startswith("#"):
            run.notes.append(line[1:].strip())
        elif line.startswith("="):
            _, interface, contender, bits, rate = line.split("\t")
            run.accuracy[interface, contender] = float(bits), float(rate)
        else:
            *case, contender, time = line.split("\t")
            times[tuple(case)][contender] = float(time)
    for (interface, keys, capacity, call, mode), row in times.items():
        if OURS in row:
            others = times.get((interface, keys, capacity, call, "*"), {}) | row
            cell = Cell(keys, capacity, call, mode, others.pop(OURS), others)
            run.cells.setdefault(interface, []).append(cell)
    return run
