import copy
import errno
import math
import pickle
import struct
import subprocess
import sys

import bloomwire
import pytest
from bloomwire import BloomFilter, BloomwireError, FormatError, IncompatibleError, Params


def holding(*keys):
    f = BloomFilter(100, 1e-9)
    f.update(keys)
    return f


@pytest.mark.parametrize("capacity", [1, 2, 10, 100])
def test_tiny_filters_keep_a_low_rate(capacity):
    f = BloomFilter(capacity, 1e-7)
    f.update(range(capacity))
    assert sum(f.contains_many(range(1000, 301_000))) <= 2


@pytest.mark.parametrize("key", [int, "{:012}".format, ("https://example.com/" * 9 + "{}").format])
def test_similar_keys_keep_the_rate(key):
    f = BloomFilter(100_000, 0.01)
    f.update(map(key, range(100_000)))
    assert 850 < sum(f.contains_many(map(key, range(100_000, 200_000)))) < 1150


def test_positions_past_32_bits_are_uniform():
    params = Params.plan(10**9)
    assert params.bits > 2**33
    quarters = [params.positions(key)[0] * 4 // params.bits for key in range(8000)]
    assert all(1800 < quarters.count(quarter) < 2200 for quarter in range(4))


def test_an_empty_filter_contains_nothing():
    assert not any(BloomFilter(10, 0.5).contains_many(range(1000)))


@pytest.mark.parametrize(
    "bad",
    [{"capacity": value} for value in (0, -1, 1.5, math.inf, 10**18, 10**30)]
    + [{"error_rate": value} for value in (0, 1, math.nan, -1)]
    + [{"seed": -1}, {"shards": 0}, {"shards": 2**32}],
)
def test_bad_arguments(bad):
    with pytest.raises(bloomwire.InvalidArgumentError):
        BloomFilter(**{"capacity": 10} | bad)


def test_params():
    params = BloomFilter(1e6, seed=5, shards=2).params
    assert (params.capacity, params.error_rate, params.seed, params.shards) == (10**6, 0.001, 5, 2)
    assert params.bits == params.blocks * 2 * 512
    assert {params} == {pickle.loads(pickle.dumps(params)), eval(repr(params))}
    assert params != Params.plan(1e6)


def test_set_operators():
    a, b = holding(1, 2), holding(2, 3)
    assert a | b == a.union(b) == holding(1, 2, 3)
    assert a & b == a.intersection(b)
    assert (a & b).contains_many([1, 2, 3]) == [False, True, False]
    assert holding(1) < a <= a and a > holding(1) and a >= a and a != b
    assert not (a < a or a <= b or a >= b or a == {1, 2})
    assert a.issuperset(holding(2)) and not a.issubset(b)
    same = a
    a |= b
    a.update(holding(4))
    a &= holding(1, 3, 4, 5)
    assert a is same and a.contains_many(range(1, 6)) == [True, False, True, True, False]
    a.clear()
    assert b and not a
    for wrong in (lambda: a | {1}, lambda: hash(a)):
        with pytest.raises(TypeError):
            wrong()


@pytest.mark.parametrize("other, cause", [((10**5, 1e-9, 7), "size"), ((10**4, 1e-9), "seed")])
def test_a_mismatch_is_named(f, other, cause):
    with pytest.raises(IncompatibleError, match=cause):
        f | BloomFilter(*other)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda f: pickle.loads(pickle.dumps(f))]
)
def test_copies_are_independent(clone):
    f = holding(1)
    twin = clone(f)
    assert twin == f and twin.params == f.params
    assert twin.add(2) and 2 not in f


def test_a_full_filter_says_so(f):
    stats = BloomFilter.from_bitmap(b"\xff" * len(f.bitmap()), f.params).stats()
    assert (stats.fill_ratio, stats.current_error_rate, stats.over_capacity) == (1, 1, True)
    assert stats.estimated_count > f.params.capacity


def test_a_short_bitmap_needs_pad(f):
    f.add(1)
    short = f.bitmap().rstrip(b"\0")
    assert BloomFilter.from_bitmap(short, f.params, pad=True) == f
    with pytest.raises(ValueError, match="pad"):
        BloomFilter.from_bitmap(short, f.params)


