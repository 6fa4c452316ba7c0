"""Reductions and scans, against NumPy."""

import copy
import itertools
import math

import numpy as np
import pytest
from lane_samples import DTYPES, FLOATS, SHAPES, random, samples
from numpy_model import layouts, same, thread_count

import ctensor as ct

TOLERANCE = {"float16": 2e-3, "float32": 2e-5, "float64": 1e-12}
LARGE_SHAPES = [(300_001,), (700, 1100), (70_000, 5), (3, 90_001), (300, 20, 49), (20_000, 3, 4)]
NAN, INF = math.nan, math.inf


def axis_sets(array):
    yield None
    for count in range(1, array.ndim + 1):
        yield from itertools.combinations(range(array.ndim), count)


def close(tensor, expected, dtype, scale=1):
    assert tensor.numpy().dtype == dtype and tensor.shape == np.shape(expected)
    tolerance = TOLERANCE[dtype]
    np.testing.assert_allclose(tensor.numpy(), expected, rtol=tolerance, atol=tolerance * scale)


def check_exact_reductions(tensor, array):
    for axes in axis_sets(array):
        same(tensor.amax(axes), array.max(axes))
        same(tensor.amin(axes, keepdim=True), array.min(axes, keepdims=True))
        same(tensor.count_nonzero(axes), np.int64(np.count_nonzero(array, axes)))
        if array.dtype.kind != "f":
            same(tensor.sum(axes), array.astype("int64").sum(axes))
    for axis in [None, *range(array.ndim)] if array.dtype != bool else []:
        same(tensor.argmax(axis), array.argmax(axis))
        same(tensor.argmin(axis), array.argmin(axis))
    for axis in range(array.ndim):
        same(tensor.max(axis).values, array.max(axis))
        same(tensor.min(axis, keepdim=True).indices, array.argmin(axis, keepdims=True))


def check_float_reductions(tensor, array):
    wide, dtype = array.astype("float64"), array.dtype.name
    for axes in axis_sets(array):
        close(tensor.sum(axes), wide.sum(axes), dtype, scale=math.sqrt(array.size))
        close(tensor.mean(axes, True), wide.mean(axes, keepdims=True), dtype)
        close(tensor.var(axes, correction=0), wide.var(axes), dtype)
        close(tensor.std(axes, unbiased=False), wide.std(axes), dtype)
        close(tensor.logsumexp(axes or ()), np.log(np.exp(wide).sum(axes)), dtype)


@pytest.mark.parametrize("dtype", DTYPES)
def test_exact_reductions_on_any_layout(dtype):
    for tensor, array in samples(dtype):
        check_exact_reductions(tensor, array)


@pytest.mark.parametrize("dtype", FLOATS)
def test_float_reductions_on_any_layout(dtype):
    for tensor, array in samples(dtype):
        check_float_reductions(tensor, array)


@pytest.mark.parametrize("dtype", ["uint8", "int64", *FLOATS])
@pytest.mark.parametrize("shape", [(2100, 2), (1025, 8), (3, 300, 15), (130, 33), (9000, 31), (140, 200)])
def test_the_gaps_between_sliced_rows_do_not_count(shape, dtype):
    values = random(shape, dtype) if dtype in FLOATS else random(shape, dtype) // 2
    padded = np.full((*shape[:-1], shape[-1] + 1), NAN if dtype in FLOATS else np.iinfo(dtype).max, dtype)
    array = padded[..., 1:]
    array[...] = values
    check_exact_reductions(ct.from_numpy(array), array)
    if dtype in FLOATS:
        check_float_reductions(ct.from_numpy(array), array)


