"""Each filter's fastest calls, under common names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import abloom
import bloomfilter  # type: ignore[import-not-found]
import fastbloom_rs
import floor  # type: ignore[import-not-found]
import pybloom_live  # type: ignore[import-not-found]
import rbloom
from bloomwire import BloomFilter, Params
from timing import Call
from workloads import Keys

ERROR_RATE = 0.001


def call_each(call: Call, keys: Keys) -> None:
    for key in keys:
        call(key)


def look_up_each(filter: Any, keys: Keys) -> list[bool]:
    return [key in filter for key in keys]


@dataclass
class Calls:
    """Both take a list of keys. `batch` is None where a filter has no such call."""

    one: Call
    batch: Call | None = None

    @property
    def fastest(self) -> Call:
        return self.batch or self.one


def calls(filter: Any, operation: str, key: object) -> Calls:
    """The calls that add or look up keys of the same type as `key`."""
    if isinstance(filter, fastbloom_rs.PyBloomFilter):
        name = ("add" if operation == "add" else "contains") + f"_{type(key).__name__}"
        one, batch = getattr(filter, name), getattr(filter, f"{name}_batch")
        if operation == "add":
            return Calls(partial(call_each, one), batch)
        return Calls(lambda keys: [one(key) for key in keys], batch)
    if operation == "lookup":
        return Calls(partial(look_up_each, filter), getattr(filter, "contains_many", None))
    add = filter.put if isinstance(filter, bloomfilter.BloomFilter) else filter.add
    return Calls(partial(call_each, add), getattr(filter, "update", None))


def add(filter: Any, keys: Any) -> None:
    calls(filter, "add", keys[0]).fastest(keys)


def count_found(filter: Any, keys: Any) -> int:
    return sum(calls(filter, "lookup", keys[0]).fastest(keys))


def check_holds(name: str, filter: Any, keys: Any) -> None:
    """Looks up a sample that is spread over all of `keys`. The floor is no filter."""
    if name == FLOOR:
        return
    sample = keys[:: len(keys) // 10_000 + 1]
    assert count_found(filter, sample) == len(sample), f"{name} lost a key"


def fastbloom(capacity: int, error_rate: float) -> Any:
    """The native class, without the Python one that wraps each of its calls."""
    return fastbloom_rs.PyFilterBuilder(capacity, error_rate).build_bloom_filter()


def bits(filter: Any) -> int:
    if isinstance(filter, BloomFilter):
        return filter.params.bits
    if isinstance(filter, abloom.BloomFilter):
        return filter.bit_count
    if isinstance(filter, rbloom.Bloom):
        return filter.size_in_bits
    return 8 * len(filter.get_bytes())


# Each takes a capacity and an error rate.
Makers = dict[str, Callable[[int, float], Any]]

FIXED: Makers = {
    "bloomwire": BloomFilter,
    "abloom": abloom.BloomFilter,
    "abloom, saveable": partial(abloom.BloomFilter, serializable=True),
    "rbloom": rbloom.Bloom,
    "fastbloom-rs": fastbloom,
}
FLOOR = "floor: a bare C call"
WITH_FLOOR: Makers = {
    **FIXED,
    FLOOR: lambda capacity, rate: floor.Floor(Params.plan(capacity, rate).bits // 8),
}
BASELINE: Makers = {"baseline: our fixed filter": BloomFilter}
GROWING: Makers = {"bloomwire": lambda _, rate: BloomFilter.growing(rate), **BASELINE}
OTHER_KINDS: dict[str, Makers] = {
    "window": {"bloomwire": partial(BloomFilter.window, seconds=600), **BASELINE},
    "Guava's format": {
        "bloomwire": partial(BloomFilter.guava, funnel="utf8"),
        "bloomfilter-py": partial(
            bloomfilter.BloomFilter, funnel=bloomfilter.UTF8_STRING_FUNNEL, backend="native"
        ),
        **BASELINE,
    },
    "Redisson's format": {
        "bloomwire": partial(BloomFilter.redisson, codec="string", key_type="string"),
        **BASELINE,
    },
}


def scalable_peer() -> Any:
    """pybloom-live's, which starts as small as ours and grows in its faster way by default."""
    return pybloom_live.ScalableBloomFilter(
        BloomFilter.growing().params.capacity, error_rate=ERROR_RATE
    )