def test_damage_is_refused():
    data = holding(1).to_bytes()
    assert BloomFilter.from_bytes(memoryview(bytearray(data))) == holding(1)
    for at in range(len(data)):
        for damaged in (
            data[:at],
            data[at + 1 :],
            data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :],
        ):
            with pytest.raises(FormatError):
                BloomFilter.from_bytes(damaged)
    with pytest.raises(FormatError, match="HTML"):
        BloomFilter.from_bytes(b"<!DOCTYPE html><h1>404</h1>")


def test_a_header_that_claims_17_gb_is_refused(tmp_path):
    blocks, check = 2**28, 0x5B8F78F48C8BA9F3
    trailer = struct.pack("<3xBIQQQd32xIIQ8s", 1, 1, blocks, 0, 1, 0.5, 96, 1, check, b"BLOOMWIR")
    (tmp_path / "f").write_bytes(trailer)
    for read in (lambda path: BloomFilter.from_bytes(trailer), BloomFilter.load, BloomFilter.mmap):
        with pytest.raises(FormatError, match=str(64 * blocks)):
            read(tmp_path / "f")


@pytest.mark.parametrize("path_type", [str, bytes, lambda path: path])
def test_a_mapped_filter_is_read_only(tmp_path, path_type):
    path = path_type(tmp_path / "é.bloom")
    holding(1).save(path)
    f = BloomFilter.mmap(path)
    assert f.read_only and 1 in f and f == BloomFilter.load(path)
    changes = [(f.add, 2), (f.update, [2]), (f.add_many, []), (f.__ior__, f), (f.clear,)]
    for change, *arguments in changes:
        with pytest.raises(bloomwire.ReadOnlyError):
            change(*arguments)
    assert f.copy().add(2)


@pytest.mark.parametrize(
    "name, usual, code",
    [
        ("missing/f", FileNotFoundError, errno.ENOENT),
        ("", IsADirectoryError, errno.EISDIR),
        ("file/f", NotADirectoryError, errno.ENOTDIR),
        ("n" * 300, OSError, errno.ENAMETOOLONG),
    ],
)
def test_file_errors_are_the_usual_ones(f, tmp_path, name, usual, code):
    (tmp_path / "file").touch()
    for call in (f.save, BloomFilter.load, BloomFilter.mmap):
        with pytest.raises(usual) as caught:
            call(tmp_path / name)
        error = pickle.loads(pickle.dumps(caught.value))
        assert isinstance(error, usual) and isinstance(error, BloomwireError)
        assert (error.errno, error.filename) == (code, str(tmp_path / name))


@pytest.mark.parametrize(
    "from_system, code",
    [(errno.EACCES, errno.EACCES), (errno.EPERM, errno.EPERM), (None, errno.EACCES)],
)
def test_a_refusal_is_a_permission_error(from_system, code):
    # File modes refuse root nothing, so this starts from what the native module reports.
    made = bloomwire.errors._file_error(from_system, "EACCES", "permission denied", "f")
    error = pickle.loads(pickle.dumps(made))
    assert isinstance(error, PermissionError) and isinstance(error, bloomwire.FileError)
    assert (error.errno, error.filename) == (code, "f")


@pytest.mark.parametrize("name", [name for name in bloomwire.__all__ if name.endswith("Error")])
def test_exceptions_pickle(name):
    error = pickle.loads(pickle.dumps(getattr(bloomwire, name)("why")))
    assert isinstance(error, BloomwireError)
    assert (type(error).__name__, str(error)) == (name, "why")


@pytest.mark.parametrize("call, most", [("load", 72), ("mmap", 8)])
def test_opening_64_mb_makes_no_second_copy(tmp_path, call, most):
    BloomFilter.from_bitmap(b"", Params(2**20, 1, 1, 0, 1, 0.5), pad=True).save(tmp_path / "f")
    script = f"""
import re, bloomwire
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
before = peak()
assert 1 not in bloomwire.BloomFilter.{call}("f")
print(peak() - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)) < most * 1024
