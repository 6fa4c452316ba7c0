"""Random numbers: their distributions, their seeds and their limits."""

import copy
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ctensor as ct

COUNT = 400_001
FLOATS = [ct.float16, ct.bfloat16, ct.float32, ct.float64]
DRAWS = {
    "rand": lambda **options: ct.rand(3, 5, **options),
    "randn": lambda **options: ct.randn((15,), **options),
    "rand_like": lambda **options: ct.rand_like(ct.empty(9).double(), **options),
    "randn_like": lambda **options: ct.randn_like(ct.empty(9).double(), **options),
    "randint": lambda **options: ct.randint(1000, (9,), **options),
    "randperm": lambda **options: ct.randperm(20, **options),
    "multinomial": lambda **options: ct.ones(2, 50).multinomial(9, **options),
}


@pytest.fixture(autouse=True)
def seeded():
    ct.manual_seed(0)


def assert_frequencies(outcomes, chances):
    expected = np.asarray(chances) / np.sum(chances) * outcomes.size
    seen = np.bincount(outcomes.ravel(), minlength=len(expected))
    assert np.all(np.abs(seen - expected) <= 4.5 * np.sqrt(expected))


@pytest.mark.parametrize("name", DRAWS)
def test_a_seed_repeats_and_generators_are_apart(name):
    draw, generator = DRAWS[name], ct.Generator().manual_seed(5)
    ct.manual_seed(5)
    first, second = draw(generator=generator).tolist(), draw(generator=generator).tolist()
    assert draw().tolist() == first != second == draw().tolist()
    assert draw(generator=generator.manual_seed(6)).tolist() != first


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_rand_is_uniform_and_below_one(dtype):
    drawn = ct.rand(COUNT, dtype=dtype)
    values = drawn.double().numpy()
    assert drawn.dtype == dtype and values.min() >= 0 and values.max() < 1
    assert_frequencies((values * 64).astype(int), [1] * 64)


@pytest.mark.parametrize("dtype", [ct.float32, ct.float64], ids=str)
def test_randn_is_normal_and_independent(dtype):
    values = ct.randn(COUNT, dtype=dtype).numpy()
    edges = np.linspace(-3.5, 3.5, 29)
    below = [0, *(0.5 * math.erfc(-edge / math.sqrt(2)) for edge in edges), 1]
    assert_frequencies(np.searchsorted(edges, values), np.diff(below))
    angles = np.arctan2(values[:-1:2], values[1::2]).astype(float)
    assert_frequencies(np.floor(angles / math.pi * 16).astype(int) % 32, [1] * 32)


def test_randn_is_box_and_mullers_transform_of_the_bits():
    words = np.random.PCG64(0).random_raw(COUNT).view(np.uint32).reshape(-1, 2)
    pairs = ct.randn(COUNT, 2).double().numpy()
    squares = -2 * np.log(((words[:, 0] >> 1) + 0.5) / 2**31)
    np.testing.assert_allclose((pairs**2).sum(1), squares, rtol=1e-6, atol=2e-7)
    assert ct.randn(7, dtype=ct.float16).dtype == ct.float16


def test_randint_covers_its_range_evenly():
    assert_frequencies(ct.randint(-3, 4, (COUNT,), dtype=ct.int8).numpy() + 3, [1] * 7)
    assert_frequencies(ct.randint(3 * 2**61, (COUNT,)).numpy() % 3, [1] * 3)
    assert_frequencies(ct.randint(3 * 2**26, (COUNT,)).numpy() >> 26, [1] * 3)
    assert_frequencies((ct.randint(-(2**63), 2**63 - 1, (COUNT,)).numpy() >> 62) + 2, [1] * 4)
    assert_frequencies(ct.randint(2, (COUNT,), dtype=ct.bool).numpy(), [1, 1])
    assert ct.randint(1, size=(2,)).tolist() == ct.randint(high=1, size=[2]).tolist() == [0, 0]
    assert ct.randint(low=4, high=5, size=(), dtype=ct.float32).item() == 4.0


