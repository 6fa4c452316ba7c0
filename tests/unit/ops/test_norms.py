"""`norm`, `cdist`, `cosine_similarity` and `einsum`, against NumPy."""

import math

import numpy as np
import pytest

import ctensor as ct
from ctensor.nn.functional import cosine_similarity

POWERS = [0, 0.5, 1, 2, 3, math.inf]


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def assert_close(got, want):
    assert (got.dtype, got.shape) == (ct.float64, want.shape)
    np.testing.assert_allclose(got.numpy(), want, atol=1e-7)


@pytest.mark.parametrize("p", [*POWERS, -1, -math.inf])
def test_vector_norms(p):
    x = normal(3, 4, 70)
    assert_close(ct.tensor(x).norm(p), np.linalg.norm(x.ravel(), p))
    for dim in (0, -1):
        assert_close(ct.norm(ct.tensor(x), p, dim, True), np.linalg.norm(x, p, dim, keepdims=True))
    assert_close(ct.tensor(x).norm(p, (1, 2)), np.linalg.norm(x.reshape(3, -1), p, 1))


def test_norm_options():
    x, out = normal(3, 4, 5), ct.empty(0, dtype=ct.float64)
    assert ct.norm(ct.tensor(x), "nuc", (0, 2), out=out) is out
    assert_close(out, np.linalg.norm(x, "nuc", (0, 2)))
    assert ct.tensor([3, 4]).norm(dtype=ct.float64).item() == ct.tensor(-5.0).norm().item() == 5
    assert ct.tensor([300, 400], ct.float16).norm().item() == 500


@pytest.mark.parametrize("p", POWERS)
@pytest.mark.parametrize("rows", [0, 4, 300])
def test_cdist(rows, p):
    x, y = normal(2, 1, rows, 9), normal(3, 40, 9)
    want = np.linalg.norm(x[..., None, :] - y[:, None], p, -1)
    assert_close(ct.cdist(ct.tensor(x), ct.tensor(y), p), want)


@pytest.mark.parametrize("length", [2, 40])
def test_cdist_keeps_its_digits_far_from_the_origin(length):
    x = (normal(40, length) + 10_000).astype(np.float32)
    want = np.linalg.norm(x[:, None] - x, axis=-1)
    np.testing.assert_allclose(ct.cdist(ct.tensor(x), ct.tensor(x)).numpy(), want, atol=1e-2)


@pytest.mark.parametrize("length", [2, 40])
def test_a_bad_row_spoils_only_its_own_distances(length):
    x, y = normal(30, length), normal(31, length)
    y[3], y[4] = math.nan, 1e20
    want = np.linalg.norm(x[:, None] - y, axis=-1)
    assert_close(ct.cdist(ct.tensor(x), ct.tensor(y)), want)


def test_cosine_similarity():
    for x, y in (normal(4, 1, 6), normal(5, 6)), (normal(4, 1), normal(6)):
        a, b = np.broadcast_arrays(x, y)
        want = (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)
        assert_close(cosine_similarity(ct.tensor(x), ct.tensor(y), -1), want)
    assert cosine_similarity(ct.zeros(1, 3), ct.ones(1, 3)).tolist() == [0]


@pytest.mark.parametrize(
    ("equation", "spelled_out", "shapes"),
    [
        ("ij, jk", "ij,jk->ik", [(2, 3), (3, 4)]),
        ("ba", "ba->ab", [(2, 3)]),
        ("aB", "aB->Ba", [(2, 3)]),
        ("ii", "ii->", [(3, 3)]),
        ("ii->i", "ii->i", [(3, 3)]),
        ("...ij,...jk", "abij,bjk->abik", [(2, 1, 3, 4), (5, 4, 2)]),
        ("...i,...j->ij", "ai,aj->ij", [(2, 3), (2, 4)]),
        ("ij,jk,kl->il", "ij,jk,kl->il", [(2, 3), (1, 4), (4, 5)]),
        ("ij,jk->ik", "ij,jk->ik", [(2, 0), (0, 4)]),
        (",i", ",i->i", [(), (3,)]),
    ],
)
def test_einsum(equation, spelled_out, shapes):
    arrays = [normal(*shape) for shape in shapes]
    tensors = [ct.tensor(array) for array in arrays]
    assert_close(ct.einsum(equation, *tensors), np.einsum(spelled_out, *arrays))
    assert_close(ct.einsum(equation, tensors), np.einsum(spelled_out, *arrays))


