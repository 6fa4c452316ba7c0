"""`sort`, `argsort` and `topk`, against NumPy."""

import itertools
import math

import numpy as np
import pytest
from lane_samples import DTYPES, FLOATS, SHAPES, samples
from numpy_model import same

import ctensor as ct

NAN, INF = math.nan, math.inf


def stable_order(array, axis, descending):
    if not descending:
        return np.argsort(array, axis, kind="stable")
    return array.shape[axis] - 1 - np.flip(np.argsort(np.flip(array, axis), axis, kind="stable"), axis)


def check_orders(tensor, array):
    for axis, descending in itertools.product(range(array.ndim), (False, True)):
        order, length = stable_order(array, axis, descending), array.shape[axis]
        values, indices = tensor.sort(axis, descending)
        same(indices, order)
        same(values, np.take_along_axis(array, order, axis))
        same(tensor.argsort(axis, descending), order)
        for k in {0, 1, length // 40, length // 3, length - 1} if array.dtype != bool else []:
            best, first = tensor.topk(k, axis, descending), order.take(range(k), axis)
            same(best.indices, first)
            same(best.values, np.take_along_axis(array, first, axis))


@pytest.mark.parametrize("dtype", DTYPES)
def test_sort_and_topk_are_stable(dtype):
    for tensor, array in samples(dtype, SHAPES[1:]):
        check_orders(tensor, array)


@pytest.mark.parametrize("dtype", FLOATS)
def test_nan_sorts_highest_and_zeros_tie(dtype):
    special = np.array([NAN, -NAN, INF, -INF, 0.0, -0.0, 1, -1], dtype)
    for shape in ((50, 20), (200, 400)):
        array = np.random.default_rng(0).choice(special, shape)
        check_orders(ct.from_numpy(array), array)


@pytest.mark.parametrize("dtype", ["int32", "int64", "uint64", "float32", "float64"])
@pytest.mark.parametrize("shape", [(9, 40), (3, 700), (70_000,)])
def test_values_from_a_narrow_range_sort_stably(shape, dtype):
    for span, unit in itertools.product([1, 5, 2**11, 2**12, 2**23], [1, 64]):
        values = np.random.default_rng(span).integers(0, span, shape) * unit
        for array in (values.astype(dtype), (values - span // 2 * unit).astype(dtype)):
            check_orders(ct.from_numpy(array), array)


@pytest.mark.parametrize("length", [20, 300, 60_000])
def test_wide_values_that_differ_only_in_their_last_bits(length):
    steps = np.random.default_rng(0).integers(0, length, length)
    for array, outliers in ((steps, [-(2**63), 2**63 - 1]), (1 + steps * 2.0**-52, [-INF, INF])):
        array[:2] = outliers
        check_orders(ct.from_numpy(array), array)
