import inspect
import math
import pickle

import numpy as np
import pytest

import ctensor as ct

ROWS = [[3.0, 1.0, 2.0], [], [-1.0, 4.0]]


def long_rows(dtype, lengths):
    random = np.random.default_rng(len(lengths))
    values = (random.standard_normal(sum(lengths)) * 1000).astype(dtype)
    return ct.Ragged.from_lengths(values, lengths), np.split(values, np.cumsum(lengths)[:-1])


@pytest.mark.parametrize(
    "other", [ct.tensor([1, 2, 3]), ct.ones(3, 2), ct.ones(2, 1), ct.ones(3, 1, 1)], ids=str
)
def test_a_tensor_that_does_not_line_up_is_refused(other):
    with pytest.raises(ct.ShapeError, match=r"broadcasts to \(3, 1\)"):
        ct.ragged(ROWS) + other


def test_other_lengths_are_named_and_nothing_is_written():
    rows = ct.ragged(ROWS)
    with pytest.raises(ct.ShapeError, match="row 1 has length 0, but in other it has length 1"):
        rows += ct.ragged([[1, 2, 3], [4], [5]])
    assert rows.tolist() == ROWS


def test_in_place_calls_and_out_give_their_target():
    rows = target = ct.ragged(ROWS)
    rows *= 2
    assert rows is target is rows.neg_() is ct.abs(rows, out=rows)
    assert rows.tolist() == [[6, 2, 4], [], [2, 8]]
    with pytest.raises(TypeError, match="out must be a Ragged"):
        ct.exp(rows, out=ct.zeros(5))


def test_functions_take_rows_in_any_place_and_keep_their_faces():
    rows = ct.ragged(ROWS)
    assert ct.sub(10, other=rows).tolist() == [[7, 9, 8], [], [11, 6]]
    assert ct.where(ct.tensor([[True], [True], [False]]), 0, rows).tolist() == [[0, 0, 0], [], [-1, 4]]
    assert ct.sum(rows).tolist() == rows.sum(axis=1).tolist() == [6, 0, 3] and rows.sum(None).item() == 9
    assert ct.zeros_like(rows, dtype=ct.int8).equal(ct.ragged([[0] * 3, [], [0] * 2]))
    assert not rows.equal(ct.ragged([[3.0, 1.0], [2.0], [-1.0, 4.0]])) and ct.allclose(rows, rows + 1e-9)
    assert ct.exp.__name__ == "exp" and ct.exp.__doc__ == ct.Tensor.exp.__doc__
    assert inspect.signature(ct.exp) == inspect.signature(ct.Tensor.exp)
    assert pickle.loads(pickle.dumps(ct.sum))(rows).tolist() == [6, 0, 3]


def test_rows_have_no_truth():
    with pytest.raises(ct.ShapeError, match="neither true nor false"):
        bool(ct.ragged(ROWS) != 0)
    assert ct.ragged(ROWS) not in (None, "text") and 4 in ct.ragged(ROWS)


@pytest.mark.parametrize("name", ["amax", "amin", "argmax", "argmin", "last", "max"])
def test_an_empty_row_needs_a_default(name):
    with pytest.raises(ct.ShapeError, match=r"row 1 is empty.*pass default"):
        getattr(ct.ragged(ROWS), name)()


def test_defaults():
    rows = ct.ragged(ROWS)
    assert rows.mean(default=0).tolist() == [2, 0, 1.5] and rows.last(default=9).tolist() == [2, 9, 4]
    assert [part.tolist() for part in rows.min(default=math.inf)] == [[1, math.inf, -1], [1, -1, 0]]
    with pytest.raises(OverflowError, match="default"):
        rows.long().amax(default=-math.inf)


@pytest.mark.parametrize("features", [(), (3,)])
def test_sums_restart_in_each_row_and_are_accurate(features):
    rows = ct.Ragged.from_lengths(ct.full((1_000_003, *features), 0.1), [1_000_000, 3])
    tenth = float(np.float32(0.1))
    for sums in rows.sum(), rows.cumsum().last():
        assert sums.view(2, -1)[:, 0].tolist() == pytest.approx([tenth * 1_000_000, tenth * 3], rel=1e-6)


MIXED_LENGTHS = np.random.default_rng(0).permutation([*range(300), *[0, 1, 2] * 100, 2047, 2048, 2049])


@pytest.mark.parametrize("dtype", ["uint8", "bool"])
def test_a_sum_of_bytes_leaves_out_the_rows_before_it(dtype):
    values = np.random.default_rng(1).integers(256, size=MIXED_LENGTHS.sum(), dtype="uint8")
    terms = values if dtype == "uint8" else values != 0
    expected = [row.sum() for row in np.split(terms, MIXED_LENGTHS.cumsum()[:-1])]
    assert ct.Ragged.from_lengths(values.view(dtype), MIXED_LENGTHS).sum(1).tolist() == expected


