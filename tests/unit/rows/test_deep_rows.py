"""Ragged rows with several uneven axes."""

import copy
import pickle

import numpy as np
import pyarrow as pa
import pytest

import ctensor as ct

DOCUMENTS = [[[1, 2], [3]], [], [[6, 4, 5], []]]
DEEPER = [DOCUMENTS, [], [[[7]]]]
s = np.s_


@pytest.mark.parametrize("data, depth", [(DOCUMENTS, 2), (DEEPER, 3), ([[[[1, 2]], []], [[[3, 4]] * 2]], 2)])
@pytest.mark.parametrize(
    "way",
    [
        lambda rows: rows,
        lambda rows: ct.ragged(rows),
        lambda rows: ct.ragged(pa.array(rows)),
        lambda rows: ct.ragged(pa.chunked_array([pa.array(rows)[:1], pa.array(rows)[1:]])),
        lambda rows: pickle.loads(pickle.dumps(rows)),
        lambda rows: copy.deepcopy(rows),
        lambda rows: rows.to_batch(side="left").to_ragged(),
        lambda rows: ct.ragged(ct.batch(rows.to_batch())),
        lambda rows: ct.Ragged(rows.values, rows.offsets),
        lambda rows: ct.cat([rows[:1], rows[1:2], rows[2:]]),
    ],
)
def test_nothing_is_lost(data, depth, way):
    rows = way(ct.ragged(data))
    assert (rows.tolist(), rows.ragged_rank) == (data, depth)
    assert rows.to_batch().values.equal(ct.batch(data).values)
    assert pa.array(rows).to_pylist() == data


def test_the_parts():
    rows = ct.ragged(DOCUMENTS)
    assert (rows.shape, rows.ndim, rows.numel(), rows.lengths.tolist()) == ((3, None, None), 3, 6, [2, 0, 2])
    assert rows.values.tolist() == [[1, 2], [3], [6, 4, 5], []] and rows.flat_values.shape == (6,)
    assert (rows.row_ids().tolist(), rows.positions().tolist()) == ([0, 0, 2, 2], [0, 1, 0, 1])
    assert repr(rows).startswith("Ragged(shape=(3, *, *)") and repr(rows).endswith("=67%)")


def test_rows_stay_deep_where_their_lists_happen_to_be_even():
    rows = ct.ragged(DOCUMENTS)[:1, :1]
    assert ct.ragged(rows).shape == (1, None, None)
    assert ct.cat([ct.ragged([[[8, 9]]]), ct.ragged([[]]), rows]).tolist() == [[[8, 9]], [], [[1, 2]]]


@pytest.mark.parametrize(
    "call, expected",
    [
        (lambda r: r[2], [[6, 4, 5], []]),
        (lambda r: r[[2, 0, 2]][1:], [DOCUMENTS[0], DOCUMENTS[2]]),
        (lambda r: r[2, 0, 1], 4),
        (lambda r: r[:, :1], [[[1, 2]], [], [[6, 4, 5]]]),
        (lambda r: r[::2, 0], [[1, 2], [6, 4, 5]]),
        (lambda r: r[::2, [1, 0]], [[[3], [1, 2]], [[], [6, 4, 5]]]),
        (lambda r: r[..., -1:], [[[2], [3]], [], [[5], []]]),
        (lambda r: r[:, :1, 1], [[2], [], [4]]),
        (lambda r: r[r > 2], [[[], [3]], [], [[6, 4, 5], []]]),
        (lambda r: r[r.sum(2) > 0], [[[1, 2], [3]], [], [[6, 4, 5]]]),
        (lambda r: r.flip(1, 2), [[[3], [2, 1]], [], [[], [5, 4, 6]]]),
        (lambda r: r * ct.tensor([1, 2, -1]).view(3, 1, 1), [[[1, 2], [3]], [], [[-6, -4, -5], []]]),
        (lambda r: r.amin(2, True, default=0) - r, [[[0, -1], [0]], [], [[-2, 0, -1], []]]),
        (lambda r: r.sum(2), [[3, 3], [], [15, 0]]),
        (lambda r: r.sum((1, 2)), [6, 0, 15]),
        (lambda r: r.last(default=0), [[2, 3], [], [5, 0]]),
        (lambda r: r.cumsum(-1), [[[1, 3], [3]], [], [[6, 10, 15], []]]),
        (lambda r: r.topk(1, 2).indices, [[[1], [0]], [], [[0], []]]),
        (lambda r: r.gather(2, r.argsort(2)), [[[1, 2], [3]], [], [[4, 5, 6], []]]),
        (lambda r: ct.cat([r, [[[0]]]], 2), [[[1, 2, 0], [3, 0]], [], [[6, 4, 5, 0], [0]]]),
        (lambda r: ct.cat([[[[0]]], r[:, 1:]], 1), [[[0], [3]], [[0]], [[0], []]]),
        (lambda r: ct.arange(7)[r], DOCUMENTS),
        (
            lambda r: ct.nn.functional.embedding_bag(r, ct.ones(7, 1), mode="sum"),
            [[[2], [1]], [], [[3], [0]]],
        ),
        (lambda r: ct.group_by([5, 4, 5, 4], r.values)[1], [[[3], []], [[1, 2], [6, 4, 5]]]),
    ],
)
def test_calls(call, expected):
    assert call(ct.ragged(DOCUMENTS)).tolist() == expected


def test_assignment():
    rows = ct.ragged(DOCUMENTS)
    rows[:, :1, 1:] = ct.tensor([10, 20, 30]).view(3, 1, 1)
    rows[2, 0, 0] = 0
    rows[rows == 3] = -3
    assert rows.tolist() == [[[1, 10], [-3]], [], [[0, 30, 30], []]]


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda r: r.sum(), IndexError, "dim=2"),
        (lambda r: r.softmax(), IndexError, "dim=2"),
        (lambda r: r.amax(2), ct.ShapeError, "list 1 of row 2 is empty"),
        (lambda r: r[:, :, 1], IndexError, "list 1 of row 0, which has length 1"),
        (lambda r: r + r[:, :, :2], ct.ShapeError, "list 0 of row 2 has length 3.* length 2"),
        (lambda r: r.sum(2, True).add_(r), ct.ShapeError, "cannot be written"),
        (lambda r: ct.windows(r, 2), ct.RaggedError, "one uneven axis"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call(ct.ragged(DOCUMENTS))
