"""`Dataset` by itself; tests/conformance runs it in a real DataLoader."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import ctensor as ct

pytestmark = pytest.mark.once
COLUMNS = {
    "ids": [[1], [2, 3], []],
    "y": [0, 1, 2],
    "text": ["a", "b", "c"],
    "meta": [{"n": 1}, {"n": 2}, {"n": 3}],
}


def plain(columns):
    return {name: each.tolist() if hasattr(each, "tolist") else each for name, each in columns.items()}


@pytest.mark.parametrize("table", [dict, pa.table, pd.DataFrame])
def test_a_name_a_number_and_many_numbers(table):
    data = pickle.loads(pickle.dumps(ct.Dataset(table(COLUMNS))))
    assert (len(data), data.column_names, type(data["ids"])) == (3, list(COLUMNS), ct.Ragged)
    assert plain({**data}) == COLUMNS
    assert list(map(plain, data)) == [{name: COLUMNS[name][row] for name in COLUMNS} for row in range(3)]
    assert plain(data[np.int64(-2)]) == plain(data[ct.tensor(1)]) == plain(data[1])
    wanted = {name: column[::2] for name, column in COLUMNS.items()}
    for rows in [0, -1], (0, 2), range(0, 3, 2), np.array([0, 2], np.uint8), slice(0, 3, 2), data["y"] != 1:
        assert plain(data[rows]) == wanted
    assert plain(data[[]]) == {name: [] for name in COLUMNS}


def test_a_loaders_batch_is_columns_to_collate_and_samples_to_others():
    data = ct.Dataset(COLUMNS)
    chosen = data.__getitems__([1, 0])
    assert list(map(plain, chosen)) == [plain(data[1]), plain(data[0])]
    for samples in chosen, list(chosen), data[[1, 0]]:
        joined = ct.collate(samples, output="numpy")
        assert plain(joined.pop("meta")) == {"n": [2, 1]}
        assert plain(joined) == {"ids": [[2, 3], [1, 0]], "y": [1, 0], "text": ["b", "a"]}


class Scaled(ct.Dataset):
    def __init__(self, columns, factor):
        super().__init__(columns)
        self.factor = factor

    def __getitem__(self, row):
        return super().__getitem__(row)["y"] * self.factor


def test_a_subclass_keeps_its_transform_in_a_loader_and_in_a_worker():
    data = pickle.loads(pickle.dumps(Scaled(COLUMNS, 10)))
    assert ct.collate(data.__getitems__([2, 1])).tolist() == [20, 10]


def test_a_stored_pickle_opens():
    stored = Path(__file__).parents[2] / "compat/stored/dataset.pickle"
    assert plain({**pickle.loads(stored.read_bytes())}) == COLUMNS


def test_arrays_are_shared():
    images = np.zeros((2, 3, 3), np.uint8)
    assert ct.Dataset({"image": images})["image"].data_ptr() == images.ctypes.data


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda: ct.Dataset({"a": [1], "b": [1, 2]}), ct.ShapeError, r"columns\['b'\] has 2 rows"),
        (lambda: ct.Dataset(ct.ragged([[1]])), TypeError, "name a single column"),
        (lambda: ct.Dataset({}), ValueError, "at least one column"),
        (lambda: ct.Dataset({"a": ct.tensor(1)}), TypeError, "one item for each row"),
        (lambda: ct.Dataset({"a": [[1], [None]]}), TypeError, r"\[1\]\['a'\]\[0\] is None(?!.*null_value)"),
        (lambda: ct.Dataset(COLUMNS)["id"], KeyError, "no column 'id'"),
        (lambda: ct.Dataset(COLUMNS)[3], IndexError, "out of range for 3 rows"),
        (lambda: ct.Dataset(COLUMNS)[[3]], IndexError, "3"),
        (lambda: ct.Dataset(COLUMNS)[[0.5]], TypeError, "rows are chosen by"),
    ],
)
def test_bad_columns_and_rows_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
