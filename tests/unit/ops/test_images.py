"""`batch_images`, against resampling by dense matrices."""

import io
import itertools

import numpy as np
import pandas as pd
import pytest
from numpy_model import thread_count
from PIL import Image, ImageOps
from resampling_model import pixels, resampled

import ctensor as ct
from ctensor._runtime.storage import allocated_bytes
from ctensor._runtime.wording import spellings

MEAN, STD = [0.5, 0.4, 0.3], [0.2, 0.25, 0.3]
LUMA = [0.299, 0.587, 0.114]


def batched(images, size, mean=0, std=1):
    planes = np.stack([resampled(np.atleast_3d(image).transpose(2, 0, 1), size) for image in images])
    return (planes / 255 - np.reshape(mean, (-1, 1, 1))) / np.reshape(std, (-1, 1, 1))


def levels(images, size, **options):
    return ct.batch_images(images, size, layout="NHWC", **options).numpy() * 255


def scaled(image, size, mode="bilinear"):
    return resampled(image.transpose(2, 0, 1), size, mode).transpose(1, 2, 0).clip(0, 255)


def over(image, background=255):
    """The RGB that Pillow shows of an array with 1 to 4 channels."""
    front = Image.fromarray(np.ascontiguousarray(image if image.shape[2] > 1 else image[..., 0]))
    back = Image.new("RGB", front.size, tuple(np.broadcast_to(background, 3).tolist()))
    return np.asarray(Image.alpha_composite(back.convert("RGBA"), front.convert("RGBA")))[..., :3]


def in_every_order(image):
    """The same pixels: interleaved, in planes, with the channels reversed in memory, and with gaps."""
    planes = image.transpose(2, 0, 1).copy().transpose(1, 2, 0)
    reversed_planes = image[..., ::-1].transpose(2, 0, 1).copy().transpose(1, 2, 0)[..., ::-1]
    return [image, planes, image[..., ::-1].copy()[..., ::-1], reversed_planes, image.repeat(2, 1)[:, ::2]]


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
        image.astype(np.uint16),
        image.tolist(),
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


def test_frames_that_come_in_one_buffer_are_copied_as_they_come():
    class Camera:
        def __len__(self):
            return 3

        def __getitem__(self, position):
            frame[:] = (10, 20, 30)[position]
            return frame

    frame = np.zeros((3, 2, 5), np.uint8)
    for frames in Camera(), iter(Camera()):
        np.testing.assert_allclose(levels(frames, 1, input_layout="CHW")[:, 0, 0, 0], [10, 20, 30], atol=1e-3)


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


@pytest.mark.parametrize(("mode", "tolerance"), [("bilinear", 1e-3), ("bicubic", 0.8)])
@pytest.mark.parametrize(
    ("source", "size", "resize", "whole", "corner"),
    [
        ((60, 100), (20, 20), None, (20, 33), (0, 6)),  # 6.5 rounds to even
        ((105, 60), (20, 20), None, (35, 20), (8, 0)),  # and so does 7.5
        ((60, 100), (10, 40), None, (24, 40), (7, 0)),
        ((60, 100), (20, 24), 30, (30, 50), (5, 13)),
        ((30, 41), (20, 24), 30, (30, 41), (5, 8)),
        ((5, 3), (20, 20), 24, (40, 24), (10, 2)),
    ],
)
def test_a_crop_is_the_centre_of_the_scaled_image(source, size, resize, whole, corner, mode, tolerance):
    image = pixels(*source, 3)
    want = scaled(image, whole, mode)[corner[0] :, corner[1] :][: size[0], : size[1]]
    for got in levels(in_every_order(image), size, fit="crop", resize=resize, interpolation=mode):
        np.testing.assert_allclose(got, want, atol=tolerance)


def test_a_crop_scales_only_what_it_keeps():
    strip = ct.full((1, 1, 3), 51, dtype=ct.uint8).expand(2, 2**40, 3)
    np.testing.assert_allclose(levels([strip], 8, fit="crop"), 51, atol=1e-3)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_letterbox_is_centred_on_the_pad_value(threads, layout):
    images = [pixels(300, 900, 3), pixels(400, 100, 3), pixels(8, 12, 3), pixels(1, 999, 3)]
    want = np.full((4, 80, 120, 3), [114, 0, 255], float)
    want[0, 20:60] = scaled(images[0], (40, 120))
    want[1, :, 50:70] = scaled(images[1], (80, 20))
    want[2] = scaled(images[2], (80, 120))
    want[3, 39:40] = scaled(images[3], (1, 120))
    with thread_count(threads):
        got = ct.batch_images(
            images, (80, 120), fit="pad", pad_value=(114, 0, 255), mean=MEAN, std=STD, layout=layout
        )
    got = got.movedim(1, 3) if layout == "NCHW" else got
    np.testing.assert_allclose(got.numpy(), (want / 255 - MEAN) / STD, atol=1e-5)


