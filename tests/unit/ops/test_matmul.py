"""Products of matrices and vectors, against NumPy."""

import itertools
import math

import numpy as np
import pytest
from numpy_model import layouts

import ctensor as ct

DTYPES = ["uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]
# Between them they reach BLAS and each loop, with and without a batch.
SHAPES = [
    ((3,), (3,)),
    ((70,), (70,)),
    ((40,), (40, 50)),
    ((50, 40), (40,)),
    ((2, 3), (3, 4)),
    ((30, 1), (1, 20)),
    ((9, 5), (5, 21)),
    ((19, 33), (33, 7)),
    ((0, 3), (3, 2)),
    ((2, 0), (0, 9)),
    ((0, 2, 3), (3, 4)),
    ((5, 3, 3), (5, 3, 3)),
    ((4, 1, 40), (4, 40, 1)),
    ((4, 1, 20), (20, 18)),
    ((2, 3, 9, 17), (17, 6)),
    ((9, 17), (3, 17, 6)),
    ((17,), (3, 17, 20)),
    ((2, 1, 9, 17), (3, 17, 6)),
    ((2, 3, 9, 17), (2, 1, 17, 6)),
]
LARGE_SHAPES = [((130, 300), (300, 170)), ((700, 9, 10), (700, 10, 11)), ((3, 40), (40, 9000))]

pytestmark = pytest.mark.filterwarnings("error")


def random(shape, dtype):
    """Small whole numbers for floats, whose sums are exact in any order."""
    limit = 4 if "float" in dtype else 2**62
    return np.random.default_rng(shape).integers(-limit, limit, shape).astype(dtype)


def check(a, b):
    np.testing.assert_array_equal((ct.from_numpy(a) @ ct.from_numpy(b)).numpy(), a @ b, strict=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_any_two_layouts_multiply(dtype):
    for left, right in SHAPES:
        for a, b in itertools.product(layouts(random(left, dtype)), layouts(random(right, dtype))):
            check(a, b)


@pytest.mark.parametrize("dtype", ["int8", "int64", "float32"])
@pytest.mark.parametrize(("left", "right"), LARGE_SHAPES)
def test_products_that_cross_panels_and_threads(left, right, dtype):
    check(random(left, dtype), random(right, dtype))


@pytest.mark.parametrize("dtype", [ct.float16, ct.bfloat16])
def test_short_floats_sum_as_float32(dtype):
    ones = ct.ones(4096, dtype=dtype)
    assert (ones.dot(ones).dtype, ones.dot(ones).item()) == (dtype, 4096)


@pytest.mark.parametrize("dtype", [ct.float16, ct.bfloat16])
@pytest.mark.parametrize("inner", [33, 4096, 9001])
def test_short_float_vectors_are_rounded_once(inner, dtype):
    matrix, vector = (ct.from_numpy(random(shape, "float32")) for shape in [(2, 30, inner), (inner,)])
    want = (matrix @ vector).to(dtype)
    assert (matrix.to(dtype) @ vector.to(dtype)).equal(want)
    assert (vector.to(dtype) @ matrix.to(dtype).mT).equal(want)


def test_overflow_gives_no_warning():
    huge = ct.full((40, 40), 1e30)
    assert (huge @ huge)[0, 0].item() == math.inf


def test_named_products():
    matrix, vector = ct.tensor([[1, 2], [3, 4]]), ct.tensor([1, 10])
    assert matrix.mm(matrix).tolist() == matrix[None].bmm(matrix[None])[0].tolist() == [[7, 10], [15, 22]]
    assert (matrix.mv(vector).tolist(), vector.dot(vector).item()) == ([21, 43], 101)
    assert vector.outer(ct.tensor([0.5, 2, 3])).tolist() == [[0.5, 2, 3], [5, 20, 30]]
    assert (vector.numpy() @ matrix).tolist() == (vector @ matrix.numpy()).tolist() == [31, 42]


@pytest.mark.parametrize("dtype", DTYPES)
def test_out_may_be_strided_empty_or_a_factor(dtype):
    array = random((20, 20), dtype)
    square = ct.tensor(array)
    for out in (ct.empty_like(square), ct.empty_like(square).T, square.new_empty(0), square):
        assert ct.matmul(square, square, out=out) is out
        np.testing.assert_array_equal(out.numpy(), array @ array, strict=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_addmm(dtype):
    array, row = random((20, 20), dtype), random((20,), dtype)
    square = ct.tensor(array)
    result = ct.addmm(ct.from_numpy(row), square, square, beta=2, alpha=3)
    np.testing.assert_array_equal(result.numpy(), 2 * row + 3 * (array @ array), strict=True)
    assert square.addmm_(square, square) is square
    np.testing.assert_array_equal(square.numpy(), array + array @ array, strict=True)


def test_addmm_ignores_its_input_if_beta_is_zero():
    assert ct.addmm(ct.tensor(math.nan), ct.ones(1, 2), ct.ones(2, 1), beta=0).tolist() == [[2]]


@pytest.mark.parametrize(
    ("multiply", "error", "message"),
    [
        (lambda t: t @ t, ct.ShapeError, r"\(2, 3\) and \(2, 3\): the inner sizes 3 and 2 differ"),
        (lambda t: t @ t[0, 0], ct.ShapeError, "second factor of rank 1 or more"),
        (lambda t: t[0].mm(t.T), ct.ShapeError, "first factor of rank 2"),
        (lambda t: t[None].bmm(t.T.expand(2, 3, 2)), ct.ShapeError, "batch sizes differ"),
        (lambda t: t.expand(4, 2, 3) @ t.T.expand(5, 3, 2), ct.ShapeError, "do not broadcast"),
        (lambda t: t @ t.T.double(), TypeError, "float32 and float64"),
        (lambda t: t.bool() @ t.T.bool(), TypeError, "does not take bool"),
        (lambda t: t @ 2, TypeError, "unsupported operand"),
        (lambda t: ct.mm(t, t.T, out=t), ct.ShapeError, "out has shape"),
        (lambda t: t[0, :2].addmm_(t, t.T), ct.ShapeError, "in place"),
        (lambda t: t.addmm_(t, t.T), ct.ShapeError, "does not broadcast"),
    ],
)
def test_a_refused_product_changes_nothing(multiply, error, message):
    tensor = ct.ones(2, 3)
    with pytest.raises(error, match=message):
        multiply(tensor)
    assert tensor.tolist() == [[1] * 3] * 2


@pytest.mark.parametrize("columns", [2, 16, 17, 47, 64, 65, 150])
@pytest.mark.parametrize(("rows", "inner"), [(2, 70), (7, 33), (12, 2), (50, 129)])
def test_bfloat16_products_of_any_size_and_layout(rows, inner, columns):
    draws = np.random.default_rng([rows, inner, columns])
    a, b = draws.integers(-1, 2, (2, 1, rows, inner + 1)), draws.integers(-1, 2, (3, inner, columns))
    left, right = ct.tensor(a).bfloat16(), ct.tensor(b).bfloat16()
    left[..., inner] = float("nan")  # which an odd last element must not be paired with
    want = (a[..., :inner] @ b).tolist()
    assert (left[..., :inner] @ right).tolist() == want
    assert (left[..., :inner].mT.contiguous().mT @ right.mT.contiguous().mT).tolist() == want
