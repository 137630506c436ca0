"""Bloomwire's sizing, written to be read rather than to be fast (see docs/format.md).

Run as a script, it prints tests/vectors/sizing.json. The core sums a series in doubles and stops
its searches early. This takes the closed form to 100 digits, of which cancellation costs under
50, and tries every number of rounds.
"""

import json
from bisect import bisect_left
from decimal import Decimal, getcontext
from math import comb

getcontext().prec = 100

MAX_BLOCKS = 2**32
MAX_ROUNDS = 16
MAX_SHARDS = 16_384
REDIS_VALUE_BLOCKS = (512 * 2**20 - 96) // 64

# By the binomial theorem, (1 - q^t)^8 is the sum of factor * (1 - loss)^t over these pairs.
TERMS = [((-1) ** j * comb(8, j), 1 - (Decimal(63) / 64) ** j) for j in range(9)]


def rate(capacity: int, total_blocks: int, rounds: int) -> Decimal:
    # For a binomial t over n draws of chance p, E[(1 - loss)^t] is (1 - p * loss)^n.
    draws = capacity * rounds
    one_round = sum(factor * (1 - loss / total_blocks) ** draws for factor, loss in TERMS)
    return Decimal(one_round) ** rounds + Decimal(capacity) / 2**64


def plan(capacity: int, error_rate: float, shards: int) -> dict[str, int] | None:
    """The shape with this many shards, or None if no shape within the limits meets the rate."""
    sizes = range(1, MAX_BLOCKS // shards + 1)

    def fewest_blocks(rounds: int) -> int:
        def suffices(blocks: int) -> bool:
            return rate(capacity, blocks * shards, rounds) <= Decimal(error_rate)

        return bisect_left(sizes, True, key=suffices) + 1

    fewest = {rounds: fewest_blocks(rounds) for rounds in range(1, MAX_ROUNDS + 1)}
    smallest = min(fewest.values())
    for rounds, blocks in fewest.items():
        if blocks in sizes and 100 * blocks <= 102 * smallest:
            blocks += rounds - 1
            return (
                {"blocks": blocks, "rounds": rounds, "shards": shards} if blocks in sizes else None
            )
    return None


def default_plan(capacity: int, error_rate: float) -> dict[str, int] | None:
    """The shape with the fewest shards that each fit in a Redis value."""

    def settles(shards: int) -> bool:
        shape = plan(capacity, error_rate, shards)
        return shape is None or shape["blocks"] <= REDIS_VALUE_BLOCKS

    shards = 1 if settles(1) else bisect_left(range(MAX_SHARDS), True, lo=2, key=settles)
    return plan(capacity, error_rate, shards)


def vectors() -> list[dict[str, object]]:
    capacities = [1, 2, 10, 37, 100, 1000, 29_611, 10**6, 10**8]
    rates = [0.99, 0.5, 0.1, 0.03, 0.01, 1e-3, 3e-4, 1e-4, 1e-6, 1e-7, 1e-9, 1e-12, 1e-15, 1e-18]
    requests: list[tuple[int, float, int | None]] = [
        *((capacity, error_rate, None) for capacity in capacities for error_rate in rates),
        *((n, p, s) for n in (100, 10**6) for p in (1e-3, 1e-6) for s in (3, 1024, MAX_SHARDS)),
        *((n, 1e-3, None) for n in (273_000_000, 274_000_000, 10**10, 139 * 10**9, 141 * 10**9)),
        (800_000_000, 0.01, None),
        (10**9, 1e-9, None),
        (10**9, 1e-3, 1),
        (10**18, 0.5, None),
    ]
    return [
        {
            "capacity": str(capacity),
            "error_rate": repr(error_rate),
            "shards": shards,
            "shape": plan(capacity, error_rate, shards)
            if shards
            else default_plan(capacity, error_rate),
        }
        for capacity, error_rate, shards in requests
    ]


if __name__ == "__main__":
    print("[\n" + ",\n".join(map(json.dumps, vectors())) + "\n]")
