"""A missing value is an error with its place, unless `null_value` takes it."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ctensor as ct

pytestmark = pytest.mark.once

VECTORS = {
    "None": [4, None, 6],
    "pd.NA": (4, pd.NA, 6),
    "np.ma.masked": [4, np.ma.masked, 6],
    "Arrow scalars": list(pa.array([4, None, 6])),
    "objects": np.array([4, None, 6]),
    "masked": np.ma.masked_equal([4, 2**40, 6], 2**40),
    "masked objects": np.ma.MaskedArray([4, "x", 6], [0, 1, 0], object),
    "Arrow": pa.array([None, 4, None, 6])[1:],
    "Arrow chunks": pa.chunked_array([[4], [None, 6]]),
    "pandas array": pd.array([4, None, 6]),
    "pandas series": pd.Series([4, None, 6], [9, 8, 7], "Int64"),
    "pandas on Arrow": pd.array([4, None, 6], "int64[pyarrow]"),
    "categories": pd.Series([4, None, 6], dtype=pd.CategoricalDtype([4, 6])),
}


@pytest.fixture(params=VECTORS.values(), ids=VECTORS)
def vector(request):
    return request.param


def test_it_is_refused_at_every_way_in(vector):
    grid = ct.zeros(9, 3)
    ways = [ct.tensor, ct.as_tensor, grid.copy_, lambda data: grid[:, data], lambda data: ct.stack([data])]
    for way in ways:
        advice = "; pass null_value" if way in ways[:2] else "$"
        with pytest.raises(TypeError, match=rf"\[1\] is (null|None){advice}"):
            way(vector)
    for pack in (ct.tensor, ct.batch, ct.ragged):
        with pytest.raises(TypeError, match=r"data\[1\]\[1\] is (null|None)"):
            pack([[1, 2, 3], vector])


def test_null_value_takes_its_place(vector):
    for make in (ct.tensor, ct.as_tensor):
        filled = make(vector, null_value=-1)
        assert (filled.tolist(), filled.dtype) == ([4, -1, 6], ct.int64)
        assert make(vector, ct.int8, null_value=-1).tolist() == [4, -1, 6]
        assert make(vector, ct.float32, null_value=np.nan).isnan().tolist() == [False, True, False]
    assert ct.batch([vector, [1]], null_value=9).values.tolist() == [[4, 9, 6], [1, 0, 0]]
    assert ct.ragged([[1], vector], null_value=9).tolist() == [[1], [4, 9, 6]]


def test_null_value_must_fit(vector):
    with pytest.raises(OverflowError, match="null_value"):
        ct.tensor(vector, ct.uint8, null_value=-1)
    with pytest.raises(ValueError, match="null_value"):
        ct.tensor(vector, null_value=0.5)


def test_a_masked_array_is_no_operand_and_cannot_be_shared():
    masked = VECTORS["masked"]
    for way in (ct.from_numpy, ct.from_dlpack, ct.ones(3).add, lambda data: ct.ones(3) * data):
        with pytest.raises(TypeError, match="masked values|is null"):
            way(masked)
    assert (masked * ct.ones(3)).tolist() == [4, None, 6]


def test_the_place_in_a_matrix():
    masked = np.ma.masked_equal([[1, 2, 3], [4, 5, 0]], 0)
    columns = {"a": [1, 4], "b": [2, 5], "c": [3, None]}
    for matrix in (masked, masked.T.copy().T, pa.table(columns), pd.DataFrame(columns, dtype="Int8")):
        with pytest.raises(TypeError, match=r"data\[1\]\[2\] is null"):
            ct.tensor(matrix)
        assert ct.tensor(matrix, null_value=-1).tolist() == [[1, 2, 3], [4, 5, -1]]


@pytest.mark.parametrize("make", [list, pa.array])
def test_null_value_chooses_the_dtype_only_if_nothing_else_does(make):
    assert ct.tensor(make([None, None]), null_value=1).dtype == ct.int64
    assert ct.tensor(make([None, True]), null_value=0).dtype == ct.bool
    assert ct.tensor(make([1, None, 2.5]), null_value=0.5).tolist() == [1, 0.5, 2.5]
    assert ct.tensor(make([1]), null_value=0.5).dtype == ct.int64


@pytest.mark.parametrize("make", [list, pa.array, pd.Series])
def test_a_missing_row_is_an_empty_one_where_rows_may_differ(make):
    assert ct.batch(make([None, [1, 2], None]), null_value=9).values.tolist() == [[0, 0], [1, 2], [0, 0]]
    assert ct.batch(make([None, None]), null_value=9).lengths.tolist() == [0, 0]
    assert ct.ragged(make([[[1]], None]), null_value=9).offsets.tolist() == [0, 1, 1]
    with pytest.raises(TypeError, match=r"data\[0\] is (null|None), not a row"):
        ct.tensor(make([None, [1, 2]]), null_value=9)


def test_what_lies_under_a_null_row_is_passed_over():
    hidden = pa.array([False, True, False])
    values = pa.array([1, 2, None, 2**40, 5, 6])
    columns = [
        pa.ListArray.from_arrays([0, 2, 4, 6], values, mask=hidden),
        pa.FixedSizeListArray.from_arrays(values, 2, mask=hidden),
        pa.StructArray.from_arrays([values[::2], values[1::2]], ["x", "y"], mask=hidden),
    ]
    for column in columns:
        assert ct.ragged(column, ct.int8, null_value=0).tolist() == [[1, 2], [], [5, 6]]


def maybe(items):
    return st.none() | items


def completed(item, depth):
    if depth == 0:
        return -1 if item is None else item
    return [completed(each, depth - 1) for each in item or []]


KINDS = st.sampled_from([pa.list_, pa.large_list, pa.list_view])
ROWS = st.lists(
    maybe(st.lists(maybe(st.lists(maybe(st.integers(1, 9)), max_size=3)), max_size=3)), max_size=4
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(ROWS, KINDS, KINDS, st.integers(0, 1))
def test_nulls_at_any_depth_give_what_completed_lists_give(rows, outer, inner, skipped):
    rows = [*rows, [[1]], [[1]]]
    column = pa.array(rows, outer(inner(pa.int64())))[skipped:]
    rows = rows[skipped:]
    expected = ct.batch(completed(rows, 3))
    for data in (rows, column):
        batch = ct.batch(data, null_value=-1)
        assert batch.values.tolist() == expected.values.tolist()
        assert batch.mask(3).tolist() == expected.mask(3).tolist()