def test_randperm_gives_each_order_equally_often():
    for n in [0, 1, 257, 70_000]:
        assert sorted(ct.randperm(n, dtype=ct.int32).tolist()) == list(range(n))
    orders = np.array([ct.randperm(4).tolist() for _ in range(12_000)])
    assert_frequencies(np.unique(orders @ [1, 4, 16, 64], return_inverse=True)[1], [1] * 24)


@pytest.mark.parametrize(
    "weights", [[5.0], [0, 1.0], [1, 0, 2, 3, 0], list(range(37)), [1e-320, 3e-320]], ids=len
)
def test_multinomial_follows_the_weights(weights):
    row = ct.tensor(weights, dtype=ct.float64)
    assert_frequencies(row.multinomial(COUNT, replacement=True).numpy(), weights)
    assert_frequencies(row.expand(30_000, -1).multinomial(1).numpy(), weights)


def test_multinomial_without_replacement_draws_each_once():
    weights = np.array([1, 0, 2, 5], np.float16)
    drawn = ct.from_numpy(weights).expand(80_000, -1).multinomial(3).numpy()
    assert (np.sort(drawn) == [0, 2, 3]).all()
    assert_frequencies(drawn[drawn[:, 0] == 3, 1], [1, 0, 2, 0])
    assert ct.tensor([1e-30, 1e30, 1.0]).multinomial(3).tolist() == [1, 2, 0]


def test_a_state_resumes_the_stream():
    generator = ct.Generator().manual_seed(-1)
    ct.rand(3, generator=generator)
    twins = [ct.Generator().set_state(generator.get_state()), copy.copy(generator)]
    twins.append(pickle.loads(pickle.dumps(generator)))
    want = ct.rand(4, generator=generator).tolist()
    for twin in twins:
        assert (ct.rand(4, generator=twin).tolist(), twin.initial_seed()) == (want, 2**64 - 1)
    assert generator.seed() == generator.initial_seed() != generator.seed()


def test_threads_that_share_a_generator_share_out_its_stream():
    def draw(_):
        return ct.rand(20_000, generator=generator).numpy().tobytes()

    generator = ct.Generator().manual_seed(1)
    with ThreadPoolExecutor(4) as pool:
        together = sorted(pool.map(draw, range(64)))
    generator.manual_seed(1)
    assert together == sorted(map(draw, range(64)))


def test_options():
    out = ct.zeros(3, 2, dtype=ct.float64).T
    assert ct.rand(2, 3, out=out) is out and (out.numpy() > 0).all()
    assert ct.randn(size=(2, 0), requires_grad=True, device="cpu").requires_grad
    assert ct.randn(()).shape == ct.randn((), dtype=ct.float64).shape == ()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ct.rand(2, dtype=ct.int32), TypeError, "floating-point"),
        (lambda: ct.rand(-1), ct.ShapeError, "negative"),
        (lambda: ct.rand(2, generator=np.random.default_rng()), TypeError, "ctensor.Generator"),
        (lambda: ct.randint(5), TypeError, "takes"),
        (lambda: ct.randint(3, 3, (1,)), ValueError, "less than high"),
        (lambda: ct.randint(257, (1,), dtype=ct.uint8), ValueError, "uint8 does not hold"),
        (lambda: ct.randperm(3000, dtype=ct.float16), ValueError, "float16 does not hold"),
        (lambda: ct.randperm(-1), ct.ShapeError, "negative"),
        (lambda: ct.manual_seed(2**64), ValueError, "64 bits"),
        (lambda: ct.Generator("cuda"), RuntimeError, "CPU"),
        (lambda: ct.Generator().set_state(ct.zeros(80, dtype=ct.uint8)), ValueError, "no state"),
        (lambda: ct.tensor([[1.0], [-1.0]]).multinomial(1), ValueError, "row 1 must not be negative"),
        (lambda: ct.tensor([1, math.nan]).multinomial(1), ValueError, "finite"),
        (lambda: ct.tensor([1, math.inf]).multinomial(1), ValueError, "finite"),
        (lambda: ct.tensor([1.0, 0.0]).multinomial(2), ValueError, "1 weights above 0"),
        (lambda: ct.ones(2).multinomial(3), ValueError, "without replacement"),
        (lambda: ct.tensor([1, 2]).multinomial(1), TypeError, "floats"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
