import pandas as pd
import pytest
from bloomwire import KeyTypeError

TEXTS, IDS = ["a", "é", "a", "c"], [2**62 + 1, -2, 3, 4]


def as_list(answers):
    return [None if answer is pd.NA else bool(answer) for answer in answers]


@pytest.mark.parametrize("nulls", [[], [None]])
@pytest.mark.parametrize(
    "keys, dtype",
    [(TEXTS, dtype) for dtype in ("str", "string", object, "category")]
    + [(IDS, dtype) for dtype in ("Int64", object, "category")]
    + [([], object)],
)
def test_columns(check_column, keys, dtype, nulls):
    keys = nulls + keys
    column = pd.Series(keys, range(5, 5 + len(keys)), object, "k").astype(dtype)
    answers = check_column(column, keys, as_list)
    assert answers.index.equals(column.index)
    assert (answers.name, answers.dtype) == ("k", "boolean" if nulls else bool)
    check_column(pd.Index(column), keys, as_list)
    check_column(column.array, keys, as_list)


def test_answers_select_rows(f):
    table = pd.DataFrame({"id": [1, 2, 3]}, index=[9, 8, 7])
    f.add(2)
    assert table[~f.contains_many(table["id"])]["id"].tolist() == [1, 3]


@pytest.mark.parametrize(
    "keys",
    [
        pd.DataFrame({"a": [1]}),
        pd.Series([1, None]),
        pd.Series([True]),
        pd.date_range("2020", periods=1),
        pd.MultiIndex.from_tuples([(1, 2)]),
    ],
)
def test_what_is_not_keys_is_refused(f, keys):
    with pytest.raises(KeyTypeError):
        f.update(keys)