@pytest.mark.parametrize("name", ["softmax", "log_softmax", "cumsum"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_rows_that_are_scanned_together_stay_apart(name, dtype):
    values = np.random.default_rng(1).normal(0, 30, MIXED_LENGTHS.sum()).astype(dtype)
    values[::1001], values[500::3001] = math.nan, -math.inf
    rows = ct.Ragged.from_lengths(values, MIXED_LENGTHS)
    expected = ct.cat([getattr(row, name)(0) for row in rows])
    np.testing.assert_allclose(getattr(rows, name)(1).values, expected, rtol=1e-6)


def test_more_features_than_a_tile_has():
    rows = ct.Ragged.from_lengths(ct.arange(5 * 2500.0).view(5, 2500).sin(), [3, 0, 2])
    assert rows.amax(default=0)[2].equal(rows[2].amax(0)) and rows.var()[0].allclose(rows[0].var(0))
    assert rows.softmax()[2].allclose(rows[2].softmax(0))


@pytest.mark.parametrize("dtype", ["int16", "int64", "uint64", "float32", "float64"])
def test_long_rows_sort_stably(dtype):
    rows, parts = long_rows(dtype.lstrip("u"), [49, 96, 97, 1024, 1025, 0, 5000, 70_001, *range(40, 60)])
    rows, parts = rows.with_values(rows.values.numpy().astype(dtype)), [part.astype(dtype) for part in parts]
    for k in 5, 700, 10**9:
        found = rows.topk(k, largest=False)
        for values, indices, part in zip(*found, parts, strict=True):
            assert indices.tolist() == part.argsort(kind="stable")[:k].tolist()
            assert values.tolist() == np.sort(part)[:k].tolist()


def test_threads_share_skewed_rows():
    rows, parts = long_rows("int64", [0, 300_000, *[0, 1, 2] * 20_000, 100_000, 0])
    assert rows.sum().tolist() == [part.sum() for part in parts]
    assert rows.cumsum().values.tolist() == np.concatenate([part.cumsum() for part in parts]).tolist()
    assert (rows - rows.lengths[:, None]).values.equal(rows.values - rows.lengths[rows.row_ids()])
    assert ct.cat([rows, [[1]], rows], 1).sum().equal(2 * rows.sum() + 1)
    assert rows.row_ids().equal(ct.repeat_interleave(rows.lengths))


def test_joining_within_rows():
    rows = ct.ragged([[1, 2], [], [3]], ct.int32)
    joined = ct.cat([ct.tensor([[7]], ct.int32), rows, ct.ragged([[], [], []]), rows[:, :1]], 1)
    assert (joined.tolist(), joined.dtype) == ([[7, 1, 2, 1], [7], [7, 3, 3]], ct.int32)
    assert ct.cat([rows, [[4], [5], [6.5]]], -1).tolist() == [[1, 2, 4], [5], [3, 6.5]]
    for part in [7, 8, 9], [[7], [8]], ct.ragged([[7]]), [[[7]]]:
        with pytest.raises(ct.ShapeError, match=r"tensors\[1\] has shape"):
            ct.cat([rows, part], 1)


@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", "uint64", "float32"])
@pytest.mark.parametrize("count, distinct, features", [(0, 1, ()), (50, 7, (3,)), (200_001, 70_000, ())])
def test_group_by(dtype, count, distinct, features):
    random = np.random.default_rng(count)
    keys = random.choice(random.integers(-(2**62), 2**62, distinct), count).astype(dtype)
    values = random.integers(1000, size=(count, *features), dtype="int16")
    found, rows = ct.group_by(keys, values)
    expected, lengths = np.unique(keys, return_counts=True)
    assert found.numpy().dtype == dtype and np.array_equal(found, expected)
    assert np.array_equal(rows.lengths, lengths)
    assert np.array_equal(rows.values, values[keys.argsort(kind="stable")])


def test_all_nan_are_one_key_and_so_are_both_zeros():
    keys, rows = ct.group_by([math.nan, 0.0, -math.nan, -0.0, -math.inf, 0.0], range(6))
    assert (str(keys.tolist()), rows.tolist()) == ("[-inf, 0.0, nan]", [[4], [1, 3, 5], [0, 2]])


def test_bad_tables_and_lengths():
    with pytest.raises(ct.ShapeError, match=r"3 keys, but values has shape \(2,\)"):
        ct.group_by([1, 2, 3], [1, 2])
    for lengths, message in ([1, 1], "add up to 2"), ([2, 2**62], "row 1 has length"), ([4, -1], "row 0"):
        with pytest.raises(ValueError, match=message):
            ct.Ragged.from_lengths([1, 2, 3], lengths)
