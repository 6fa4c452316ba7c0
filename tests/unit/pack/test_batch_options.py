"""The options of `batch`, against a plain Python model, through each of Python's packers."""

import itertools
import math
import pickle

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctensor as ct

SIDES = st.sampled_from(["right", "left"])


def nested(rank):
    leaves = st.lists(st.integers(1, 9), min_size=1, max_size=4)
    return leaves if rank == 1 else st.lists(nested(rank - 1), min_size=1, max_size=3)


def longest(node, depth):
    return len(node) if depth == 0 else max((longest(child, depth - 1) for child in node), default=0)


def placed(node, sizes, dims, side, truncate, place=()):
    """Each element that is kept, by its position in the result."""
    axis = len(place)
    if axis == len(sizes):
        return {place: node}
    kept = min(len(node), sizes[axis])
    node = node[len(node) - kept :] if truncate == "left" else node[:kept]
    start = sizes[axis] - kept if side == "left" and axis in dims else 0
    parts = (placed(child, sizes, dims, side, truncate, (*place, start + i)) for i, child in enumerate(node))
    return {position: value for part in parts for position, value in part.items()}


@st.composite
def cases(draw):
    rank = draw(st.integers(2, 4))
    dims = draw(st.lists(st.integers(1, rank - 1), min_size=1, unique=True))
    if draw(st.booleans()):
        data = draw(nested(rank))
    else:  # arrays, which are even inside
        shapes = st.lists(st.integers(1, 3), min_size=rank - 1, max_size=rank - 1)
        shapes = draw(st.lists(shapes, min_size=1, max_size=3))
        data = [np.arange(1, 1 + math.prod(shape)).reshape(shape).tolist() for shape in shapes]
    bounds = [draw(st.integers(1, 4)) for _ in dims]
    return data, rank, dims, draw(st.sampled_from(["length", "max_length"])), bounds, draw(SIDES), draw(SIDES)


def sources(data):
    yield data
    yield pa.array(data)
    try:
        yield [np.array(row) for row in data]
    except ValueError:
        return


@given(cases(), st.booleans())
def test_any_axes_are_padded_and_cut(case, from_the_end):
    data, rank, dims, bound, bounds, side, truncate = case
    sizes = [longest(data, axis) for axis in range(rank)]
    for axis, size in zip(dims, bounds, strict=True):
        sizes[axis] = size if bound == "length" else min(size, sizes[axis])
    wanted = np.full(sizes, -1)
    for position, value in placed(data, sizes, dims, side, truncate).items():
        wanted[position] = value
    real = wanted != -1
    others = tuple(axis for axis in range(1, rank) if axis not in dims)
    lengths = [real.any(tuple(set(range(1, rank)) - {axis})).sum(1) for axis in dims]
    dim = tuple(axis - rank * from_the_end for axis in dims)
    for source in sources(data):
        made = ct.batch(source, pad_value=-1, dim=dim, side=side, truncate=truncate, **{bound: bounds})
        for batch in made, pickle.loads(pickle.dumps(made)), made[:]:
            assert batch.values.tolist() == wanted.tolist()
            assert batch.lengths.tolist() == np.stack(lengths, 1).tolist()
            assert batch.mask(rank).tolist() == real.tolist()
            assert batch.mask().tolist() == real.any(others).tolist()
            assert [(row != -1).sum().item() for row in batch.unpad()] == [row.sum() for row in real]
            assert [[row.shape[axis - 1] for axis in dims] for row in batch] == batch.lengths.tolist()


@given(cases(), st.sampled_from(["sum", "mean", "amax", "amin", "last"]))
def test_reductions_skip_the_padding_of_every_axis(case, name):
    data, rank, dims, _, _, side, _ = case
    batch = ct.batch(data, ct.float64, pad_value=-1, dim=dims[0] if len(dims) == 1 else dims, side=side)
    values, result = batch.values.numpy(), getattr(batch, name)().numpy()
    lanes = np.moveaxis(values, sorted(dims), range(-len(dims), 0)).reshape(*result.shape, -1)
    model = {"sum": np.sum, "mean": np.mean, "amax": max, "amin": min, "last": lambda real: real[-1]}[name]
    for position in itertools.product(*map(range, result.shape)):
        real = lanes[position][lanes[position] != -1]
        wanted = model(real) if len(real) else {"sum": 0, "mean": math.nan}.get(name, -1)
        assert result[position] == pytest.approx(wanted, nan_ok=True)


ROWS = [[1, 2, 3], [], [4]]
CLIPS = [np.ones((2, 1)), np.ones((2, 5)), np.ones((2, 7))]


def test_max_length_is_only_a_bound():
    assert ct.batch(ROWS, max_length=2**62).values.shape == (3, 3)
    assert ct.batch(ROWS, max_length=5, multiple_of=2).values.shape == (3, 4)
    assert ct.ragged(ROWS).to_batch(max_length=2, truncate="left").values.tolist() == [[2, 3], [0, 0], [4, 0]]


def test_no_rows_have_the_axes_that_dim_names():
    assert ct.batch([], dim=2, length=3).values.shape == (0, 0, 3)
    assert ct.batch([[], []], dim=(-2, -1)).lengths.tolist() == [[0, 0], [0, 0]]


