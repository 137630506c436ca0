"""Turns benchmark rows on standard input into Markdown tables with ratios.

A row is tab-separated: interface, input, capacity, operation, mode, contender, nanoseconds a key.
Our own contender is `bloomwire`. A peer whose mode is `*` has one way to do the operation, which
stands beside each of ours. A line that starts with `#` is a note.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable

OURS = "bloomwire"
Case = tuple[str, str, str, str]
Times = dict[Case, dict[str, float]]


def table(interface: str, times: Times) -> Iterable[str]:
    peers = list(dict.fromkeys(name for row in times.values() for name in row if name != OURS))
    yield f"\n### {interface}\n"
    yield "| " + " | ".join(["keys", "capacity", "call", "mode", "Bloomwire", *peers]) + " |"
    yield "|" + " --- |" * 4 + " ---: |" * (1 + len(peers))
    for case, row in times.items():
        if OURS not in row:
            continue
        ours, theirs = row[OURS], times.get((*case[:3], "*"), {}) | row
        cells = [
            f"{theirs[peer]:.1f} ({theirs[peer] / ours:.2f}x)" if peer in theirs else ""
            for peer in peers
        ]
        yield "| " + " | ".join([*case, f"{ours:.1f}", *cells]) + " |"


def main() -> None:
    interfaces: dict[str, Times] = defaultdict(lambda: defaultdict(dict))
    notes = []
    for line in sys.stdin:
        if line.startswith("#"):
            notes.append("-" + line[1:].rstrip())
        else:
            interface, keys, capacity, operation, mode, contender, time = line.split("\t")
            interfaces[interface][keys, capacity, operation, mode][contender] = float(time)
    print("Nanoseconds a key. In brackets, how many times as fast Bloomwire is.")
    for interface, times in interfaces.items():
        print(*table(interface, times), sep="\n")
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
