"""Nested Python data in, dense tensors and padded batches out."""

import numpy as np
import pytest

import ctensor as ct


def test_shape_and_dtype_are_inferred():
    states = ct.tensor([[0.5, 1.5], [2.5, 3.5], [4.5, 5.5]])
    assert (states.shape, states.dtype, states.stride()) == ((3, 2), ct.float32, (2, 1))
    assert ct.tensor([[1], [2]]).dtype == ct.int64
    assert ct.tensor([True, False]).dtype == ct.bool
    assert ct.tensor([[1, 2], [3, 4.5]]).tolist() == [[1.0, 2.0], [3.0, 4.5]]
    assert ct.tensor([[], []]).shape == (2, 0)
    assert ct.tensor(7).shape == ()


def test_rows_may_be_of_any_kind():
    backwards = np.array([4, 3], dtype=np.int64)[::-1]
    assert ct.tensor([(1, 2), backwards, range(5, 7), ct.tensor([7, 8])]).tolist() == [
        [1, 2], [3, 4], [5, 6], [7, 8],
    ]  # fmt: skip
    assert ct.tensor([np.array([1.5], dtype=">f4")]).tolist() == [[1.5]]


@pytest.mark.parametrize("odd", [7, True, np.float32(7), ct.tensor(7.0)], ids=repr)
@pytest.mark.parametrize("dtype", [ct.float16, ct.float32, ct.float64], ids=str)
def test_a_run_of_floats_may_be_broken_anywhere(dtype, odd):
    for position in range(11):
        row = [each + 0.5 for each in range(11)]
        row[position] = odd
        assert ct.tensor([row, row], dtype).tolist() == [list(map(float, row))] * 2


NUMPY_DTYPES = ["bool", "uint8", "int16", "int64", "float16", "float32", "float64", "uint32", "uint64"]


@pytest.mark.parametrize("given", NUMPY_DTYPES)
def test_rows_of_numpy_scalars_and_arrays_are_cast(given):
    array = (np.random.default_rng(0).random((3, 600)) * 120).astype(given)
    for rows in ([list(row) for row in array], list(array)):
        np.testing.assert_array_equal(ct.tensor(rows).numpy(), array, strict=True)
        for asked in NUMPY_DTYPES:
            packed = ct.tensor(rows, getattr(ct, asked))
            np.testing.assert_array_equal(packed.numpy(), array.astype(asked), strict=True)
    assert repr(ct.from_numpy(array).tolist()) == repr(array.tolist())


def test_a_later_numpy_scalar_or_array_widens_the_dtype():
    small, wide = np.int8(1), np.float64(0.1)
    for rows in ([[small, small], [small, wide]], [np.array([small] * 2), np.array([small, wide])]):
        assert ct.tensor(rows).tolist() == ct.batch(rows).values.tolist() == [[1, 1], [1, 0.1]]
    assert ct.tensor([small, 300, small, True]).tolist() == [1, 300, 1, 1]


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "int64"])
@pytest.mark.parametrize("width", [3, 70, 500, 5000])  # the widest are padded in a pass of their own
@pytest.mark.parametrize("pad_value", [0, 7])
def test_gaps_of_any_length_are_filled(dtype, width, pad_value):
    lengths = np.random.default_rng(0).integers(width + 1, size=40)
    rows = [np.ones(length, dtype) for length in lengths]
    wanted = np.where(np.arange(width) < lengths[:, None], 1, pad_value).astype(dtype)
    for side, step in (("right", 1), ("left", -1)):
        for pad in (ct.ragged(rows).to_batch, lambda **options: ct.batch(rows, **options)):
            out = ct.from_numpy(np.full_like(wanted, 9))
            pad(pad_value=pad_value, side=side, out=out)
            np.testing.assert_array_equal(out.numpy(), wanted[:, ::step])


@pytest.mark.parametrize(
    ("data", "place"),
    [
        ([[1, 2], [3]], "[1]"),
        ([[], [2, 3]], "[1]"),
        ([[1, 2], [3], [4, 5, 6]], "[1]"),
        ([[[1], [2]], [[3], [4, 5]]], "[1][1]"),
        ([[1, 2], 3], "[1]"),
    ],
)
def test_uneven_data_is_refused_with_its_place(data, place):
    with pytest.raises(ct.RaggedError) as refusal:
        ct.tensor(data)
    assert place in str(refusal.value)


