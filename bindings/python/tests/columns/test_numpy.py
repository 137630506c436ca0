from functools import partial

import numpy as np
import pytest
from bloomwire import BloomFilter, KeyTypeError

TEXTS = ["", "a", "a\0b", "é", "布隆", "Ā", "😀", *("x" * length for length in range(40))] * 60


def as_list(answers):
    assert answers.dtype == bool
    return answers.reshape(-1).tolist()


@pytest.mark.parametrize("step", [1, 3, -1])
@pytest.mark.parametrize("dtype", [o + k + w for o in "<>" for k in "iu" for w in "1248"])
def test_integers(check_column, dtype, step):
    limits = np.iinfo(dtype)
    keys = [limits.min, limits.max, *range(100)] * 50
    check_column(np.array(keys, dtype)[::step], keys[::step], as_list)


@pytest.mark.parametrize("step", [1, -2])
@pytest.mark.parametrize("dtype", ["U", ">U50", "T", "O"])
def test_text(check_column, dtype, step):
    check_column(np.array(TEXTS, dtype)[::step], TEXTS[::step], as_list)


@pytest.mark.parametrize("width", [1, 15, 16, 17, 32, 45, 64, 65, 200])
def test_bytes(check_column, width):
    column = np.array([text.encode() for text in TEXTS], f"S{width}")
    check_column(column, column.tolist(), as_list)


@pytest.mark.parametrize("kind", "SU")
@pytest.mark.parametrize("width", [1, 16, 17, 63, 64, 65, 128, 300])
def test_a_key_may_end_anywhere_in_its_item(check_column, kind, width):
    keys = [fill * length + last for length in range(width) for fill in "\0a" for last in "z\x80Ā"]
    column = np.array([key.encode() for key in keys] if kind == "S" else keys, f"{kind}{width}")
    check_column(column, column.tolist(), as_list)


def test_surrogates(check_column):
    keys = ["\ud83d", "\ud83d\ude00", "a\udc00"]
    check_column(np.array(keys), keys, as_list)


def test_unaligned_fields(check_column):
    table = np.array([(0, 5, "é"), (0, 6, "b")], "u1,i8,U3")
    check_column(table["f1"], [5, 6], as_list)
    check_column(table["f2"], ["é", "b"], as_list)


def test_the_shape_is_kept(check_column):
    assert check_column(np.arange(6).reshape(2, 3).T, [0, 3, 1, 4, 2, 5], as_list).shape == (3, 2)
    assert check_column(np.array([]), [], as_list).shape == (0,)


def test_masked_items_are_null(check_column):
    check_column(np.ma.array([1, 2, 3, 4], mask=[0, 1, 0, 0]), [1, None, 3, 4], as_list)
    check_column(np.ma.array(["a", "b"]), ["a", "b"], as_list)


@pytest.mark.parametrize("missing", [None, np.nan])
def test_missing_strings_are_null(check_column, missing):
    column = np.array(["a", missing, "", "nan"], np.dtypes.StringDType(na_object=missing))
    check_column(column, ["a", None, "", "nan"], as_list)


def test_a_column_long_enough_for_threads():
    f, keys = BloomFilter(5_000_000, 1e-12), np.arange(5_000_000)
    f.update(keys[::2])
    assert np.array_equal(f.contains_many(keys), keys % 2 == 0)


def test_scalars(f):
    f.update([np.int8(-1), np.uint64(2**64 - 1), np.str_("é"), np.bytes_(b"b")])
    assert all(f.contains_many([-1, 2**64 - 1, "é", "b"]))
    for wrong in (np.True_, np.float32(1), np.timedelta64(1, "ns"), np.zeros(2, "u1")):
        with pytest.raises(KeyTypeError):
            f.add(wrong)
    for one in (np.array("ab"), np.str_("ab"), np.bytes_(b"ab")):
        with pytest.raises(KeyTypeError):
            f.update(one)


@pytest.mark.parametrize("dtype", ["f8", "?", "M8[s]", "c8", "i4,i4"])
def test_other_dtypes_are_refused(f, dtype):
    with pytest.raises(KeyTypeError):
        f.update(np.zeros(2, dtype))


def test_a_column_too_long_to_answer_is_refused_at_once(f):
    for call in f.add_many, f.contains_many:
        with pytest.raises(MemoryError):
            call(np.broadcast_to(np.int8(1), 2**60))
    assert not f


@pytest.mark.parametrize("make", [BloomFilter, partial(BloomFilter.guava, funnel="long")])
def test_add_many_answers_in_order_over_millions_of_keys(make):
    keys = np.arange(2_200_000) // 100_000
    assert np.flatnonzero(make(100, 1e-9).add_many(keys)).tolist() == [*range(0, len(keys), 10**5)]
