"""Searching, counting and `scatter_reduce`, against NumPy and plain loops."""

import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ctensor as ct

pytestmark = pytest.mark.filterwarnings("error")


def digits(*shape):
    return np.random.default_rng(shape).integers(10, size=shape)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("length", [0, 1, 2, 7, 16, 33])
def test_searchsorted(length, side):
    unsorted, values = (np.where(x == 9, math.nan, x) for x in (digits(3, length), digits(3, 25)))
    rows = np.sort(unsorted)
    want = [row.searchsorted(each, side).tolist() for row, each in zip(rows, values, strict=True)]
    assert ct.searchsorted(ct.tensor(rows), ct.tensor(values), side=side).tolist() == want
    sorter, right = ct.tensor(unsorted.argsort()), side == "right"
    assert (
        ct.searchsorted(ct.tensor(unsorted), ct.tensor(values), right=right, sorter=sorter).tolist() == want
    )
    got = ct.bucketize(ct.tensor(values), ct.tensor(rows[0]), right=right, out_int32=True)
    assert_array_equal(got.numpy(), rows[0].searchsorted(values, side).astype(np.int32), strict=True)


def test_a_number_is_compared_as_it_was_meant():
    levels = ct.tensor([1, 44, 200], ct.uint8)
    assert [ct.searchsorted(levels, number).item() for number in (300, -1, 44.5)] == [3, 0, 2]
    assert not ct.isin(levels, 300).any() and not ct.isin(300, levels)
    assert ct.isin(ct.tensor([0.1, 0.2]), [0.1]).tolist() == [True, False]
    assert ct.bucketize(0.1, ct.tensor([0.1]), right=True).item() == 1
    assert ct.isin(ct.tensor([2**24 + 1]), float(2**24)).tolist() == [False]


@pytest.mark.parametrize("dtype", [ct.uint8, ct.int64, ct.bfloat16])
@pytest.mark.parametrize("count", [0, 3, 50])
def test_isin(count, dtype):
    x, known = digits(4, 5), digits(count) * 2
    for invert in (False, True):
        got = ct.isin(ct.tensor(x).to(dtype), ct.tensor(known), invert=invert)
        assert_array_equal(got.numpy(), np.isin(x, known, invert=invert), strict=True)


@pytest.mark.parametrize("dtype", [ct.bool, ct.int16, ct.bfloat16])
@pytest.mark.parametrize("dim", [None, 0, -1])
def test_unique(dim, dtype):
    x = digits(9, 8).repeat(2, 0)[:, [0, 1, 0]] % 2
    tensor = ct.tensor(x).to(dtype)
    want, want_counts = np.unique(x, return_counts=True, axis=dim)
    values, inverse, counts = tensor.unique(return_inverse=True, return_counts=True, dim=dim)
    assert (values.dtype, values.tolist(), counts.tolist()) == (dtype, want.tolist(), want_counts.tolist())
    assert (values[inverse] if dim is None else values.index_select(dim, inverse)).equal(tensor)
    assert ct.unique(tensor, dim=dim).equal(values)


def test_each_nan_is_unique():
    assert_array_equal(ct.tensor([math.nan, 0.0, -0.0, math.nan]).unique().numpy(), [0, math.nan, math.nan])


@pytest.mark.parametrize("minlength", [0, 20])
@pytest.mark.parametrize("count", [0, 100])
def test_bincount(count, minlength):
    x, weights = digits(count), np.arange(count) / 4
    assert_array_equal(ct.tensor(x).byte().bincount(None, minlength).numpy(), np.bincount(x, None, minlength))
    got = ct.bincount(ct.tensor(x), ct.tensor(weights).float(), minlength)
    assert (got.dtype, got.tolist()) == (ct.float32, np.bincount(x, weights, minlength).tolist())


REDUCTIONS = {"sum": sum, "prod": math.prod, "mean": np.mean, "amax": max, "amin": min}


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("dtype", ["int64", "float64"])
@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_scatter_reduce(reduce, dtype, include_self):
    x, index, src = (digits(4, 5) - 4).astype(dtype), digits(3, 6) % 5, (digits(4, 7) - 5).astype(dtype)
    want = x.copy()
    for row in range(3):
        for place in set(index[row]):
            result = REDUCTIONS[reduce]([*src[row, :6][index[row] == place], *[x[row, place]] * include_self])
            want[row, place] = math.floor(result) if dtype == "int64" else result
    target, arguments = ct.tensor(x.T.copy()).T, (1, ct.tensor(index), ct.tensor(src), reduce)
    assert target.scatter_reduce(*arguments, include_self=include_self).tolist() == want.tolist()
    assert target.tolist() == x.tolist()
    assert target.scatter_reduce_(*arguments, include_self=include_self) is target
    assert target.tolist() == want.tolist()


