"""Copy, cast and fill against NumPy, at sizes on both sides of each tile, panel and thread limit."""

import itertools
import os
from random import Random

import numpy as np
import pytest
from numpy_model import (
    DTYPES,
    FLOATS,
    INTEGERS,
    array_on,
    assert_holds,
    cast,
    scattered,
    small_numbers,
    tensor_on,
    thread_count,
)

import ctensor as ct

WIDTHS = ["uint8", "int16", "float32", "int64"]
EDGES = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129]


def check_copy(random, shape, source_name, target_name):
    """The memory between the target's elements must stay as it was."""
    repeated = [1 if random.random() < 0.1 else size for size in shape]
    source = scattered(random, small_numbers(random, repeated, source_name))
    state = random.getstate()
    target = scattered(random, small_numbers(random, shape, target_name))
    random.setstate(state)
    expected = scattered(random, small_numbers(random, shape, target_name))
    expected[...] = cast(source, source_name, target_name)
    tensor_on(target, target_name).copy_(tensor_on(source, source_name))
    assert np.array_equal(target.base, expected.base), (shape, source.strides, target.strides)


@pytest.mark.parametrize("source", DTYPES)
def test_every_cast_in_any_layout(source):
    random = Random(source)
    for target in DTYPES:
        for shape in [
            (),
            (0, 3),
            (2049,),
            (8200, 2),
            *(random.choices(EDGES[:15], k=k) for k in (2, 2, 2, 3)),
        ]:
            check_copy(random, shape, source, target)


@pytest.mark.parametrize("name", WIDTHS)
def test_transposes_of_every_small_size(name):
    for rows, columns in itertools.product(EDGES, EDGES):
        source = np.arange(rows * columns).astype(name).reshape(rows, columns)
        assert_holds(ct.from_numpy(source.T).contiguous(), source.T)


@pytest.mark.parametrize("name", WIDTHS)
def test_many_short_axes(name):
    random = Random(name)
    for _ in range(40):
        check_copy(
            random,
            random.choices([1, 2, 3, 4], k=random.randint(3, 6)),
            name,
            random.choice([name, "float64"]),
        )


@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize("shape", [(400_003,), (701, 613), (3, 150_001), (150_001, 3), (37, 3, 61, 67)])
def test_copies_that_are_shared_between_threads(shape, threads):
    random = Random(sum(shape) + threads)
    with thread_count(threads):
        for source, target in [
            ("uint8", "uint8"),
            ("float32", "float32"),
            ("uint8", "float32"),
            ("int64", "float16"),
        ]:
            check_copy(random, shape, source, target)


@pytest.mark.parametrize("channels", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("name", WIDTHS)
def test_pixels_to_planes_and_back(name, channels):
    pixels = small_numbers(Random(0), (2, 70, 67, channels), name)
    planes = ct.from_numpy(pixels.transpose(0, 3, 1, 2)).contiguous()
    assert_holds(planes, pixels.transpose(0, 3, 1, 2))
    assert_holds(ct.from_numpy(planes.numpy().transpose(0, 2, 3, 1)).contiguous(), pixels)


@pytest.mark.parametrize("name", DTYPES)
def test_fill_writes_the_view_and_nothing_else(name):
    random = Random(name)
    for shape in [(), (1,), (7,), (65, 3), (3, 65), (5, 4, 33), (450, 451)]:
        target = scattered(random, cast(np.zeros(shape), "float64", name))
        tensor_on(target, name).fill_(3)
        assert (target == cast(np.array(3.0), "float64", name)).all()
        assert np.count_nonzero(target.base) == target.size


@pytest.mark.parametrize("name", DTYPES)
def test_tolist_in_any_layout(name):
    random = Random(name)
    for shape in [(1,), (4200,), (3, 0), (2, 600), (300, 2), (3, 1, 65)]:
        array = scattered(random, small_numbers(random, shape, name))
        expected = cast(array, name, "float32") if name == "bfloat16" else array
        assert repr(tensor_on(array, name).tolist()) == repr(expected.tolist())


@pytest.mark.parametrize("name", INTEGERS)
def test_tolist_on_both_sides_of_the_small_integers(name):
    limits = np.iinfo(name)
    numbers = [each for each in (limits.min, -1, 0, 255, 256, limits.max) if limits.min <= each <= limits.max]
    assert ct.from_numpy(np.array(numbers, name)).tolist() == numbers


@pytest.mark.parametrize("threads", [1, 3])
def test_many_small_blocks_along_a_third_axis(threads):
    source = np.arange(5 * 1003 * 4 * 44, dtype=np.int32).reshape(5, 1003, 4, 44)[:, :1001, :3, :41]
    with thread_count(threads):
        assert_holds(ct.from_numpy(source).contiguous(), source)


@pytest.mark.parametrize("size", [10, 300_000])
@pytest.mark.parametrize(
    ("to", "of"), [(np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:]), (np.s_[:], np.s_[::-1])]
)
def test_an_overlapping_source_is_read_first(size, to, of):
    tensor, expected = ct.arange(size), np.arange(size)
    tensor[to] = tensor[of]
    expected[to] = expected[of].copy()
    assert_holds(tensor, expected)


