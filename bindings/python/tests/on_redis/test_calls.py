from datetime import timedelta

import bloomwire
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from bloomwire import BloomFilter

KEYS = ["", "é布隆\ud800", b"\xff\0", -(2**63), 2**64 - 1, *map("key {}".format, range(6000))]
STANDALONE = pytest.mark.parametrize("on", ["sync", "asyncio"], indirect=True)


def exercise(f):
    """Checks single keys, named blocks and whole bitmaps against a filter in memory."""
    local = BloomFilter.from_bitmap(b"", f.params, pad=True)
    for key in KEYS[:6] * 2:
        assert f.contains(key) is local.contains(key)
        assert f.add(key) is local.add(key)
    for batch in ([], KEYS[:40] + KEYS[30:50], KEYS[:3000]):
        assert f.add_many(iter(batch)) == local.add_many(batch)
    for batch in ([], KEYS[3000:3010], KEYS[3500:]):
        assert f.update(batch) is local.update(batch)
    for batch in ([], KEYS[2990:3020], KEYS):
        assert f.contains_many(batch) == local.contains_many(batch)
    assert f.snapshot().to_bytes() == local.to_bytes()
    assert f.stats().fill_ratio == local.stats().fill_ratio


@pytest.mark.parametrize("shards", [1, 5])
@pytest.mark.parametrize("form", ["{}", "a{{b{}", "{{}}{}", "{{tag}}é{}"])
def test_it_acts_as_in_memory(on, name, form, shards):
    f = on.create(form.format(name), shards=shards, seed=9)
    assert f.name == form.format(name) and (f.params.shards, f.params.seed) == (shards, 9)
    exercise(f)
    assert len(on.keys(name)) == shards
    f.delete()
    assert on.keys(name) == []


@pytest.mark.parametrize("protocol", [2, 3])
def test_a_client_that_decodes_text(on, name, protocol):
    client = on.connect(decode_responses=True, protocol=protocol)
    exercise(on.filters.create(client, name, 10_000, shards=3))


@STANDALONE
@pytest.mark.parametrize(
    "options", [{"single_connection_client": True}, {"without_hiredis": True, "protocol": 2}]
)
def test_other_connections(on, name, options):
    on.admin.script_flush()
    client = on.connect(decode_responses=True, **options)
    exercise(on.filters.create(client, name, 10_000, shards=3))


@STANDALONE
def test_a_single_connection_keeps_its_database(on, name):
    client = on.connect(single_connection_client=True)
    selected = client.execute_command("SELECT", 3)
    assert on.wait(selected) if on.is_async else selected
    exercise(on.filters.create(client, name, 10_000, shards=3))
    assert on.keys(name) == []


def test_getbit_agrees_with_positions(on, name):
    f = on.create(name.encode())
    f.add("a")
    assert all(on.admin.getbit(name, offset) for offset in f.positions("a"))
    assert BloomFilter.from_bytes(on.admin.get(name)).contains_many(["a", "b"]) == [True, False]


def test_scripts_are_flushed_mid_run(on, name):
    def source():
        on.admin.script_flush()
        yield from KEYS

    f = on.create(name, shards=4, source=source)
    for batch in (KEYS[:1], KEYS[:50], KEYS):
        on.admin.script_flush()
        assert f.contains_many(batch) == [True] * len(batch)


def test_create_opens_what_exists(on, name):
    first = on.create(name)
    first.add(1)
    for again in (on.create(name, 5, source=pytest.fail), on.filters.open(on.client, name)):
        assert again.params == first.params and again.contains("1")


def test_publish_and_merge(on, name):
    old, local = on.create(name), BloomFilter(2_000_000)
    old.add("old")
    local.add("published")
    f = on.filters.publish(on.client, name, local, ttl=100)
    assert old.contains_many(["old", "published"]) == [False, True]
    assert old.params == local.params and 90 < f.ttl() <= 100
    f.add("added")
    for key, merge in [("merged", f.merge), ("updated", f.update)]:
        local.add(key)
        merge(local)
    local.add("added")
    assert f.snapshot() == local
    with pytest.raises(bloomwire.IncompatibleError):
        f.merge(BloomFilter(10))


def test_ttl(on, name):
    f = on.create(name, shards=2, ttl=timedelta(minutes=1))
    assert 50 < f.ttl() <= 60
    f.expire(None)
    assert f.ttl() is None
    f.expire(30.5)
    for bad in (0, -1, float("nan"), timedelta(0)):
        for call in (
            f.expire,
            lambda bad: on.create(name, ttl=bad),
            lambda bad: f.rebuild(list, lease=bad),
        ):
            with pytest.raises(bloomwire.InvalidArgumentError, match="TTL"):
                call(bad)
    with pytest.raises(TypeError, match="seconds"):
        f.expire(True)
    assert [20 < on.admin.ttl(key) <= 31 for key in on.keys(name)] == [True, True]


@STANDALONE
@pytest.mark.parametrize(
    "column",
    [
        np.array([[1, 2], [1, 3]]),
        np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        pa.array(["a", None, "1"]),
        pa.chunked_array([[1], [None, 2]]),
        pl.Series("id", [1, None, 2]),
        pd.Series(["a", None, "1"], index=[7, 8, 9], name="id"),
        pd.array([1, None, 2], "Int64"),
        pd.Index([1, 2]),
    ],
)
def test_columns_are_answered_in_kind(on, name, column):
    f, local = on.create(name), BloomFilter(10_000, 1e-9)
    assert f.add(1) == local.add(1)
    for call in ("contains_many", "add_many", "update", "contains_many"):
        ours, expected = getattr(f, call)(column), getattr(local, call)(column)
        assert type(ours) is type(expected)
        assert str(ours) == str(expected)
    local.clear()
    local.update(column)
    f.rebuild(lambda: column)
    assert f.snapshot() == local


def test_a_bad_key_sends_nothing(on, name):
    f = on.create(name)
    for call in (f.add, f.contains, f.update, f.add_many, f.contains_many):
        for bad in ([*range(5000), None], 1.5):
            with pytest.raises(bloomwire.KeyTypeError):
                call(bad)
    with pytest.raises(bloomwire.KeyTypeError, match="single str"):
        f.update("abc")
    assert not f.snapshot()


def test_in(on, name):
    f = on.create(name, source=lambda: [1])
    if on.is_async:
        with pytest.raises(TypeError, match="await"):
            _ = 1 in f.target
    else:
        assert 1 in f and 2 not in f
