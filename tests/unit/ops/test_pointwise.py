"""Comparisons and elementwise math, against NumPy."""

import inspect
import itertools
import math
import operator

import numpy as np
import pytest
from numpy_model import layouts, same, thread_count

import ctensor as ct
from ctensor._ops.elementwise import pointwise

INTEGERS = ["uint8", "int8", "int16", "int32", "int64"]
WIDE_UNSIGNED = ["uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
# The last ones cross tiles, chunks and threads.
SHAPES = [(), (0,), (3, 0), (1,), (37,), (70, 3), (19, 45), (3, 2, 4), (3, 2100)]
LARGE_SHAPES = [(200_003,), (301, 700), (60_000, 3)]
NAN, INF = math.nan, math.inf
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]

pytestmark = pytest.mark.filterwarnings("error")


def random(shape, dtype, seed=0):
    generator = np.random.default_rng([seed, *shape])
    if dtype in FLOATS:
        return np.array(generator.normal(size=shape) * 3, dtype)
    if dtype == "bool":
        return np.array(generator.random(shape) < 0.5)
    limits = np.iinfo(dtype)
    return np.array(generator.integers(limits.min, limits.max, shape, dtype, endpoint=True))


def edges(dtype):
    if dtype == "bool":
        return np.array([False, True])
    if dtype in FLOATS:
        limits = np.finfo(dtype)
        sizes = [0, limits.smallest_subnormal, limits.tiny, 0.1, 0.5, 1, 1.5, 2.5, 3, 7, 1e4, limits.max, INF]
        return np.array([*sizes, *(-size for size in sizes), -0.0, NAN], dtype)
    limits = np.iinfo(dtype)
    values = [
        limits.min,
        limits.min + 1,
        -100,
        -7,
        -2,
        -1,
        0,
        1,
        2,
        3,
        7,
        64,
        100,
        limits.max - 1,
        limits.max,
    ]
    return np.array([value for value in values if value >= limits.min], dtype)


def all_pairs(dtype):
    return [grid.ravel() for grid in np.meshgrid(edges(dtype), edges(dtype))]


def expect(function, *arrays):
    with np.errstate(all="ignore"):
        return np.asarray(function(*arrays))


def agree(own, reference, *arrays):
    arguments = [ct.from_numpy(array) if isinstance(array, np.ndarray) else array for array in arrays]
    same(own(*arguments), expect(reference, *arrays))


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_any_two_layouts_combine(dtype):
    for shape in SHAPES:
        for a, b in itertools.product(layouts(random(shape, dtype)), layouts(random(shape, dtype, 1))):
            agree(ct.sub, np.subtract, a, b)
            agree(ct.lt, np.less, a, b)


@pytest.mark.parametrize("shape", LARGE_SHAPES)
def test_results_do_not_depend_on_threads(shape):
    a = random(shape, "float32")
    a.flat[::1000] = 1e9
    for b in layouts(random(shape, "float16", 1)):
        with thread_count(1):
            alone = (ct.from_numpy(a) * ct.from_numpy(b)).sin()
        with thread_count(3):
            agree(ct.mul, np.multiply, a, b)
            same((ct.from_numpy(a) * ct.from_numpy(b)).sin(), alone.numpy())


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
@pytest.mark.parametrize(
    ("own", "reference"),
    [
        (ct.add, np.add),
        (ct.sub, np.subtract),
        (ct.mul, np.multiply),
        (ct.minimum, np.minimum),
        (ct.maximum, np.maximum),
        (ct.logical_and, np.logical_and),
        (ct.logical_or, np.logical_or),
        (ct.logical_xor, np.logical_xor),
    ],
)
def test_binary_operations_on_edge_values(own, reference, dtype):
    agree(own, reference, *all_pairs(dtype))
    for single in edges(dtype):
        agree(own, reference, edges(dtype), np.array(single))


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS, *WIDE_UNSIGNED, *FLOATS])
@pytest.mark.parametrize("compare", COMPARISONS)
def test_comparisons(compare, dtype):
    agree(compare, compare, *all_pairs(dtype))
    for number in edges(dtype).tolist():
        agree(compare, compare, edges(dtype), number)
        agree(compare, compare, number, edges(dtype))


@pytest.mark.parametrize("dtype", INTEGERS + WIDE_UNSIGNED)
@pytest.mark.parametrize("compare", COMPARISONS)
def test_comparing_with_an_integer_beyond_the_dtype(compare, dtype):
    values = edges(dtype)
    for number in (-(2**63), -129, -1, 256, 2**32, 2**63, 2**64 - 1):
        expected = [compare(value, number) for value in values.tolist()]
        assert compare(ct.from_numpy(values), number).tolist() == expected


