"""Nested data that is wrong, too large or changing: a clear error, no leak, and the next call works."""

import collections

import numpy as np
import pytest
from numpy_model import no_leak

import ctensor as ct
from ctensor._pack.sources import values_and_offsets

every_packer = pytest.mark.parametrize(
    "pack",
    [ct.tensor, ct.batch, lambda data: values_and_offsets(data, None)],
    ids=["even", "padded", "ragged"],
)


def assert_refused(call, error, words):
    with no_leak(), pytest.raises(error, match=words):
        call()
    assert ct.batch([[1], []]).values.tolist() == [[1], [0]]


@every_packer
@pytest.mark.parametrize(
    "junk",
    [None, "1", 1j, {0: 1}, {1}, iter([1]), np.datetime64(1, "s"), np.timedelta64(1, "s"), np.array(None)],
)
def test_what_is_no_number_is_named(pack, junk):
    assert_refused(lambda: pack([[1, 2], [3, junk]]), TypeError, r"data\[1\]\[1\]")
    assert_refused(lambda: pack([[1, 2], junk]), TypeError, r"data\[1\]")


@every_packer
@pytest.mark.parametrize("data", [[[1, 2], [3, [4]]], [[[1], [2]], [[3], 4]], [[1, 2], [3, np.ones(1)]]])
def test_numbers_and_rows_at_one_depth(pack, data):
    assert_refused(lambda: pack(data), ct.RaggedError, r"data\[1\]\[1\] is a")


def test_uneven_rows_whose_total_fits():
    data = [np.ones(2), np.ones(1), np.ones(3)]
    assert_refused(
        lambda: ct.tensor(data), ct.RaggedError, r"data\[1\] has length 1, but data\[0\] has length 2"
    )


@every_packer
def test_data_without_a_bottom(pack):
    loop, wide, holder = [], [], np.empty(1, object)
    loop.append((loop,))
    wide.extend([wide] * 1000)
    holder[0] = holder
    for data in (loop, wide, holder, collections.UserString("a"), [np.ones((1,) * 32)]):
        assert_refused(lambda data=data: pack(data), ct.ShapeError, "32")


def test_32_axes_are_fine():
    assert ct.tensor(np.ones((1,) * 32).tolist()).shape == (1,) * 32


@every_packer
@pytest.mark.parametrize("leaf", [[1.0] * 100, []])
@pytest.mark.parametrize(("levels", "error"), [(6, MemoryError), (20, ct.ShapeError)])
def test_shared_rows_that_multiply(pack, leaf, levels, error):
    data = leaf
    for _ in range(levels):
        data = [data] * 200
    assert_refused(lambda: pack(data), error, "memory|overflows")


@pytest.mark.parametrize("levels", [6, 20])
def test_shared_rows_that_multiply_on_several_uneven_axes(levels):
    data = [[], [1.0]]
    for _ in range(levels):
        data = [data, []] * 200
    assert_refused(lambda: ct.ragged(data), (MemoryError, ct.ShapeError), "memory|overflows")


@every_packer
def test_lazy_rows_past_memory(pack):
    assert_refused(lambda: pack([range(2**60)]), MemoryError, r"data\[0\]")
    assert_refused(lambda: pack([range(2**70)]), ct.ShapeError, "overflows")
    assert_refused(lambda: pack([np.broadcast_to(1.0, 2**45)]), MemoryError, "memory|allocate")


@pytest.mark.parametrize("row", [lambda: range(2**19), lambda: np.broadcast_to(np.array(1, object), 2**19)])
def test_many_lazy_rows_are_not_all_made_before_the_refusal(row):
    rows = [row() for _ in range(50)] * 20_000
    rows[50:] = [None] * (len(rows) - 50)  # a walk that got here would raise TypeError
    assert_refused(lambda: ct.tensor(rows), MemoryError, "does not fit in memory")


def test_one_huge_row_is_named():
    rows = [[1.0]] * 100_000
    rows[777] = np.broadcast_to(1.0, 10**9)
    assert_refused(lambda: ct.batch(rows), MemoryError, r"data\[777\], of length 1000000000")
    assert ct.batch(rows, length=2, truncate="left").lengths[776:779].tolist() == [1, 2, 1]


def test_empty_rows_with_huge_axes_take_no_time():
    batch = ct.batch([np.empty((1, 2**40, 0, 1)), np.empty((1, 2**40, 0, 2))])
    assert batch.values.shape == (2, 1, 2**40, 0, 2)


@pytest.mark.parametrize("truncate", ["left", "right"])
def test_the_dtype_does_not_depend_on_what_is_cut_off(truncate):
    for row in ([1, 2.5, 3], (1, 2.5, 3), [[1, 1], [1, 2.5], [1, 1]]):
        assert ct.batch([row], length=1, truncate=truncate).values.dtype == ct.float32