@pytest.mark.parametrize("count", [2048, 2049, 4096, 10_001, 300_000])
@pytest.mark.parametrize("distance", [0, 1, 16, 31, 32])
def test_a_copy_to_a_nearby_place_in_another_page(count, distance):
    memory = np.random.default_rng(0).integers(256, size=1 << 20, dtype=np.uint8)
    expected, start = memory.copy(), (1 << 19) + distance
    expected[start : start + count] = memory[:count]
    shared = ct.from_numpy(memory)
    shared[start : start + count] = shared[:count]
    np.testing.assert_array_equal(memory, expected)


def test_a_source_of_another_dtype_on_the_same_memory_is_read_first():
    memory = np.arange(4000, dtype=np.int32)
    ct.from_numpy(memory.view(np.float64)).copy_(ct.from_numpy(memory[:2000]))
    assert memory.view(np.float64).tolist() == list(range(2000))


@pytest.mark.parametrize("source", INTEGERS)
def test_integers_wrap_and_round_as_in_numpy(source):
    limits = np.iinfo(source)
    values = np.random.default_rng(0).integers(limits.min, limits.max, 200, source, endpoint=True)
    values[:3] = limits.min, limits.max, 0
    for target in DTYPES:
        assert_holds(ct.from_numpy(values).to(getattr(ct, target)), cast(values, source, target), target)


@pytest.mark.parametrize("source", ["float32", "float64"])
@pytest.mark.parametrize("target", INTEGERS)
def test_floats_are_cut_towards_zero(source, target):
    limits = np.iinfo(target)
    values = np.linspace(float(limits.min), limits.max * 0.999, 101).astype(source)
    assert ct.from_numpy(values).to(getattr(ct, target)).tolist() == [int(value) for value in values]


def test_any_byte_but_zero_is_true():
    flags = ct.from_numpy(np.arange(256, dtype=np.uint8).view(bool))
    for name in INTEGERS + FLOATS:
        assert flags.to(getattr(ct, name)).tolist() == [0] + [1] * 255
    assert ct.tensor([float("nan"), -0.0, 1e-45, 256.0]).bool().tolist() == [True, False, True, True]


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_all_65536_short_floats(name):
    every = np.arange(65536).astype(np.int16).view("float16" if name == "float16" else "int16")
    wide = cast(every, name, "float32")
    numbers = ~np.isnan(wide)
    for step in (1, -1):
        widened = tensor_on(every, name)[::step].float().numpy()[::step]
        assert np.array_equal(widened.view(np.int32)[numbers], wide.view(np.int32)[numbers])
        assert np.isnan(widened[~numbers]).all()
    assert ct.from_numpy(wide[~numbers]).to(getattr(ct, name)).float().numpy().view(np.int32).all()
    assert np.isnan(ct.from_numpy(wide[~numbers]).to(getattr(ct, name)).float().numpy()).all()

    # Each value, each tie between neighbours, and the floats next to the ties.
    ordered = np.sort(wide[np.isfinite(wide)]).astype(np.float64)
    beyond = 2 * ordered[-1] - ordered[-2]
    ties = ((np.append(ordered, beyond) + np.append(-beyond, ordered)) / 2).astype(np.float32)
    probes = np.concatenate([wide[numbers], ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)])
    narrowed = array_on(ct.from_numpy(probes).to(getattr(ct, name)))
    assert np.array_equal(narrowed.view(np.int16), cast(probes, "float32", name).view(np.int16))


@pytest.mark.filterwarnings("ignore:.*fork", "ignore:.*multi-threaded")
@pytest.mark.not_on_windows(lacks="fork")
def test_the_pool_works_on_both_sides_of_a_fork():
    def copies_with_workers():
        copy = ct.arange(1_000_000)[::-1].clone()
        return len(os.listdir("/proc/self/task")) >= 3 and np.array_equal(copy, np.arange(1_000_000)[::-1])

    with thread_count(3):
        assert copies_with_workers()
        if not (child := os.fork()):
            try:
                os._exit(0 if copies_with_workers() else 1)
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0
        assert copies_with_workers()


@pytest.mark.parametrize("count", [0, -1, 257])
def test_a_thread_count_out_of_range_is_refused(count):
    with pytest.raises(ValueError, match="1 to 256"):
        ct.set_num_threads(count)
