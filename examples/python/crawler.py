"""A crawler frontier that workers share through Redis. A worker may die at any point.

usage: crawler.py REDIS_URL NAME. Run as many as you like. The site is made up.

A URL stays in the queue until its links are queued, and the filter learns of a URL only once it
is queued. So a death can make a page be fetched twice, but never loses one. Only a false positive
does, for less than one URL in a billion.
"""

import sys
import time
from collections.abc import Callable

from bloomwire import RedisFilter
from redis import Redis

# The queue is a sorted set of URLs, by the time when each is due. Taking one only puts it off,
# so it comes back by itself unless its worker finishes it within the lease.
TAKE = """
local time = redis.call('TIME')
local now = time[1] + time[2] / 1e6
local url = redis.call('ZRANGEBYSCORE', KEYS[1], 0, now, 'LIMIT', 0, 1)[1]
if url then redis.call('ZADD', KEYS[1], now + ARGV[1], url) end
return url
"""


def crawl(
    client: Redis, name: str, start: str, fetch: Callable[[str], list[str]], lease: float = 30
) -> None:
    """Works until the whole site is done. `fetch` stores a page and gives its links."""
    seen = RedisFilter.create_growing(client, f"{name}:seen", error_rate=1e-9)
    queue, take = f"{name}:queue", client.register_script(TAKE)

    def enqueue(urls: list[str]) -> None:
        # Not `add_many`: a death right after it would leave URLs seen but never queued.
        new = [url for url, known in zip(urls, seen.contains_many(urls), strict=True) if not known]
        if new:
            client.zadd(queue, dict.fromkeys(new, 0), nx=True)
            seen.update(new)

    enqueue([start])
    while client.exists(queue):
        if url := take([queue], [lease]):
            enqueue(fetch(url.decode()))
            client.zrem(queue, url)
        else:
            time.sleep(0.01)  # The rest are with other workers, alive or dead.


def made_up_links(url: str, pages: int = 200) -> list[str]:
    """Each page links to its parent and its three children."""
    number = int(url.removeprefix("/page/"))
    linked = [(number - 1) // 3, *range(3 * number + 1, 3 * number + 4)]
    return [f"/page/{other}" for other in linked if 0 <= other < pages]


def main(redis_url: str, name: str) -> None:
    def fetch(url: str) -> list[str]:
        print(url, flush=True)
        return made_up_links(url)

    crawl(Redis.from_url(redis_url), name, "/page/0", fetch)


if __name__ == "__main__":
    main(*sys.argv[1:])
