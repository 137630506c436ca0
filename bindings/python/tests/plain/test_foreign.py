import copy
import csv
import json
import pickle

import pytest
from bloomwire import (
    BloomFilter,
    FormatError,
    IncompatibleError,
    InvalidArgumentError,
    KeyTypeError,
    Params,
    UnsupportedError,
)

GUAVA_HELLO = bytes.fromhex("01 07 00000002 0010000009000004 8000004000002000")
SCHEMES = [
    ("redisson", {"codec": "kryo5", "key_type": "string"}),
    ("redisson", {"codec": "json", "key_type": "long"}),
    ("guava", {"funnel": "utf16"}),
    ("spring_recipe", {"funnel": "utf8_twice"}),
]


def redisson(codec="kryo5", key_type="string"):
    return BloomFilter.redisson(1000, 0.01, codec=codec, key_type=key_type)


@pytest.fixture
def dumps(root):
    dumps = json.loads((root / "tests/vectors/redisbloom.json").read_text())
    for dump in dumps:
        dump["chunks"] = [(iterator, bytes.fromhex(data)) for iterator, data in dump["chunks"]]
    return dumps


def check_stored_forms(f, path):
    f.save(path)
    loaded = BloomFilter.from_bytes(f.to_bytes()), BloomFilter.load(path), BloomFilter.mmap(path)
    for same in *loaded, pickle.loads(pickle.dumps(f)), copy.deepcopy(f):
        assert (same, same.params, same.stats()) == (f, f.params, f.stats())
    assert {f.params} == {pickle.loads(pickle.dumps(f.params)), copy.copy(f.params)}


