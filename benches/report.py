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


def figures(times: Iterable[float]) -> str:
    return " / ".join(f"{time:,.0f}" if time >= 100 else f"{time:.1f}" for time in times)


def beside(peer: str, calls: list[dict[str, float]]) -> str:
    if not all(peer in call for call in calls):
        return ""
    ratios = " / ".join(f"{call[peer] / call[OURS]:.2f}x" for call in calls)
    return f"{figures(call[peer] for call in calls)} ({ratios})"


def table(interface: str, times: Times) -> Iterable[str]:
    peers = list(dict.fromkeys(name for row in times.values() for name in row if name != OURS))
    # Calls that were measured beside the same peers share a row.
    rows: dict[tuple[str, str, str, frozenset[str]], dict[str, dict[str, float]]] = {}
    for (keys, capacity, call, mode), row in times.items():
        if OURS in row:
            contenders = times.get((keys, capacity, call, "*"), {}) | row
            rows.setdefault((keys, capacity, mode, frozenset(contenders)), {})[call] = contenders
    yield f"\n### {interface}\n"
    yield "| " + " | ".join(["keys", "capacity", "mode", "call", "Bloomwire", *peers]) + " |"
    yield "|" + " --- |" * 4 + " ---: |" * (1 + len(peers))
    for (keys, capacity, mode, _), calls in rows.items():
        ours = figures(call[OURS] for call in calls.values())
        theirs = [beside(peer, list(calls.values())) for peer in peers]
        yield "| " + " | ".join([keys, capacity, mode, " / ".join(calls), ours, *theirs]) + " |"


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