@pytest.mark.parametrize("bad", [None, "3"])
def test_a_value_that_is_no_number_is_refused_with_its_place(bad):
    with pytest.raises(TypeError, match=r"\[1\]\[0\]"):
        ct.tensor([[1.0], [bad]])


def test_a_python_int_that_does_not_fit_is_refused():
    with pytest.raises(OverflowError):
        ct.tensor([[1], [300]], dtype=ct.uint8)


def test_a_list_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(ValueError, match="32"):
        ct.tensor(loop)


def test_batch_pads_and_keeps_the_lengths():
    batch = ct.batch([[7], [8, 9, 10], []], pad_value=-1)
    assert batch.values.tolist() == [[7, -1, -1], [8, 9, 10], [-1, -1, -1]]
    assert batch.values.dtype == batch.lengths.dtype == ct.int64
    assert batch.lengths.tolist() == [1, 3, 0]
    assert batch.mask().tolist() == [[True, False, False], [True] * 3, [False] * 3]
    assert [row.tolist() for row in batch.unpad()] == [[7], [8, 9, 10], []]


def test_batch_options():
    rows = [[1], [2, 3, 4]]
    assert ct.batch(rows, side="left").values.tolist() == [[0, 0, 1], [2, 3, 4]]
    assert ct.batch(rows, side="left").mask().tolist()[0] == [False, False, True]
    assert ct.batch(rows, length=5).values.shape == (2, 5)
    assert ct.batch(rows, multiple_of=4).values.shape == (2, 4)
    assert ct.batch(rows, length=2, truncate="right").values.tolist() == [[1, 0], [2, 3]]
    assert ct.batch(rows, length=2, truncate="left").values.tolist() == [[1, 0], [3, 4]]
    assert ct.batch(rows, length=2, truncate="left").lengths.tolist() == [1, 2]
    assert ct.batch(rows, pad_value=2**53 + 1).values[0, 1].item() == 2**53 + 1
    with pytest.raises(ct.ShapeError, match=r"\[1\]"):
        ct.batch(rows, length=2)


def test_batch_pads_every_uneven_axis():
    batch = ct.batch([[[1, 2]], [[3], [4]]])
    assert batch.values.tolist() == [[[1, 2], [0, 0]], [[3, 0], [4, 0]]]
    assert batch.lengths.tolist() == [1, 2]
    assert batch.mask(3).to(ct.int64).tolist() == [[[1, 1], [0, 0]], [[1, 0], [1, 0]]]


def test_batch_fills_a_tensor_that_is_reused():
    reused = ct.full((2, 3), 9.0)
    assert ct.batch([[1.0], [2.0, 3.0]], out=reused).values.data_ptr() == reused.data_ptr()
    assert reused.tolist() == [[1.0, 0.0, 0.0], [2.0, 3.0, 0.0]]


def test_a_batch_of_images_is_filled_one_at_a_time():
    pixels = bytearray(range(2 * 4 * 3))
    batch = ct.zeros([3, 3, 2, 4])
    batch[1] = ct.from_blob(pixels, [2, 4, 3]).permute([2, 0, 1])
    assert batch.dtype == ct.float32
    assert batch[1, 2, 1].tolist() == [14.0, 17.0, 20.0, 23.0]
    assert not batch[::2].numpy().any()


def test_a_blob_must_fit_its_shape():
    with pytest.raises(ct.ShapeError):
        ct.from_blob(np.zeros(5, np.float32), [2, 2])


def test_memory_is_shared_with_numpy_and_outlives_its_owner():
    array = np.arange(6, dtype=np.float32).reshape(2, 3)
    column = ct.from_numpy(array)[:, 1]
    column[0] = 9
    assert array[0, 1] == 9
    del array
    assert np.from_dlpack(column).tolist() == memoryview(column).tolist() == [9.0, 4.0]


def test_read_only_memory_stays_unchanged():
    with pytest.raises(ValueError, match="read-only"):
        ct.from_blob(b"\x01\x02", [2])[0] = 5


@pytest.mark.parametrize("row, pad", [([1, 2.5], 0.5), ([False, 54], -100)])
def test_a_pad_value_is_judged_by_the_dtype_of_all_numbers(row, pad):
    assert ct.batch([row, row[:1]], pad_value=pad).values.tolist() == [row, [row[0], pad]]
