"""The special loops of elementwise operations, against their general forms and NumPy."""

import operator

import numpy as np
import pytest
from numpy_model import same, thread_count

import ctensor as ct

INTEGERS = ["uint8", "int8", "int16", "int32", "int64"]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def integers(dtype, count=1101, seed=0):
    limits = np.iinfo(dtype)
    return np.random.default_rng(seed).integers(limits.min, limits.max, count, dtype, endpoint=True)


def same_floats(tensor, expected):
    assert tensor.dtype == expected.dtype
    got, wanted = tensor.float().numpy(), expected.float().numpy()
    np.testing.assert_array_equal(got, wanted)
    np.testing.assert_array_equal(np.signbit(got) | np.isnan(got), np.signbit(wanted) | np.isnan(wanted))


def all_short_floats(dtype, seed=0):
    bits = np.random.default_rng(seed).permutation(65536).astype(np.uint16).view(np.int16)
    return ct.from_numpy(np.concatenate([bits, bits[:5]])).view(dtype)


@pytest.mark.parametrize("dtype", [ct.float16, ct.bfloat16])
@pytest.mark.parametrize("name", ["neg", "abs", "relu", "square", "sqrt", "floor", "ceil", "trunc", "round"])
def test_functions_of_short_floats_round_the_float32_result(name, dtype):
    values, function = all_short_floats(dtype), getattr(ct, name)
    for part in (values, values[:3], values[::-3]):
        same_floats(function(part), function(part.float()).to(dtype))


@pytest.mark.parametrize("dtype", [ct.float16, ct.bfloat16])
@pytest.mark.parametrize("name", ["add", "sub", "mul", "div", "minimum", "maximum"])
def test_arithmetic_on_short_floats_rounds_the_float32_result(name, dtype):
    first, second, function = all_short_floats(dtype), all_short_floats(dtype, 1), getattr(ct, name)
    number = ct.tensor(-2.5, dtype=dtype)
    for a, b in [(first, second), (first[:7], second[:7]), (first, number), (number, first)]:
        same_floats(function(a, b), function(a.float(), b.float()).to(dtype))
    expected = function(first, second)
    same_floats(function(first, second, out=second), expected)


@pytest.mark.parametrize("compare", COMPARISONS)
def test_bools_compare_by_their_truth(compare):
    first, second = np.random.default_rng(0).choice(np.array([0, 0, 1, 2, 255], np.uint8), (2, 101))
    a, b = ct.from_numpy(first.view(bool)), ct.from_numpy(second.view(bool))
    same(compare(a, b), compare(first != 0, second != 0))
    for number in (False, True):
        same(compare(a, number), compare(first != 0, number))


@pytest.mark.parametrize("dtype", ["int64", "uint64", "float64"])
@pytest.mark.parametrize("compare", COMPARISONS)
def test_wide_comparisons_keep_the_order_of_the_elements(compare, dtype):
    choices = np.array([0, 1, 2, -1, 1 << 40]).astype(dtype)
    if dtype == "float64":
        choices[0] = np.nan
    first, second = np.random.default_rng(0).choice(choices, (2, 1101))
    same(compare(ct.from_numpy(first), ct.from_numpy(second)), compare(first, second))
    same(compare(ct.from_numpy(first), 1), compare(first, 1))


@pytest.mark.parametrize("dtype", [*INTEGERS, "uint16", "uint32", "uint64"])
def test_logic_sees_every_bit_of_an_integer(dtype):
    generator = np.random.default_rng(0)
    bits = generator.integers(0, 8 * np.dtype(dtype).itemsize, (2, 301)).astype(dtype)
    first, second = generator.integers(0, 2, (2, 301)).astype(dtype) << bits
    for name in ("logical_and", "logical_or", "logical_xor"):
        for other in (second, second.astype(np.float32)):
            expected = getattr(np, name)(first, other)
            same(getattr(ct, name)(ct.from_numpy(first), ct.from_numpy(other)), expected)
            same(getattr(ct.tensor(first), name + "_")(ct.from_numpy(other)), expected.astype(dtype))
    same(ct.logical_not(ct.from_numpy(first)), first == 0)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_shifts_by_every_number(dtype):
    values = integers(dtype, 101)
    for by in range(8 * values.itemsize + 2):
        same(ct.from_numpy(values) << by, values << by)
        same(ct.from_numpy(values) >> by, values >> by)


