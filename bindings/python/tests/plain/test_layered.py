import copy
import operator
import pickle
import runpy
import sys
import threading
import time
from datetime import timedelta

import pytest
from bloomwire import BloomFilter, InvalidArgumentError, Params, ReadOnlyError, UnsupportedError


def test_growth_keeps_the_rate():
    f = BloomFilter.growing(0.01, initial_capacity=100)
    first, size = f.params, sys.getsizeof(f)
    f.update(range(5000))
    assert all(f.contains_many(range(5000)))
    assert sum(f.contains_many(range(5000, 105_000))) < 1000
    assert first == Params.growing(0.01, 100) != f.params
    assert (first.layers, f.params.layers, f.params.capacity) == (1, 4, 100)
    assert f.params.bits > first.bits and sys.getsizeof(f) > size
    assert 4950 <= f.stats().estimated_count <= 5000 and not f.stats().over_capacity
    f.clear()
    assert not f and f.params == first


def test_params_tell_the_kinds_apart():
    fixed, growing, window = Params.plan(9), Params.growing(), Params.window(9, 0.1)
    assert (fixed.kind, fixed.seconds, fixed.ceiling) == ("fixed", None, 9)
    assert (growing.kind, growing.seconds, growing.capacity) == ("growing", None, 4096)
    assert growing.error_rate == 0.001 and Params.growing(1e-9).ceiling > 1e9
    assert (window.kind, window.seconds, window.ceiling) == ("window", 60, 9)
    assert (BloomFilter.growing().params, BloomFilter.window(9, 0.1).params) == (growing, window)
    assert window == Params.window(9, 0.1, timedelta(minutes=1)) != Params.window(9, 0.1, 61)
    assert pickle.loads(pickle.dumps(Params.window(9, 0.1, 1.118))).seconds == 1.118
    assert "kind='window' seconds=60 " in repr(window)


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), timedelta(0)])
def test_a_window_needs_a_length(seconds):
    with pytest.raises(InvalidArgumentError, match="a window must be"):
        BloomFilter.window(9, 0.1, seconds)


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match="seconds or a timedelta"):
        BloomFilter.window(9, 0.1, None)
    with pytest.raises(InvalidArgumentError, match="initial_capacity"):
        BloomFilter.growing(initial_capacity=-1)
    with pytest.raises(InvalidArgumentError, match="rate"):
        BloomFilter.growing(1000)


@pytest.mark.parametrize("batch", [list, tuple, iter])
def test_keys_and_batches(layered, batch):
    keys = ["é布隆\ud800", b"\xff", -1, *map("key {}".format, range(3000))]
    assert layered.add(42) and not layered.add("42") and b"42" in layered and 43 not in layered
    assert layered.add_many(batch([*keys[:2500], 42, -1])) == [True] * 2500 + [False] * 2
    layered.update(batch(keys))
    assert layered.contains_many(batch([*keys, 43])) == [True] * len(keys) + [False]


def test_every_copy_carries_on(layered, tmp_path):
    layered.update(range(100))
    params, path = layered.params, tmp_path / "saved"
    assert {params} == {pickle.loads(pickle.dumps(params)), copy.deepcopy(params)}
    assert f"kind='{params.kind}'" in repr(params) and f"kind='{params.kind}'" in repr(layered)
    layered.save(path)
    mapped = BloomFilter.mmap(path)
    assert all(mapped.contains_many(range(100)))
    with pytest.raises(ReadOnlyError):
        mapped.add(100)
    for other in (
        BloomFilter.from_bytes(layered.to_bytes()),
        BloomFilter.load(path),
        pickle.loads(pickle.dumps(layered)),
        copy.copy(layered),
        mapped.copy(),
    ):
        assert other == layered and other.params == params
        assert other.add_many(range(3000)) == [False] * 100 + [True] * 2900
        assert all(other.contains_many(range(3000))) and other != layered
        assert (other.params.layers > params.layers) == (params.kind == "growing")


def test_it_is_stored_while_another_thread_makes_it_grow():
    # Large enough that storing it releases the GIL.
    f, added = BloomFilter.growing(1e-9, initial_capacity=40_000), [0]

    def fill():
        for end in range(10_000, 1_000_001, 10_000):
            f.add_many(range(added[0], end))
            added[0] = end

    filler = threading.Thread(target=fill)
    filler.start()
    while filler.is_alive():
        keys = range(0, added[0], 997)
        assert all(BloomFilter.from_bytes(f.to_bytes()).contains_many(keys))
    assert f.params.layers == 4


def test_a_window_keeps_renews_and_forgets():
    f, start = BloomFilter.window(100, 1e-9, seconds=0.4), time.monotonic()
    f.update(["idle", "busy"])
    assert "idle" in f or time.monotonic() - start > 0.39
    time.sleep(0.26)
    renewed = time.monotonic()
    assert not f.add("busy") or time.monotonic() - start > 0.39
    time.sleep(0.26)
    assert "busy" in f or time.monotonic() - renewed > 0.39
    assert "idle" not in f and f.add("idle")


def test_calls_that_need_one_bitmap_are_refused(layered, f):
    pairs = (operator.or_, operator.and_, operator.ior, operator.iand, operator.le, operator.gt)
    for call in (*pairs, BloomFilter.update, BloomFilter.union):
        for left, right in [(layered, layered), (layered, f), (f, layered)]:
            with pytest.raises(UnsupportedError):
                call(left, right)
    for call in (
        layered.bitmap,
        layered.to_guava,
        lambda: layered.positions(1),
        lambda: BloomFilter.from_bitmap(b"", layered.params, pad=True),
    ):
        with pytest.raises(UnsupportedError):
            call()


def test_the_cache_example(root, capsys):
    example = runpy.run_path(str(root / "examples/python/recent_cache.py"))
    example["main"]()
    first, last = capsys.readouterr().out.splitlines()
    assert first.endswith(": /home /about /terms") and "/about" not in last and "/terms" not in last
    loads = ["only once"]
    cache = example["RecentCache"](lambda key: loads.pop(), capacity=10, seconds=3600)
    cache.get("kept")
    cache.evict()
    assert cache.get("kept") == "only once"
