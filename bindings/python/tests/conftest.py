from pathlib import Path

import pytest
from bloomwire import BloomFilter


@pytest.fixture
def root():
    return Path(__file__).parents[3]


@pytest.fixture
def f():
    return BloomFilter(10_000, 1e-9, seed=7)


@pytest.fixture(params=["growing", "window"])
def layered(request):
    if request.param == "growing":
        return BloomFilter.growing(1e-9, initial_capacity=10, seed=7)
    return BloomFilter.window(10_000, 1e-9, seconds=3600, seed=7)


@pytest.fixture
def check_column():
    """Checks that a column acts as `keys` do one at a time, where None is a null."""

    def check(column, keys, to_list):
        single, updated, added, half = (BloomFilter(len(keys) + 9, 1e-9, seed=3) for _ in range(4))
        new = [None if key is None else single.add(key) for key in keys]
        assert updated.update(column) is None
        assert to_list(added.add_many(column)) == new
        assert updated == added == single
        half.update(key for key in keys[::2] if key is not None)
        answers = half.contains_many(column)
        assert to_list(answers) == [None if key is None else key in half for key in keys]
        return answers

    return check
