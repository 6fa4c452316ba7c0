"""Random tensors for the operations that work along an axis, each beside its NumPy twin."""

import numpy as np
from numpy_model import layouts

import ctensor as ct

FLOATS = ["float16", "float32", "float64"]
DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", *FLOATS, "uint16", "uint32", "uint64"]
# Between them they reach every way of cutting tiles: along and across, staged, joined and in segments.
SHAPES = [(), (1,), (37,), (5, 3), (70, 45), (3, 2, 4), (1100, 3), (2, 2100), (9, 33, 5), (40, 2, 3, 2)]
SHAPES += [(1003, 7), (20, 1, 17)]


def random(shape, dtype):
    generator = np.random.default_rng(shape)
    if dtype in FLOATS:
        return generator.normal(size=shape).astype(dtype)
    if dtype == "bool":
        return np.array(generator.random(shape) < 0.5)
    limits = np.iinfo(dtype)
    return np.array(generator.integers(limits.min, limits.max, shape, dtype, endpoint=True))


def samples(dtype, shapes=SHAPES):
    for shape in shapes:
        for array in layouts(random(shape, dtype)):
            yield ct.from_numpy(array), array
