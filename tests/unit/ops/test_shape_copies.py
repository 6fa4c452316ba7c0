"""Joining, rolling, padding, repeating and triangles, against NumPy."""

import numpy as np
import pytest
from numpy_model import assert_holds

import ctensor as ct
from ctensor.nn.functional import pad

DTYPES = ["bool", "uint8", "int16", "float16", "float32", "uint32", "int64", "float64"]
SHAPES = [(2, 5, 7), (3, 70, 3), (1, 2100, 67), (2, 4, 30_011)]  # the last two are split between threads
LAYOUTS = {
    "contiguous": lambda a: a,
    "transposed": np.asfortranarray,
    "stepped": lambda a: np.repeat(a, 2, -1)[..., ::2],
    "reversed": lambda a: a[::-1, :, ::-1],
    "broadcast": lambda a: np.broadcast_to(a[:, :1], a.shape),
}


def numbers(shape, dtype="float32", seed=0):
    return np.random.default_rng(seed).integers(0, 2 if dtype == "bool" else 120, shape).astype(dtype)


def counts(length):
    return np.random.default_rng(1).choice([0, 0, 1, 1, 2, 3, 8, 11], length)


def padded(mode):
    return lambda a: np.pad(a, [(0, 0), (3, 0), (1, 2)], mode)


COPIES = {
    "flip": (lambda x: x.flip(0, -1), lambda a: a[::-1, :, ::-1]),
    "roll": (lambda x: x.roll((1, -9, 2**62), (1, 2, 1)), lambda a: np.roll(a, (1 + 2**62, -9), (1, 2))),
    "roll flat": (lambda x: x.roll(11), lambda a: np.roll(a, 11)),
    "repeat": (lambda x: x.repeat(2, 1, 1, 2), lambda a: np.tile(a, (2, 1, 1, 2))),
    "tile": (lambda x: x.tile((3, 1)), lambda a: np.tile(a, (3, 1))),
    "each twice": (lambda x: x.repeat_interleave(2), lambda a: a.repeat(2)),
    "each row": (
        lambda x: x.repeat_interleave(ct.from_numpy(counts(x.size(1))), 1),
        lambda a: a.repeat(counts(a.shape[1]), 1),
    ),
    "each column": (
        lambda x: x.repeat_interleave(ct.from_numpy(counts(x.size(2))).int(), -1),
        lambda a: a.repeat(counts(a.shape[2]), -1),
    ),
    "tril": (lambda x: x.tril(-1), lambda a: np.tril(a, -1)),
    "triu": (lambda x: x.triu(2), lambda a: np.triu(a, 2)),
    "constant": (lambda x: pad(x, (1, 2, 3, 0)), padded("constant")),
    "reflect": (lambda x: pad(x, (1, 2, 3, 0), "reflect"), padded("reflect")),
    "replicate": (lambda x: pad(x, (1, 2, 3, 0), "replicate"), padded("edge")),
    "circular": (lambda x: pad(x, (1, 2, 3, 0), "circular"), padded("wrap")),
    "cut": (
        lambda x: pad(x, (-2, 2), "reflect"),
        lambda a: np.pad(a, [(0, 0)] * 2 + [(0, 2)], "reflect")[..., 2:],
    ),
}


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_matches_numpy(name):
    own, theirs = COPIES[name]
    arrays = [numbers(shape, dtype) for shape in SHAPES[:2] for dtype in DTYPES]
    arrays += [numbers(shape) for shape in SHAPES[2:]]
    for array in (layout(each) for each in arrays for layout in LAYOUTS.values()):
        got = own(ct.from_numpy(array))
        assert_holds(got, theirs(array))
        assert not np.may_share_memory(got.numpy(), array)


NARROW_COPIES = {
    **{name: COPIES[name] for name in ("flip", "roll", "repeat", "each twice", "tril", "triu")},
    "flip channels": (lambda x: x.flip(2), lambda a: a[..., ::-1]),
    "flip pixels": (lambda x: x.flip(1), lambda a: a[:, ::-1]),
    "flip channels last": (lambda x: x.permute(2, 0, 1).flip(2), lambda a: a.transpose(2, 0, 1)[..., ::-1]),
    "roll by one row": (lambda x: x.roll((1, 1), (1, 2)), lambda a: np.roll(a, (1, 1), (1, 2))),
    "each pixel": (lambda x: x.repeat_interleave(3, 1), lambda a: a.repeat(3, 1)),
    "stack": (lambda x: ct.stack([x, x.flip(1), x], 3), lambda a: np.stack([a, a[:, ::-1], a], 3)),
    "cat": (lambda x: ct.cat([x, x.double()], 2), lambda a: np.concatenate([a, a.astype(float)], 2)),
    "constant": (
        lambda x: pad(x, (1, 2, 3, 0), value=77),
        lambda a: np.pad(a, [(0, 0), (3, 0), (1, 2)], constant_values=77),
    ),
    "replicate": COPIES["replicate"],
    "cut": (lambda x: pad(x, (2, -1)), lambda a: np.pad(a[..., :-1], [(0, 0), (0, 0), (2, 0)])),
}


