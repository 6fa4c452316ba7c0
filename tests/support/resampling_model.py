"""Resampling by dense matrices, as the model of `interpolate` and `batch_images`."""

import numpy as np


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
