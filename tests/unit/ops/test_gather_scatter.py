"""Index tensors and masks at sizes that use vectors and threads, against NumPy; and what they refuse."""

import numpy as np
import pytest
from numpy_model import thread_count

import ctensor as ct

DTYPES = [np.bool_, np.uint8, np.float16, np.float32, np.int64, np.uint64]


def numbers(shape, dtype=np.float32):
    return np.random.default_rng(0).integers(0, 100, shape).astype(dtype)


def picks(size, count):
    return np.random.default_rng(1).integers(-size, size, count)


@pytest.fixture(params=[1, 3])
def threads(request):
    with thread_count(request.param):
        yield


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("width", [1, 3, 8, 17, 700])
def test_rows_and_columns_are_gathered_and_scattered(threads, dtype, width):
    count = 400_000 // width
    source, rows, values = numbers((1000, width), dtype), picks(1000, count), numbers((count, width), dtype)
    for transposed in (False, True):
        array = source.T.copy() if transposed else source.copy()
        index, value = ((slice(None), rows), values.T) if transposed else (rows, values)
        tensor = ct.tensor(array)
        assert np.array_equal(tensor[index], array[index])
        tensor[index], array[index] = value, value
        assert np.array_equal(tensor, array)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("width", [2, 8, 31])
def test_the_last_of_many_narrow_rows_wins(threads, width, step):
    array, rows = numbers((40_000, width)), picks(40_000, 100_001)
    values = np.arange(100_001 * width).reshape(-1, width).astype(array.dtype)
    tensor = ct.tensor(array)
    tensor[::step][rows], array[::step][rows] = values, values
    assert np.array_equal(tensor, array)


@pytest.mark.parametrize("width", [1, 8, 700])
def test_accumulation_counts_every_duplicate(threads, width):
    count = 400_000 // width
    array, rows, values = numbers((50, width)), picks(50, count), numbers((count, width))
    tensor = ct.tensor(array).index_put_((rows,), values, accumulate=True)
    np.add.at(array, rows, values)
    assert np.array_equal(tensor, array)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.999, 1])
def test_masks_select_in_order(threads, dtype, share):
    array = numbers((7, 41, 1003), dtype)
    mask = np.random.default_rng(2).random(array.shape) < share
    tensor = ct.tensor(array)
    assert np.array_equal(tensor[mask], array[mask])
    assert np.array_equal(tensor[:, mask[0]], array[:, mask[0]])
    assert np.array_equal(tensor[::-1, ::2][mask[:, ::2, 0]], array[::-1, ::2][mask[:, ::2, 0]])
    assert np.array_equal(ct.tensor(mask).nonzero(), np.argwhere(mask))
    values = numbers(int(mask.sum()), dtype)
    tensor[mask], array[mask] = values, values
    tensor[~mask], array[~mask] = 1, 1
    assert np.array_equal(tensor, array)


def test_any_byte_but_zero_is_true():
    mask = ct.frombuffer(bytes([0, 2, 128, 255] * 40), dtype=ct.bool)
    assert ct.arange(160, dtype=ct.int32)[mask].tolist() == [i for i in range(160) if i % 4]


def test_several_indices_into_a_backwards_view():
    array, first, second = numbers((5, 6, 7))[::-1, :, ::-2], picks(5, 40), picks(4, 40)
    tensor = ct.from_numpy(array)
    assert np.array_equal(tensor[first, :, second], array[first, :, second])
    assert np.array_equal(tensor.take(ct.tensor([0, -1, 17])), array.take([0, -1, 17]))


@pytest.mark.parametrize(
    ("index", "message"),
    [
        ((0, [1, 7]), "index 7 is out of range for axis 1 of size 3"),
        (([0, 1], ..., [0, -5]), "index -5 is out of range for axis 2 of size 4"),
        (2**70, f"index {2**70} is out of range for axis 0 of size 2"),
        (np.array([2**64 - 1], np.uint64), f"index {2**64 - 1} is out of range for axis 0 of size 2"),
        ([-(2**63)], f"index {-(2**63)} is out of range for axis 0 of size 2"),
        ((..., [True, False]), "the mask has size 2 on its axis 0, but the tensor has size 4 on axis 2"),
        ((0, 0, 0, 0), "the index takes 4 axes, but the tensor has 3"),
        (([0, 1], [0, 1, 2]), r"shapes \(2,\) and \(3,\) do not broadcast"),
        (1.0, "not float"),
        ("0", "parse_index"),
    ],
)
def test_a_bad_index_is_named_and_changes_nothing(index, message):
    tensor = ct.zeros(2, 3, 4)
    with pytest.raises(IndexError, match=message):
        tensor[index]
    with pytest.raises(IndexError, match=message):
        tensor[index] = 1
    assert not tensor.numpy().any()


