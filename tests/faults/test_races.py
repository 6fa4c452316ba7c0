"""Another thread changes an index, a mask, a list or a layout during the call. The result is then
unspecified, but the call stays inside its buffers.
"""

import contextlib
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest
from racing import repeat_until_some_succeed

import ctensor as ct

SIZE = 200_000
ROUNDS = 25
FENCE = -7


@contextlib.contextmanager
def meanwhile(change):
    stop, changes = threading.Event(), []

    def keep_changing():
        while not stop.is_set():
            changes.append(change())

    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    thread = threading.Thread(target=keep_changing)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        sys.setswitchinterval(usual)
    assert changes


def run_fenced(call, selector, change):
    """All inside the tensor is 0 or more, and a negative fence surrounds it."""
    memory = np.full(3 * SIZE, FENCE)
    memory[SIZE:-SIZE] = 1
    tensor = ct.from_numpy(memory[SIZE:-SIZE])

    def check():
        assert not (call(tensor, ct.from_numpy(selector)).numpy() == FENCE).any()

    with meanwhile(change):
        repeat_until_some_succeed(check, (IndexError, RuntimeError), ROUNDS)
    assert (memory[:SIZE] == FENCE).all()
    assert (memory[-SIZE:] == FENCE).all()


BY_INDEX = {
    "index": lambda t, i: t[i],
    "rows": lambda t, i: t.view(-1, 2)[i],
    "pairs": lambda t, i: t.view(-1, 2)[i, i],
    "take": lambda t, i: t.view(2, -1).T.take(i),
    "gather": lambda t, i: t.gather(0, i),
    "index_select": lambda t, i: t.index_select(0, i),
    "put": lambda t, i: t.index_put_([i], 1),
    "accumulate": lambda t, i: t.index_put_([i], 1, accumulate=True),
    "scatter": lambda t, i: t.scatter_(0, i, 1),
    "index_fill": lambda t, i: t.index_fill_(0, i, 1),
    "one_hot": lambda t, i: ct.nn.functional.one_hot(i, 2),
}


@pytest.mark.parametrize("name", BY_INDEX)
def test_an_index_that_changes(name):
    index = np.zeros(SIZE, np.int64)

    def change():
        for wild in (SIZE + 5, 2**40, -SIZE - 5):
            index[SIZE // 2 :: 97] = wild
            index[SIZE // 2 :: 97] = 1
            index.sum()

    run_fenced(BY_INDEX[name], index, change)


BY_MASK = {
    "select": lambda t, m: t[m],
    "rows": lambda t, m: t.view(-1, 2)[m[::2]],
    "nonzero": lambda t, m: t[m.nonzero()],
    "fill": lambda t, m: t.index_put_([m], 1),
    "put": lambda t, m: t.index_put_([m], ct.ones(1, dtype=ct.int64)),
    "masked_scatter": lambda t, m: t.masked_scatter_(m, t[: SIZE // 2].clone()),
}


@pytest.mark.parametrize("name", BY_MASK)
def test_a_mask_that_changes(name):
    mask = np.zeros(SIZE, bool)
    run_fenced(BY_MASK[name], mask, lambda: np.logical_not(mask, out=mask))


def test_repeats_that_change():
    repeats = np.zeros(SIZE, np.int64)
    run_fenced(ct.repeat_interleave, repeats, lambda: np.subtract(3, repeats, out=repeats))


def test_offsets_that_change():
    offsets = np.arange(SIZE + 1)
    rows = ct.Ragged(ct.ones(SIZE), ct.from_numpy(offsets))

    def change():
        offsets[1:-1:97] += 2**40
        offsets[1:-1:97] -= 2**40
        offsets.sum()

    def pad():
        assert rows.to_batch(length=2, truncate="left").values.max().item() == 1

    def reduce():
        assert rows.amax().min().item() == 1

    def choose():
        assert rows[1::97].values.min().item() == 1

    with meanwhile(change):
        for check in (pad, reduce, choose):
            repeat_until_some_succeed(check, (ValueError,), ROUNDS)


def test_a_list_that_changes():
    rows = [np.ones(SIZE) for _ in range(6)]

    def change():
        rows[len(rows) // 2 :] = [np.ones(SIZE + len(rows)) for _ in range(9 - len(rows))]
        time.sleep(0.002)  # in which a call can succeed

    def check():
        batch = ct.batch(rows)
        assert batch.values.sum().item() == batch.lengths.sum().item()

    with meanwhile(change):
        repeat_until_some_succeed(check, (ct.ShapeError,), ROUNDS)


def test_a_layout_that_changes():
    tensor = ct.ones(4, 1, 1, 1, SIZE // 4)
    calls = [
        ct.clone,
        ct.tensor,
        ct.abs,
        lambda t: t[t > 0],
        lambda t: t.sum(0),
        lambda t: t.flip(0),
        lambda t: t.sort().values,
    ]

    def change():
        tensor.transpose_(0, -1).unsqueeze_(1) if tensor.ndim == 5 else tensor.squeeze_(1)

    def check(call):
        assert call(tensor).sum().item() == SIZE

    with meanwhile(change):
        for call in calls:
            repeat_until_some_succeed(partial(check, call), (IndexError, ct.ShapeError), 5)


def test_calls_that_are_all_refused_fail_a_race(monkeypatch):
    monkeypatch.setattr("racing.PATIENCE", 0.01)
    with pytest.raises(AssertionError, match="only 0 calls succeeded"):
        run_fenced(lambda tensor, index: tensor[index + SIZE], np.zeros(1, np.int64), lambda: None)
