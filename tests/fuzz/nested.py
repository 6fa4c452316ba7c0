"""Nested data from every Python source, against a model; and the same data spoiled, or changed while read."""

import array
import collections
import contextlib
import functools
import itertools

import numpy as np
import pytest
from numpy_model import (
    DTYPES,
    FLOATS,
    NUMPY_DTYPES,
    REFUSALS,
    assert_holds,
    cast,
    scattered,
    small_numbers,
    tensor_on,
)

import ctensor as ct
from ctensor._pack.sources import values_and_offsets

PYTHON_KINDS = {bool: "bool", int: "int64", float: "float32"}


class Offers:
    """An object with nothing but one protocol of an array."""

    def __init__(self, content, protocol):
        setattr(self, protocol, getattr(content, protocol))


def unaligned(content):
    copy = np.zeros(content.nbytes + 1, np.uint8)[1:].view(content.dtype).reshape(content.shape)
    copy[...] = content
    return copy


def object_array(items):
    holder = np.empty(len(items), object)
    for position, item in enumerate(items):
        holder[position] = item
    return holder


ARRAY_FORMS = [
    lambda content: content,
    lambda content: content,
    lambda content: content.astype(content.dtype.newbyteorder()),
    lambda content: Offers(content, "__dlpack__"),
    lambda content: Offers(content, "__array__"),
    unaligned,
    memoryview,
    ct.from_numpy,
]
SEQUENCE_FORMS = [list] * 6 + [tuple, tuple, collections.deque, collections.UserList, object_array]


def promoted(first, second):
    rank = {name: 2 if name in FLOATS else name != "bool" for name in (first, second)}
    if first == second or rank[first] != rank[second]:
        return max(rank, key=rank.get)
    return np.promote_types(*("float32" if name == "bfloat16" else name for name in rank)).name


def common_dtype(names):
    if set(names) & set(FLOATS) == {"bfloat16"}:
        return "bfloat16"
    return functools.reduce(promoted, names) if names else "float32"


class Sample:
    """Random nested `data`, the same as `plain` lists, and the `lengths` and `dtypes` that occur in it."""

    def __init__(self, random, uneven_axes):
        self.random, self.lengths, self.dtypes, self.lists = random, {}, set(), []
        self.sizes = [
            random.choice([0, 1, 1, 2, 2, 3, 3, 4, 5]) for _ in range(random.choice([1, 2, 2, 2, 3, 3, 4]))
        ]
        if len(self.sizes) < 3 and random.random() < 0.1:
            self.sizes[-1] = random.choice([17, 70, 255, 256, 257, 600])
        self.uneven = {axis for axis in uneven_axes if random.random() < 0.7}
        kinds = [*PYTHON_KINDS] * 6 + [name for name in DTYPES if name != "uint64"]
        self.kinds = random.choices(kinds, k=random.randint(1, 3)) if random.random() < 0.97 else ["uint64"]
        self.data, self.plain = self.node(0)

    def length(self, axis):
        length = self.random.randint(0, self.sizes[axis]) if axis in self.uneven else self.sizes[axis]
        self.lengths.setdefault(axis, set()).add(length)
        return length

    def node(self, depth):
        random, kind = self.random, self.random.choice(self.kinds)
        if depth == len(self.sizes) and kind in PYTHON_KINDS:
            self.dtypes.add(PYTHON_KINDS[kind])
            number = kind(random.randrange(2 if kind is bool else 200) / (1 if kind is bool else 2))
            return number, number
        if depth == len(self.sizes) or (kind not in PYTHON_KINDS and random.random() < 0.2 + 0.2 * depth):
            return self.block(depth, kind)
        length = self.length(depth)
        if depth + 1 == len(self.sizes) and kind is int and 0 < length < 100 and random.random() < 0.1:
            self.dtypes.add("int64")
            return range(length), list(range(length))
        children = [self.node(depth + 1) for _ in range(length)]
        data = random.choice(SEQUENCE_FORMS)([child for child, _ in children])
        if type(data) is list:
            self.lists.append(data)
        return data, [plain for _, plain in children]

    def block(self, depth, name):
        self.dtypes.add(name)
        shape = [self.length(axis) for axis in range(depth, len(self.sizes))]
        content = scattered(self.random, small_numbers(self.random, shape, name))
        plain = cast(content, name, "float64").tolist()
        if name not in NUMPY_DTYPES:
            return tensor_on(content, name), plain
        if content.ndim == 0 and self.random.random() < 0.7:
            return content[()], plain
        if content.ndim == 1 and content.dtype.char in array.typecodes and self.random.random() < 0.2:
            return array.array(content.dtype.char, content.tolist()), plain
        return self.random.choice(ARRAY_FORMS)(content), plain

    def extents(self):
        return [max(self.lengths[axis]) for axis in sorted(self.lengths)]

    def is_uneven(self, first_axis):
        return any(len(lengths) > 1 for axis, lengths in self.lengths.items() if axis >= first_axis)

    def dtype(self):
        """What to ask for, and the name of what must come."""
        if self.random.random() < 0.6:
            return None, common_dtype(sorted(self.dtypes))
        name = self.random.choice(DTYPES)
        return getattr(ct, name), name


