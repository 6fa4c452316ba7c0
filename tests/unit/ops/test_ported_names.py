"""Names that code from PyTorch uses. PyTorch's own samples of them run in `make conformance`."""

import math
import re

import numpy as np
import pytest

import ctensor as ct
from ctensor.nn import functional

pytestmark = pytest.mark.once

MATRIX = np.array([[1.0, -2.0, 3.0], [-4.0, 5.0, 0.5]])


def test_constants():
    assert (ct.inf, ct.pi) == (math.inf, math.pi) and math.isnan(ct.nan)


def test_unravel_index():
    positions = np.array([[0, 7], [23, 14]], np.int32)
    got = ct.unravel_index(ct.tensor(positions), (2, 3, 4))
    assert [each.tolist() for each in got] == np.array(np.unravel_index(positions, (2, 3, 4))).tolist()


@pytest.mark.parametrize("ord", [None, "fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf])
def test_norms_of_matrices(ord):
    stack = np.stack([MATRIX, MATRIX**2], 1)
    for axes in (0, 2), (2, 0):
        got = ct.linalg.norm(ct.tensor(stack), ord, axes, keepdim=True)
        np.testing.assert_allclose(got.numpy(), np.linalg.norm(stack, ord, axes, True), strict=True)


@pytest.mark.parametrize("ord", [0, 1, 2, 3.5, -1, math.inf])
def test_norms_of_vectors(ord):
    matrix = ct.tensor(MATRIX)
    np.testing.assert_allclose(ct.linalg.norm(matrix, ord, 1).numpy(), np.linalg.norm(MATRIX, ord, 1))
    assert ct.linalg.vector_norm(matrix, ord).item() == pytest.approx(np.linalg.norm(MATRIX.ravel(), ord))


def test_cross_entropy():
    logits, chances = ct.tensor(np.log([[1, 3], [1, 1], [1, 9]])) + 1000, np.array([0.75, 1, 0.1])
    labels = ct.tensor([1, -100, 0], ct.int32)
    losses = functional.cross_entropy(logits, labels, reduction="none")
    np.testing.assert_allclose(losses.numpy(), -np.log(chances))
    assert functional.cross_entropy(logits, labels).item() == pytest.approx(-np.log(chances).sum() / 2)


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda x: functional.cross_entropy(x, ct.tensor([0, 3])), IndexError, "target[1] is 3"),
        (lambda x: functional.cross_entropy(x, ct.tensor([0])), ct.ShapeError, "target of shape (2,)"),
        (lambda x: functional.cross_entropy(x, ct.zeros(2)), TypeError, "integers"),
        (lambda x: ct.unravel_index(x, (2, 3)), TypeError, "integers"),
        (lambda x: ct.unravel_index(x.long(), (2, 0)), ct.ShapeError, "no positions"),
        (lambda x: ct.linalg.norm(x, 3), ValueError, "ord for a matrix"),
        (lambda x: ct.linalg.norm(x[None], 2), ct.ShapeError, "vector_norm()"),
        (lambda _: ct.no_grad, AttributeError, "leave it out"),
        (lambda _: ct.LongTensor, AttributeError, "ctensor.tensor(data, ctensor.int64)"),
        (lambda _: ct.fft, AttributeError, "numpy.fft"),
        (lambda _: ct.linalg.svd, AttributeError, "torch.linalg.svd on t.to_torch()"),
        (lambda _: functional.conv2d, AttributeError, "torch.nn.functional.conv2d"),
        (lambda _: ct.nn.Linear, AttributeError, "torch.nn.Linear"),
    ],
)
def test_errors_name_the_cause_or_the_way(call, error, words):
    with pytest.raises(error, match=re.escape(words)):
        call(ct.tensor(MATRIX))