def test_the_first_extreme_of_int64_rows_of_any_length():
    for length in [*range(1, 70), 2047, 2048, 2049]:
        array = (random((40, length), "int64") % (length // 3 + 2) - 1) << 40
        same(ct.from_numpy(array).argmax(1), array.argmax(1))
        same(ct.from_numpy(array).argmin(1), array.argmin(1))


@pytest.mark.parametrize("shape", LARGE_SHAPES)
def test_reductions_that_are_shared_between_threads(shape):
    for tensor, array in itertools.islice(samples("float32", [shape]), 4):
        check_exact_reductions(tensor, array)
        check_float_reductions(tensor, array)
    for dtype in ("bool", "int16"):
        check_exact_reductions(*next(samples(dtype, [shape])))
    check_float_reductions(*next(samples("float64", [shape])))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float32"])
def test_any_and_all_find_one_element_anywhere(dtype):
    truth = "uint8" if dtype == "uint8" else "bool"
    for shape in SHAPES + LARGE_SHAPES[:3]:
        for place in (0, math.prod(shape) // 2, -1):
            one = np.zeros(shape, dtype)
            one.flat[place] = 3
            hole = np.array(one == 0, dtype)
            for axes in axis_sets(one):
                same(ct.from_numpy(one).any(axes), one.any(axes).astype(truth))
                same(ct.from_numpy(hole).all(axes), hole.all(axes).astype(truth))
        assert not ct.from_numpy(np.zeros(shape, dtype)).any() and ct.from_numpy(np.ones(shape, dtype)).all()


def test_any_byte_but_zero_is_true():
    flags = ct.from_numpy(np.array([0, 2, 255, 1] * 20, "uint8").view("bool"))
    assert flags.sum().item() == flags.cumsum(0)[-1].item() == 60
    assert flags.any().numpy().view("uint8") == flags.amax().numpy().view("uint8") == 1
    assert flags.max(0).indices.item() == flags.argsort(descending=True)[0].item() == 1


@pytest.mark.parametrize("dtype", ["int8", "int64", "float32", "float64"])
def test_products(dtype):
    for shape in SHAPES + LARGE_SHAPES[:2]:
        factors = random(shape, dtype) / 1000 + 1 if dtype in FLOATS else random(shape, dtype) | 1
        for array, axis in itertools.product(layouts(np.array(factors)), [None, *range(len(shape))]):
            product = ct.from_numpy(array).prod(axis)
            if dtype not in FLOATS:
                same(product, array.prod(axis, "int64"))
            elif all(array.strides):
                np.testing.assert_allclose(product.numpy(), array.prod(axis, "float64"), rtol=2e-3)


@pytest.mark.parametrize("dtype", FLOATS)
def test_the_first_nan_wins(dtype):
    for length in (1, 5, 8, 33, 700, 200_000):
        for place in {0, length // 2, length - 1}:
            array = random((length, 20), dtype)
            array[place, ::2] = array[-1, ::4] = NAN
            for data, axis in ((array, 0), (array.T.copy(), 1), (array[:, 0].copy(), 0)):
                tensor = ct.from_numpy(data)
                same(tensor.amin(axis), data.min(axis))
                same(tensor.amax(axis), data.max(axis))
                same(tensor.argmax(axis), data.argmax(axis))
                same(tensor.min(axis).indices, data.argmin(axis))


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float16", "float64"])
@pytest.mark.parametrize("shape", [(3001, 3), (1000, 16), (400, 50), (6, 20, 30), (2, 40_000)])
def test_the_first_of_equal_extremes_wins(shape, dtype):
    levels = np.random.default_rng(shape).choice([0, 1, 2], shape, p=[0.005, 0.99, 0.005])
    for array in layouts(levels.astype(dtype)):
        check_exact_reductions(ct.from_numpy(array), array)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("length", [7, 64, 1500, 17_000, 21_000])
def test_equal_rows_have_equal_sums(length, dtype):
    row = random((length,), dtype)
    sums = ct.from_numpy(np.tile(row, (7, 1))).sum(1)
    close(sums, np.full(7, row.sum(dtype="float64")), dtype, scale=math.sqrt(length))
    assert len(set(sums.tolist())) == 1


@pytest.mark.parametrize("shape", [(1001, 40), (70_001, 3), (3, 70_001)])
def test_sums_of_full_bytes_do_not_wrap(shape):
    array = np.full(shape, 255, "uint8")
    for axes in axis_sets(array):
        same(ct.from_numpy(array).sum(axes), array.sum(axes, "int64"))


def test_an_expanded_axis_is_read_once():
    rows = ct.tensor([1, 3, 2]).expand(2**40, 3)
    assert rows.sum(0).tolist() == [2**40, 3 * 2**40, 2**41] and rows.amax().item() == 3
    assert rows.argmax(0).tolist() == [0, 0, 0] and rows.all().item()
    assert ct.tensor([1.0, 2.0]).expand(2**40, 2).mean().item() == 1.5


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(4_000_000,), (2_000_000, 2), (250_000, 16)])
def test_long_sums_stay_accurate_along_any_axis(shape, dtype):
    tenth = np.array(0.1, dtype)
    tensor, tolerance = ct.from_numpy(np.full(shape, tenth)), 32 * np.finfo(dtype).eps
    np.testing.assert_allclose(tensor.sum(0).numpy(), float(tenth) * shape[0], rtol=tolerance)
    np.testing.assert_allclose(tensor.mean().numpy(), tenth, rtol=tolerance)
    np.testing.assert_allclose(tensor.cumsum(0)[-1].numpy(), float(tenth) * shape[0], rtol=1e-7)


def test_a_variance_far_from_zero_keeps_its_digits():
    array = random((5000, 20), "float64") + 1e9
    for axis in (None, 0, 1):
        np.testing.assert_allclose(
            ct.from_numpy(array).var(axis).numpy(), (array - 1e9).var(axis, ddof=1), 1e-6
        )


@pytest.mark.parametrize("shape", LARGE_SHAPES)
def test_results_do_not_depend_on_the_thread_count(shape):
    def results(threads):
        operations = (ct.sum, ct.var, ct.logsumexp, ct.softmax, ct.cumsum)
        with thread_count(threads):
            return [each(tensor, axis).numpy().tobytes() for each in operations for axis in range(len(shape))]

    tensor = ct.from_numpy(random(shape, "float32"))
    assert results(1) == results(2) == results(5)


def test_infinities():
    rows = ct.tensor([[-INF, -INF], [INF, 1.0], [-INF, 0.0], [NAN, INF], [INF, -INF]], dtype=ct.float64)
    same(rows.logsumexp(1), np.array([-INF, INF, 0, NAN, INF]))
    same(rows.sum(1), np.array([-INF, INF, -INF, NAN, NAN]))
    same(rows.softmax(1)[:3], np.array([[NAN, NAN], [NAN, NAN], [0, 1]]))
    masked = np.full(500_000, -INF, "float32")
    masked[-1] = 2
    assert ct.from_numpy(masked).logsumexp(0).item() == 2


def test_dtype_casts_the_input_first():
    assert ct.tensor([1.7, 1.7]).sum(dtype=ct.int32).item() == 2
    assert ct.tensor([1, -1]).sum(dtype=ct.bool).item() is True
    assert ct.tensor([200, 100]).sum(dtype=ct.uint8).item() == 44
    assert ct.tensor([1, 2]).mean(dtype=ct.float64).item() == 1.5
    assert ct.tensor([1, 1]).softmax(0, ct.float16).tolist() == [0.5, 0.5]


def test_bfloat16_computes_in_float32():
    ones = ct.ones(1024, dtype=ct.bfloat16)
    assert ones.sum().item() == ones.cumsum(0)[-1].item() == 1024 and ones.sum().dtype is ct.bfloat16
    grid = ct.from_numpy(random((150, 37), "float32")).bfloat16()
    for axis in (0, 1):
        np.testing.assert_allclose(
            grid.sum(axis).float().numpy(), grid.float().numpy().sum(axis), 2**-8, 1e-5
        )
    assert ct.tensor([1, -2, 3], dtype=ct.bfloat16).sort().values.tolist() == [-2, 1, 3]


def test_empty_reductions():
    empty = ct.zeros(0, 2)
    for operation, value in {ct.sum: 0, ct.prod: 1, ct.mean: NAN, ct.var: NAN, ct.logsumexp: -INF}.items():
        same(operation(empty, 0), np.full(2, value, "float32"))
    assert empty.all().item() and not empty.any().item() and empty.count_nonzero().item() == 0
    assert empty.amax(1).shape == empty.argmin(1).shape == empty.max(1).indices.shape == (0,)
    assert empty.cumsum(0).shape == empty.softmax(1).shape == empty.sort(0).values.shape == (0, 2)
    for operation in (ct.amax, ct.min, ct.argmax):
        with pytest.raises(ct.ShapeError, match="give a dim"):
            operation(empty)
        with pytest.raises(IndexError, match="dim 0, which is empty"):
            operation(empty, 0)


@pytest.mark.parametrize("dtype", DTYPES)
def test_running_sums(dtype):
    for tensor, array in samples(dtype, SHAPES[1:]):
        for axis in range(array.ndim):
            if dtype in FLOATS:
                close(tensor.cumsum(axis), array.cumsum(axis, "float64"), dtype)
            else:
                same(tensor.cumsum(axis), array.cumsum(axis, "int64"))


@pytest.mark.parametrize("dtype", FLOATS)
def test_softmax(dtype):
    for tensor, array in itertools.chain(samples(dtype, SHAPES[1:]), samples(dtype, [(700, 300), (9000, 7)])):
        for axis in range(array.ndim):
            wide = array.astype("float64")
            logarithms = wide - np.log(np.exp(wide).sum(axis, keepdims=True))
            close(ct.nn.functional.softmax(tensor, axis), np.exp(logarithms), dtype, scale=1e-4)
            close(ct.nn.functional.log_softmax(tensor, dim=axis), logarithms, dtype)


@pytest.mark.parametrize(("dtype", "lowest"), [("float32", -110), ("float64", -750)])
def test_exponentials_are_exact_to_the_last_digits(dtype, lowest):
    exponents = np.linspace(lowest, -40, 5000, dtype=dtype)
    rows = ct.from_numpy(np.stack([exponents, np.zeros_like(exponents)]))
    expected = np.exp(exponents.astype("float64")).astype(dtype)
    np.testing.assert_array_max_ulp(rows.softmax(0)[0].numpy(), expected, 2)


def test_named_results():
    best = ct.tensor([1.0, 0.0, 3.0]).topk(2)
    assert isinstance(best, ct.ValuesIndices) and best[0] is best.values and best[1] is best.indices
    assert copy.copy(best).indices.tolist() == [2, 0]
    assert "indices=" in repr(best)


def test_max_and_min_of_two_tensors():
    first, second = ct.tensor([1, 5]), ct.tensor([4, 2])
    assert ct.max(first, second).tolist() == [4, 5] and first.min(other=second).tolist() == [1, 2]


def test_out_and_in_place_forms_read_first():
    array = np.arange(12.0).reshape(3, 4)
    tensor = ct.from_numpy(array.copy())
    assert ct.sum(tensor, 0, out=tensor[1]).tolist() == tensor[1].tolist() == array.sum(0).tolist()
    tensor = ct.from_numpy(array.copy())
    ct.cumsum(tensor[:2], 0, out=tensor[1:])
    same(tensor[1:], array[:2].cumsum(0))
    for tensor in (ct.from_numpy(array.copy()), ct.from_numpy(np.asfortranarray(array, "int16"))):
        assert tensor.cumsum_(1) is tensor and tensor.tolist() == array.cumsum(1).tolist()
    pair = ct.empty(0), ct.empty(0, dtype=ct.int64)
    assert ct.sort(ct.tensor([2.0, 1.0]), out=pair).indices is pair[1] and pair[0].tolist() == [1, 2]


def test_a_refused_out_leaves_both_tensors_unchanged():
    values = ct.zeros(2)
    for indices in (ct.zeros(3, dtype=ct.int64), ct.zeros(2, dtype=ct.int8), None):
        with pytest.raises((ct.ShapeError, TypeError)):
            ct.max(ct.ones(2, 2), 0, out=(values, indices))
    assert values.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: x.sum(2), IndexError, "dim 2 is out of range"),
        (lambda x: x.sum((0, -2)), ct.ShapeError, "named twice"),
        (lambda x: x.argmax((0, 1)), TypeError, "dim must be an integer"),
        (lambda x: x.mean(), TypeError, "floating-point dtype, not int64"),
        (lambda x: x.std(), TypeError, "floating-point dtype, not int64"),
        (lambda x: x.softmax(0), TypeError, "floating-point dtype, not int64"),
        (lambda x: x.var(0, False, correction=1), TypeError, "not both"),
        (lambda x: x.max(keepdim=True), TypeError, "keepdim needs a dim"),
        (lambda x: x.topk(4), ct.ShapeError, "k is 4, but it must be from 0 to 3"),
        (lambda x: x.bool().topk(1), TypeError, "does not take bool"),
        (lambda x: x.bool().argmin(), TypeError, "does not take bool"),
        (lambda x: x.bool().cumsum_(0), TypeError, "cannot be bool"),
        (lambda x: x.topk(-1), ct.ShapeError, "k is -1"),
        (lambda x: x.cumsum_(0, dtype=ct.float32), TypeError, "cannot change"),
        (lambda x: ct.sum(x, 0, out=x), ct.ShapeError, "out has shape"),
        (lambda x: ct.sort(x, out=x), TypeError, "pair of tensors"),
        (lambda x: ct.sum([1, 2]), TypeError, "input"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call(ct.tensor([[1, 2, 3], [4, 5, 6]]))
