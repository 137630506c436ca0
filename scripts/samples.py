"""Writes the docs' code samples in one language to a folder, and prints each file's path.

usage: samples.py LANGUAGE FOLDER [PAGE...]

Each part's tests run those of its language, from every page unless some are named. A sample is
written as PAGE-LINE.LANGUAGE, such as `docs-redis-6.python`, with PATH_TO_CHECKOUT filled in.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
# A sample with any other label would be run by nothing.
LABELS = {"c", "cjs", "java", "js", "php", "python", "rust", "sh"}
LABELS |= {"ini", "mermaid", "properties", "text", "xml", "yaml"}


def every_page() -> list[str]:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.md"]
    return subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()


def samples(page: str, language: str) -> Iterator[tuple[int, str]]:
    text = (ROOT / page).read_text(encoding="utf-8")
    for fence in FENCE.finditer(text):
        line = text.count("\n", 0, fence.start()) + 1
        if fence[2] not in LABELS:
            sys.exit(f"{page}:{line}: no test runs a sample labelled {fence[2]!r}")
        if fence[2] == language:
            yield line, fence[3].replace("PATH_TO_CHECKOUT", str(ROOT))


def main(language: str, folder: str, *pages: str) -> None:
    found = [(page, *one) for page in pages or every_page() for one in samples(page, language)]
    if not found:
        sys.exit(f"there is no {language} sample")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for page, line, code in found:
        path = Path(folder, f"{page.removesuffix('.md').replace('/', '-')}-{line}.{language}")
        path.write_text(code, encoding="utf-8")
        print(path)


main(*sys.argv[1:])