def test_a_crop_larger_than_the_scaled_image_is_padded():
    image, want = pixels(20, 60, 3), np.full((15, 16, 3), 9.0)
    want[2:12] = scaled(image, (10, 30))[:, 7:23]
    np.testing.assert_allclose(
        levels([image], (15, 16), fit="crop", resize=10, pad_value=9)[0], want, atol=1e-3
    )


def test_bicubic_stays_within_the_levels():
    board = np.kron(np.indices((4, 4)).sum(0) % 2 * 255, np.ones((3, 3), int))
    got = ct.batch_images([board], 50, interpolation="bicubic")
    assert (got.min().item(), got.max().item()) == (0, 1)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
@pytest.mark.parametrize("channels", [None, "RGB", "BGR", "L"])
def test_grey_colour_and_alpha_images_mix(channels, layout):
    images = [each for count in (1, 2, 3, 4) for each in in_every_order(pixels(31, 45, count))]
    want = np.stack([scaled(over(each), (9, 21)) for each in images])
    want = want[..., ::-1] if channels == "BGR" else (want @ LUMA)[..., None] if channels == "L" else want
    mean, std = (MEAN, STD) if channels in ("RGB", "BGR") else (0.5, 2)
    got = ct.batch_images(images, (9, 21), channels=channels, mean=mean, std=std, layout=layout)
    got = got.movedim(1, 3) if layout == "NCHW" else got
    np.testing.assert_allclose(got.numpy(), (want / 255 - mean) / std, atol=1e-5)


def test_images_that_agree_keep_their_channels():
    for count in (1, 2, 4, 7):
        image = pixels(6, 5, count)
        for got in levels(in_every_order(image), (6, 5), input_layout="HWC"):
            np.testing.assert_allclose(got, image, atol=1e-3)
    assert ct.batch_images([pixels(6, 5)], 2, mean=MEAN).shape == (1, 3, 2, 2)
    assert ct.batch_images([], 2, channels="L").shape == (0, 1, 2, 2)


def test_a_colour_image_may_come_after_many_grey_ones():
    images = [Image.new("L", (1500, 1500), 51)] * 4 + [Image.new("RGB", (1, 1), (255, 0, 0))]
    out = ct.empty(0)
    ct.batch_images(images, 1, out=out)
    np.testing.assert_allclose(out.numpy()[..., 0, 0], [[0.2] * 3] * 4 + [[1, 0, 0]], atol=1e-5)


def test_channels_may_come_first():
    image = pixels(20, 30, 3)
    images = [image.transpose(2, 0, 1).copy(), image.transpose(2, 0, 1).tolist(), Image.fromarray(image)]
    got = ct.batch_images([*images, image[..., 0]], 7, input_layout="CHW")
    np.testing.assert_allclose(got.numpy(), batched([image] * 3 + [image[..., [0, 0, 0]]], (7, 7)), atol=1e-5)
    with pytest.raises(ct.ShapeError, match=r"images\[0\].*input_layout='CHW'") as refusal:
        ct.batch_images(images, 7)
    assert 'inputLayout: "CHW"' in spellings(refusal.value.args[0])[2]


def test_a_shuffled_column_is_read_in_its_order():
    column = pd.Series([np.full((2, 2), level, np.uint8) for level in (10, 20, 30)]).iloc[[2, 0, 1]]
    np.testing.assert_allclose(levels(column, 1).ravel(), [30, 10, 20], atol=1e-3)


