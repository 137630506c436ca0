"""Makes, uses and frees ten million filters, and fails if resident memory grows."""

import pickle
import resource
import sys
import time
from contextlib import suppress
from pathlib import Path

from bloomwire import BloomFilter, BloomwireError, Guard, Params

MILLION = 1_000_000
NOISE = 1 << 20


def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def use_the_rest(f, number):
    keys = [number, f"ключ {number}", bytearray(b"key")]
    f.add_many(keys)
    assert all(BloomFilter.from_bytes(f.to_bytes()).contains_many(iter(keys)))
    assert pickle.loads(pickle.dumps(f)).stats() == f.stats()
    for call, bad in (f.add, None), (f.update, [2**64]), (BloomFilter.from_bytes, b"damaged"):
        with suppress(BloomwireError):
            call(bad)
            sys.exit(f"error: {bad!r} was taken")
    with Guard.local().claim(("order", number)) as claim:
        claim.complete("receipt")


def cycle(numbers):
    params = Params.plan(100)
    for number in numbers:
        f = BloomFilter.from_bitmap(b"", params, pad=True)
        assert f.add(key := f"key {number}") and key in f
        if number % 50 == 0:
            use_the_rest(f, number)
    return resident()


start = time.monotonic()
first, last = cycle(range(MILLION)), cycle(range(MILLION, 10 * MILLION))
print(
    f"Python: {first >> 10:,} KiB resident after 1M cycles, and {last >> 10:,} KiB after 10M,"
    f" in {time.monotonic() - start:.0f} s"
)
if last > first + NOISE:
    sys.exit("error: memory grew")
