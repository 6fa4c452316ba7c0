"""Medians, quantiles, sums that skip NaN, running products, differences and `diag`, against NumPy."""

import math
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ctensor as ct

pytestmark = pytest.mark.filterwarnings("error")


def digits(*shape):
    return np.random.default_rng(shape).integers(10, size=shape)


@pytest.mark.parametrize("dtype", [ct.uint8, ct.int64, ct.bfloat16, ct.float32])
def test_the_median_is_the_lower_middle(dtype):
    x = digits(6, 41)
    tensor = ct.tensor(x).to(dtype)
    assert (tensor.median().item(), tensor.median().dtype) == (np.quantile(x, 0.5, method="lower"), dtype)
    for dim in (0, -1):
        values, indices = tensor.median(dim)
        assert values.tolist() == np.quantile(x, 0.5, dim, method="lower").tolist()
        assert indices.tolist() == x.argsort(dim, kind="stable").take((x.shape[dim] - 1) // 2, dim).tolist()
    assert tensor.tolist() == x.tolist()


def test_nan_is_the_median_and_every_quantile():
    x = ct.tensor([[1, math.nan, 3, math.nan], [4, 2, 3, 1]])
    out = ct.empty(0), ct.empty(0, dtype=ct.int64)
    ct.median(x, 1, True, out=out)
    assert_array_equal(out[0].numpy(), [[math.nan], [2]])
    assert out[1].tolist() == [[1], [1]] and x.median().isnan()
    assert_array_equal(x.quantile(0, 1).numpy(), [math.nan, 1])


@pytest.mark.parametrize("method", ["linear", "lower", "higher", "midpoint", "nearest"])
@pytest.mark.parametrize("dim", [None, 0, -1])
def test_quantile(dim, method):
    x = digits(5, 2, 12) / 7
    for q, keepdim in (0.3, False), (np.array([0, 0.125, 0.5, 1]), True):
        got = ct.from_numpy(x).quantile(ct.tensor(q) if keepdim else q, dim, keepdim, interpolation=method)
        want = np.quantile(x, q, dim, method=method, keepdims=keepdim)
        assert (got.dtype, got.shape) == (ct.float64, want.shape)
        assert_allclose(got.numpy(), want)
    assert_array_equal(x, digits(5, 2, 12) / 7)


@pytest.mark.parametrize("dim", [None, 0, (0, 1)])
def test_sums_and_means_skip_nan(dim):
    x = np.array([[1, math.nan, math.inf], [2, 5, 1]])
    assert_array_equal(ct.tensor(x).nansum(dim, True).numpy(), np.nansum(x, dim, keepdims=True), strict=True)
    assert_array_equal(ct.tensor(x)[:, :2].nanmean(dim).numpy(), np.nanmean(x[:, :2], dim), strict=True)


def test_numpys_names_for_dim_and_keepdim():
    x = ct.tensor(digits(3, 4)).float()
    for reduce in x.norm, x.nansum, x.nanmean, partial(x.quantile, 0.5):
        assert reduce(axis=1, keepdims=True).equal(reduce(dim=1, keepdim=True))
    assert x.median(axis=0, keepdims=True).values.equal(x.median(0, True).values)
    assert x.cumprod(axis=1).equal(x.cumprod(1))


def test_nanmean_of_nothing_and_of_short_floats():
    assert ct.tensor([math.nan]).nanmean().isnan()
    assert ct.full((100_000,), 2, dtype=ct.float16).nanmean().item() == 2


@pytest.mark.parametrize("dim", [0, -1])
def test_cumprod(dim):
    x = digits(4, 7) + 1
    assert_array_equal(ct.tensor(x).byte().cumprod(dim).numpy(), x.cumprod(dim), strict=True)
    changed = ct.tensor(x.T.copy()).float().T
    assert changed.cumprod_(dim) is changed and changed.tolist() == x.cumprod(dim).tolist()
    assert ct.tensor(3).cumprod(dim).item() == 3
    assert ct.tensor([1e300, 1e300], ct.float64).cumprod(dim).tolist() == [1e300, math.inf]


@pytest.mark.parametrize("n", [1, 2, 9])
@pytest.mark.parametrize("dtype", ["bool", "uint8", "float64"])
def test_diff(dtype, n):
    x = (digits(4, 6) % 3).astype(dtype)
    assert_array_equal(ct.tensor(x).diff(n).numpy(), np.diff(x, n), strict=True)
    got = ct.diff(ct.tensor(x), n, 0, ct.tensor(x[2:]), ct.tensor(x[:1]))
    assert_array_equal(got.numpy(), np.diff(x, n, 0, x[2:], x[:1]), strict=True)


@pytest.mark.parametrize("diagonal", [0, 2, -1, 9])
def test_diag(diagonal):
    for x in digits(3), digits(3, 5):
        got = ct.from_numpy(x).diag(diagonal).numpy()
        assert_array_equal(got, np.diag(x, diagonal), strict=True)
        assert not np.shares_memory(got, x)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: x[:0].median(0), ct.ShapeError, "at least one element"),
        (lambda x: x[:0].int().median(), ct.ShapeError, "at least one element"),
        (lambda x: x.median(2), IndexError, "2"),
        (lambda x: x[:0].quantile(0.5), ct.ShapeError, "at least one element"),
        (lambda x: x.quantile(50), ValueError, "from 0 to 1, not 50"),
        (lambda x: x.quantile(math.nan), ValueError, "from 0 to 1, not nan"),
        (lambda x: x.quantile(x), ct.ShapeError, "one axis"),
        (lambda x: x.quantile(0.5, interpolation="cubic"), ValueError, "interpolation must be"),
        (lambda x: x.int().quantile(0.5), TypeError, "input is int32"),
        (lambda x: x.int().nanmean(), TypeError, "input is int32"),
        (lambda x: x.bool().cumprod_(0), TypeError, "cannot be bool"),
        (lambda x: x.cumprod_(0, dtype=ct.float64), TypeError, "cannot change"),
        (lambda x: x.diff(-1), ValueError, "negative"),
        (lambda x: x[0, 0].diff(), ct.ShapeError, "one axis"),
        (lambda x: x[None].diag(), ct.ShapeError, "one or two axes"),
        (lambda x: ct.diag([1, 2]), TypeError, "must be a tensor"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call(ct.ones(2, 3))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("dim", [None, 0, 1, 2, (0, 2)])
def test_nansum_and_norms_of_any_layout(dim, dtype):
    x = np.where(digits(37, 150, 9) == 0, math.nan, digits(37, 150, 9) % 3 - 1).astype(dtype)
    for view in (x, x[:, ::2], x[:, :, :3], x.T, x[::-1, :5]):
        wide = view.astype(np.float64)
        assert_array_equal(ct.from_numpy(view).nansum(dim).numpy(), np.nansum(wide, dim).astype(dtype))
        clean, wide = ct.from_numpy(view).nan_to_num(2), np.nan_to_num(wide, nan=2)
        assert_allclose(clean.norm(2, dim).numpy(), np.sqrt((wide * wide).sum(dim)), rtol=1e-3)
        assert_array_equal(clean.norm(math.inf, dim).numpy(), abs(wide).max(dim))


def test_nansum_into_another_dtype():
    x = ct.tensor([1.75, math.nan, 2.5])
    assert x.nansum(dtype=ct.int32).item() == 3 and x.nansum(dtype=ct.float16).item() == 4.25
    assert x.nansum(dtype=ct.float64).item() == 4.25 and ct.tensor([True, True]).nansum().item() == 2


@pytest.mark.parametrize("dtype", ["int64", "float32", "float64"])
@pytest.mark.parametrize("length", [2, 33, 200, 2001])
def test_the_median_of_ties_has_the_index_of_a_stable_sort(length, dtype):
    x = (digits(3, length) * 2**59).astype(dtype) + digits(length, 3).T.astype(dtype) % 2
    values, indices = ct.from_numpy(x).median(1)
    assert indices.tolist() == x.argsort(kind="stable")[:, (length - 1) // 2].tolist()
    assert values.tolist() == np.sort(x)[:, (length - 1) // 2].tolist()
