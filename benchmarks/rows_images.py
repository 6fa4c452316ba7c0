"""Table E: photos into a model's input, against torchvision."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torchvision.transforms import v2

import ctensor as ct
from benchmarks.harness import Case, Work, row
from benchmarks.rows_kernels import MEAN, STD, pixels

PHOTO_SIZES = [
    (480, 640),
    (375, 500),
    (500, 333),
    (427, 640),
    (640, 480),
    (768, 1024),
    (334, 500),
    (612, 612),
]


def resize_and_crop() -> Case:
    """The photos have channels first, on interleaved memory, as torchvision's decoders give them."""
    arrays = [pixels(height + more, width, 3) for height, width in PHOTO_SIZES for more in range(4)]
    photos = [torch.from_numpy(array).permute(2, 0, 1) for array in arrays]
    crop = v2.Compose([v2.Resize(256), v2.CenterCrop(224)])
    normalise = v2.Compose([v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD, inplace=True)])

    def within_two_grey_levels(own: Any, peer: Any) -> None:
        assert np.abs((own.numpy() - peer.numpy()) * np.reshape(STD, (3, 1, 1)) * 255).max() <= 2

    peers: dict[str, Work] = {
        "torchvision": lambda: torch.stack([normalise(crop(photo)) for photo in photos]),
        "torchvision, normalising the batch": lambda: normalise(
            torch.stack([crop(photo) for photo in photos])
        ),
    }
    own = partial(
        ct.batch_images, photos, 224, fit="crop", resize=256, input_layout="CHW", mean=MEAN, std=STD
    )
    return Case(own, peers, check=within_two_grey_levels)


ROWS = [row("E", "Resize and crop 32 photos", 3, resize_and_crop)]