@pytest.mark.parametrize("dtype", [ct.float16, ct.bfloat16, ct.float32])
def test_a_number_is_rounded_to_the_dtype_before_it_is_compared(dtype):
    assert (ct.tensor([0.1], dtype=dtype) == 0.1).item()


def test_any_nonzero_byte_is_true():
    odd = ct.from_numpy(np.array([2, 255, 0, 4], np.uint8).view(bool))
    plain = ct.tensor([True, True, False, True])
    assert ct.equal(odd, plain) and ct.equal(odd & plain, plain) and ct.equal(~odd, ~plain)
    assert (odd ^ plain).tolist() == (odd > plain).tolist() == [False] * 4


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS, *WIDE_UNSIGNED])
def test_bitwise_operations(dtype):
    for function in (operator.and_, operator.or_, operator.xor):
        agree(function, function, *all_pairs(dtype))
    agree(operator.invert, operator.invert, edges(dtype))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_shifts(dtype):
    for function in (operator.lshift, operator.rshift):
        agree(function, function, *all_pairs(dtype))
        agree(function, function, edges(dtype), 3)


def trunc_divide(a, b):
    return (a - np.fmod(a, b)) // b


DIVISIONS = [(ct.floor_divide, np.floor_divide), (ct.remainder, np.remainder), (ct.fmod, np.fmod)]


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize(
    ("own", "reference"), [*DIVISIONS, (lambda a, b: ct.div(a, b, rounding_mode="trunc"), trunc_divide)]
)
def test_integer_division(own, reference, dtype):
    dividends = np.concatenate([edges(dtype), random((600,), dtype)])
    divisors = np.concatenate([edges(dtype), random((40,), dtype, 1) >> np.arange(40, dtype=dtype) % 7])
    divisors = divisors[divisors != 0]
    agree(own, reference, dividends, divisors[:, None])
    for number in divisors.tolist():
        agree(own, reference, dividends, number)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("own", "reference"), [*DIVISIONS, (ct.div, np.divide)])
def test_float_division_is_exact(own, reference, dtype):
    agree(own, reference, *all_pairs(dtype))
    divisors = random((3000,), dtype, 1)
    multiples = divisors * np.rint(2.0 ** np.linspace(0, 60, 3000)).astype(dtype)
    for dividends in (random((3000,), dtype), multiples, np.nextafter(multiples, 0)):
        agree(own, reference, dividends, divisors)


@pytest.mark.parametrize("divisor", [0, False, ct.tensor(256), ct.tensor([1, 1, 0], dtype=ct.uint8)])
@pytest.mark.parametrize("name", ["floor_divide_", "remainder_", "fmod_"])
def test_integer_division_by_zero_changes_nothing(name, divisor):
    target = ct.tensor([7, 8, 9], dtype=ct.uint8)
    with pytest.raises(ZeroDivisionError):
        getattr(target, name)(divisor)
    assert target.tolist() == [7, 8, 9]


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integer_powers(dtype):
    bases = random((1100,), dtype)
    agree(ct.pow, np.power, bases, random((1100,), dtype, 1) & 63)
    for exponent in (0, 1, 2, 3, 4, 13, 127):
        agree(ct.pow, np.power, bases, exponent)


def test_negative_powers_of_integers():
    assert ct.pow(ct.tensor([1, -1, -1, 2, 0]), ct.tensor([-5, -5, -4, -1, -1])).tolist() == [1, -1, 1, 0, 0]
    with pytest.raises(ValueError, match="negative integer power"):
        ct.tensor([2]) ** -1


@pytest.mark.parametrize("exponent", [-2, -1, -0.5, 0, 0.5, 1, 2, 3, 1.7])
def test_float_powers(exponent):
    bases = random((100,), "float64")
    np.testing.assert_allclose(ct.from_numpy(bases) ** exponent, expect(np.power, bases, exponent), 1e-15)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("neg", np.negative),
        ("relu", lambda a: np.maximum(a, 0)),
        ("sign", lambda a: np.nan_to_num(np.sign(a))),
        *((name, getattr(np, name)) for name in ["abs", "square", "sqrt", "reciprocal", "nan_to_num"]),
        *((name, getattr(np, name)) for name in ["floor", "ceil", "trunc", "round"]),
        *((name, getattr(np, name)) for name in ["isnan", "isinf", "isfinite", "logical_not"]),
    ],
)
def test_exact_functions_of_floats(name, reference, dtype):
    agree(getattr(ct, name), reference, np.concatenate([edges(dtype), random((300,), dtype)]))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_functions_of_integers(dtype):
    for name in ["abs", "sign", "square", "isnan", "isinf", "isfinite"]:
        agree(getattr(ct, name), getattr(np, name), edges(dtype))
    for name in ["floor", "ceil", "trunc", "round", "nan_to_num"]:
        agree(getattr(ct, name), np.copy, edges(dtype))
    agree(ct.sqrt, lambda a: np.sqrt(a.astype("float32")), edges(dtype))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", ["exp", "log", "log1p", "sin", "cos", "tanh", "sigmoid"])
