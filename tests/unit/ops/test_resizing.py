"""`interpolate`, against resampling by dense matrices."""

import ctypes
import itertools
import math
import mmap
import sys

import numpy as np
import pytest
from numpy_model import thread_count
from resampling_model import matrix, pixels, resampled

import ctensor as ct
from ctensor.nn.functional import interpolate

SIZES = [((37, 53), (11, 19)), ((9, 6), (30, 41)), ((1, 1), (3, 2)), ((40, 300), (40, 7)), ((64, 5), (1, 5))]


def layouts(planes):
    channels_last = planes.transpose(0, 2, 3, 1).copy().transpose(0, 3, 1, 2)
    return [planes, channels_last, planes[..., ::-1], channels_last[:, :-1, ::-1], np.asfortranarray(planes)]


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
@pytest.mark.parametrize(
    ("dtype", "tolerance"), [("float64", 1e-10), ("float32", 0.01), ("float16", 0.14), ("uint8", 1.3)]
)
def test_filters(dtype, tolerance, mode, antialias):
    for source, size in SIZES:
        for channels in [1, 3, 4, 6]:
            for planes in layouts(pixels(2, channels, *source).astype(dtype)):
                got = interpolate(ct.from_numpy(planes), size, mode=mode, antialias=antialias).numpy()
                want = resampled(planes, size, mode, antialias)
                assert (got.dtype, got.shape) == (planes.dtype, want.shape)
                assert np.all(np.abs(got - (want.clip(0, 255) if dtype == "uint8" else want)) <= tolerance)


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("channels", [3, 4])
def test_bicubic_bytes_are_alike_in_pixels_and_in_planes(channels, antialias):
    planes, interleaved = (ct.from_numpy(each) for each in layouts(pixels(1, channels, 5, 200))[:2])
    for width in (9, 23, 40, 80, 120, 199, 333):
        first, second = (
            interpolate(each, (5, width), mode="bicubic", antialias=antialias).int()
            for each in (planes, interleaved)
        )
        # Without AVX2 the sums are floats, whose order may round a level that lies at a half the other way.
        assert (first - second).abs().max() <= 1 and (first != second).sum() <= 2


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "float32", "int64"])
@pytest.mark.parametrize(("mode", "shift"), [("nearest", 0), ("nearest-exact", 0.5)])
def test_nearest(mode, shift, dtype):
    for source, size in [((37, 53), (16, 8)), ((9, 6), (32, 64)), ((300, 301), (512, 256))]:
        rows, columns = (
            ((np.arange(new) + shift) * old // new).astype(int) for old, new in zip(source, size, strict=True)
        )
        for planes in layouts(pixels(2, 3, *source).astype(dtype)):
            got = interpolate(ct.from_numpy(planes), size, mode=mode)
            assert np.array_equal(got.numpy(), planes[:, :, rows][..., columns])


def test_other_ranks_and_options():
    line = ct.tensor([[[0.0, 4.0, 8.0]]])
    assert interpolate(line, 5, mode="linear", align_corners=True).tolist() == [[[0, 2, 4, 6, 8]]]
    assert interpolate(line, scale_factor=2, mode="linear").tolist() == [[[0, 1, 3, 5, 7, 8]]]
    assert interpolate(line, 2, mode="area").tolist() == [[[2, 6]]]
    volume = pixels(2, 2, 5, 6, 7).astype(float)
    slices = resampled(volume, (4, 9), antialias=False)
    want = np.einsum("ed,ncdhw->ncehw", matrix(5, 8, "linear", False), slices)
    np.testing.assert_allclose(interpolate(ct.from_numpy(volume), (8, 4, 9), mode="trilinear").numpy(), want)
    assert interpolate(ct.zeros(0, 3, 4, 4), 2, mode="bicubic").shape == (0, 3, 2, 2)


@pytest.mark.parametrize("antialias", [False, True])
def test_a_nan_reaches_only_its_neighbours(antialias):
    planes = np.ones((1, 3, 16, 64), np.float32)
    planes[0, 1, 8, 30] = math.nan
    for each in layouts(planes)[:2]:
        got = interpolate(ct.from_numpy(each), (16, 24), mode="bilinear", antialias=antialias).numpy()
        touched = matrix(64, 24, "bilinear", antialias)[:, 30].nonzero()[0]
        assert np.argwhere(np.isnan(got)).tolist() == [[0, 1, 8, column] for column in touched]


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_vector_loops_stop_at_the_end_of_the_input(dtype):
    memory = np.frombuffer(mmap.mmap(-1, 2 * mmap.PAGESIZE), np.uint8)
    last_page = ctypes.c_void_p(memory.ctypes.data + mmap.PAGESIZE)
    if sys.platform == "win32":
        no_access, before = 1, ctypes.byref(ctypes.c_uint32())
        assert ctypes.windll.kernel32.VirtualProtect(last_page, ctypes.c_size_t(1), no_access, before)
    else:
        assert ctypes.CDLL(None).mprotect(last_page, ctypes.c_size_t(mmap.PAGESIZE), 0) == 0
    values = memory[: mmap.PAGESIZE].view(dtype)
    values[:] = 9
    for channels, width in itertools.product([1, 2, 3, 4, 5], [1, 2, 3, 7, 33, 70]):
        x = ct.from_numpy(values[-2 * width * channels :]).view(1, 2, width, channels).permute(0, 3, 1, 2)
        for size in itertools.product([1, 40], [1, 4, 12, 90]):
            for mode, antialias in itertools.product(["bilinear", "bicubic"], [False, True]):
                assert np.allclose(interpolate(x, size, mode=mode, antialias=antialias).numpy(), 9)


@pytest.mark.parametrize("size", [(50, 70), (333, 400)])
def test_results_do_not_depend_on_the_threads(size):
    x, results = ct.from_numpy(pixels(3, 3, 300, 500)), set()
    for threads in [1, 2, 5]:
        with thread_count(threads):
            resized = interpolate(x, size, mode="bicubic", antialias=True)
            results.add(resized.numpy().tobytes() + ct.batch_images(x.movedim(1, 3), size).numpy().tobytes())
    assert len(results) == 1


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: interpolate(x), ValueError, "either size or scale_factor"),
        (lambda x: interpolate(x, 2, mode="cubic"), ValueError, "mode must be"),
        (lambda x: interpolate(x[0], 2, mode="bilinear"), ct.ShapeError, "needs 4 axes"),
        (lambda x: interpolate(x, (2, 2, 2)), ct.ShapeError, "each of the 2"),
        (lambda x: interpolate(x, (2, 0)), ct.ShapeError, "axis 3 from 3 to 0"),
        (lambda x: interpolate(x, 2**40), ct.ShapeError, "overflows"),
        (lambda x: interpolate(x, scale_factor=math.nan), ct.ShapeError, "gives no size"),
        (lambda x: interpolate(x, 2, antialias=True), ValueError, "antialias needs"),
        (lambda x: interpolate(x, 2, align_corners=False), ValueError, "no align_corners"),
        (lambda x: interpolate(x.int(), 2, mode="bilinear"), TypeError, "not int32"),
        (lambda x: interpolate(x[..., :1].expand(1, 4, 4, 2**50), 2, mode="area"), MemoryError, "allocate"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call(ct.zeros(1, 4, 4, 3, dtype=ct.uint8))
