import polars as pl
import pyarrow as pa
import pytest
from bloomwire import ArrowAnswers, BloomwireError, KeyTypeError

TEXTS = [f"{'é' * (number % 9)}{number}" for number in range(3000)] + ["", ""]
STRINGS = [pa.string(), pa.large_string(), pa.string_view()]
BINARIES = [pa.binary(), pa.large_binary(), pa.binary_view()]
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def as_list(answers):
    return answers.to_pylist()


def limits(name):
    bits = pa.type_for_alias(name).bit_width
    return [0, 2**bits - 1] if name[0] == "u" else [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1]


@pytest.mark.parametrize("nulls", [False, True])
@pytest.mark.parametrize(
    "type, keys",
    [(type, TEXTS) for type in [*STRINGS, *BINARIES, pa.dictionary(pa.int16(), pa.string())]]
    + [(name, [*range(99), *limits(name)]) for name in INTEGERS]
    + [(pa.binary(2), [b"a\0", b"bc", b"\0\0"] * 5)],
)
def test_whole_sliced_and_chunked(check_column, type, keys, nulls):
    keys = [None if nulls and row % 7 == 3 else key for row, key in enumerate(keys)]
    column = pa.array(keys, type)
    assert isinstance(check_column(column, keys, as_list), pa.BooleanArray)
    check_column(column[5:], keys[5:], as_list)
    chunked = pa.chunked_array([column[:3], column[:0], column[3:11], column[11:]])
    assert isinstance(check_column(chunked, keys, as_list), pa.ChunkedArray)


def test_nulls_inside_a_dictionary(check_column):
    column = pa.DictionaryArray.from_arrays([0, 1, None, 2], pa.array(["x", "a", None, "b"])[1:])
    check_column(column, ["a", None, None, "b"], as_list)


def test_columns_with_no_keys(check_column):
    check_column(pa.nulls(3), [None] * 3, as_list)
    check_column(pa.array([None], pa.string()).dictionary_encode(), [None], as_list)
    check_column(pa.chunked_array([], pa.string()), [], as_list)


def test_any_producer_is_answered_in_arrow(check_column):
    class Column:
        __arrow_c_stream__ = pa.chunked_array([["a", None], ["b"]]).__arrow_c_stream__

    answers = check_column(Column(), ["a", None, "b"], as_list)
    assert isinstance(answers, ArrowAnswers) and len(answers) == 3
    pa.array(answers).validate(full=True)


def test_the_column_is_released(f):
    before = pa.total_allocated_bytes()
    f.contains_many(pa.array(TEXTS))
    f.update(pa.chunked_array([TEXTS, TEXTS]))
    assert pa.total_allocated_bytes() == before


def test_a_bad_dictionary_index_adds_nothing(f):
    good, bad = (pa.DictionaryArray.from_arrays([at], ["a"], safe=False) for at in (0, 5))
    with pytest.raises(BloomwireError, match="out of range"):
        f.add_many(pa.chunked_array([good, bad]))
    assert not f


@pytest.mark.parametrize(
    "keys, dtype",
    [(TEXTS, dtype) for dtype in (pl.String, pl.Categorical, pl.Enum(TEXTS[:-1]))]
    + [([1, -2, 3], pl.Int64), ([b"a", b"b"], pl.Binary), ([], pl.Null)],
)
def test_polars(check_column, keys, dtype):
    keys = [*keys, None]
    answers = check_column(pl.Series("k", keys, dtype), keys, pl.Series.to_list)
    assert (answers.name, answers.dtype) == ("k", pl.Boolean)


@pytest.mark.parametrize(
    "keys",
    [
        pa.array([1.0]),
        pa.array([True]),
        pa.array([1], pa.date32()),
        pa.array([1], pa.int8()).cast(pa.bool8()),
        pa.array([1.0]).dictionary_encode(),
        pa.table({"a": [1]}),
        pl.DataFrame({"a": [1]}),
        pl.Series([object()]),
    ],
)
def test_what_is_not_keys_is_refused(f, keys):
    with pytest.raises(KeyTypeError):
        f.update(keys)


def test_a_column_too_long_to_answer_is_refused_at_once(f):
    nulls = pa.Array.from_buffers(pa.null(), 2**60, [None])
    for call in f.add_many, f.contains_many:
        with pytest.raises(MemoryError):
            call(nulls)
