"""`interpolate` and `batch_images`, against resampling by dense matrices."""

import ctypes
import itertools
import math
import mmap

import numpy as np
import pytest
from numpy_model import thread_count

import ctensor as ct
from ctensor._runtime.storage import allocated_bytes
from ctensor.nn.functional import interpolate

MEAN, STD = [0.5, 0.4, 0.3], [0.2, 0.25, 0.3]
SIZES = [((37, 53), (11, 19)), ((9, 6), (30, 41)), ((1, 1), (3, 2)), ((40, 300), (40, 7)), ((64, 5), (1, 5))]


def kernel(mode, distance, a):
    if mode != "bicubic":
        return np.maximum(1 - distance, 0)
    near, far = np.polyval([a + 2, -a - 3, 0, 1], distance), a * np.polyval([1, -5, 8, -4], distance)
    return np.where(distance < 1, near, np.where(distance < 2, far, 0))


def matrix(source, size, mode, antialias):
    scale = source / size
    centres = (np.arange(size)[:, None] + 0.5) * scale - 0.5
    if antialias:
        weights = kernel(mode, np.abs(np.arange(source) - centres) / max(scale, 1), -0.5)
        return weights / weights.sum(1, keepdims=True)
    positions = np.arange(-2, source + 2)
    return kernel(mode, np.abs(positions - centres), -0.75) @ np.eye(source)[positions.clip(0, source - 1)]


def resampled(planes, size, mode="bilinear", antialias=True):
    across = planes @ matrix(planes.shape[-1], size[1], mode, antialias).T
    if planes.dtype == np.uint8 and mode == "bicubic":
        across = across.clip(0, 255)
    return matrix(planes.shape[-2], size[0], mode, antialias) @ across


def pixels(*shape):
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


def layouts(planes):
    channels_last = planes.transpose(0, 2, 3, 1).copy().transpose(0, 3, 1, 2)
    return [planes, channels_last, planes[..., ::-1], channels_last[:, :-1, ::-1], np.asfortranarray(planes)]


def batched(images, size, mean=0, std=1):
    planes = np.stack([resampled(np.atleast_3d(image).transpose(2, 0, 1), size) for image in images])
    return (planes / 255 - np.reshape(mean, (-1, 1, 1))) / np.reshape(std, (-1, 1, 1))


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


def test_batch_images_resizes_and_normalises():
    images = [pixels(120, 161, 3), pixels(7, 90, 3), pixels(24, 31, 3), pixels(1, 1, 3), pixels(900, 40, 3)]
    images += [images[0][..., ::-1], pixels(50, 60, 4)[::-1, :, :3], pixels(3, 50, 60).transpose(1, 2, 0)]
    want = batched(images, (24, 31), MEAN, STD)
    got = ct.batch_images(images, (24, 31), mean=MEAN, std=STD)
    assert got.dtype == ct.float32 and got.is_contiguous()
    np.testing.assert_allclose(got.numpy(), want, atol=1e-5)
    got = ct.batch_images(images, [24, 31], mean=ct.tensor(MEAN), std=np.array(STD), layout="NHWC")
    assert got.is_contiguous()
    np.testing.assert_allclose(got.numpy(), want.transpose(0, 2, 3, 1), atol=1e-5)


def test_batch_images_takes_any_source():
    image = pixels(9, 8, 3)
    sources = [
        ct.from_numpy(image),
        image.tolist(),
        image.view(np.int8),
        memoryview(image),
        image.astype(int),
    ]
    for images in [sources, iter(sources), np.stack([image] * 5), ct.from_numpy(image).expand(5, 9, 8, 3)]:
        np.testing.assert_allclose(
            ct.batch_images(images, 4).numpy(), batched([image] * 5, (4, 4)), atol=1e-6
        )
    grey = [pixels(9, 8), pixels(20, 30, 1)]
    got = ct.batch_images(grey, 6, mean=0.5, std=0.25)
    np.testing.assert_allclose(got.numpy(), batched(grey, (6, 6), 0.5, 0.25), atol=1e-5)
    assert ct.batch_images([], (2, 5)).shape == (0, 3, 2, 5)