def as_dtype(plain, shape, name):
    return cast(np.array(plain, np.float64).reshape(shape), "float64", name)


def check_tensor(random):
    sample = Sample(random, [1, 2, 3] if random.random() < 0.2 else [])
    dtype, name = sample.dtype()
    if sample.is_uneven(1):
        with pytest.raises(ct.RaggedError, match=r"data\[\d+\].* has length"):
            ct.tensor(sample.data, dtype)
        return
    expected = as_dtype(sample.plain, sample.extents(), name)
    assert_holds(random.choice([ct.tensor, ct.as_tensor])(sample.data, dtype), expected, name)
    target = tensor_on(scattered(random, np.zeros((2, *expected.shape), expected.dtype)), name)
    target[:] = sample.data
    assert_holds(target, np.stack([expected, expected]), name)


def check_ragged(random):
    sample = Sample(random, [1])
    dtype, name = sample.dtype()
    extents = sample.extents()
    if len(extents) > 1:
        values, offsets = values_and_offsets(sample.data, dtype)
        items = [item for row in sample.plain for item in row]
        assert_holds(values, as_dtype(items, (len(items), *extents[2:]), name), name)
        assert offsets.tolist() == list(itertools.accumulate(map(len, sample.plain), initial=0))


def place(plain, where, values, masks):
    masks[len(where)][where] = True
    if len(where) == values.ndim:
        values[where] = plain
    else:
        for position, child in enumerate(plain):
            place(child, (*where, position), values, masks)


