"""Floats that no integer dtype holds give the same results on every processor: those of x86."""

import math

import numpy as np
import pytest

import ctensor as ct

INTEGERS = ["uint8", "int8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
LOW_32, LOW_64 = -(2**31), -(2**63)
NO_INTEGER = [0, 0, 0, 0, LOW_32, 0, LOW_64, 2**63]
# Each of these floats is exact in float32.
RESULTS = {
    math.nan: NO_INTEGER,
    math.inf: NO_INTEGER,
    -math.inf: NO_INTEGER,
    2.0**100: NO_INTEGER,
    -(2.0**100): NO_INTEGER,
    2.0**64: NO_INTEGER,
    2.0**63: NO_INTEGER,
    -(2.0**63): NO_INTEGER,
    1.5 * 2**63: [0, 0, 0, 0, LOW_32, 0, LOW_64, 3 * 2**62],
    2.0**32 + 512: [0, 0, 0, 0, LOW_32, 512, 2**32 + 512, 2**32 + 512],
    2.0**31 + 256: [0, 0, 0, 0, LOW_32, 2**31 + 256, 2**31 + 256, 2**31 + 256],
    2.0**31: [0, 0, 0, 0, LOW_32, 2**31, 2**31, 2**31],
    2.0**31 - 128: [128, -128, -128, 65408, 2**31 - 128, 2**31 - 128, 2**31 - 128, 2**31 - 128],
    -(2.0**31): [0, 0, 0, 0, LOW_32, 2**31, LOW_32, 2**64 - 2**31],
    -(2.0**31) - 256: [0, 0, 0, 0, LOW_32, 2**31 - 256, LOW_32 - 256, 2**64 - 2**31 - 256],
    70000.5: [112, 112, 4464, 4464, 70000, 70000, 70000, 70000],
    40960.0: [0, 0, -24576, 40960, 40960, 40960, 40960, 40960],
    300.0: [44, 44, 300, 300, 300, 300, 300, 300],
    -1.5: [255, -1, -1, 65535, -1, 2**32 - 1, -1, 2**64 - 1],
}


def assigned(source, dtype):
    target = ct.zeros(source.shape, dtype=dtype)
    target[...] = source
    return target


CASTS = {
    "to": lambda source, dtype: source.to(dtype),
    "strided": lambda source, dtype: ct.stack([source, source], 1)[:, 1].to(dtype),
    "copy_": lambda source, dtype: ct.zeros(source.shape, dtype=dtype).copy_(source),
    "broadcast": lambda source, dtype: ct.zeros(source.shape, dtype=dtype).copy_(source[0]),
    "assignment": assigned,
}
REFUSALS = {
    "tensor of a list": lambda value, dtype: ct.tensor([0.0] * 66 + [value], dtype=dtype),
    "tensor of a float32 array": lambda value, dtype: ct.tensor(np.full(67, value, "f"), dtype=dtype),
    "batch of lists": lambda value, dtype: ct.batch([[1.0], [2.0, value]], dtype),
    "batch of arrays": lambda value, dtype: ct.batch([np.ones(3), np.full(67, value)], dtype),
    "pad_value": lambda value, dtype: ct.batch([[1], [2, 3]], dtype, pad_value=value),
    "full": lambda value, dtype: ct.full((3,), value, dtype=dtype),
    "fill_": lambda value, dtype: ct.zeros(3, dtype=dtype).fill_(value),
    "assignment of a number": lambda value, dtype: ct.zeros(3, dtype=dtype).__setitem__(0, value),
}


@pytest.mark.parametrize("source", ["float64", "float32", "bfloat16", "float16"])
@pytest.mark.parametrize("way", CASTS)
def test_a_cast_gives_exactly_these_integers(way, source):
    for value, results in RESULTS.items():
        for count in (1, 67):  # alone, and in whole vectors with a tail
            floats = ct.full((count,), value, dtype=ct.float64).to(getattr(ct, source))
            if floats[0].item() == value or math.isnan(value):
                got = [set(CASTS[way](floats, getattr(ct, name)).tolist()) for name in INTEGERS]
                assert got == [{result} for result in results], value


def test_a_float64_next_to_the_limits_of_int32():
    edges = ct.tensor([2**31 - 0.5, -(2**31) + 0.5, -(2**31) - 0.5, 2**31 + 1.0] * 17, dtype=ct.float64)
    assert edges.to(ct.int32).tolist() == [2**31 - 1, LOW_32 + 1, LOW_32, LOW_32] * 17
    assert edges.to(ct.uint8).tolist() == [255, 1, 0, 0] * 17


@pytest.mark.parametrize("name", INTEGERS)
@pytest.mark.parametrize("way", REFUSALS)
def test_packing_and_filling_refuse_what_does_not_fit(way, name):
    for value in (math.nan, math.inf, -math.inf, 2.0**100, -(2.0**100), 2.0 * (np.iinfo(name).max + 1)):
        with pytest.raises((OverflowError, ValueError), match=name):
            REFUSALS[way](value, getattr(ct, name))
    with pytest.raises((OverflowError, ValueError), match=name):
        REFUSALS[way](float(np.iinfo(name).max + 1), getattr(ct, name))
