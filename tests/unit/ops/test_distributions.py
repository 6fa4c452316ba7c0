"""Random numbers with parameters."""

import math

import pytest

import ctensor as ct

FLOATS = [ct.float16, ct.bfloat16, ct.float32, ct.float64]
COUNT = 40_000


def seeded():
    return ct.Generator().manual_seed(3)


def moments(values):
    return pytest.approx((values.double().mean().item(), values.double().std().item()), abs=0.04)


@pytest.mark.parametrize("dtype", FLOATS)
def test_normal_in_each_form(dtype):
    target = ct.empty(COUNT, 2, dtype=dtype)[:, 0]
    forms = [
        ct.normal(5, 2, (COUNT,), dtype=dtype, generator=seeded()),
        ct.normal(ct.full_like(target, 5), 2, generator=seeded()),
        ct.normal(5, ct.full_like(target, 2), generator=seeded()),
        ct.normal(5, 2, (COUNT,), out=ct.empty(0, dtype=dtype), generator=seeded()),
        target.normal_(5, 2, generator=seeded()),
    ]
    assert moments(target) == (5, 2)
    assert all(form.dtype == dtype and form.equal(target) for form in forms)


def test_normal_broadcasts():
    drawn = ct.normal(ct.tensor([[1.0], [2.0]]), ct.tensor([0.0, 0.0, 1.0]))
    assert drawn.shape == (2, 3) and drawn[:, :2].tolist() == [[1, 1], [2, 2]]


@pytest.mark.parametrize("dtype", FLOATS)
def test_uniform_never_reaches_its_upper_bound(dtype):
    values = ct.empty(COUNT, dtype=dtype).uniform_(-1, 3, generator=seeded())
    assert values.min() >= -1 and values.max() < 3
    assert moments(values) == (1, 4 / math.sqrt(12))
    assert values.uniform_(1, 1 + ct.finfo(dtype).eps).eq(1).all() and values.uniform_(2, 2).eq(2).all()


@pytest.mark.parametrize("dtype", FLOATS)
def test_bernoulli_follows_each_probability(dtype):
    chances = ct.tensor([0, 0.25, 1], dtype)
    drawn = chances.expand(COUNT, 3).bernoulli(generator=seeded())
    never, sometimes, always = drawn.double().mean(0).tolist()
    assert drawn.dtype == dtype and (never, always) == (0, 1) and sometimes == pytest.approx(0.25, abs=0.01)
    assert ct.empty(COUNT, 3, dtype=ct.bool).bernoulli_(chances, generator=seeded()).equal(drawn.bool())
    assert ct.bernoulli(chances, 1).tolist() == [1, 1, 1] and chances.bernoulli_(0).tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda t: t.normal_(0, -1), ValueError, "std must be at least 0"),
        (lambda t: ct.normal(t, ct.tensor([1, math.nan]), out=t), ValueError, "std must be at least 0"),
        (lambda t: ct.normal(0, 1), TypeError, "either a size"),
        (lambda t: t.long().normal_(), TypeError, "floating-point"),
        (lambda t: t.uniform_(1, 0), ValueError, "from 1.0 up to 0.0"),
        (lambda t: t.uniform_(-3e38, 3e38), OverflowError, "does not fit float32"),
        (lambda t: t.bernoulli(), ValueError, "from 0 to 1"),
        (lambda t: t.bernoulli_(math.nan), ValueError, "from 0 to 1"),
        (lambda t: t.bernoulli_(ct.zeros(3, 2)), ValueError, "shape"),
    ],
)
def test_bad_parameters_change_nothing(call, error, message):
    target = ct.full((2,), 7.0)
    with pytest.raises(error, match=message):
        call(target)
    assert target.tolist() == [7, 7]