@pytest.mark.parametrize("name", NARROW_COPIES)
def test_narrow_rows_match_numpy(name):
    own, theirs = NARROW_COPIES[name]
    shapes = [(2, 37, width) for width in (1, 2, 3, 4, 5, 8, 15, 16, 17, 31, 32, 61, 64, 65)]
    arrays = [numbers(shape, dtype) for shape in shapes for dtype in ("uint8", "int16", "float32", "int64")]
    arrays += [numbers((40, 2, 3), "uint8"), numbers((3, 50_021, 3), "uint8"), numbers((500, 101, 3))]
    for array in (layout(each) for each in arrays for layout in LAYOUTS.values()):
        assert_holds(own(ct.from_numpy(array)), theirs(array))


@pytest.mark.parametrize("dim", [0, 1, 2])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_cat_and_stack_of_mixed_layouts(shape, dim):
    arrays = [layout(numbers(shape, seed=seed)) for seed, layout in enumerate(LAYOUTS.values())]
    arrays.append(numbers(shape, seed=9))
    tensors = list(map(ct.from_numpy, arrays))
    assert_holds(ct.cat(tensors, dim), np.concatenate(arrays, dim))
    assert_holds(ct.stack(tensors, dim + 1), np.stack(arrays, dim + 1))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64"])
