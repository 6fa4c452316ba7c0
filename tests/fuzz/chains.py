"""Chains of views, exports, writes and frees. Each tensor has a twin in NumPy, on memory of its own."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided, sliding_window_view
from numpy_model import NUMPY_DTYPES, assert_holds, small_numbers

import ctensor as ct
from ctensor._runtime.storage import allocated_bytes

MOST_ELEMENTS = 20_000


@dataclass(eq=False)
class Pair:
    tensor: ct.Tensor
    twin: np.ndarray
    repeats: bool = False  # two positions may be one element, so that a write has no one right result


def fresh(tensor, expected):
    """For a dense tensor that shares nothing: the twin takes its strides, and so reshapes as it does."""
    memory = np.zeros(expected.size, expected.dtype)
    twin = as_strided(memory, expected.shape, [stride * expected.itemsize for stride in tensor.stride()])
    twin[...] = expected
    return Pair(tensor, twin)


def create(random, _=None):
    shape = random.choices([1, 2, 2, 3, 3, 4, 5, 6, 17], k=random.randrange(4))
    content = small_numbers(random, [*shape, random.choice([1, 4, 35])], random.choice(NUMPY_DTYPES))
    return fresh(ct.tensor(content), content)


def basic_index(random, shape):
    items = []
    for size in shape[: random.randint(0, len(shape))]:
        bounds = [random.choice([None, None, random.randint(-size - 1, size + 1)]) for _ in range(2)]
        chosen = slice(*bounds, random.choice([None, None, None, 2, -1, -3]))
        items += [None] * (random.random() < 0.1)
        items.append(random.randrange(-size, size) if size and random.random() < 0.2 else chosen)
    return (*items, ...)


def advanced_index(random, shape):
    """Without integers, around which NumPy and PyTorch order axes differently, and without duplicates."""
    axis = random.randrange(len(shape))
    items = [slice(None, None, random.choice([1, -1])) for _ in shape]
    if random.random() < 0.4:
        items[axis:] = [small_numbers(random, shape[axis : random.randint(axis + 1, len(shape))], "bool")]
        return tuple(items)
    items[axis] = np.array(random.sample(range(shape[axis]), random.randint(0, shape[axis])), np.int64)
    other = random.randrange(len(shape))
    if other != axis and shape[other]:
        items[other] = np.array(
            random.choices(range(-shape[other], shape[other]), k=len(items[axis])), np.int32
        )
    return tuple(items)


def sliced(random, pair):
    index = basic_index(random, pair.twin.shape)
    return Pair(pair.tensor[index], pair.twin[index], pair.repeats)


def permuted(random, pair):
    order = random.sample(range(pair.twin.ndim), pair.twin.ndim)
    return Pair(pair.tensor.permute(order), pair.twin.transpose(order), pair.repeats)


def expanded(random, pair):
    shape = [random.randint(1, 3) if size == 1 else size for size in (1, *pair.twin.shape)]
    return Pair(pair.tensor.expand(shape), np.broadcast_to(pair.twin, shape), repeats=True)


def unfolded(random, pair):
    axis = random.randrange(pair.twin.ndim)
    size, step = (
        random.randint(min(1, pair.twin.shape[axis]), min(3, pair.twin.shape[axis])),
        random.randint(1, 3),
    )
    windows = sliding_window_view(pair.twin, size, axis, writeable=not pair.repeats)
    twin = windows[(*[slice(None)] * axis, slice(None, None, step))]
    return Pair(pair.tensor.unfold(axis, size, step), twin, pair.repeats or step < size)


def reshaped(random, pair):
    shape = list(pair.twin.shape)
    axis = random.randrange(len(shape))
    merged = int(np.prod(shape[axis : axis + 2]))
    shape[axis : axis + 2] = [2, merged // 2] if merged % 2 == 0 and random.random() < 0.5 else [merged]
    tensor, twin = pair.tensor.reshape(shape), pair.twin.reshape(shape)
    if twin.size and tensor.data_ptr() == pair.tensor.data_ptr():
        assert np.may_share_memory(twin, pair.twin)
        return Pair(tensor, twin, pair.repeats)
    assert not np.may_share_memory(twin, pair.twin)
    return fresh(tensor.clone(), twin)


def exported(random, pair):
    ways = [ct.Tensor.numpy, memoryview, ct.Tensor.detach]
    if min(pair.tensor.stride()) >= 0:  # or DLPack copies
        ways += [np.from_dlpack, lambda tensor: ct.from_dlpack(tensor.__dlpack__(max_version=(1, 0)))]
    return Pair(ct.as_tensor(random.choice(ways)(pair.tensor)), pair.twin, pair.repeats)


def copied(random, pair):
    name = random.choice(NUMPY_DTYPES)
    copy = random.choice([ct.tensor, lambda tensor, dtype: tensor.to(dtype, copy=True)])
    return fresh(copy(pair.tensor, getattr(ct, name)), pair.twin.astype(name))


def gathered(random, pair):
    index = advanced_index(random, pair.twin.shape)
    return fresh(pair.tensor[index], pair.twin[index])


def joined(random, pair):
    axis = random.randrange(pair.twin.ndim)
    return fresh(
        ct.cat([pair.tensor, pair.tensor.flip(axis)], axis),
        np.concatenate([pair.twin, np.flip(pair.twin, axis)], axis),
    )


def change_layout(random, pair):
    first, second = random.choices(range(pair.twin.ndim), k=2)
    pair.tensor.transpose_(first, second).unsqueeze_(first)
    pair.twin = np.expand_dims(pair.twin.swapaxes(first, second), first)
    if random.random() < 0.7:
        pair.tensor.squeeze_(first)
        pair.twin = pair.twin.squeeze(first)


def value_for(random, shape, pair):
    """A part of `pair` that broadcasts to `shape`."""
    tensor, twin = pair.tensor, pair.twin
    if twin.size == 0 or random.random() < 0.2:
        return 1, np.array(1)
    while twin.ndim > len(shape):
        tensor, twin = tensor[-1], twin[-1, ...]
    part = []
    for size, wanted in zip(twin.shape, shape[len(shape) - twin.ndim :], strict=True):
        length = wanted if wanted <= size else 1
        start = random.randint(0, size - length)
        part.append(slice(start, start + length))
    return tensor[tuple(part)], twin[(*part, ...)].copy()


def write(random, pair, source):
    index = random.choice([basic_index, advanced_index])(random, pair.twin.shape)
    value, twin_value = value_for(random, pair.twin[index].shape, source)
    pair.tensor[index] = value
    pair.twin[index] = twin_value.astype(pair.twin.dtype)


def fail_to_write(random, pair, _):
    size = pair.twin.shape[0]
    index, value = random.choice(
        [([0, size], 1), (..., np.ones(pair.twin.shape[-1] + 2)), (..., [[1, None]])]
    )
    if pair.twin.size:
        with pytest.raises((IndexError, ct.ShapeError, TypeError)):
            pair.tensor[index] = value


MAKERS = [
    create,
    sliced,
    sliced,
    sliced,
    permuted,
    permuted,
    expanded,
    unfolded,
    reshaped,
    exported,
    exported,
]
MAKERS += [copied, gathered, joined]


def step(random, pairs):
    pair = random.choice(pairs)
    draw = random.random()
    if draw < 0.15 and len(pairs) > 1:
        pairs.remove(pair)
    elif draw < 0.2 and pair.twin.ndim < 10:
        change_layout(random, pair)
    elif draw < 0.5 and not pair.repeats:
        random.choice([write, write, write, fail_to_write])(random, pair, random.choice(pairs))
        for each in pairs:
            assert_holds(each.tensor, each.twin)
    else:
        made = random.choice(MAKERS)(random, pair)
        assert_holds(made.tensor, made.twin)
        if 0 < made.twin.ndim < 10 and made.twin.size < MOST_ELEMENTS and (made.twin.size or draw > 0.9):
            pairs.append(made)


def case(random):
    before = allocated_bytes()
    pairs = [create(random)]
    for _ in range(50):
        step(random, pairs)
    for position in random.sample(range(len(pairs)), len(pairs)):
        assert_holds(pairs[position].tensor, pairs[position].twin)
        pairs[position] = None
    assert allocated_bytes() == before
