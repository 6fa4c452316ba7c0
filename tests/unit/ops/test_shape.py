"""Views, splits and their limits, against NumPy."""

import gc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctensor as ct

HUGE = 2**62
BLOCK = np.arange(120).reshape(2, 3, 4, 5)
LAYOUTS = {
    "contiguous": BLOCK,
    "transposed": np.arange(120).reshape(5, 3, 2, 4).transpose(2, 1, 3, 0),
    "stepped": np.arange(480).reshape(2, 6, 4, 10)[:, ::2, :, 1::2],
    "reversed": BLOCK[::-1, :, ::-1, ::-1],
    "broadcast": np.broadcast_to(np.arange(15).reshape(3, 1, 5), (2, 3, 4, 5)),
}
VIEWS = {
    "permute": (lambda x: x.permute(3, 0, -2, 1), lambda a: a.transpose(3, 0, 2, 1)),
    "movedim": (lambda x: x.movedim((0, 3), (2, 0)), lambda a: np.moveaxis(a, (0, 3), (2, 0))),
    "transpose": (lambda x: x.transpose(1, -1), lambda a: a.swapaxes(1, -1)),
    "T": (lambda x: x.T, lambda a: a.T),
    "mT": (lambda x: x.mT, lambda a: a.swapaxes(-2, -1)),
    "unsqueeze": (lambda x: x.unsqueeze(-2), lambda a: a[..., None, :]),
    "squeeze": (lambda x: x[:1, :, 2:3].squeeze(), lambda a: a[0, :, 2]),
    "unflatten": (lambda x: x.unflatten(2, (-1, 2)), lambda a: a.reshape(2, 3, 2, 2, 5)),
    "expand": (lambda x: x[:1].expand(2, 7, -1, 4, 5), lambda a: np.broadcast_to(a[0], (2, 7, 3, 4, 5))),
    "narrow": (lambda x: x.narrow(-1, -4, 2), lambda a: a[..., 1:3]),
    "select": (lambda x: x.select(2, -1), lambda a: a[:, :, -1]),
    "slice": (lambda x: x.slice(3, 1, 99, 2), lambda a: a[..., 1::2]),
    "slice backwards": (lambda x: x.slice(2, None, None, -3), lambda a: a[:, :, ::-3]),
    "above the diagonal": (lambda x: x.diagonal(2, 1, 3), lambda a: a.diagonal(2, 1, 3)),
    "below the diagonal": (lambda x: x.diagonal(-1, 2, 0), lambda a: a.diagonal(-1, 2, 0)),
    "unfold": (
        lambda x: x.unfold(3, 3, 2),
        lambda a: np.lib.stride_tricks.sliding_window_view(a, 3, 3)[:, :, :, ::2],
    ),
    "as_strided": (lambda x: x.as_strided(x.shape, x.stride()), lambda a: a),
    "split": (lambda x: x.split(2, 3)[2], lambda a: a[..., 4:]),
    "split by sizes": (lambda x: x.split([1, 0, 3], 2)[2], lambda a: a[:, :, 1:]),
    "chunk": (lambda x: x.chunk(3, 2)[1], lambda a: a[:, :, 2:]),
    "tensor_split": (lambda x: x.tensor_split(3, -1)[1], lambda a: np.array_split(a, 3, -1)[1]),
    "cuts": (lambda x: x.tensor_split(ct.tensor([1, -1]), 3)[1], lambda a: a[..., 1:-1]),
    "unbind": (lambda x: x.unbind(1)[2], lambda a: a[:, 2]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", VIEWS)
def test_a_view_shows_the_same_memory_as_numpys(name, layout):
    own, theirs = VIEWS[name]
    got, want = own(ct.from_numpy(LAYOUTS[layout])).numpy(), theirs(LAYOUTS[layout])
    np.testing.assert_array_equal(got, want, strict=True)
    assert got.ctypes.data == want.ctypes.data
    assert got.flags.writeable == LAYOUTS[layout].flags.writeable


@given(st.sampled_from(list(LAYOUTS)), st.permutations([2, 3, 2, 2, 5, 1]), st.sets(st.integers(1, 5)))
def test_reshape_copies_only_where_numpy_must(layout, factors, cuts):
    array = LAYOUTS[layout]
    shape = [int(part.prod()) for part in np.split(np.array(factors), sorted(cuts))]
    x, want = ct.from_numpy(array), array.reshape(shape)
    got = x.reshape(shape).numpy()
    np.testing.assert_array_equal(got, want, strict=True)
    assert np.shares_memory(got, array) == np.shares_memory(want, array)
    if np.shares_memory(want, array):
        assert x.view(*shape).tolist() == want.tolist()
    else:
        with pytest.raises(ct.ShapeError, match=r"use reshape\(\)"):
            x.view(*shape)


def test_sizes_come_spread_listed_or_named():
    x = ct.arange(6)
    forms = [x.view(2, 3), x.view([2, -1]), x.view(size=(2, 3)), x.reshape(np.array([2, 3]))]
    forms += [ct.reshape(x, shape=ct.Size((2, 3))), x.view(np.int32(2), ct.tensor(3))]
    assert {form.shape for form in forms} == {(2, 3)}
    assert ct.tensor([7]).view(()).shape == ()
    assert ct.tensor(7).flatten().shape == ct.tensor(7).ravel().shape == (1,)
    assert x.view(2, 3).split(split_size=2, dim=1)[1].tolist() == [[2], [5]]


def test_in_place_forms_change_the_tensor_itself():
    x = ct.arange(6).view(2, 3)
    assert x.t_() is x and x.tolist() == [[0, 3], [1, 4], [2, 5]]
    for _ in range(30):
        x.unsqueeze_(0)
    assert x.transpose_(0, -1).shape == (2, *[1] * 29, 3, 1)
    with pytest.raises(ct.ShapeError, match="at most 32 axes"):
        x.unsqueeze_(0)
    assert x.squeeze_().tolist() == [[0, 1, 2], [3, 4, 5]]
    assert x.as_strided_((2,), (4,), 1).tolist() == [1, 5]


def test_view_as_another_dtype():
    array = np.arange(24, dtype=np.int16).reshape(3, 8)
    x = ct.from_numpy(array)
    for name in ["uint8", "float16", "int32", "float64"]:
        np.testing.assert_array_equal(x[::2, 4:].view(getattr(ct, name)).numpy(), array[::2, 4:].view(name))
    assert x.view(dtype=ct.int64).shape == (3, 2)
    for misfit, cause in [(x[:, 1:5], "multiples of 4"), (x[:, :3], "no multiple of 2"), (x.T, "stride 1")]:
        with pytest.raises(ct.ShapeError, match=cause):
            misfit.view(ct.int32)


def test_meshgrid_and_broadcast_tensors():
    vectors = [np.arange(2), np.arange(6)[::-2], np.arange(4)]
    for indexing in ["ij", "xy"]:
        grids = ct.meshgrid([ct.from_numpy(vector) for vector in vectors], indexing=indexing)
        assert [grid.tolist() for grid in grids] == [
            a.tolist() for a in np.meshgrid(*vectors, indexing=indexing)
        ]
    column, row = ct.broadcast_tensors(ct.tensor([[1], [2]]), ct.tensor([3.0, 4.0]))
    assert (column.tolist(), row.tolist()) == ([[1, 1], [2, 2]], [[3, 4], [3, 4]])


def test_a_view_outlives_its_base():
    piece = ct.arange(1_000_000).view(1000, 1000).unbind()[999]
    gc.collect()
    ct.zeros(1_000_000, dtype=ct.int64)
    assert piece[-1].item() == 999_999


EXTREMES = st.sampled_from([0, 1, 2, 3, 5, -1, -2, 2**31, 2**32, 2**61, 2**62, -(2**62), 2**63 - 1, -(2**63)])


@given(st.lists(st.tuples(EXTREMES, EXTREMES), max_size=3), EXTREMES)
def test_as_strided_never_leaves_the_storage(axes, offset):
    sizes, strides = [size for size, _ in axes], [stride for _, stride in axes]
    reaches = [(size - 1) * stride for size, stride in axes]
    low, high = offset + sum(min(it, 0) for it in reaches), offset + sum(max(it, 0) for it in reaches)
    try:
        view = ct.arange(12).as_strided(sizes, strides, offset)
    except ct.ShapeError:
        small = all(0 < size < 9 and abs(stride) < 9 for size, stride in axes)
        assert not (small and low >= 0 and high < 12)
    else:
        assert view.numel() == 0 or (low >= 0 and high < 12)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: x.as_strided((5,), (HUGE,)),  # wraps around to 0
        lambda x: x.as_strided((2,), (1,), HUGE),
        lambda x: x.as_strided((2, 2), (2**59, -(2**59))),
        lambda x: x.as_strided((HUGE, 4), (0, 0)),
        lambda x: x.view(HUGE, 4, -1),
        lambda x: x.view(2**61 + 1, 8),
        lambda x: x[:0].reshape(0, HUGE, HUGE),
        lambda x: x[:0].unflatten(0, (0, HUGE)),
        lambda x: x.expand(HUGE, 8),
        lambda x: x.expand(2**70, 8),
        lambda x: x[:1].expand(2**40).unfold(0, 2**39, 1),
        lambda x: ct.broadcast_tensors(x[:1].expand(2**40, 1), x[:1].expand(2**40)),
        lambda x: ct.meshgrid(x[:1].expand(2**40), x[:1].expand(2**40)),
        lambda x: x.narrow(0, 1, 2**63 - 1),
        lambda x: x.split([2**63 - 1, 2**63 - 1, 10]),
    ],
)
def test_sizes_that_overflow_are_shape_errors(call):
    with pytest.raises(ct.ShapeError):
        call(ct.arange(8))