def test_transcendental_functions_are_within_three_ulps(name, dtype):
    bits = random((20_000,), dtype.replace("float", "uint")).view(dtype)
    near_zeros_of_sine = np.arange(0, 600_000, 61) * (np.pi / 2)
    ranges = [np.linspace(-limit, limit, 10_001) for limit in (1, 20, 110, 750, 2e6)]
    values = np.concatenate([edges(dtype), bits, near_zeros_of_sine, *ranges], dtype=dtype)
    reference = (lambda a: 1 / (1 + np.exp(-a))) if name == "sigmoid" else getattr(np, name)
    expected = expect(lambda a: reference(a.astype(np.longdouble)).astype(dtype), values)
    got = getattr(ct, name)(ct.from_numpy(values)).numpy()
    ordinary = np.isfinite(expected) & (expected != 0)
    np.testing.assert_array_equal(got[~ordinary], expected[~ordinary])
    values, got, expected = values[ordinary], got[ordinary], expected[ordinary]
    allowed = 3 * np.abs(expect(np.spacing, expected)) + (np.finfo(dtype).tiny if name == "sigmoid" else 0)
    assert not values[np.abs(got - expected) > allowed].tolist()


@pytest.mark.parametrize("dtype", [ct.float32, ct.float64])
def test_familiar_values_are_exact(dtype):
    zero = ct.tensor(-0.0, dtype=dtype)
    assert [zero.exp().item(), zero.cos().item(), zero.sigmoid().item()] == [1, 1, 0.5]
    assert [str(each.item()) for each in (zero.sin(), zero.tanh(), zero.log1p())] == ["-0.0"] * 3
    assert zero.exp().log().item() == 0


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_clamp(dtype):
    values = edges(dtype)
    agree(ct.clamp, np.clip, values, values[:, None], values[:, None, None])
    for low, high in [
        (1, 7),
        (7, 1),
        (None, 3),
        (3, None),
        *([(NAN, 1), (1, NAN)] if dtype in FLOATS else []),
    ]:
        agree(ct.clamp, np.clip, values, low, high)


def test_lerp_meets_both_ends():
    start, end = ct.tensor([0.1, 1e8]), ct.tensor([1e8, 0.1])
    assert ct.equal(start.lerp(end, 0), start) and ct.equal(start.lerp(end, 1), end)
    assert ct.lerp(ct.zeros(2), ct.full((2,), 8.0), ct.tensor([0.25, 1.5])).tolist() == [2, 12]


def test_options():
    values = ct.tensor([1250.0, 0.125], dtype=ct.float64)
    assert values.round(decimals=2).tolist() == [1250, 0.12]
    assert values.round(decimals=-2).tolist() == [1200, 0]
    assert ct.tensor([NAN, INF, -INF]).nan_to_num(1, 2, 3).tolist() == [1, 2, 3]
    assert ct.add(ct.tensor([1, 2]), ct.tensor([10, 20]), alpha=3).tolist() == [31, 62]
    assert ct.sub(values, 1, alpha=0.125).tolist() == [1249.875, 0]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("equal_nan", [False, True])
def test_isclose(equal_nan, dtype):
    agree(ct.isclose, np.isclose, *all_pairs(dtype), 0.5, 0.2, equal_nan)