@pytest.mark.parametrize("dtype", ["uint8", "int8"])
def test_every_byte_divided_by_every_number(dtype):
    values = np.arange(256).astype(dtype)
    for divisor in range(1, np.iinfo(dtype).max + 1):
        same(ct.from_numpy(values) // divisor, values // divisor)
        same(ct.from_numpy(values) % divisor, values % divisor)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_powers_of_any_exponent_may_replace_the_exponents(dtype):
    bases, exponents = integers(dtype), integers(dtype, seed=1)
    bases[::3] %= 3
    bases[::6] -= 1
    expected = [
        pow(base, exponent, 1 << 64) if exponent >= 0 else (abs(base) == 1) * base ** (exponent & 1) % 2**64
        for base, exponent in zip(bases.tolist(), exponents.tolist(), strict=True)
    ]
    target = ct.tensor(exponents)
    same(ct.pow(ct.from_numpy(bases), target, out=target), np.array(expected, np.uint64).astype(dtype))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("large", [2**51 - 1, -(2**51), 2**51, -(2**51) - 1, 2**62 + 2**38 + 1, -(2**63)])
def test_int64_is_rounded_once_on_both_sides_of_the_vector_limit(large, dtype):
    values = integers("int64") >> np.arange(1101) % 50 + 13
    values[700] = large
    for source in (values, values.view("uint64")):
        # One at a time, since NumPy's own vector loop may round twice.
        expected = np.array([value.astype(dtype) for value in source])
        same(ct.from_numpy(source).to(getattr(ct, dtype)), expected)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("shape", [(5, 7), (3000, 3), (500, 700)])
def test_one_difference_is_found_wherever_it_lies(shape, threads):
    array = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
    tensor = ct.from_numpy(array)
    with thread_count(threads):
        for other in (array.copy(), np.asfortranarray(array), array.repeat(2, 1)[:, ::2], array.astype(int)):
            assert ct.equal(tensor, ct.from_numpy(other)) and ct.equal(ct.from_numpy(other), tensor)
            for position in (0, 511, 512, 8704, array.size // 2, array.size - 1):
                other.flat[position % array.size] *= -1
                other.flat[position % array.size] -= 9
                changed = ct.from_numpy(other)
                assert not ct.equal(tensor, changed) and not ct.equal(changed, tensor)
                assert not ct.allclose(changed.float(), tensor)
                other[...] = array


def test_whole_tensor_comparisons_hold_no_result():
    zeros, ones = ct.zeros(1).expand(1 << 20, 1 << 20), ct.ones(1).expand(1 << 20, 1 << 20)
    assert not ct.equal(zeros, ones) and not ct.allclose(zeros, ones[0])


def test_a_refused_pair_of_outs_is_not_resized():
    values, indices = ct.empty(0), ct.zeros(5, dtype=ct.int64)
    with pytest.raises(ValueError, match="but out has shape"):
        ct.sort(ct.ones(3), out=(values, indices))
    assert values.shape == (0,)


@pytest.mark.parametrize("divisor", [2, 3, 7, 1000, 2**30, 2**30 + 1, 2**31 - 1, 2**31, 2**31 + 1, 2**40])
def test_int64_division_on_both_sides_of_the_vector_limit(divisor):
    values = integers("int32").astype(np.int64)
    values[:500] = np.clip(values[:500] // divisor * divisor - np.arange(500) % 2, -(2**31), 2**31 - 1)
    values[500:502], values[900:902] = (2**31 - 1, -(2**31)), (2**31, -(2**31) - 1)
    same(ct.from_numpy(values) // divisor, values // divisor)
    same(ct.from_numpy(values) % divisor, values % divisor)
    same(ct.from_numpy(values).fmod(divisor), np.fmod(values, divisor))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int64", "float16", "float32", "float64"])
@pytest.mark.parametrize("name", ["add", "sub", "mul", "div", "pow", "minimum", "maximum", "lt", "eq"])
def test_a_column_broadcasts_as_its_copies_would(name, dtype):
    generator, function = np.random.default_rng(0), getattr(ct, name)
    column = ct.from_numpy(generator.integers(-3, 9, (40, 1)).astype(dtype))
    for width in (3, 8, 9, 33, 63, 64, 130, 515):
        rows = ct.from_numpy(generator.integers(-3, 9, (40, width)).astype(dtype))
        copies = ct.from_numpy(column.numpy().repeat(width, 1))
        same(function(rows, column), function(rows, copies).numpy())
        same(function(column, rows), function(copies, rows).numpy())


@pytest.mark.parametrize("exponent", [-256, -7, -4, 0, 1, 4, 5, 33, 256, 257])
def test_whole_powers_of_float32_round_the_float64_result(exponent):
    specials = [0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 1e-45, -3e38]
    bases = np.append(np.random.default_rng(0).uniform(-1.5, 1.5, 1101), specials).astype(np.float32)
    with np.errstate(all="ignore"):
        expected = (bases.astype(np.float64) ** exponent).astype(np.float32)
    general = ct.from_numpy(bases) ** ct.full(bases.shape, float(exponent))
    np.testing.assert_allclose(general, expected, rtol=2e-7, atol=2e-45)
    if abs(exponent) <= 256:
        same_floats(ct.tensor(bases).pow_(exponent), ct.from_numpy(expected))
    else:
        same_floats(ct.from_numpy(bases) ** exponent, general)


def test_inputs_that_start_at_one_address_are_told_apart():
    array = integers("int16", 180_000).reshape(300, 600)
    stepped = array[:100, :400:2]
    for other in (stepped, array[:100, ::3], array[::3, :400:2], array.view(np.int8)[:100, :800:4]):
        same(ct.from_numpy(stepped) * ct.from_numpy(other), stepped * other)