@pytest.mark.parametrize("widths", [[1, 1], [1] * 3, [1] * 150, [2, 0, 1], [1, 5, 3], [40, 0, 33]], ids=len)
def test_cat_of_narrow_columns(widths, dtype):
    for rows in [1, 5, 700_000 // sum(widths)]:
        arrays = [numbers((rows, width), dtype, seed) for seed, width in enumerate(widths)]
        assert_holds(ct.cat(list(map(ct.from_numpy, arrays)), 1), np.concatenate(arrays, 1))


def test_cat_of_rows_of_any_number_of_bytes():
    widths = [128, 129, 160, 161, 191, 4095, 4096, 4097]
    arrays = [numbers((5, width), "uint8", seed) for seed, width in enumerate(widths)]
    assert_holds(ct.cat(list(map(ct.from_numpy, arrays)), 1), np.concatenate(arrays, 1))


def test_joining_takes_any_source_and_promotes():
    rows = [ct.tensor([1, 2], dtype=ct.int8), [3, 4], np.array([5, 6], np.float32), range(7, 9)]
    want = np.arange(1, 9, dtype=np.float32)
    for start in range(4):
        turned, grid = rows[start:] + rows[:start], np.roll(want, -2 * start).reshape(4, 2)
        assert_holds(ct.cat(turned), grid.ravel())
        assert_holds(ct.hstack(turned), grid.ravel())
        assert_holds(ct.stack(turned), grid)
        assert_holds(ct.vstack(iter(turned)), grid)
        assert_holds(ct.stack(turned, -1), grid.T)
    assert ct.cat([[[1, 2]], [[3, 4], [5, 6]]]).tolist() == [[1, 2], [3, 4], [5, 6]]
    assert ct.stack([1, 2]).tolist() == [1, 2]
    assert ct.cat([ct.empty(0), ct.ones(1, 2)], 1).shape == (1, 2)
    assert ct.cat([np.empty(0), np.ones((1, 2))]).shape == (1, 2)


@pytest.mark.once
def test_joining_takes_host_arrays(jvm, net):
    ints = jvm.JArray(jvm.JInt)
    assert ct.cat(jvm.JArray(ints)([[1, 2], [3]])).tolist() == [1, 2, 3]
    assert ct.stack([ints([1, 2]), net.Array[net.Int32]([3, 4])], 1).tolist() == [[1, 3], [2, 4]]


def test_out_is_filled_and_may_be_an_input():
    x = ct.arange(6)
    assert ct.cat([x[3:], x[:3]], out=x) is x and x.tolist() == [3, 4, 5, 0, 1, 2]
    for out in [ct.zeros(2, 3, dtype=ct.int64), ct.zeros(3, 2).T, ct.empty(0)]:
        assert ct.stack([x[:3], x[3:]], out=out) is out and out.tolist() == [[3, 4, 5], [0, 1, 2]]
    with pytest.raises(TypeError, match="cannot be written"):
        ct.cat([ct.ones(6)], out=x)
    assert x.tolist() == [3, 4, 5, 0, 1, 2]


def test_a_refused_join_leaves_an_empty_out_empty():
    out = ct.empty(0, dtype=ct.int64)
    for pieces in [[ct.ones(2)], [ct.arange(2), ct.arange(2)[None]]]:
        with pytest.raises((TypeError, ct.ShapeError)):
            ct.cat(pieces, out=out)
        assert out.shape == (0,)


@pytest.mark.parametrize("layout", ["contiguous", "transposed", "stepped", "reversed"])
@pytest.mark.parametrize("name", ["tril", "triu"])
def test_triangles_in_place(name, layout):
    for shape in SHAPES:
        for diagonal in [-2, 0, 3]:
            array = LAYOUTS[layout](numbers(shape))
            want, x = getattr(np, name)(array, diagonal), ct.from_numpy(array)
            assert getattr(x, name + "_")(diagonal) is x and np.array_equal(array, want)


def test_edges():
    x = ct.tensor([[1, 2], [3, 4]])
    assert x.tril(2**63 - 1).tolist() == x.triu(-(2**63)).tolist() == x.tolist()
    assert x.roll(-(2**63), 0).tolist() == x.flip(()).tolist() == x.tolist()
    assert ct.repeat_interleave(ct.tensor([2, 0, 1])).tolist() == [0, 0, 2]
    assert pad(x, (0, 1), value=2**62 + 1)[0].tolist() == [1, 2, 2**62 + 1]
    assert pad(x[:0], (0, 0, 1, 0), value=7).tolist() == [[7, 7]]
    assert pad(x, (-2, 0), "replicate").shape == x[:, :0].roll(1, 1).shape == x.repeat(1, 0).shape == (2, 0)
    assert ct.tensor(5).roll(1).item() == ct.tensor(5).flip(0).item() == ct.tensor(5).repeat(()).item() == 5


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: ct.cat([]), ct.ShapeError, "nothing to join"),
        (lambda x: ct.cat([x, x.T]), ct.ShapeError, r"tensors\[1\] has shape \(3, 2\).*only axis 0"),
        (lambda x: ct.stack([x, x, x[0]]), ct.ShapeError, r"tensors\[2\].*batch\(\)"),
        (lambda x: ct.cat([x[0, 0]]), ct.ShapeError, r"stack\(\)"),
        (lambda x: ct.cat([1, 2]), ct.ShapeError, "axi|axes|rows"),
        (lambda x: ct.cat([x, None]), TypeError, r"tensors\[1\]"),
        (lambda x: ct.cat(3), TypeError, "sequence"),
        (lambda x: ct.cat([x[0, :1].byte().expand(2**62)] * 4), ct.ShapeError, "overflows"),
        (lambda x: x.repeat(2**62, 2**62), ct.ShapeError, "overflows"),
        (lambda x: x.repeat(2**20, 2**20), MemoryError, "allocate"),
        (lambda x: x.repeat(2), ct.ShapeError, "a count for each axis"),
        (lambda x: x.repeat_interleave(ct.tensor([1, -1]), 0), ct.ShapeError, r"repeats\[1\] is negative"),
        (lambda x: x.repeat_interleave(ct.tensor([2**62] * 3), 1), ct.ShapeError, "overflows"),
        (lambda x: x.repeat_interleave(ct.tensor([1, 2]), 0, output_size=4), ct.ShapeError, "add up to 3"),
        (lambda x: pad(x, (2**63 - 1, 2**63 - 1)), ct.ShapeError, "overflows"),
        (lambda x: pad(x, (-4, 4)), ct.ShapeError, "cut more"),
        (lambda x: pad(x, (3, 0), "reflect"), ct.ShapeError, "too wide for axis 1"),
        (lambda x: pad(x, (4, 0), "circular"), ct.ShapeError, "too wide for axis 1"),
        (lambda x: pad(x, (1,)), ct.ShapeError, "two sizes"),
        (lambda x: pad(x, (1, 1), "edge"), ValueError, "mode must be"),
        (lambda x: pad(x.byte(), (1, 1), value=256), OverflowError, "does not fit uint8"),
        (lambda x: x[:1].expand(2, 3).tril_(), ct.ShapeError, "expanded view"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call(ct.zeros(2, 3))
