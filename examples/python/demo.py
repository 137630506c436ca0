"""Checks that a saved filter finds every line of a file.

usage: demo.py FILTER KEYS_FILE
"""

import platform
import sys

from bloomwire import BloomFilter


def main(filter_path: str, keys_path: str) -> None:
    seen = BloomFilter.load(filter_path)
    with open(keys_path, "rb") as lines:
        answers = seen.contains_many(line.removesuffix(b"\n") for line in lines)
    if not all(answers):
        sys.exit(f"error: Python finds only {sum(answers):,} of {len(answers):,} lines")
    print(f"{'Python ' + platform.python_version():17}finds all {len(answers):,} lines")


if __name__ == "__main__":
    main(*sys.argv[1:])
