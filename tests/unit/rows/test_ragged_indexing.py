import contextlib
import threading
import time

import numpy as np
import pytest

import ctensor as ct

ROWS = [[3, 1, 2], [7], [5, 6]]
F, s = ct.nn.functional, np.s_


@pytest.mark.parametrize(
    "index, expected",
    [
        (s[:, 0], [3, 7, 5]),
        (s[:, -1], [2, 7, 6]),
        (s[..., 0], [3, 7, 5]),
        (s[:, [0, -1]], [[3, 2], [7, 7], [5, 6]]),
        (s[[0, 2], [2, 0]], [2, 5]),
        (s[[2, 0], 1], [6, 1]),
        (s[[2, 0], 1:], [[6], [1, 2]]),
        (s[::-2, ::-1], [[6, 5], [2, 1, 3]]),
        (s[np.array([True, False, True]), :1], [[3], [5]]),
        (s[1:, :], [[7], [5, 6]]),
        (s[0, 1], 1),
        (s[0, 1:], [1, 2]),
        (s[np.int64(2)], [5, 6]),
        (s[[]], []),
        (s[()], ROWS),
        (s[(2, 1),], [[5, 6], [7]]),
        (ct.ragged([[2, 2, -3], [], [1]]), [[2, 2, 3], [], [6]]),
        (s[:, ct.ragged([[1], [0, 0], []])], [[1], [7, 7], []]),
        (s[[2, 0], ct.ragged([[True, False], [False, True, True]])], [[5], [1, 2]]),
    ],
    ids=str,
)
def test_reading_and_writing(index, expected):
    rows = ct.ragged(ROWS)
    assert rows[index].tolist() == expected
    chosen = rows[index].clone()
    rows[index] = chosen * 10
    assert rows.tolist() == [[value * 10 if value in chosen else value for value in row] for row in ROWS]


def test_a_slice_of_rows_and_the_features_are_views():
    rows = ct.ragged([[[1, 2]], [[3, 4], [5, 6]]])
    rows[1:][:, :, 0].add_(10)
    rows[0].zero_()
    assert rows.tolist() == [[[0, 0]], [[13, 4], [15, 6]]]


def test_values_may_be_lists_or_as_long_as_every_row():
    rows = ct.ragged([[0.0, 0.0, 0.0], [0.0, 0.0]], ct.float64)
    rows[:, :2] = [0.1, 0.2]
    assert rows.tolist() == [[0.1, 0.2, 0], [0.1, 0.2]]
    rows[:, 1:] = [[1, 2], [3]]
    rows[:, 0] = [7, 8]
    assert rows.tolist() == [[7, 1, 2], [8, 3]]
    rows[:, ::-1] = rows
    assert rows.tolist() == [[2, 1, 7], [3, 8]]


def test_index_put_accumulates():
    rows = ct.ragged(ROWS)
    twice = ct.ragged([[0, 0], [], [1]])
    assert rows.index_put((twice,), 10, accumulate=True).tolist() == [[23, 1, 2], [7], [5, 16]]
    assert rows.tolist() == ROWS


@pytest.mark.parametrize(
    "index, value, error, message",
    [
        (s[:, 1], 0, IndexError, "index 1 is out of range for row 1, which has length 1"),
        (s[1:, -2], 0, IndexError, "index -2 is out of range for row 1, which has length 1"),
        (s[[2, 1], 1], 0, IndexError, "for row 1, which has length 1"),
        (s[1, 4], 0, IndexError, "for row 1, which has length 1"),
        (s[3], 0, IndexError, "row 3 is out of range for 3 rows"),
        (s[[0, 2**70]], 0, IndexError, "out of range"),
        (np.array([2**64 - 1], np.uint64), 0, IndexError, "out of range"),
        (s[:, 2**70], 0, IndexError, "out of range"),
        (s[:, :, 0], 0, IndexError, "takes 3 axes"),
        (s[:, None], 0, IndexError, "new axis"),
        ([True], 0, IndexError, "mask has size 1, but there are 3 rows"),
        (ct.ragged([[0], [0], [2]]), 0, IndexError, "index 2 is out of range for row 2, which has length 2"),
        (ct.ragged([[True] * 3, [True], [True]]), 0, ct.ShapeError, "row 2 has length 2.* length 1"),
        (ct.ragged([[0.0], [0], [0]]), 0, IndexError, "integers or bools"),
        (s[:, :2], [1, 2], ct.ShapeError, "row 1 has length 1.* length 2"),
        (s[:], [[1, 2, 3], [4], [5]], ct.ShapeError, "row 2 has length 2.* length 1"),
        (s[:], ct.ragged([[1]]), ct.ShapeError, "3 rows.* has 1"),
        (s[2], [1, 2, 3], ct.ShapeError, "row 2, which has length 2"),
    ],
    ids=str,
)
def test_a_bad_assignment_names_the_place_and_changes_nothing(index, value, error, message):
    rows = ct.ragged(ROWS)
    with pytest.raises(error, match=message):
        rows[index] = value
    assert rows.tolist() == ROWS