@pytest.mark.parametrize(
    "data, options, error, message",
    [
        (ROWS, {"max_length": 2}, ct.ShapeError, r"data\[0\] has length 3, but the batch has length 2"),
        (CLIPS, {"dim": -1, "length": 4}, ct.ShapeError, r"data\[1\] has length 5 on axis 2"),
        (np.ones((2, 1, 5)), {"dim": 2, "max_length": 4}, ct.ShapeError, r"data\[0\] has length 5 on axis 2"),
        (ROWS, {"max_length": 3, "multiple_of": 2}, ct.ShapeError, "is more than max_length"),
        (ROWS, {"max_length": 3, "multiple_of": 2, "truncate": "left"}, ValueError, "cannot be a multiple"),
        (ROWS, {"max_length": 3, "length": 3}, ValueError, "not both"),
        (ROWS, {"max_length": -1}, ValueError, "max_length must not be negative"),
        (ROWS, {"dim": 0}, IndexError, "axis 0 counts the rows"),
        (ROWS, {"dim": 2}, IndexError, "dim 2 is out of range"),
        (ROWS, {"dim": -(2**63)}, IndexError, "out of range"),
        (ROWS, {"dim": ()}, ValueError, "from 1 to 31 axes"),
        (CLIPS, {"dim": (2, -1)}, ct.ShapeError, "named twice"),
        (CLIPS, {"dim": (1, 2), "length": [9]}, ValueError, "length has 1 items, but dim has 2"),
        (CLIPS, {"dim": 2, "length": 2**40}, MemoryError, "does not fit in memory"),
    ],
)
def test_bad_options_are_refused(data, options, error, message):
    with pytest.raises(error, match=message):
        ct.batch(data, **options)


@pytest.mark.parametrize(
    "dtype, pad_value, error",
    [
        (ct.bool, -100, OverflowError),
        (ct.bool, 2, OverflowError),
        (ct.bool, 0.5, ValueError),
        (ct.float16, 50257, ValueError),
        (ct.float16, 50257.0, ValueError),
        (ct.float16, 1e-10, ValueError),
        (ct.bfloat16, 3.4e38, ValueError),
        (ct.float32, 2**24 + 1, ValueError),
        (ct.float64, 2**53 + 1, ValueError),
        (ct.float64, 2**63 - 1, ValueError),
        (ct.int8, 0.5, ValueError),
    ],
)
def test_a_pad_value_that_would_change_is_refused(dtype, pad_value, error):
    with pytest.raises(error, match="pad_value"):
        ct.batch([[1], []], dtype, pad_value=pad_value)


@pytest.mark.parametrize("pad_value", [0.1, -1e9, -1e30, -math.inf, math.nan, 2**60, True])
def test_a_float_pad_value_may_round(pad_value):
    padded = ct.batch([[1.0], []], pad_value=pad_value).values.numpy()
    np.testing.assert_array_equal(padded[1], np.float32(pad_value))


@pytest.mark.parametrize("make", [list, pa.array, ct.ragged])
@pytest.mark.parametrize(
    "rows, options, error, message",
    [
        ([[[1, 1]], [[2, 2**40]]], {}, OverflowError, r"data\[1\]\[0\]\[1\]"),
        ([[], [[2, 3, 4]]], {"dim": 2}, ct.ShapeError, r"data\[1\] has length 3 on axis 2"),
        ([[[1]], [[2]]], {"pad_value": 0.5}, ValueError, "pad_value"),
    ],
)
def test_a_refusal_leaves_out_alone(make, rows, options, error, message):
    out = ct.full((2, 1, 2), 7, dtype=ct.int32)
    with pytest.raises(error, match=message):
        ct.batch(make(rows), out=out, **options)
    assert (out == 7).all()


@pytest.mark.parametrize("make", [list, pa.array, ct.ragged])
def test_what_is_cut_off_need_not_fit(make):
    rows = make([[1, 2**40], [2]])
    assert ct.batch(rows, ct.int8, length=1, truncate="right").values.tolist() == [[1], [2]]
    with pytest.raises(OverflowError, match=r"data\[0\]\[1\] is 1099511627776"):
        ct.batch(rows, ct.int8, length=1, truncate="left")


def test_out_fixes_the_size_of_dim():
    out = ct.empty(3, 3, 4)
    batch = ct.batch(CLIPS, dim=-1, side="left", truncate="left", out=out)
    assert batch.values is out and batch.lengths.tolist() == [1, 4, 4]
    assert out[0].tolist() == [[0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, 0]]


@pytest.mark.parametrize("dtype", [ct.bool, ct.int32, ct.int64, ct.bfloat16, ct.float64], ids=str)
def test_a_mask_of_any_dtype(dtype):
    batch = ct.batch(ROWS, side="left")
    assert batch.mask(dtype=dtype).tolist() == [[1, 1, 1], [0, 0, 0], [0, 0, 1]]
    assert (batch.mask(1, dtype).tolist(), batch.mask(1, dtype).dtype) == ([1, 1, 1], dtype)


@pytest.mark.parametrize("ndim", [0, -1, 3])
def test_a_mask_covers_axes_that_exist(ndim):
    with pytest.raises(IndexError, match="from 1 to 2"):
        ct.batch(ROWS).mask(ndim)


@pytest.mark.parametrize("kind", [ct.Batch, ct.Ragged])
def test_an_object_that_was_never_made_raises(kind):
    blank = kind.__new__(kind)
    for use in (repr, kind.sum, kind.to_torch if kind is ct.Batch else kind.to_batch):
        with pytest.raises((TypeError, AttributeError)):
            use(blank)
