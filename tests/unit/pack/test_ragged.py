"""Ragged rows: made from any source, checked, and padded as `batch` pads."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctensor as ct

ROWS = [[1, 2, 3], [], [4]]


@pytest.mark.parametrize(
    "source",
    [
        ROWS,
        tuple(np.array(row, np.int64) for row in ROWS),
        np.array(ROWS, object),
        ct.Ragged([1, 2, 3, 4], np.array([0, 3, 3, 4], np.uint8)),
    ],
)
def test_rows_are_stored_end_to_end(source):
    ragged = ct.ragged(source)
    assert (ragged.values.tolist(), ragged.values.dtype) == ([1, 2, 3, 4], ct.int64)
    assert (ragged.offsets.tolist(), ragged.offsets.dtype) == ([0, 3, 3, 4], ct.int64)
    assert (len(ragged), ragged.lengths.tolist(), ragged.tolist()) == (3, [3, 0, 1], ROWS)
    assert ct.ragged(source, ct.float16).values.dtype is ct.float16


def test_rows_are_views_and_the_constructor_shares():
    values = np.arange(8.0).reshape(4, 2)
    ragged = ct.Ragged(values, [0, 1, 4])
    ragged[-1][0, 0] = -1
    next(iter(ragged))[0, 1] = -2
    assert values[:2].tolist() == [[0, -2], [-1, 3]]
    assert repr(ragged) == (
        "Ragged(shape=(2, *, 2), dtype=ctensor.float64, offsets=tensor([0, 1, 4]), padding_as_batch=33%)"
    )
    with pytest.raises(IndexError, match="row 2 is out of range for 2 rows"):
        ragged[2]


def test_no_rows():
    ragged = ct.ragged([])
    assert (len(ragged), ragged.offsets.tolist(), ragged.to_batch().values.shape) == (0, [0], (0, 0))


@pytest.mark.parametrize(
    "values, offsets, error, message",
    [
        ([1, 2], [0, 3], ct.ShapeError, r"from 0 to 3, not from 0 to len\(values\), 2"),
        ([1, 2], [1, 2], ct.ShapeError, "from 1 to 2"),
        ([1, 2], [0], ct.ShapeError, "from 0 to 0"),
        ([1, 2], [0, 2, 1, 2], ValueError, r"data\[1\] has the offsets 2 and 1"),
        ([1, 2], [0, -(2**63), 2], ValueError, r"data\[0\] has the offsets"),
        ([1, 2], [0, 2**62, 2], ValueError, r"data\[0\] has the offsets"),
        ([1, 2], [0.0, 2.0], TypeError, "offsets must be integers"),
        ([1, 2], [[0, 2]], ct.ShapeError, "offsets must have shape"),
        ([1, 2], ct.zeros(0, dtype=ct.int64), ct.ShapeError, "offsets must have shape"),
        (1, [0], ct.ShapeError, "rank 0"),
        (ct.zeros([1] * 32), [0, 1], ct.ShapeError, "more than 32 deep"),
    ],
)
def test_bad_parts_are_refused(values, offsets, error, message):
    with pytest.raises(error, match=message):
        ct.Ragged(values, offsets)


@given(
    st.lists(st.integers(0, 9), min_size=1, max_size=6),
    st.lists(st.integers(0, 3), max_size=2),
    st.sampled_from([ct.int8, ct.bfloat16, ct.float64]),
    st.sampled_from(["right", "left"]),
    st.sampled_from(["right", "left"]),
    st.sampled_from([None, 0, 4, 12]),
)
def test_to_batch_is_batch(lengths, inner, dtype, side, truncate, length):
    random = np.random.default_rng(0)
    backwards = ct.tensor(random.integers(100, size=(sum(lengths), *inner)), dtype)[::-1]
    ragged = ct.Ragged(backwards, np.cumsum([0, *lengths]))
    options = {"pad_value": -1, "length": length, "multiple_of": 2, "side": side, "truncate": truncate}
    expected = ct.batch(list(ragged), **options)
    for actual in ragged.to_batch(**options), ct.batch(ragged, **options):
        assert (actual.values.shape, actual.values.dtype) == (expected.values.shape, dtype)
        assert actual.values.tolist() == expected.values.tolist()
        assert actual.lengths.tolist() == expected.lengths.tolist()


def test_to_batch_into_a_larger_out_of_another_dtype():
    out = ct.empty(2, 2, 3, dtype=ct.int16)
    assert ct.ragged([[[1, 2]], []]).to_batch(9, out=out).values is out
    assert out.tolist() == [[[1, 2, 9], [9, 9, 9]], [[9, 9, 9], [9, 9, 9]]]


def test_to_batch_into_the_memory_of_the_values():
    memory = np.arange(6)
    ct.Ragged(memory[:4], [0, 1, 4]).to_batch(-1, side="left", out=ct.from_numpy(memory.reshape(2, 3)))
    assert memory.tolist() == [-1, -1, 0, 1, 2, 3]


def test_to_batch_across_threads():
    lengths = np.random.default_rng(0).integers(0, 40, 20_000)
    values = np.arange(1, lengths.sum() + 1)
    padded = ct.Ragged(values, np.cumsum([0, *lengths])).to_batch().values.numpy()
    np.testing.assert_array_equal(padded != 0, np.arange(39) < lengths[:, None])
    np.testing.assert_array_equal(padded[padded != 0], values)
