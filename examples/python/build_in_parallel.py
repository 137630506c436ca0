"""Builds one filter across worker processes, and merges their parts with `|`."""

from concurrent.futures import ProcessPoolExecutor
from functools import reduce
from operator import or_

from bloomwire import BloomFilter

PARTS = 4
KEYS = 400_000


def build(part: int) -> BloomFilter:
    # Every part is sized for all the keys, since only filters of one shape can be merged.
    seen = BloomFilter(capacity=KEYS, error_rate=0.001)
    seen.update(f"user:{number}" for number in range(part, KEYS, PARTS))
    return seen


def main() -> None:
    with ProcessPoolExecutor() as pool:
        seen = reduce(or_, pool.map(build, range(PARTS)))
    found = sum(seen.contains_many(f"user:{number}" for number in range(KEYS)))
    print(f"Found {found:,} of {KEYS:,} keys")
    print(seen.stats())


if __name__ == "__main__":
    main()