@pytest.mark.once
def test_batch_images_takes_host_arrays(jvm, net):
    image = pixels(5, 4, 3)
    in_java = jvm.JArray(jvm.JByte, 3)(image.view(np.int8).tolist())
    in_dotnet = ct.interop.to_dotnet(ct.from_numpy(image), jagged=False)
    for images in [[in_java, in_dotnet], jvm.JArray(jvm.JByte, 4)([in_java, in_java])]:
        np.testing.assert_allclose(
            ct.batch_images(images, 3).numpy(), batched([image] * 2, (3, 3)), atol=1e-6
        )


def test_batch_images_fills_out():
    images = [pixels(20, 30, 3), pixels(9, 8, 3)]
    outs = [ct.empty(2, 3, 5, 6), ct.empty(0), ct.empty(6, 5, 3, 2, dtype=ct.float64).T]
    for out in [*outs, ct.empty(2, 3, 5, 12, dtype=ct.float16)[..., ::2]]:
        assert ct.batch_images(images, (5, 6), out=out) is out
        np.testing.assert_allclose(out.numpy(), batched(images, (5, 6)), atol=1e-3)
    memory = ct.from_numpy(pixels(1, 40, 40, 4))
    want = batched(memory.numpy(), (40, 10))
    got = ct.batch_images(memory, (40, 10), out=memory.view(ct.float32).view(1, 4, 40, 10))
    np.testing.assert_allclose(got.numpy(), want, atol=1e-6)


def test_images_that_need_a_copy_are_not_all_held_at_once():
    class Photos:
        def __len__(self):
            return 12

        def __getitem__(self, position):
            held.append(allocated_bytes())
            return None if position == bad else np.full((1000, 1000), position, np.int16)

    held, bad, out = [], None, ct.zeros(12, 1, 2, 2)
    ct.batch_images(Photos(), 2, out=out)
    np.testing.assert_allclose(out.numpy()[:, 0, 0, 0] * 255, range(12), atol=1e-3)
    assert max(held) - held[0] < 6_000_000
    bad = 11
    with pytest.raises(TypeError, match=r"images\[11\]"):
        ct.batch_images(Photos(), 2, out=out.fill_(7))
    assert (out.numpy() == 7).all()
    unshaped = ct.empty(0)
    with pytest.raises(TypeError, match=r"images\[11\]"):
        ct.batch_images(Photos(), 2, out=unshaped)
    with pytest.raises(ct.ShapeError, match="mean has 2 values"):
        ct.batch_images([pixels(4, 4, 3)], 2, mean=[0, 1], out=unshaped)
    assert unshaped.shape == (0,)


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
        (
            lambda x: ct.batch_images([x[0], x[0], x[0, ..., 0]], 2),
            ct.ShapeError,
            r"images\[2\] has 1 channels",
        ),
        (lambda x: ct.batch_images([x[0], x], 2), ct.ShapeError, r"images\[1\] has shape"),
        (lambda x: ct.batch_images([x[0, :0]], 2), ct.ShapeError, "must have pixels"),
        (lambda x: ct.batch_images([x[0], [[1, 2], [3]]], 2), ct.RaggedError, r"images\[1\]"),
        (lambda x: ct.batch_images([[[256]]], 2), ValueError, r"images\[0\] holds 256"),
        (lambda x: ct.batch_images(x.float(), 2), TypeError, r"images\[0\] is float32"),
        (lambda x: ct.batch_images(x, 0), ct.ShapeError, "positive"),
        (lambda x: ct.batch_images(x, 2, mean=[0, 0]), ct.ShapeError, "mean has 2 values"),
        (lambda x: ct.batch_images(x, 2, std=0), ValueError, "std cannot hold 0"),
        (lambda x: ct.batch_images(x, 2, layout="CHW"), ValueError, "layout"),
        (lambda x: ct.batch_images(x, 2, out=ct.zeros(1, 3, 2, 3)), ct.ShapeError, "out has shape"),
        (lambda x: ct.batch_images(x, 2, out=ct.zeros(1, 3, 2, 2).int()), TypeError, "cannot be written"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call(ct.zeros(1, 4, 4, 3, dtype=ct.uint8))
