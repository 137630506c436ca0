"""A run as Markdown."""

from collections.abc import Iterable, Iterator

from .rows import OURS, Cell, Run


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


def losses(run: Run) -> Iterator[str]:
    lost = [
        (rival[1], [interface, cell.keys, cell.capacity, cell.mode, cell.call, rival[0]])
        for interface, cells in run.cells.items()
        for cell in cells
        if (rival := cell.best_rival()) and rival[1] < 1
    ]
    labels = ["interface", "keys", "capacity", "mode", "call", "to"]
    return table(labels, ["our speed"], ([*row, times(ratio)] for ratio, row in sorted(lost)))


def document(run: Run) -> Iterator[str]:
    ratios = [rival[1] for cells in run.cells.values() for c in cells if (rival := c.best_rival())]
    won, lost = sum(ratio >= 2 for ratio in ratios), sum(ratio < 1 for ratio in ratios)
    yield "## Where it loses\n"
    yield f"Of {len(ratios)} cases with a rival, Bloomwire is at least twice as fast as the best"
    yield f"in {won}, less far ahead in {len(ratios) - won - lost}, and slower in these {lost}:\n"
    yield from losses(run)
    for interface in run.cells:
        yield f"\n## {interface}\n"
        yield from interface_table(run, interface)
    yield "\n## Notes\n"
    yield from (f"- {note}" for note in run.notes)