def reopened(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return Image.open(file)


@pytest.mark.filterwarnings("error")
def test_pillow_images_give_the_colours_that_they_show():
    palette = np.array([[255, 0, 0], [0, 200, 0], [40, 80, 120]], np.uint8)
    indexed = Image.frombytes("P", (3, 1), bytes([0, 1, 2]))
    indexed.putpalette(palette.tobytes())
    colour = indexed.convert("RGB")
    images = [colour.convert(mode) for mode in ("RGB", "RGBX", "CMYK", "YCbCr", "HSV")]
    images += [indexed, indexed.convert("PA"), colour.convert("RGBA"), reopened(indexed, "GIF")]
    for image in images:
        np.testing.assert_allclose(levels([image], (1, 3))[0, 0], palette, atol=3, err_msg=image.mode)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("background", [255, 0, (10, 200, 90)])
def test_every_kind_of_transparency_shows_the_background(background):
    translucent = Image.fromarray(pixels(4, 5, 4))
    grey, indexed = translucent.convert("L"), translucent.convert("RGB").quantize(3)
    images = [translucent, translucent.convert("LA"), translucent.quantize(5), indexed.convert("PA")]
    images += [reopened(indexed, "PNG", transparency=bytes([255, 128, 9]))]
    images += [reopened(indexed, "GIF", transparency=1)]
    for keyed in grey, translucent.convert("RGB"):
        images.append(reopened(keyed, "PNG", transparency=keyed.getpixel((1, 1))))
    for image in images:
        want = over(np.asarray(image.convert("RGBA")), background)
        got = levels([image], (4, 5), background=background)[0]
        assert got.shape[2] == (1 if image.mode == "L" and background in (0, 255) else 3)
        np.testing.assert_allclose(np.broadcast_to(got, want.shape), want, atol=1e-3, err_msg=image.mode)
    for straight, multiplied in (images[0], "RGBa"), (images[1], "La"):
        got = levels([straight.convert(multiplied)], (4, 5), background=background)[0]
        np.testing.assert_allclose(got, over(np.asarray(straight), background), atol=1.01)


def test_all_levels_are_blended_as_pillow_does_and_in_the_order_of_the_result():
    image = np.indices((256, 256), np.uint8)[[0, 0, 0, 1]].transpose(1, 2, 0)
    got = levels([image], 256, channels="BGR", background=(255, 77, 0))[0]
    np.testing.assert_allclose(got[..., ::-1], over(image, (0, 77, 255)), atol=1e-3)
    deep = reopened(Image.fromarray(np.array([[0, 1, 257]], np.uint16)), "PNG", transparency=1)
    np.testing.assert_allclose(levels([deep], (1, 3)).ravel(), [0, 255, 1], atol=1e-3)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(10))
def test_an_image_is_turned_as_its_exif_says(orientation, kind):
    exif, image = Image.Exif(), Image.fromarray(pixels(6, 9, 3))
    exif[0x0112] = orientation
    want = np.asarray(ImageOps.exif_transpose(reopened(image, kind, exif=exif)))
    assert want.shape[0] == (9 if 5 <= orientation <= 8 else 6)
    np.testing.assert_allclose(levels([reopened(image, kind, exif=exif)], want.shape[:2])[0], want, atol=1e-3)


def test_exif_that_cannot_be_read_is_ignored():
    image = pixels(6, 9, 3)
    damaged = reopened(Image.fromarray(image), "PNG", exif=b"Exif\0\0not a TIFF header")
    np.testing.assert_allclose(levels([damaged], (6, 9))[0], image, atol=1e-3)


