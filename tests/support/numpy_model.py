"""NumPy as the model of a tensor. It has no bfloat16, so such elements are held as their int16 bits."""

import contextlib
import gc
import math
import sysconfig

import numpy as np

import ctensor as ct
from ctensor._runtime.storage import allocated_bytes

INTEGERS = ["uint8", "int8", "int16", "int32", "int64", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "bfloat16", "float32", "float64"]
DTYPES = ["bool", *INTEGERS, *FLOATS]
NUMPY_DTYPES = [name for name in DTYPES if name != "bfloat16"]

# All that the library may raise for bad input.
REFUSALS = (TypeError, ValueError, IndexError, RuntimeError, OverflowError, MemoryError, BufferError)


def name_of(tensor):
    return str(tensor.dtype).removeprefix("ctensor.")


def stored_as(name):
    return "int16" if name == "bfloat16" else name


def tensor_on(array, name):
    return ct.from_numpy(array).view(ct.bfloat16) if name == "bfloat16" else ct.from_numpy(array)


def array_on(tensor):
    return (tensor.view(ct.int16) if tensor.dtype == ct.bfloat16 else tensor).numpy()


def cast(array, source, target):
    """As in PyTorch, the short floats are reached through float32."""
    if source == target:
        return array
    if source == "bfloat16":
        array = np.asarray(array.astype(np.int32) << 16, np.int32).view(np.float32)
    with np.errstate(all="ignore"):
        if target == "bfloat16":
            bits = array.astype(np.float32).view(np.uint32).astype(np.int64)
            return np.asarray((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.int16)
        return (array.astype(np.float32) if target == "float16" else array).astype(target)


def small_numbers(random, shape, name):
    """Halves from 0 to 100, cut to the dtype: every cast of them is defined."""
    halves = np.random.default_rng(random.getrandbits(32)).integers(0, 2 if name == "bool" else 200, shape)
    return cast(np.asarray(halves / (1 if name == "bool" else 2)), "float64", name)


def scattered(random, array):
    """A copy with its axes in any order in memory, each with any step."""
    order = random.sample(range(array.ndim), array.ndim)
    steps = [random.choice([1, 1, 1, 1, -1, 2, 3, -2]) for _ in order]
    sizes = [
        array.shape[axis] * abs(step) + random.randrange(2) for axis, step in zip(order, steps, strict=True)
    ]
    spread = np.zeros(math.prod(sizes), array.dtype).reshape(sizes)[
        (*(slice(None, None, s) for s in steps), ...)
    ]
    view = spread[(*(slice(array.shape[axis]) for axis in order), ...)].transpose(np.argsort(order))
    view[...] = array
    return view


def layouts(array):
    yield array
    if array.ndim:
        yield np.asfortranarray(array)
        yield np.flip(array)
        yield np.repeat(array, 2, -1)[..., ::2]
        yield np.concatenate([array, array], -1)[..., : array.shape[-1]]
        yield np.broadcast_to(array[:1], array.shape)
        yield np.broadcast_to(array[..., :1], array.shape)


def same(tensor, expected):
    np.testing.assert_array_equal(tensor.numpy(), expected, strict=True)


def assert_holds(tensor, expected, name=None):
    actual = array_on(tensor)
    assert name_of(tensor) == (name or expected.dtype.name)
    assert actual.shape == expected.shape
    assert np.array_equal(actual, expected, equal_nan=True), f"{actual} is not {expected}"


FREE_THREADED = sysconfig.get_config_var("Py_GIL_DISABLED")
settled = {"bytes": None}  # what was alive after the last collection


@contextlib.contextmanager
def no_leak():
    """With the collector paused, all that the block makes stays young, and is quick to collect.

    Without the GIL every collection walks the whole heap, so it runs only if there is something to find.
    """
    if not FREE_THREADED or allocated_bytes() != settled["bytes"]:
        gc.collect(0)
    before = settled["bytes"] = allocated_bytes()
    gc.disable()
    try:
        yield
        if not FREE_THREADED or allocated_bytes() != before:
            gc.collect(0)
    finally:
        gc.enable()
    assert allocated_bytes() == before


@contextlib.contextmanager
def thread_count(count):
    before = ct.get_num_threads()
    ct.set_num_threads(count)
    try:
        yield
    finally:
        ct.set_num_threads(before)
