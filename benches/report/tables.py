"""A run as Markdown."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .rows import OURS, Cell, Run

GOAL = 2


def duration(nanoseconds: float) -> str:
    for unit, size in [("ms", 1e6), ("µs", 1e3)]:
        if nanoseconds >= 10 * size:
            return f"{duration(nanoseconds / size)} {unit}"
    return f"{nanoseconds:,.0f}" if nanoseconds >= 100 else f"{nanoseconds:.1f}"


def times(ratio: float) -> str:
    if ratio < 0.02:
        return f"1/{1 / ratio:,.0f}x"
    return f"{ratio:,.0f}x" if ratio >= 20 else f"{ratio:.1f}x" if ratio >= 3 else f"{ratio:.2f}x"


def table(labels: list[str], figures: list[str], rows: Iterable[list[str]]) -> Iterator[str]:
    yield "| " + " | ".join(labels + figures) + " |"
    yield "|" + " --- |" * len(labels) + " ---: |" * len(figures)
    for row in rows:
        yield "| " + " | ".join(text.replace("|", "\\|") for text in row) + " |"


def beside(name: str, cells: list[Cell]) -> str:
    measured = [cell for cell in cells if name in cell.others]
    if not measured:
        return ""
    theirs = " / ".join(duration(cell.others[name]) for cell in measured)
    ratios = " / ".join(times(cell.others[name] / cell.ours) for cell in measured)
    only = f"{measured[0].call} " if len(measured) < len(cells) else ""
    return f"{only}{theirs} ({ratios})"


def interface_table(run: Run, interface: str) -> Iterator[str]:
    def heading(name: str) -> str:
        shown = "Bloomwire" if name == OURS else name
        if (interface, name) not in run.accuracy:
            return shown
        bits, rate = run.accuracy[interface, name]
        return f"{shown}, {bits:.1f} bits, {rate:.3%}"

    cells = run.cells[interface]
    others = list(dict.fromkeys(name for cell in cells for name in cell.others))
    # An add and a lookup share a row.
    rows: dict[tuple[object, ...], list[Cell]] = {}
    for cell in cells:
        call = "" if cell.call in ("add", "lookup") else cell.call
        rows.setdefault((cell.keys, cell.capacity, cell.mode, call), []).append(cell)
    return table(
        ["keys", "capacity", "mode", "call"],
        [heading(name) for name in [OURS, *others]],
        (
            [
                *[row[0].keys, row[0].capacity, row[0].mode],
                " / ".join(cell.call for cell in row),
                " / ".join(duration(cell.ours) for cell in row),
                *(beside(name, row) for name in others),
            ]
            for row in rows.values()
        ),
    )


@dataclass(frozen=True)
class Contest:
    """A case that has a rival."""

    interface: str
    cell: Cell
    rival: str
    ratio: float

    def ceiling(self) -> float | None:
        """How many times as fast as the rival the floor is."""
        floor = self.cell.floor()
        return self.cell.others[self.rival] / floor if floor else None

    def is_bounded(self) -> bool:
        ceiling = self.ceiling()
        return ceiling is not None and ceiling < GOAL

    def row(self) -> list[str]:
        cell, ceiling = self.cell, self.ceiling()
        case = [self.interface, cell.keys, cell.capacity, cell.mode, cell.call]
        return [*case, self.rival, times(self.ratio), times(ceiling) if ceiling else ""]


def contest_table(contests: Iterable[Contest]) -> Iterator[str]:
    rows = (contest.row() for contest in sorted(contests, key=lambda contest: contest.ratio))
    labels = ["interface", "keys", "capacity", "mode", "call", "rival"]
    return table(labels, ["our speed", "the floor's"], rows)


def shortfalls(run: Run) -> Iterator[str]:
    contests = [
        Contest(interface, cell, *rival)
        for interface, cells in run.cells.items()
        for cell in cells
        if (rival := cell.best_rival())
    ]
    short = [contest for contest in contests if contest.ratio < GOAL]
    lost = [contest for contest in short if contest.ratio < 1]
    bounded = sum(contest.is_bounded() for contest in short)
    yield "## Where it loses\n"
    yield f"Of {len(contests)} cases with a rival, Bloomwire is at least twice as fast as the best"
    yield f"in {len(contests) - len(short)}, and less far ahead in {len(short) - len(lost)}."
    yield f"In {bounded} of the {len(short)} that fall short, not even the floor is twice as fast."
    yield f"It is slower in these {len(lost)}:\n"
    yield from contest_table(lost)
    yield "\n## Where it could be further ahead\n"
    yield "Here it leads by less than twice, and no floor that was measured rules that out.\n"
    yield from contest_table(c for c in short if c.ratio >= 1 and not c.is_bounded())


def document(run: Run) -> Iterator[str]:
    yield from shortfalls(run)
    for interface in run.cells:
        yield f"\n## {interface}\n"
        yield from interface_table(run, interface)
    yield "\n## Notes\n"
    yield from (f"- {note}" for note in run.notes)