def check_batch(random):
    sample = Sample(random, [1, 2, 3])
    dtype, name = sample.dtype()
    shape = sample.extents()
    if len(shape) == 1:
        return
    pad = random.randrange(2 if name == "bool" else 100)
    side, truncate = random.choice(["left", "right"]), random.choice([None, "left", "right"])
    length, multiple = random.choice([None, random.randint(0, shape[1] + 2)]), random.choice([1, 1, 2, 3])
    options = {
        "dim": 1,
        "pad_value": pad,
        "side": side,
        "truncate": truncate,
        "length": length,
        "multiple_of": multiple,
    }
    if length is not None and (length % multiple if truncate else length < shape[1]):
        with pytest.raises(ValueError, match="length"):
            ct.batch(sample.data, dtype, **options)
        return
    shape[1] = width = -(-(shape[1] if length is None else length) // multiple) * multiple
    if random.random() < 0.3:
        shape[2:] = [size + random.randrange(2) for size in shape[2:]]
        stale = small_numbers(random, shape, name)
        options["out"] = tensor_on(scattered(random, stale) if random.random() < 0.5 else stale, name)

    values = np.full(shape, pad, np.float64)
    masks = [
        np.ones(shape[:1], bool) if rank == 1 else np.zeros(shape[:rank], bool)
        for rank in range(len(shape) + 1)
    ]
    spans = []
    for row, items in enumerate(sample.plain):
        kept = items[max(len(items) - width, 0) :] if truncate == "left" else items[:width]
        start = width - len(kept) if side == "left" else 0
        spans.append(slice(start, start + len(kept)))
        for position, item in enumerate(kept, start):
            place(item, (row, position), values, masks)
    values = cast(values, "float64", name)

    batch = ct.batch(sample.data, dtype, **options)
    assert batch.values is options.get("out", batch.values)
    assert_holds(batch.values, values, name)
    assert_holds(batch.lengths, masks[2].sum(1))
    for rank in range(1, len(shape) + 1):
        assert_holds(batch.mask(rank), masks[rank])
    for row, expected, span in zip(batch.unpad(), values, spans, strict=True):
        assert_holds(row, expected[span], name)


class Meddler:
    """Changes the lists around it when it is read or dropped."""

    def __init__(self, sample):
        self.sample, self.turns = sample, 20

    def meddle(self):
        self.turns -= 1
        if self.turns > 0 and self.sample.lists and self.sample.random.random() < 0.6:
            spoil(self.sample, with_meddlers=False)

    def __del__(self):
        self.meddle()


class MeddlingNumber(Meddler):
    def __float__(self):
        self.meddle()
        return 1.0


class MeddlingRow(Meddler):
    def __len__(self):
        self.meddle()
        return self.sample.sizes[-1]

    def __getitem__(self, position):
        self.meddle()
        return range(self.sample.sizes[-1])[position]


JUNK = [
    None,
    "",
    "text",
    b"\1\2",
    1j,
    {},
    {0: 1},
    object(),
    2**63,
    -(2**63) - 1,
    10**400,
    float("nan"),
    1e300,
    -1,
]
JUNK += [0.5, True, (), ((),), np.zeros((0, 2)), np.zeros((2, 0, 2)), np.ones((1,) * 32), np.array(None)]
JUNK += [
    np.array(["a"]),
    np.datetime64(1, "s"),
    range(2**62),
    np.broadcast_to(0.0, (2**40,)),
    np.empty((2**40, 0)),
]


def spoil(sample, with_meddlers):
    random = sample.random
    victim = random.choice(sample.lists)
    intruders = [random.choice(JUNK), random.choice(sample.lists), [1.0] * random.randrange(40)]
    if with_meddlers:
        intruders += [
            MeddlingNumber(sample),
            MeddlingNumber(sample),
            MeddlingRow(sample),
            MeddlingRow(sample),
        ]
    position = random.randrange(len(victim) + 1)
    match random.randrange(6 if with_meddlers else 3):
        case 0:
            del victim[random.choice([0, position]) :]
        case 1:
            victim.extend(victim[:1] * random.choice([1, 50]))
        case _:
            victim[position : position + 1] = [random.choice(intruders)]


def check_spoiled(random):
    sample = Sample(random, [1, 2, 3] if random.random() < 0.5 else [])
    if not sample.lists:
        return
    for _ in range(random.randint(1, 3)):
        spoil(sample, with_meddlers=True)
    dtype, _ = sample.dtype()
    with contextlib.suppress(*REFUSALS):
        match random.randrange(4):
            case 0:
                ct.tensor(sample.data, dtype)
            case 1:
                values_and_offsets(sample.data, dtype)
            case 2:
                ct.batch(sample.data, dtype, side=random.choice(["left", "right"])).mask()
            case 3:
                ct.batch(sample.data, dtype, length=2, truncate=random.choice(["left", "right"])).mask()
    lists, sample.lists = sample.lists, []
    for each in lists:  # some are in cycles through object arrays, which the collector cannot see
        each.clear()
    sample.data = None
    assert ct.tensor([[1], [2]]).tolist() == [[1], [2]]


def case(random):
    random.choice([check_tensor, check_batch, check_batch, check_ragged, check_spoiled, check_spoiled])(
        random
    )