def test_redissons_vectors(root):
    rows = list(csv.DictReader((root / "tests/vectors/redisson.csv").read_text().splitlines()))
    assert len(rows) == 429
    for row in rows:
        key_type = row["java_type"].replace("Integer", "int").lower()
        if key_type == "string":
            key = bytes.fromhex(row["value"]).decode("utf-16-be", "surrogatepass")
        else:
            key = int(row["value"])
        h1, h2 = int(row["h1"], 16), int(row["h2"], 16)
        offsets = [((i // 2 + 1) * h1 + (i + 1) // 2 * h2) % 2**63 % 9585 for i in range(7)]
        bitmap = sum(1 << (9591 - offset) for offset in set(offsets)).to_bytes(1199, "big")
        single, updated, added = (redisson(row["codec"], key_type) for _ in range(3))
        assert single.positions(key) == offsets
        assert single.add(key) and key in single and single.contains(key)
        updated.update([key])
        # Alone, a long key does not fit the room that a batch has for text. In company it does.
        assert added.add_many(iter([key] * 20)) == [True] + [False] * 19
        assert single.bitmap() == updated.bitmap() == added.bitmap() == bitmap
        assert single.contains_many([key]) == [True]


def test_surrogates_are_as_the_owner_has_them():
    for funnel, same in ("utf8", "a?"), ("bytes", "a\ufffd"), ("utf16", b"a\xed\xa0\x80"):
        params = Params.guava(1000, 0.01, funnel=funnel)
        assert params.positions("a\ud800") == params.positions(same)
        assert params.positions("\ud83d\ude00") == params.positions("😀")


def test_guavas_form_both_ways():
    f = BloomFilter.guava(10, 0.01, funnel="utf8")
    f.add("hello")
    assert f.to_guava() == GUAVA_HELLO
    assert BloomFilter.from_guava(memoryview(GUAVA_HELLO), funnel="utf8") == f
    with pytest.raises(UnsupportedError, match="Guava's scheme"):
        redisson().to_guava()


def test_the_recipes_offsets():
    f = BloomFilter.spring_recipe(1000, 0.01, funnel="utf8")
    assert f.positions("hello") == [815, 7030, 5291, 1923, 3662, 5401, 2444]


def test_redisbloom_dumps_give_the_servers_answers(dumps, tmp_path):
    for dump in dumps:
        chunks, numbers = dump["chunks"], range(dump["added"] + dump["probed"])
        f, keys = BloomFilter.from_redisbloom(chunks), [f"{dump['prefix']}{n}" for n in numbers]
        found = [n for n in numbers if keys[n] in f]
        assert found == [*range(dump["added"]), *dump["false_positives"]]
        assert f.contains_many(keys) == [key in f for key in keys]
        assert (f.params.scheme, f.params.layers) == ("redisbloom", len(chunks) - 1)
        for end in b"", None:
            replies = ([iterator, memoryview(data)] for iterator, data in chunks)
            assert BloomFilter.from_redisbloom([*replies, [0, end]]) == f
        check_stored_forms(f, tmp_path / "f")
    for call in lambda: f.positions(1), lambda: f | f:
        with pytest.raises(UnsupportedError, match="several layers"):
            call()


@pytest.mark.parametrize(("scheme", "encoding"), SCHEMES)
def test_every_scheme_has_every_call(scheme, encoding, tmp_path):
    f = getattr(BloomFilter, scheme)(1000, 0.01, **encoding)
    params, other = f.params, f.copy()
    assert params == getattr(Params, scheme)(1000, 0.01, **encoding) != Params.plan(1000, 0.01)
    assert (params.scheme, params.hashes, params.layers) == (scheme, 7, 1)
    assert params.bits == (9600 if scheme == "guava" else 9585)
    for name in "codec", "key_type", "funnel":
        assert getattr(params, name) == encoding.get(name)
    for name, value in {"scheme": scheme, **encoding}.items():
        assert f"{name}={value!r}" in repr(params) and f"{name}={value!r}" in repr(f)
    assert f.add_many([1, "2", b"1", bytearray(b"2")]) == [True, True, False, False]
    assert f.add(bytearray(b"3")) and bytearray(b"3") in f
    other.update(range(4, 700))
    f |= other
    assert all(f.contains_many(list(range(1, 700)))) and other < f
    assert BloomFilter.from_bitmap(f.bitmap(), params) == f
    check_stored_forms(f, tmp_path / "f")
    with pytest.raises(IncompatibleError, match="scheme"):
        f.update(BloomFilter(1000, 0.01))


def test_native_parameters_name_their_scheme():
    params = Params.plan(1000, 1e-6)
    assert (params.scheme, params.codec, params.key_type, params.funnel) == ("native", *[None] * 3)
    assert (params.hashes, params.layers) == (len(params.positions(1)), 1)


@pytest.mark.parametrize(
    ("codec", "key_type", "key", "cause"),
    [
        ("kryo5", "long", "abc", "longs"),
        ("kryo5", "long", 2**63, "longs"),
        ("kryo5", "long", "é" * 1000, "longs"),
        ("json", "int", 2**31, "ints"),
        ("fst", "string", bytearray(b"caf\xe9"), "not UTF-8"),
        ("string", "string", "\ud800", "lone surrogate"),
    ],
    ids=range(6),
)
def test_a_key_that_the_owner_could_not_have_is_an_error(codec, key_type, key, cause):
    f = redisson(codec, key_type)
    calls = [(call, key) for call in (f.add, f.contains, f.__contains__, f.positions)]
    for call in f.contains_many, f.add_many, f.update:
        calls += [(call, [1, key, 2]), (call, iter([1, key, 2]))]
    for call, argument in calls:
        with pytest.raises(InvalidArgumentError, match=cause):
            call(argument)
        assert f.contains_many([1, 2]) == [call == f.update, False]
    with pytest.raises(KeyTypeError):
        f.add(1.0)


def test_an_encoding_must_be_named_and_known():
    with pytest.raises(TypeError, match="key_type"):
        BloomFilter.redisson(10, 0.01, codec="kryo5")
    with pytest.raises(InvalidArgumentError, match="kryo5 marshalling"):
        redisson("kryo")
    with pytest.raises(InvalidArgumentError, match="utf8 utf16"):
        BloomFilter.from_guava(GUAVA_HELLO, funnel="text")


def test_damaged_files_are_refused(dumps):
    for data in b"", b"<html>", GUAVA_HELLO[:-1], bytes.fromhex("01077fffffff00"):
        with pytest.raises(FormatError):
            BloomFilter.from_guava(data, funnel="utf8")
    chunks = dumps[0]["chunks"]
    for damaged in [], chunks[1:], chunks[:-1], chunks[:2] + chunks[3:]:
        with pytest.raises(FormatError):
            BloomFilter.from_redisbloom(damaged)
    for unfit, cause in (chunks[0], "pair"), ([(1, "decoded")], "bytes-like"):
        with pytest.raises(TypeError, match=cause):
            BloomFilter.from_redisbloom(unfit)