def test_whole_tensor_comparisons():
    big = ct.tensor([2**62, -(2**63)])
    assert ct.allclose(big, big + 1) and not ct.allclose(big, big + 1, rtol=0)
    assert ct.equal(big, big.double()) and not ct.equal(big, big[None]) and ct.equal(big[:0], big[:0])
    assert not ct.equal(ct.tensor([1, NAN]), ct.tensor([1, NAN]))
    assert 2**62 in big and 5 not in big


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (ct.ones(1, dtype=ct.uint8), 300, ct.uint8),
        (ct.ones(1, dtype=ct.uint8), ct.ones(1, dtype=ct.int8), ct.int16),
        (ct.ones(1, dtype=ct.int16), ct.tensor(1), ct.int16),
        (ct.ones(1, dtype=ct.int64), 1.5, ct.float32),
        (ct.ones(1, dtype=ct.int64), ct.tensor(1, dtype=ct.float64), ct.float64),
        (ct.ones(1, dtype=ct.float16), ct.tensor(1, dtype=ct.float64), ct.float16),
        (ct.ones(1, dtype=ct.float16), ct.ones(1, dtype=ct.bfloat16), ct.float32),
        (ct.ones(1, dtype=ct.bool), 1, ct.int64),
        (ct.ones(1, dtype=ct.bool), True, ct.bool),
        (ct.ones(1, dtype=ct.uint16), 0.5, ct.float32),
    ],
)
def test_promotion(first, second, expected):
    assert ct.result_type(first, second) == (first * second).dtype == (second * first).dtype == expected


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "floordiv", "mod", "pow", "lshift", "rshift", "and", "or", "xor", "truediv"]
)
def test_operators_are_direct_reflected_and_in_place(name):
    function, in_place = getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")
    a, b = (np.array(values, float if name == "truediv" else int) for values in ([9, 4], [2, 3]))
    for left, right in [(a, b), (a, 3), (3, b)]:
        agree(function, function, left, right)
    same(function(a, ct.from_numpy(b)), function(a, b))
    target = ct.tensor(a)
    assert in_place(target, b) is target
    same(target, function(a, b))


def test_operators_leave_strangers_to_their_own_type():
    class Stranger:
        def __radd__(self, other):
            return "mine"

    tensor = ct.ones(2)
    assert tensor + Stranger() == "mine"
    assert operator.eq(tensor, None) is False and operator.ne(tensor, "text") is True
    assert {tensor: 1}[tensor] == 1
    with pytest.raises(TypeError, match="unsupported operand"):
        tensor -= "text"


def takes_one_tensor(function):
    return sum(each.default is each.empty for each in inspect.signature(function).parameters.values()) == 1


ON_FLOATS = [name for name in dir(pointwise) if not name.startswith(("_", "bitwise", "logical"))]
UNARY = [name[:-1] for name in ON_FLOATS if name.endswith("_") and takes_one_tensor(getattr(pointwise, name))]


@pytest.mark.parametrize("name", [*UNARY, "nan_to_num", "round", "square"])
def test_in_place_forms_equal_the_functions(name):
    target = ct.from_numpy(random((5, 40), "float32")).T
    expected = getattr(ct, name)(target)
    assert getattr(target, f"{name}_")() is target
    same(target, expected.numpy())


def test_out_is_cast_strided_or_resized():
    a, grid, empty = ct.tensor([1, 2]), ct.zeros(2, 2), ct.empty(0)
    ct.add(a, 10, out=grid[:, 1])
    assert grid.tolist() == [[0, 11], [0, 12]]
    assert ct.gt(a, 1, out=empty) is empty and empty.tolist() == [0, 1]


def test_overlap_reads_first():
    line, square = ct.arange(5000), ct.arange(9).reshape(3, 3)
    line[1:] += line[:-1]
    assert line.tolist() == [0, *range(1, 9998, 2)]
    square += square.T
    square -= square[1]
    square *= square[0, 0]
    assert square.tolist() == [[16] * 3, [0] * 3, [-16] * 3]


