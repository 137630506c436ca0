"""A run as a picture: a dot for each case, at our speed over the best rival's."""

from collections.abc import Iterator
from html import escape
from math import log2

from .rows import Run

LEFT, WIDTH, TOP, LINE = 340, 600, 56, 22
LOWEST, HIGHEST = 0.125, 128.0
LOST, AHEAD, TWICE = "#c0392b", "#b7791f", "#0b7a4b"


def position(ratio: float) -> float:
    shown = min(max(ratio, LOWEST), HIGHEST)
    return round(LEFT + WIDTH * log2(shown / LOWEST) / log2(HIGHEST / LOWEST), 1)


def label(x: float, y: float, anchor: str, text: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'


def svg(run: Run) -> Iterator[str]:
    lines = {
        interface: ratios
        for interface, cells in run.cells.items()
        if (ratios := [rival[1] for cell in cells if (rival := cell.best_rival())])
    }
    width, bottom = LEFT + WIDTH + 30, TOP + LINE * len(lines)
    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 12}"'
    yield ' font-family="sans-serif" font-size="13" fill="#222">'
    yield '<rect width="100%" height="100%" fill="#fff"/>'
    yield label(LEFT + WIDTH / 2, 20, "middle", "Times as fast as the best rival, a dot a case")
    for ratio in (LOWEST * 2**step for step in range(11)):
        x, stroke = position(ratio), "#555" if ratio in (1, 2) else "#e2e2e2"
        yield f'<path d="M{x} {TOP - 6}V{bottom}" stroke="{stroke}"/>'
        yield label(x, TOP - 12, "middle", f"{ratio:g}" if ratio >= 1 else f"1/{1 / ratio:g}")
    for index, (interface, ratios) in enumerate(lines.items()):
        y = TOP + LINE * (index + 0.5)
        yield label(LEFT - 14, y + 4, "end", interface)
        for ratio in ratios:
            colour = LOST if ratio < 1 else AHEAD if ratio < 2 else TWICE
            yield f'<circle cx="{position(ratio)}" cy="{y}" r="4" fill="{colour}" opacity=".6"/>'
    yield "</svg>"