def test_a_tensor_gathers_a_tensor():
    rows = ct.ragged(ROWS)
    assert rows.gather(1, rows.argmax(keepdim=True)).tolist() == [[3], [7], [6]]
    with pytest.raises(IndexError, match="index -1 is out of range for row 0"):
        rows.gather(1, [[-1], [0], [0]])


def test_a_table_is_read_and_written_by_rows_of_ids():
    table, ids = ct.tensor([[1.0], [10.0], [100.0]]), ct.ragged([[2, 0], [], [-2]], ct.int8)
    assert table[ids].tolist() == [[[100], [1]], [], [[10]]]
    table[ids] = ct.tensor([[[5]], [[6]], [[7]]])
    assert table.tolist() == [[5], [7], [5]]
    for look_up in table.__getitem__, lambda ids: F.embedding_bag(ids, table):
        with pytest.raises(IndexError, match="row 2 holds the id 3, but the table has 3 rows"):
            look_up(ct.ragged([[0], [], [1, 3]]))
    with pytest.raises(IndexError, match="row 2 holds the id -2"):
        F.embedding(ids, table)


def test_lengths_and_offsets_are_read_only_and_made_once():
    rows = ct.ragged(ROWS)
    for part in "lengths", "offsets":
        with pytest.raises(ValueError, match="read-only"):
            getattr(rows, part).sub_(1)
        getattr(rows, part).unsqueeze_(0)
        assert getattr(rows, part).data_ptr() == getattr(rows * 2, part).data_ptr()
    assert (rows.lengths.tolist(), rows.offsets.tolist()) == ([3, 1, 2], [0, 3, 4, 6])


def test_choosing_rows_touches_no_others():
    """These values would not fit in memory if they were copied."""
    rows = ct.Ragged(ct.ones(1, 2).expand(2**45, 2)[:, None].expand(-1, 2, 2), [0, 3, 2**45 - 2, 2**45])
    assert rows[[2, 0]].shape == rows[::2, 1:].shape == (2, None, 2, 2)
    assert rows[:, -2:].sum((1, 2, 3)).tolist() == [8, 8, 8] and rows[:, 0].shape == (3, 2, 2)


def test_an_index_that_another_thread_changes_stays_within_its_rows():
    rows = ct.Ragged.from_lengths(ct.arange(400_000.0), [4] * 100_000)
    ids, mask, table = rows.long() % 4, rows > -1, ct.ones(4, 16)
    stop, succeeded = threading.Event(), 0

    def flicker():
        while not stop.is_set():
            for stray in 2**40, 0:
                ids.values[::1000] = stray
                mask.values[::2] = stray == 0
                time.sleep(0.001)

    thread = threading.Thread(target=flicker)
    thread.start()
    try:
        for call in [lambda: rows[ids], lambda: rows[mask], lambda: F.embedding_bag(ids, table)] * 30:
            with contextlib.suppress(IndexError, ct.ShapeError):
                succeeded += len(call()) == 100_000
    finally:
        stop.set()
        thread.join()
    assert succeeded and rows[ids].amax().equal(rows.gather(1, ids).amax())