def test_an_extreme_keeps_a_nan():
    got = ct.zeros(2).scatter_reduce(0, ct.tensor([0, 0, 1]), ct.tensor([math.nan, 1, 2]), "amax")
    assert_array_equal(got.numpy(), [math.nan, 2])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: ct.searchsorted(x, x[0]), ct.ShapeError, "cannot search"),
        (lambda x: ct.searchsorted(x, x, side="left", right=True), ValueError, "contradicts"),
        (lambda x: ct.searchsorted(x, x, side="up"), ValueError, "side must be"),
        (lambda x: ct.searchsorted(x, x, sorter=x[0]), ct.ShapeError, "sorter has shape"),
        (lambda x: ct.searchsorted(x, x, sorter=x * 3), IndexError, "3"),
        (lambda x: ct.bucketize(x, x), ct.ShapeError, "one axis"),
        (lambda x: ct.isin(1, 1), TypeError, "must be a tensor"),
        (lambda x: x.unique(dim=2), IndexError, "2"),
        (lambda x: x.bincount(), ct.ShapeError, "one axis"),
        (lambda x: x[0].float().bincount(), TypeError, "counts integers"),
        (lambda x: (-x[0]).bincount(), ValueError, r"input\[0\] is -1"),
        (lambda x: x[0].bincount(x), ct.ShapeError, "weights has shape"),
        (lambda x: (x[0] * 2**50).bincount(), MemoryError, "allocate"),
        (lambda x: x.scatter_reduce(0, x, x, "max"), ValueError, "reduce must be"),
        (lambda x: x.scatter_reduce(0, x, x.float(), "sum"), TypeError, "source is float32"),
        (lambda x: x.scatter_reduce_(0, x * 2, x, "amax"), IndexError, "2"),
        (lambda x: x.scatter_reduce_(0, x, x[:1], "sum", include_self=False), ct.ShapeError, "does not fit"),
    ],
)
def test_errors_name_the_cause_and_change_nothing(call, error, message):
    x = ct.ones(2, 3, dtype=ct.int64)
    with pytest.raises(error, match=message):
        call(x)
    assert x.eq(1).all()


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int8", "uint16", "uint64", "float16", "float64"])
def test_searches_of_many_strided_values_in_each_dtype(dtype):
    known, values = np.sort(digits(301) * 7 % 50).astype(dtype), (digits(9, 400) * 6).astype(dtype)[:, ::3]
    for side in ("left", "right"):
        got = ct.searchsorted(ct.from_numpy(known), ct.from_numpy(values), side=side)
        assert_array_equal(got.numpy(), known.searchsorted(values, side), strict=True)
    got = ct.isin(ct.from_numpy(values), ct.from_numpy(known[::-5]))
    assert_array_equal(got.numpy(), np.isin(values, known[::-5]), strict=True)


def test_nan_is_in_nothing():
    x = ct.tensor([math.nan, 1, math.inf, -0.0])
    assert ct.isin(x, x).tolist() == [False, True, True, True]
    assert ct.isin(x, [0.0, math.nan], invert=True).tolist() == [True, True, True, False]


def test_unique_consecutive():
    x = ct.tensor([[1, 1, 2], [2, 2, 1], [2, 2, 1]])
    values, inverse, counts = x.unique_consecutive(return_inverse=True, return_counts=True)
    assert (values.tolist(), counts.tolist()) == ([1, 2, 1, 2, 1], [2, 3, 1, 2, 1])
    assert inverse.tolist() == [[0, 0, 1], [1, 1, 2], [3, 3, 4]]
    assert x.unique_consecutive(dim=0).tolist() == [[1, 1, 2], [2, 2, 1]]
    values, inverse = x.unique_consecutive(True, dim=-1)
    assert (values.tolist(), inverse.tolist()) == ([[1, 2], [2, 1], [2, 1]], [0, 0, 1])


@pytest.mark.parametrize("call", [ct.unique, ct.unique_consecutive])
@pytest.mark.parametrize(
    ("shape", "dim", "want"), [((0,), None, (0,)), ((), None, (1,)), ((0, 2), 0, (0, 2))]
)
def test_runs_of_nothing_and_of_one(call, shape, dim, want):
    values, inverse, counts = call(ct.ones(shape), return_inverse=True, return_counts=True, dim=dim)
    assert (values.shape, inverse.shape, counts.tolist()) == (want, shape[:1], [1] * want[0])


@pytest.mark.parametrize("dtype", [ct.bool, ct.int8, ct.uint8, ct.int32, ct.uint64, ct.bfloat16, ct.float32])
@pytest.mark.parametrize(("reduce", "fold"), [("amax", np.maximum), ("amin", np.minimum)])
def test_extremes_of_a_scatter_go_by_the_sign_of_the_dtype(reduce, fold, dtype):
    x, src, index = (ct.tensor(digits(10) - 5).to(dtype), ct.tensor(digits(25) - 5).to(dtype), digits(26)[1:])
    want = x.double().numpy()
    fold.at(want, index, src.double().numpy())
    assert x.scatter_reduce_(0, ct.tensor(index), src, reduce).double().tolist() == want.tolist()


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int8", "int64", "uint64"])
@pytest.mark.parametrize("far", [0, 2**63 - 1])
def test_isin_for_many_integers(far, dtype):
    x = np.concatenate([digits(5000) * 30 - 128, [127, 255, -(2**63), far]]).astype(dtype)
    for known in (x[:5], x[-1:], x[-4:], x[x > 0][:3]):
        for invert in (False, True):
            got = ct.isin(ct.from_numpy(x), ct.from_numpy(known), invert=invert)
            assert_array_equal(got.numpy(), np.isin(x, known, invert=invert, kind="sort"), strict=True)
