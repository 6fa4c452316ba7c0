"""Every kind of source, and every way in. Each source is made from a NumPy array, and must act as it does."""

import collections

import numpy as np
import pandas as pd
import pyarrow as pa
from PIL import Image

import ctensor as ct


class OnlyInterface:
    def __init__(self, array):
        self.array, self.__array_interface__ = array, array.__array_interface__


class OnlyArray:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


class OnlyDlpack:
    """With the conversions that make a PyTorch tensor look like a number."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __index__(self):
        return int(self.array.item())

    def __float__(self):
        return float(self.array.item())


def columns(array):
    return {f"c{number}": column for number, column in enumerate(array.T)}


def arrow_lists(kind):
    return lambda array: pa.array(array.tolist(), kind(pa.from_numpy_dtype(array.dtype)))


# These are also operands.
ARRAYS = {
    "ctensor": ct.tensor,
    "NumPy": lambda array: array,
    "byte-swapped": lambda array: array.astype(array.dtype.newbyteorder()),
    "masked": lambda array: np.ma.MaskedArray(array, False),
    "__array_interface__": OnlyInterface,
    "__array__": OnlyArray,
    "__dlpack__": OnlyDlpack,
    "Pillow": Image.fromarray,
    "pandas frame": pd.DataFrame,
    "nullable frame": lambda array: pd.DataFrame(array).convert_dtypes(),
    "Arrow lists": arrow_lists(pa.list_),
    "Arrow list views": arrow_lists(pa.list_view),
    "Arrow large list views": arrow_lists(pa.large_list_view),
    "Arrow table": lambda array: pa.table(columns(array)),
    "Arrow tensors": pa.FixedShapeTensorArray.from_numpy_ndarray,
}
SEQUENCES = {
    "lists": np.ndarray.tolist,
    "list of arrays": list,
    "deque": lambda array: collections.deque(map(tuple, array.tolist())),
    "memoryview": memoryview,
}
# One of them has a single element, which must not be taken for a number.
GRIDS = [np.array([[2, 0, 1], [1, 1, 3]], np.int32), np.array([[1]], np.int32)]


def assigned(source, shape):
    target = ct.zeros(2, *shape)
    target[1] = source
    return target[1]


def check_ways_in(make, array):
    expected = array.tolist()
    assert ct.tensor(make(array)).tolist() == ct.as_tensor(make(array)).tolist() == expected
    assert ct.as_tensor(make(array), ct.int8).tolist() == expected
    assert ct.batch(make(array)).values.tolist() == ct.ragged(make(array)).tolist() == expected
    assert ct.tensor([make(array)] * 2).tolist() == ct.stack([make(array)] * 2).tolist() == [expected] * 2
    assert (ct.arange(4) * 10)[make(array), ...].tolist() == (array * 10).tolist()
    assert assigned(make(array), array.shape).tolist() == expected
    assert ct.zeros(array.shape).copy_(make(array)).tolist() == expected
    assert ct.collate([(make(array), 0)] * 2)[0].values.tolist() == [expected] * 2


def check_as_operand(make, array):
    ones = ct.ones(array.shape[1], dtype=ct.int64)
    assert (ones + make(array)).tolist() == ct.add(ones, make(array)).tolist() == (array + 1).tolist()
    assert (ones == make(array)).tolist() == (array == 1).tolist()
    assert ct.where(ones > 0, make(array), 0).tolist() == array.tolist()