class Calls:
    """A number that runs `action` at its `reading`-th reading."""

    def __init__(self, action, reading=1):
        self.action, self.left = action, reading

    def __float__(self):
        self.left -= 1
        if self.left == 0:
            self.action()
        return 1.0


@every_packer
@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.clear(),
        lambda data: data.append([1.0] * 3),
        lambda data: data[0].clear(),
        lambda data: data[0].extend([1.0] * 1000),
        lambda data: data[1].extend([1.0] * 1000),
        lambda data: data[1].pop(),
        lambda data: data.__setitem__(1, 5.0),
        lambda data: data.__setitem__(1, np.ones(1000, np.float32)),
        lambda data: data.__setitem__(1, np.ones((3, 3), np.float32)),
    ],
)
def test_a_list_that_changes_while_it_is_read(pack, change):
    data = [[1.0, Calls(lambda: change(data)), 1.0], [1.0] * 3]
    assert_refused(
        lambda: pack(data), ct.ShapeError, "changed while it was read" if pack is not ct.tensor else "data"
    )


@pytest.mark.parametrize("claimed", [1, 3])
def test_a_sequence_that_lies_about_its_length(claimed):
    class Liar(collections.UserList):
        def __len__(self):
            return claimed

    assert_refused(lambda: ct.tensor([Liar([1, 2])]), ct.ShapeError, r"data\[0\].*changed")


def test_an_error_of_the_data_itself_passes_through():
    assert_refused(lambda: ct.tensor([1.0, Calls(lambda: 1 / 0)]), ZeroDivisionError, "division")


@pytest.mark.parametrize("value", [[[1, 2], [3, None]], [[1, 2], [3]], [[1, 2], [3, 300]], [1, 2, 3], 300])
def test_an_assignment_that_fails_changes_nothing(value):
    target = ct.zeros(2, 2, dtype=ct.uint8)
    with pytest.raises((TypeError, ct.ShapeError, OverflowError)):
        target[:] = value
    assert target.tolist() == [[0, 0], [0, 0]]


def test_rows_may_lie_in_out():
    out = ct.tensor([[1, 2, 3], [4, 5, 6]])
    ct.batch([out[1], out[0, :2]], side="left", out=out)
    assert out.tolist() == [[4, 5, 6], [0, 1, 2]]


@pytest.mark.parametrize("view", [lambda x: x, ct.Tensor.numpy, memoryview])
def test_single_numbers_may_lie_in_out(view):
    out = ct.tensor([[1, 2, 3], [4, 5, 6]])
    ct.batch([[9, view(out[0, 0])], (np.int64(8), view(out[0, 2]), view(out[0, 1]))], out=out)
    assert out.tolist() == [[9, 1, 0], [8, 3, 2]]


def test_arrays_may_lie_in_out():
    out = ct.tensor([[1, 2, 3], [4, 5, 6]])
    ct.batch([np.array([7]), out.numpy()[0]], out=out)
    assert out.tolist() == [[7, 0, 0], [1, 2, 3]]


@pytest.mark.parametrize(
    ("good", "bad", "dtype"),
    [
        (np.int64(1), np.int64(256), ct.uint8),
        (np.int8(1), np.int8(-1), ct.uint64),
        (np.uint64(1), np.uint64(2**63), ct.int64),
        (np.float32(1), np.float32("nan"), ct.int32),
        (np.float64(1), np.float64(2.0**63), ct.int64),
    ],
)
def test_a_numpy_scalar_that_does_not_fit_is_named(good, bad, dtype):
    data = [[good] * 300, [good] * 299 + [bad]]
    assert_refused(lambda: ct.tensor(data, dtype), OverflowError, r"data\[1\]\[299\]")


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"length": -1}, ValueError, "negative"),
        ({"length": 2**62}, ct.ShapeError, "overflows"),
        ({"length": 2**63 - 1, "multiple_of": 2}, ct.ShapeError, "overflows"),
        ({"length": 2**45}, MemoryError, "does not fit"),
        ({"multiple_of": 0}, ValueError, "at least 1"),
        ({"side": "top"}, ValueError, "side"),
        ({"truncate": True}, ValueError, "truncate"),
        ({"pad_value": 0.5}, ValueError, "whole"),
        ({"pad_value": 2**63}, OverflowError, "pad_value"),
        ({"pad_value": None}, TypeError, "pad_value"),
        ({"out": ct.zeros(3, 2)}, ct.ShapeError, "does not fit out"),
        ({"out": ct.zeros(2, 1)}, ct.ShapeError, r"data\[1\] has length 2"),
        ({"out": ct.zeros(2, 2), "dtype": ct.int8}, TypeError, "out is float32"),
        ({"out": [[0, 0], [0, 0]]}, TypeError, "out"),
    ],
)
def test_bad_options(options, error, words):
    assert_refused(lambda: ct.batch([[1], [2, 3]], **options), error, words)
