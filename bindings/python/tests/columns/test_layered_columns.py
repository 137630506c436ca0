import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest


@pytest.mark.parametrize("column", [np.array, pa.array, pd.Series, pl.Series])
@pytest.mark.parametrize("key", [int, str, b"%d".__mod__], ids=["int", "str", "bytes"])
def test_columns_act_as_lists(layered, column, key):
    keys = [key(number) for number in range(5000)]
    layered.update(column(keys[:1000]))
    new = layered.add_many(column(keys[:4000]))
    assert np.asarray(new).tolist() == [False] * 1000 + [True] * 3000
    found = np.asarray(layered.contains_many(column(keys))).tolist()
    assert found == layered.contains_many(keys) == [True] * 4000 + [False] * 1000