@pytest.mark.parametrize(
    ("write", "error", "message"),
    [
        (lambda t: t.add_(0.5), TypeError, "float32 result cannot be written to a uint8"),
        (lambda t: t.div_(2), TypeError, "cannot be written"),
        (lambda t: t.exp_(), TypeError, "cannot be written"),
        (lambda t: t.add_(t[:, None]), ct.ShapeError, "in place"),
        (lambda t: t.add_(t[:2]), ct.ShapeError, "do not broadcast"),
        (lambda t: t.expand(2, 3).add_(1), ct.ShapeError, "expanded view"),
        (lambda t: ct.neg(t[:2], out=t), ct.ShapeError, "out has shape"),
        (lambda t: ct.neg(t, out=[]), TypeError, "out must be a tensor"),
        (lambda t: t.add_([1, 2, 3]), TypeError, "other must be a tensor or a number, not list"),
        (lambda t: t.add_(2**64), OverflowError, "overflows 64 bits"),
        (lambda t: t.add_(t, alpha=0.5), TypeError, "alpha"),
        (lambda t: t.sub_(t > 1), TypeError, "sub does not take bool"),
        (lambda t: t.remainder_(256), OverflowError, "256 does not fit uint8"),
        (lambda t: t.clamp_(min=-1), OverflowError, "-1 does not fit uint8"),
        (lambda t: t.clamp_(), ValueError, "min, max or both"),
        (lambda t: t.div_(2, rounding_mode="up"), ValueError, "rounding_mode"),
        (lambda t: t.bitwise_and_(1.0), TypeError, "bitwise_and does not take float32"),
        (lambda t: t.lerp_(t, 1), TypeError, "lerp does not take uint8"),
        (lambda t: t.add_(t.to(ct.uint16)), TypeError, "add does not take uint16"),
        (lambda t: t.isclose(t, rtol=-1), ValueError, "at least 0"),
    ],
)
def test_a_refused_operation_changes_nothing(write, error, message):
    target = ct.tensor([1, 2, 3], dtype=ct.uint8)
    with pytest.raises(error, match=message):
        write(target)
    assert target.tolist() == [1, 2, 3]


def test_read_only_memory_is_refused():
    with pytest.raises(ValueError, match="read-only"):
        ct.frombuffer(b"abc", dtype=ct.uint8).add_(1)


@pytest.mark.parametrize("p", [0, 1, 2, 3, INF, -INF])
@pytest.mark.parametrize("dim", [0, 1, -1])
def test_normalize(dim, p):
    for array in layouts(random((7, 100), "float64")):
        expected = array / np.linalg.norm(array, p, dim, keepdims=True)
        np.testing.assert_allclose(ct.nn.functional.normalize(ct.from_numpy(array), p, dim), expected, 1e-13)


def test_normalize_takes_zeros_and_large_halves():
    result = ct.nn.functional.normalize(ct.tensor([[0, 0], [0, 60000]], dtype=ct.float16))
    assert (result.dtype, result.tolist()) == (ct.float16, [[0, 0], [0, 1]])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("own", "reference"), [(ct.log2, np.log2), (ct.log10, np.log10), (ct.erf, np.vectorize(math.erf))]
)
def test_other_logarithms_and_erf(own, reference, dtype):
    values = np.concatenate([edges(dtype), np.linspace(-6, 6, 5001), np.geomspace(1e-30, 1e30, 999)]).astype(
        dtype
    )
    expected = expect(reference, values.astype(np.float64))
    limits = np.finfo(dtype)
    got = own(ct.from_numpy(values)).numpy()
    np.testing.assert_allclose(got, expected, rtol=3 * limits.eps, atol=limits.smallest_subnormal)


@pytest.mark.parametrize("dtype", [ct.int64, ct.float32, ct.float64])
def test_logarithms_of_powers_of_their_base_are_whole(dtype):
    assert ct.tensor([2**n for n in range(62)], dtype).log2().tolist() == list(range(62))
    assert ct.tensor([10**n for n in range(18)], dtype).log10().tolist() == list(range(18))


def test_clamp_on_one_side():
    values = ct.tensor([-2, 0, 5])
    assert values.clamp_min(0).tolist() == [0, 0, 5] and ct.clamp_max(values, 0.5).tolist() == [-2, 0, 0.5]
    assert values.clamp_max_(ct.tensor([-3, 1, 1])).clip_(-2, 0).tolist() == [-2, 0, 0]


def test_powers_of_float32_are_those_of_the_c_library():
    special = [0, 1, 0.5, 2, 3, 2.5, 1e-45, 1e-30, 1e30, 300, 301, math.inf, math.nan]
    values = np.concatenate([special, np.negative(special), np.geomspace(1e-3, 40, 99)]).astype(np.float32)
    with np.errstate(all="ignore"):
        want = np.float_power.outer(values, values).astype(np.float32)
    x = ct.from_numpy(values)
    got = (x[:, None] ** x).numpy()
    np.testing.assert_allclose(got, want, rtol=1.2e-7, atol=2e-45)
    np.testing.assert_array_equal(np.signbit(got) & (want == want), np.signbit(want) & (want == want))
    np.testing.assert_array_equal(x.clone().pow_(x).numpy(), got.diagonal())


def test_a_column_may_come_first_or_last():
    column, rows = ct.arange(3.0)[:, None], ct.arange(900.0).view(3, 300)
    np.testing.assert_array_equal((column * rows).numpy(), column.numpy() * rows.numpy())
    np.testing.assert_array_equal((column + rows[0]).numpy(), column.numpy() + rows[0].numpy())
