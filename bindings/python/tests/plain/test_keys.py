import array
import enum
import random
import sys

import pytest
from bloomwire import BloomFilter, InvalidArgumentError, KeyTypeError

BATCH_CALLS = ["update", "add_many", "contains_many"]


def assert_same_keys(f, keys, expected):
    assert [f.positions(key) for key in keys] == [f.positions(key) for key in expected]
    batch, lazy = f.copy(), f.copy()
    batch.update(keys)
    lazy.update(iter(keys))
    f.update(expected)
    assert f == batch == lazy
    assert all(key in f and f.contains(key) and not f.add(key) for key in keys)


def test_text_is_its_utf8_with_surrogates_joined_or_replaced(f):
    rng = random.Random(1)
    edges = "\0a\x7f\x80\xff\u0100\u07ff\u0800\ud7ff\ue000\uffff\U00010000\U0010ffff\ud83d\ude00"
    lengths = [*range(70), 300, 479, 480, 481, 5000, 30_000]
    alphabets = [edges[:end] for end in range(1, len(edges) + 1)] + list(edges)
    keys = ["".join(rng.choices(letters, k=n)) for letters in alphabets for n in lengths]
    utf16 = (key.encode("utf-16-le", "surrogatepass") for key in keys)
    assert_same_keys(f, keys, [text.decode("utf-16-le", "replace").encode() for text in utf16])


@pytest.mark.parametrize("least", [0, 1, -(2**63)])
@pytest.mark.parametrize("bits", [30, 60, 65])
def test_an_integer_is_its_digits(f, least, bits):
    near = (sign * 2**bit + step for bit in range(bits) for step in (1, 0, -1) for sign in (1, -1))
    keys = [key for key in near if least <= key < 2**64]
    assert_same_keys(f, keys, [str(key) for key in keys])


@pytest.mark.parametrize("odd", ["é", b"b", "a", 0, -1, 2**63])
@pytest.mark.parametrize("usual", [str, int])
@pytest.mark.parametrize("place", [0, 511, 512, 600])
def test_one_key_may_differ_from_the_rest_of_a_batch(check_column, usual, odd, place):
    keys = list(map(usual, range(1, 601)))
    keys.insert(place, odd)
    check_column(keys, keys, list)


def test_subclasses_and_buffers(f):
    class Name(str):
        pass

    class Blob(bytes):
        pass

    keys = [Blob(b"x"), Name("a"), Name("é"), enum.IntEnum("E", "one").one, bytearray(b"b"), "y"]
    keys += [memoryview(b"c-d")[::2], array.array("B", b"e")]
    assert_same_keys(f, keys, ["x", "a", "é", "1", "b", "y", "cd", "e"])


def test_reading_text_leaves_no_copy_on_it(f):
    key = "".join(["布隆"] * 50)
    before = sys.getsizeof(key)
    f.add(key)
    f.update([key])
    assert sys.getsizeof(key) == before


@pytest.mark.parametrize("key", [True, None, 1.0, (1,), object(), array.array("d", [1])])
def test_other_types_are_refused(f, key):
    for call in (f.add, f.contains, f.positions, lambda key: key in f, lambda key: f.update([key])):
        with pytest.raises(KeyTypeError, match=type(key).__name__):
            call(key)
    assert not f


@pytest.mark.parametrize("key", [2**64, -(2**63) - 1, 10**5000], ids=["above", "below", "huge"])
def test_integers_out_of_range_are_refused(f, key):
    for call in (f.add, lambda key: key in f, lambda key: f.contains_many([1, key])):
        with pytest.raises(InvalidArgumentError, match="pass a larger one as text"):
            call(key)


@pytest.mark.parametrize("call", BATCH_CALLS)
@pytest.mark.parametrize("keys", ["ab", "", b"ab", bytearray(b"ab"), memoryview(b"ab"), 5, None])
def test_one_key_is_not_a_batch(f, call, keys):
    with pytest.raises(KeyTypeError, match="iterable of keys"):
        getattr(f, call)(keys)


@pytest.mark.parametrize("kind", [list, tuple, iter, dict.fromkeys, lambda k: array.array("q", k)])
@pytest.mark.parametrize("count", [0, 1, 511, 512, 513, 1024, 3000])
def test_any_iterable_is_a_batch(check_column, kind, count):
    keys = list(range(1, count + 1))

    class Again:
        def __iter__(self):
            return iter(kind(keys))

    assert type(check_column(Again() if kind is iter else kind(keys), keys, list)) is list


def test_a_generator_may_reuse_its_buffer(f):
    def keys(buffer):
        for buffer[0] in b"abc":
            yield buffer

    assert f.add_many(keys(bytearray(1))) == [True] * 3
    assert f.contains_many(["a", "b", "c"]) == [True] * 3


@pytest.mark.parametrize("kind", [list, iter])
def test_what_a_failed_batch_has_added(f, kind):
    keys = [*range(1, 700), None, "after"]
    with pytest.raises(TypeError):
        f.add_many(kind(keys))
    assert not f
    with pytest.raises(TypeError):
        f.update(kind(keys))
    assert all(f.contains_many(range(1, 700)))
    assert "after" not in f


def test_a_repeat_in_a_batch_is_not_new():
    assert BloomFilter(10).add_many(["a", "b", "a"]) == [True, True, False]
