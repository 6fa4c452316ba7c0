"""The operations that are composed in Python, on what PyTorch's own samples leave out."""

import math

import pytest
import torch
from operator_samples import to_ctensor
from torch.testing._internal.common_methods_invocations import op_db

import ctensor as ct

DTYPES = [torch.uint8, torch.int32, torch.float16, torch.bfloat16, torch.float32, torch.float64]
CALLS = {
    "norm": lambda _, x: x.norm(),
    "norm, kept": lambda _, x: x.norm(math.inf, None, True),
    "median": lambda _, x: x.median(),
    "median along": lambda _, x: tuple(x.median(-1)),
    "quantile, lower": lambda _, x: x.quantile(0.7, -1, interpolation="lower"),
    "quantile, higher": lambda _, x: x.quantile(0.1, -1, interpolation="higher"),
    "quantile, nearest": lambda _, x: x.quantile(0.25, None, True, interpolation="nearest"),
    "nansum": lambda _, x: x.nansum(0),
    "nanmean": lambda _, x: x.nanmean(-1, True),
    "cumprod": lambda m, x: x.cumprod(0, dtype=m.float64),
    "cumprod_": lambda _, x: x.clone().cumprod_(0),
    "diff": lambda _, x: x.diff(2, 0, x, x),
    "unique": lambda _, x: x.nan_to_num().unique(return_inverse=True, return_counts=True),
    "isin": lambda m, x: (m.isin(x, 3), m.isin(3, x), m.isin(x, x.flatten()[:2], invert=True)),
    "bucketize": lambda m, x: m.bucketize(x, m.tensor([1.5, 3, 3, 7]), right=True),
    "einsum": lambda m, x: m.einsum("...->", x),
    "scatter_reduce": lambda m, x: x.scatter_reduce(0, m.zeros_like(x, dtype=m.int64), x, "amin"),
    "cosine_similarity": lambda m, x: m.nn.functional.cosine_similarity(x, x + 1, 0),
}


def assert_same(got, want):
    got = tuple(map(torch.from_dlpack, got)) if isinstance(got, tuple) else torch.from_dlpack(got)
    torch.testing.assert_close(got, want, equal_nan=True, rtol=0.02, atol=1e-5)


def inputs():
    torch.manual_seed(0)
    for dtype in DTYPES:
        for shape in [(), (1,), (11,), (3, 11), (0, 2), (2, 0)]:
            x = torch.randint(1, 9, shape).to(dtype)
            yield from (x, x.t())
            if dtype.is_floating_point:
                yield x.masked_fill(x == 4, math.nan)


@pytest.mark.parametrize("name", CALLS)
def test_small_empty_and_nan_inputs(name):
    compared = 0
    for x in inputs():
        try:
            want = CALLS[name](torch, x)
        except (RuntimeError, IndexError, TypeError):
            continue
        if name == "median" and x.numel() == 0 and not x.is_floating_point():
            continue  # PyTorch casts NaN to an integer
        assert_same(CALLS[name](ct, ct.from_dlpack(x)), want)
        compared += 1
    assert compared >= 10


@pytest.mark.parametrize("dtype", [torch.int32, torch.float32], ids=str)
def test_einsum_samples(dtype):
    """They give the operands before the equation, so as plain samples they are only refused."""
    (op,) = (op for op in op_db if op.name == "einsum")
    for sample in op.sample_inputs("cpu", dtype):
        (equation,) = sample.args
        assert_same(ct.einsum(equation, to_ctensor(sample.input)), torch.einsum(equation, sample.input))