@pytest.mark.parametrize("most", [255, 1023, 4095, 65535])
def test_a_pgm_is_scaled_from_its_own_white(most):
    stored = np.array([0, most // 5, most])
    binary = f"P5 3 1 {most} ".encode() + stored.astype(">u2" if most > 255 else "u1").tobytes()
    for file in binary, f"P2 3 1 {most} {' '.join(map(str, stored))}".encode():
        got = levels([Image.open(io.BytesIO(file))], (1, 3))
        np.testing.assert_allclose(got.ravel(), [0, 51, 255], atol=1e-3)


def test_pillow_greys_of_any_depth():
    grey = np.array([[0, 51, 255]], np.uint8)
    deep = grey.astype(np.uint16) * 257
    images = [Image.fromarray(grey).convert(mode) for mode in ("L", "I", "F")]
    images += [
        Image.frombytes(mode, (3, 1), deep.astype(order).tobytes())
        for mode, order in [("I;16", "<u2"), ("I;16B", ">u2")]
    ]
    images += [reopened(Image.fromarray(deep), kind) for kind in ("PNG", "PPM", "TIFF")]
    for image in images:
        np.testing.assert_allclose(levels([image], (1, 3))[0], grey[..., None], atol=1e-3, err_msg=image.mode)
    np.testing.assert_allclose(levels([Image.fromarray(grey > 99)], (1, 3)).ravel(), [0, 0, 255], atol=1e-3)
    for image in images[0].convert("LA"), images[0].convert("LA").convert("La"):
        np.testing.assert_allclose(levels([image], (1, 3))[0], grey[..., None].repeat(3, 2), atol=1e-3)


def test_a_pillow_image_that_cannot_be_read_is_named():
    file = io.BytesIO()
    Image.fromarray(pixels(64, 64, 3)).save(file, "PNG")
    with pytest.raises(OSError, match=r"images\[1\].*truncated"):
        ct.batch_images([pixels(2, 2), Image.open(io.BytesIO(file.getvalue()[:2000]))], 2)
    for mode, level in itertools.product("IF", (-1, 256)):
        with pytest.raises(ValueError, match=rf"images\[0\].*holds {level}"):
            ct.batch_images([Image.new(mode, (2, 2), level)], 2)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda x: ct.batch_images([x[0], pixels(2, 2, 5)], 2, input_layout="HWC"),
            ct.ShapeError,
            r"images\[1\] has 5 channels, but images\[0\] has 3",
        ),
        (
            lambda x: ct.batch_images([pixels(5, 2, 2)], 2, input_layout="CHW", channels="RGB"),
            ct.ShapeError,
            r"images\[0\] has 5 channels",
        ),
        (lambda x: ct.batch_images(x, 2, fit="fill"), ValueError, "fit must be 'stretch', 'crop' or 'pad'"),
        (lambda x: ct.batch_images(x, 2, resize=3), ValueError, "resize needs fit='crop'"),
        (lambda x: ct.batch_images(x, 2, fit="crop", resize=0), ct.ShapeError, "resize must be positive"),
        (lambda x: ct.batch_images(x, 2, interpolation="nearest"), ValueError, "interpolation must be"),
        (lambda x: ct.batch_images(x, 2, input_layout="NCHW"), ValueError, "input_layout must be"),
        (lambda x: ct.batch_images(x, 2, channels=3), ValueError, "channels must be"),
        (lambda x: ct.batch_images(x, 2, channels="L", mean=MEAN), ct.ShapeError, "mean has 3 values"),
        (lambda x: ct.batch_images(x, 2, pad_value=0.5), ValueError, "pad_value is a grey level"),
        (lambda x: ct.batch_images(x, 2, pad_value=256), ValueError, "pad_value is a grey level"),
        (lambda x: ct.batch_images(x, 2**20), MemoryError, "allocate"),
        (lambda x: ct.batch_images([x[0], x], 2), ct.ShapeError, r"images\[1\] has shape"),
        (lambda x: ct.batch_images([x[0, :0]], 2), ct.ShapeError, "must have pixels"),
        (lambda x: ct.batch_images([x[0], [[1, 2], [3]]], 2), ct.RaggedError, r"images\[1\]"),
        (lambda x: ct.batch_images([[[256]]], 2), ValueError, r"images\[0\] holds 256"),
        (lambda x: ct.batch_images([np.int8([[5, -100]])], 2), ValueError, r"images\[0\] holds -100"),
        (lambda x: ct.batch_images(x[0], 2), ct.ShapeError, r"\(4, 4, 3\), which is one image"),
        (lambda x: ct.batch_images(pixels(3, 9, 9), 2, input_layout="CHW"), ct.ShapeError, "one image"),
        (lambda x: ct.batch_images(Image.new("L", (2, 2)), 2), TypeError, "one image"),
        (lambda x: ct.batch_images(x, 2, background=-1), ValueError, "background is a grey level"),
        (lambda x: ct.batch_images(x, 2, background=(0, 0)), ct.ShapeError, "background has 2 values"),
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


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("shape", [(2, 5, 64, 3), (1, 99, 131, 4), (3, 1, 9000, 3), (5, 201, 203, 3)])
def test_bytes_with_channels_last_become_floats_with_channels_first(shape, threads):
    whole = pixels(*shape)
    for images in whole, whole[..., ::-1], whole[:, ::-1, :, :3], whole[:, :, :-1, 1:2]:
        planes = images.transpose(0, 3, 1, 2)
        with thread_count(threads):
            got = ct.empty(planes.shape).copy_(ct.from_numpy(planes))
        np.testing.assert_array_equal(got.numpy(), planes)
