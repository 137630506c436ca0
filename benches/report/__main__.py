"""Prints the rows on standard input as tables. Given a page, also records them there."""

import sys
from pathlib import Path

from . import chart, rows, tables

MARK = "<!-- `make bench` writes the rest of this page. -->\n"


def main() -> None:
    run = rows.read(sys.stdin)
    text = "\n".join(tables.document(run)) + "\n"
    print("Nanoseconds a key or a call. In brackets, how many times as fast Bloomwire is.\n")
    print(text, end="")
    for page in map(Path, sys.argv[1:]):
        method, _ = page.read_text(encoding="utf-8").split(MARK)
        page.write_text(f"{method}{MARK}\n{text}", encoding="utf-8")
        page.with_suffix(".svg").write_text("\n".join(chart.svg(run)) + "\n", encoding="utf-8")


main()