def test_einsum_dtypes():
    assert ct.einsum("i->", ct.full((3,), 200, dtype=ct.uint8)).item() == 600
    ones = ct.ones(1000, dtype=ct.bfloat16)
    assert (ct.einsum("i,i", ones, ones).item(), ct.einsum("i,i", ones, ones).dtype) == (1000, ct.bfloat16)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: x.long().norm(), TypeError, "input is int64"),
        (lambda x: x.norm("max"), ValueError, "p must be"),
        (lambda x: x.norm(dim=2), IndexError, "2"),
        (lambda x: x[0].norm("nuc"), ct.ShapeError, "two different axes"),
        (lambda x: (x / 0).norm("nuc"), ValueError, "finite"),
        (lambda x: ct.cdist(x, x.T), ct.ShapeError, "rows of one length"),
        (lambda x: ct.cdist(x, x, -1), ValueError, "p must be 0 or more"),
        (lambda x: ct.cdist(x, x, 2, "fast"), ValueError, "compute_mode must be"),
        (lambda x: cosine_similarity(x.int(), x.int()), TypeError, "floating-point"),
        (lambda x: ct.einsum("i+j", x), ValueError, "must be letters"),
        (lambda x: ct.einsum("ij,jk", x), ValueError, "names 2 operands"),
        (lambda x: ct.einsum("ij->k", x), ValueError, '"k" must be in an operand'),
        (lambda x: ct.einsum("i", x), ct.ShapeError, "does not fit operand 0"),
        (lambda x: ct.einsum("ij,jk", x, x), ct.ShapeError, "axis 0 of operand 1"),
        (lambda x: ct.einsum("ii", x[:1]), ct.ShapeError, "axis 1 of operand 0"),
        (lambda x: ct.einsum("ij", [[1]]), TypeError, "must be a tensor"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call(ct.ones(2, 3))


@pytest.mark.parametrize("p", [1, 2, 3, math.inf])
@pytest.mark.parametrize(
    ("rows", "columns", "length"), [(70, 1, 5), (3, 1100, 40), (30, 33, 0), (40, 30, 90)]
)
def test_cdist_of_any_proportions(rows, columns, length, p):
    x, y = normal(rows, 2 * length)[:, ::2], normal(length, columns).T
    want = np.linalg.norm(x[:, None] - y, p, -1) if length else np.zeros((rows, columns))
    assert_close(ct.cdist(ct.from_numpy(x), ct.from_numpy(y), p), want)


def test_einsum_against_numpy_on_drawn_equations():
    draws = np.random.default_rng(0)
    for _ in range(200):
        sizes = dict(zip("abcde", draws.integers(1, 4, 5), strict=True))
        terms = ["".join(draws.choice([*sizes], draws.integers(4))) for _ in range(draws.integers(1, 5))]
        used = sorted(set("".join(terms)))
        equation = ",".join(terms) + "->" + "".join(draws.permutation(used)[: draws.integers(len(used) + 1)])
        arrays = [
            np.asarray(np.flip(draws.integers(-3, 4, [sizes[each] for each in term]))) for term in terms
        ]
        got = ct.einsum(equation, *map(ct.from_numpy, arrays)).numpy()
        np.testing.assert_array_equal(got, np.einsum(equation, *arrays), equation, strict=True)
        assert not any(np.shares_memory(got, array) for array in arrays)
