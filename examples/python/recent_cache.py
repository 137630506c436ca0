"""A cache that evicts what a window has not seen, and keeps no time for any entry.

An entry that was read in the last `seconds` is never evicted. A false positive only keeps an idle
one a little longer.
"""

import time
from collections.abc import Callable

from bloomwire import BloomFilter


class RecentCache:
    def __init__(self, load: Callable[[str], str], capacity: int, seconds: float) -> None:
        """`capacity` is the most distinct keys that are read in any `seconds`."""
        self.load = load
        self.entries: dict[str, str] = {}
        self.recent = BloomFilter.window(capacity, 0.001, seconds)

    def get(self, key: str) -> str:
        self.recent.add(key)  # A hit renews the key too.
        if key not in self.entries:
            self.entries[key] = self.load(key)
        return self.entries[key]

    def evict(self) -> None:
        """Call this now and then."""
        keys = list(self.entries)
        for key, is_recent in zip(keys, self.recent.contains_many(keys), strict=True):
            if not is_recent:
                del self.entries[key]


def main() -> None:
    cache = RecentCache(lambda path: f"<h1>{path}</h1>", capacity=1000, seconds=0.4)
    for path in ["/home", "/about", "/terms"]:
        cache.get(path)
    print("At first:", *cache.entries)
    for _ in range(6):
        time.sleep(0.1)
        cache.get("/home")
        cache.evict()
    print("After reading only /home:", *cache.entries)


if __name__ == "__main__":
    main()
