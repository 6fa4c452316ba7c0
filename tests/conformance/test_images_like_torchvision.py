"""`batch_images` beside torchvision's presets."""

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.models import ResNet50_Weights
from torchvision.transforms import InterpolationMode

import ctensor as ct

SIZES = [(480, 640), (375, 500), (500, 333), (256, 256), (257, 259), (100, 700), (31, 17), (1200, 1603)]


@pytest.mark.parametrize("interpolation", ["bilinear", "bicubic"])
@pytest.mark.parametrize(("size", "resize"), [(224, 256), (224, 224), (299, 342)])
def test_the_crop_is_within_two_grey_levels_of_the_preset(size, resize, interpolation):
    preset = ResNet50_Weights.IMAGENET1K_V1.transforms(
        crop_size=size, resize_size=resize, interpolation=InterpolationMode(interpolation)
    )
    noise = np.random.default_rng(0)
    photos = [Image.fromarray(noise.integers(256, size=(*each, 3), dtype=np.uint8)) for each in SIZES]
    want = torch.stack([preset(photo) for photo in photos])
    planes = [torch.tensor(np.asarray(photo)).permute(2, 0, 1).contiguous() for photo in photos]
    options = {"fit": "crop", "resize": resize, "mean": preset.mean, "std": preset.std}
    for images in photos, planes:
        got = ct.batch_images(images, size, interpolation=interpolation, input_layout="CHW", **options)
        assert ((got.to_torch() - want) * torch.tensor(preset.std).view(3, 1, 1) * 255).abs().max() <= 2.001
