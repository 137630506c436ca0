import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from bloomwire import BloomFilter, InvalidArgumentError

COLUMNS = [
    np.array,
    pa.array,
    pd.Series,
    pl.Series,
    lambda keys: pa.array(keys).dictionary_encode(),
]


def check(make, keys, key_type):
    single, updated, added = (
        BloomFilter.redisson(10_000, 1e-6, codec="kryo5", key_type=key_type) for _ in range(3)
    )
    new = [single.add(key) for key in keys[::2]]
    updated.update(make(keys[::2]))
    assert np.array(added.add_many(make(keys[::2]))).tolist() == new
    assert single == updated == added
    assert np.array(single.contains_many(make(keys))).tolist() == [key in single for key in keys]


@pytest.mark.parametrize("make", COLUMNS)
def test_columns_act_as_single_keys(make):
    check(make, ["", "é", "布隆😀", *map("key {}".format, range(5000))], "string")
    check(make, list(range(-2500, 2500)), "long")


def test_numpy_text_keeps_its_surrogates():
    check(np.array, ["a\ud800", "a\ufffd", "\udc00" * 500], "string")


@pytest.mark.parametrize("make", COLUMNS)
@pytest.mark.parametrize("keys", [["1", "x"], [*range(200_000), 2**31]], ids=["text", "numbers"])
def test_a_refused_key_is_an_error(make, keys):
    f, column = BloomFilter.guava(1000, 0.01, funnel="int"), make(keys)
    for call in f.contains_many, f.add_many, f.update:
        assert not f
        with pytest.raises(InvalidArgumentError, match="ints"):
            call(column)
    assert 1 in f
