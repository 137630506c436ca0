from typing import NamedTuple


class Stats(NamedTuple):
    """How full a filter is. Every number is finite, even with every bit set."""

    estimated_count: int
    """About how many distinct keys were added. With every bit set, it is a lower bound."""
    fill_ratio: float
    """The share of bits that are set, from 0 to 1."""
    current_error_rate: float
    """The chance that a key that was never added is found now."""
    over_capacity: bool
    """Whether it holds more keys than it was sized for, by more than chance can explain."""
