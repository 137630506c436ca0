import numpy as np
import pytest
from bloomwire import (
    BloomFilter,
    FilterMissingError,
    InvalidArgumentError,
    KeyTypeError,
    UnsupportedError,
)

KRYO = {"codec": "kryo5", "key_type": "string"}
KEYS = ["", "é布隆\ud800", "😀" * 500, -5, *map("key {}".format, range(3000))]


def test_a_redisson_filter_acts_as_in_memory(on, name):
    client = on.connect(decode_responses=True)
    f = on.filters.create_redisson(client, name, 10_000, 1e-6, ttl=100, **KRYO)
    local = BloomFilter.redisson(10_000, 1e-6, **KRYO)
    assert f.params == local.params and 90 < f.ttl() <= 100
    assert int(on.admin.hget(f"{{{name}}}:config", "size")) == local.params.bits
    for key in KEYS[:4] * 2:
        assert (f.contains(key), f.add(key)) == (local.contains(key), local.add(key))
    for batch in [], ["\udc00", *KEYS[:500]], np.array(["\udc01", "key 1"]):
        assert list(f.add_many(batch)) == list(local.add_many(batch))
    f.update(KEYS[1000:2500])
    local.update(KEYS[1000:2500])
    assert f.contains_many(KEYS) == local.contains_many(KEYS)
    local.add("merged")
    f.merge(local)
    assert f.snapshot() == local and on.admin.get(name) == local.bitmap()
    assert f.stats().fill_ratio == local.stats().fill_ratio
    f.expire(None)
    assert f.ttl() is None
    with pytest.raises(UnsupportedError, match="no source"):
        f.rebuild(list)
    f.delete()
    assert on.keys(name) == []


def test_it_opens_by_codec_or_by_known_members(on, name):
    local = BloomFilter.redisson(1000, 1e-6, codec="marshalling", key_type="string")
    local.update(KEYS[:4])
    on.filters.publish(on.client, name, local)
    for known in (
        {"codec": "marshalling", "key_type": "string"},
        {"known_member": ""},
        {"known_member": KEYS[1]},
        {"known_members": iter(KEYS[:4])},
    ):
        f = on.filters.open_redisson(on.client, name, **known)
        assert f.params == local.params and f.contains_many(KEYS[3:5]) == [True, False]
    for known in (
        {},
        {"codec": "marshalling"},
        {"known_member": "absent", "known_members": [""]},
        {"known_member": "", **KRYO},
    ):
        with pytest.raises(InvalidArgumentError):
            on.filters.open_redisson(on.client, name, **known)
    with pytest.raises(KeyTypeError, match="single str"):
        on.filters.open_redisson(on.client, name, known_members="key")


def test_a_filter_without_its_bitmap_is_not_taken_for_empty(on, name):
    def create(**options):
        return on.filters.create_redisson(on.client, name, 1000, 0.01, **KRYO, **options)

    def reopen(**options):
        return on.filters.open_redisson(on.client, name, **KRYO, **options)

    f = create()
    f.add("a")
    on.admin.delete(name)
    for call in lambda: f.contains("a"), lambda: f.add_many(["a"]), create, reopen:
        with pytest.raises(FilterMissingError):
            call()
    assert reopen(allow_empty=True).add("a")
    assert create(allow_empty=True).contains("a")


def test_a_refused_key_fails_before_anything_is_sent(on, name):
    f = on.filters.create_redisson(on.client, name, 1000, 0.01, codec="json", key_type="long")
    calls = [(f.add, "x"), (f.contains, "x")]
    for call, keys in calls + [
        (call, [1, "x"]) for call in (f.update, f.add_many, f.contains_many)
    ]:
        with pytest.raises(InvalidArgumentError, match="longs"):
            call(keys)
    assert not f.snapshot()


def test_the_spring_recipe_under_a_binary_name(on, name):
    def open_recipe(**options):
        return on.filters.open_spring_recipe(on.client, binary, 1000, 0.01, **options)

    binary = b"\xac\xed\x00\x05t\x00 " + name.encode()
    with pytest.raises(FilterMissingError):
        open_recipe(funnel="utf8")
    assert not open_recipe(funnel="utf8", allow_empty=True).contains("hello")
    local = BloomFilter.spring_recipe(1000, 0.01, funnel="utf8_twice")
    local.update(["hello", "world"])
    for offset in local.positions("hello"):
        on.admin.setbit(binary, offset, 1)
    f = open_recipe(known_member="hello")
    assert (f.name, f.params) == (binary, local.params)
    assert f.add_many(["hello", "world"]) == [False, True] and f.snapshot() == local