def test_the_index_and_the_values_may_be_the_target():
    tensor = ct.tensor([1, 2, 3, 0])
    tensor[tensor] = ct.tensor([10, 20, 30, 40])
    assert tensor.tolist() == [40, 10, 20, 30]
    tensor[[1, 2, 3, 0]] = tensor
    assert tensor.tolist() == [30, 40, 10, 20]
    flags = ct.tensor([True, False, False, False])
    flags[1:][flags[:-1]] = True
    assert flags.tolist() == [True, True, False, False]


def test_a_mask_writes_through_windows_that_overlap():
    tensor = ct.zeros(3)
    tensor.unfold(0, 2, 1)[ct.tensor([[False, True], [False, False]])] = 5
    assert tensor.tolist() == [0, 5, 0]


@pytest.mark.parametrize("index", [slice(None), [0], [True, False]])
def test_expanded_and_read_only_targets_are_refused(index):
    with pytest.raises(ct.ShapeError, match="expanded"):
        ct.zeros(1).expand(2)[index] = 1
    with pytest.raises(ValueError, match="read-only"):
        ct.from_blob(b"ab", [2])[index] = 1


def test_more_than_32_axes_are_refused():
    for index in [(None,) * 32, (True,) * 40, ct.zeros([1] * 32, dtype=ct.int64)]:
        with pytest.raises(ct.ShapeError, match="32"):
            ct.zeros(1, 1)[index]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("0, x", (), "column 4"),
        ("0,,1", (), "column 3.*missing"),
        ("1:2:0", (), "column 5.*zero"),
        ("1:2:3:4", (), "column 6"),
        ("..., ...", (), "column 6"),
        ("{}, 1:{}", (0,), "column 7"),
        ("{}", (0, 1), "2 arguments"),
        ("\u0663", (), "column 1"),
        ("__import__('os')", (), "column 1"),
        ("0," * 2049, (), "4096"),
    ],
)
def test_a_bad_index_string_names_its_column(text, arguments, message):
    with pytest.raises(ValueError, match=message):
        ct.parse_index(text, *arguments)


def test_an_index_string_takes_fresh_arguments_each_time():
    assert ct.parse_index("{}:{}, {},,", 1, 2, None) == (slice(1, 2), None)
    assert ct.parse_index("{}:{}, {},,", 3, np.int32(4), 5) == (slice(3, 4), 5)
    assert ct.parse_index("") == ()


def arrangements(array):
    yield array.copy()
    yield np.asfortranarray(array)
    yield array.repeat(2, 1)[:, ::2]
    yield array.copy()[::-1, ::-1]


@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.float32, np.int64])
@pytest.mark.parametrize("shape", [(3, 5), (5, 15), (6001, 3), (301, 9), (270, 70), (17, 200)])
@pytest.mark.parametrize("axis", [0, 1])
def test_slices_are_gathered_and_scattered_in_any_layout(axis, shape, dtype):
    positions = picks(shape[axis], shape[axis] + 1)
    index = (slice(None),) * axis + (positions,)
    repeated = np.broadcast_to(numbers(shape[1], dtype), shape)
    assert np.array_equal(ct.from_numpy(repeated)[index], repeated[index])
    for array in arrangements(numbers(shape, dtype)):
        tensor, expected = ct.from_numpy(array), array.copy()
        assert np.array_equal(tensor[index], expected[index])
        values = numbers(expected[index].shape, dtype)[::-1]
        tensor[index], expected[index] = values, values
        assert np.array_equal(array, expected)
        tensor.index_put_(index, values, accumulate=True)
        np.add.at(expected, index, values)
        assert np.array_equal(array, expected)
        for bad in (shape[axis], -shape[axis] - 1):
            with pytest.raises(IndexError, match=f"index {bad} is out of range for axis {axis}"):
                tensor[(*index[:-1], [*positions, bad])]


def test_a_negative_alpha_subtracts_from_unsigned_integers():
    target, source = ct.tensor([10, 10], dtype=ct.uint8), ct.tensor([2, 6], dtype=ct.uint8)
    assert target.index_add(0, [0, 1], source, alpha=-2).tolist() == [6, 254]
    with pytest.raises(OverflowError, match="does not fit uint8"):
        target.index_add(0, [0, 1], source, alpha=-256)


@pytest.mark.parametrize("place", [0, 1, 24, 25, 99, 100, 102])
@pytest.mark.parametrize("bad", [-1, 7, 2**63 - 1, -(2**63)])
def test_a_bad_index_anywhere_is_refused_before_the_first_write(place, bad):
    index, target = ct.arange(103) % 7, ct.zeros(7)
    index[place] = bad
    for call in (target.scatter_, target.scatter_add_, target.scatter, target.scatter_add):
        with pytest.raises(IndexError, match=f"index {bad} is out of range"):
            call(0, index, ct.ones(103))
    assert not target.any()


def test_a_scatter_may_overwrite_its_own_index():
    x = ct.tensor([1, 2, 0])
    assert x.scatter_(0, x, ct.tensor([70, 80, 90])).tolist() == [90, 70, 80]