def test_extreme_steps_and_offsets_stay_in_range():
    x = ct.arange(6).view(2, 3)
    assert x.slice(1, 1, 2**80, 2**63 - 1).tolist() == [[1], [4]]
    assert x.unfold(1, 2, 2**63 - 1).tolist() == [[[0, 1]], [[3, 4]]]
    assert x.diagonal(2**63 - 1).shape == x.diagonal(-(2**63)).shape == (0,)
    assert len(x.split(2**63 - 1)) == 1 and len(x.chunk(2**63 - 1)) == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda long: long.split(1),
        lambda long: long.unbind(),
        lambda long: long.chunk(2**40),
        lambda long: long[:0].chunk(2**63 - 1),
        lambda long: long[:3].tensor_split(2**40),
        lambda long: long[:3].tensor_split(long),
        lambda long: long[:3].tensor_split(range(2**40)),
        lambda long: long[:3].split(range(2**40)),
        ct.stack,
    ],
)
def test_an_absurd_number_of_pieces_is_refused(call):
    with pytest.raises(MemoryError, match="pieces"):
        call(ct.tensor([1]).expand(2**40))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: x.view(4, 2), ct.ShapeError, r"\(4, 2\) does not fit 6 elements"),
        (lambda x: x.view(-1, -1), ct.ShapeError, "only one size"),
        (lambda x: x.view(2.0, 3), TypeError, "must be an integer"),
        (lambda x: x[:0].view(0, -1), ct.ShapeError, "could be any size"),
        (lambda x: x.permute(0, -2), ct.ShapeError, "named twice"),
        (lambda x: x.permute(0), ct.ShapeError, "each axis"),
        (lambda x: x.transpose(0, 2), IndexError, "dim 2 is out of range"),
        (lambda x: x.expand(2, 4), ct.ShapeError, "does not broadcast"),
        (lambda x: x.select(1, 3), IndexError, "index 3 is out of range for axis 1 of size 3"),
        (lambda x: x.slice(0, 0, 1, 0), ValueError, "zero"),
        (lambda x: x.split([1, 1], 1), ct.ShapeError, "add up to 2"),
        (lambda x: x[0, 0].unbind(), IndexError, "rank 0"),
        (lambda x: ct.meshgrid(x[0], x[0].int()), TypeError, r"tensors\[1\] is int32"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call(ct.zeros(2, 3))


def test_parts_and_sums_of_a_size_are_sizes():
    size = ct.zeros(2, 3, 4).shape
    made = [size[1:], size[:1] + (5,), (5,) + size[:1], size[:1] * 2, 2 * size[:1]]
    assert made == [(3, 4), (2, 5), (5, 2), (2, 2), (2, 2)]
    assert {type(each) for each in made} == {ct.Size}
    assert (size[-1], size[1:].numel(), hash(size)) == (4, 12, hash((2, 3, 4)))
    with pytest.raises(IndexError):
        size[3]
    with pytest.raises(TypeError):
        size + [1]
