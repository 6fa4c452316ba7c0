"""Arrow structs made by hand: sound ones read as their lists do, and no other leads outside a buffer."""

import contextlib
import ctypes
import itertools
from ctypes import POINTER, c_char_p, c_int, c_int64, c_void_p

import numpy as np
import pytest
from numpy_model import NUMPY_DTYPES, small_numbers

import ctensor as ct
from fuzz.dlpack import new_capsule

FORMATS = dict(zip(NUMPY_DTYPES, "bCcsilSILefg", strict=True))
Release = ctypes.CFUNCTYPE(None, c_void_p)
Getter = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)


class Schema(ctypes.Structure):
    _fields_ = (
        *[(name, c_char_p) for name in ("format", "name", "metadata")],
        *[(name, c_int64) for name in ("flags", "n_children")],
        ("children", POINTER(c_void_p)),
        ("dictionary", c_void_p),
        ("release", Release),
        ("private_data", c_void_p),
    )


class Array(ctypes.Structure):
    _fields_ = (
        *[(name, c_int64) for name in ("length", "null_count", "offset", "n_buffers", "n_children")],
        *[(name, POINTER(c_void_p)) for name in ("buffers", "children")],
        ("dictionary", c_void_p),
        ("release", Release),
        ("private_data", c_void_p),
    )


class Stream(ctypes.Structure):
    _fields_ = (
        *[(name, Getter) for name in ("get_schema", "get_next")],
        ("get_last_error", c_void_p),
        ("release", Release),
        ("private_data", c_void_p),
    )


def pointers(*addresses):
    return (c_void_p * len(addresses))(*addresses)


def as_bits(flags):
    return np.packbits(np.array(flags, bool), bitorder="little")


class Column:
    """Chunks of nested lists. Each level has items before and after those in use, as a slice has."""

    def __init__(self, random, chunk_count):
        self.random, self.name = random, random.choice(NUMPY_DTYPES)
        self.lists = random.choices(
            ["+l", "+l", "+L", "+w:0", "+w:1", "+w:3"], k=random.choice([0, 1, 1, 1, 2, 2, 3])
        )
        self.longest, self.shortest = 3, random.choice([0, 0, 3])
        self.buffers, self.arrays, self.offsets, self.schemas, self.released = [], [], [], [], []
        self.release = Release(self.released.append)
        self.null_rate = random.choice([0] * 9 + [0.03])
        for spelling in reversed([*self.lists, FORMATS[self.name]]):
            children = pointers(*map(ctypes.addressof, self.schemas[-1:]))
            self.schemas.append(
                Schema(spelling.encode(), n_children=len(children), children=children, release=self.release)
            )
        self.chunks = [self.level(0, random.randrange(6)) for _ in range(chunk_count)]
        self.rows = [row for _, rows in self.chunks for row in rows]

    def address(self, content):
        """Of a buffer, maybe unaligned, of just this size: the sanitizer sees a step past its end."""
        skew = self.random.choice([0, 0, 0, 1])
        self.buffers.append(np.frombuffer(bytes(skew) + content.tobytes(), np.uint8).copy()[skew:])
        return self.buffers[-1].ctypes.data

    def level(self, depth, length):
        random = self.random
        skipped = random.choice([0, 0, 1, 9])
        total, children, data = skipped + length, [], []
        if depth == len(self.lists):
            numbers = small_numbers(random, [total], self.name)
            items, data = (
                numbers.tolist(),
                [self.address(as_bits(numbers) if self.name == "bool" else numbers)],
            )
        else:
            if self.lists[depth].startswith("+w"):
                fences = [row * int(self.lists[depth][3:]) for row in range(total + 1)]
            else:
                sizes = [random.randint(self.shortest, self.longest) for _ in range(total)]
                fences = list(itertools.accumulate(sizes, initial=random.randrange(3)))
                offsets = np.array(fences, "int32" if self.lists[depth] == "+l" else "int64")
                data = [self.address(offsets)]
                self.offsets.append(self.buffers[-1].view(offsets.dtype))
            child, inner = self.level(depth + 1, fences[-1] + random.randrange(2))
            items, children = (
                [inner[start:end] for start, end in itertools.pairwise(fences)],
                [ctypes.addressof(child)],
            )
        valid = [random.random() >= self.null_rate for _ in items]
        bitmap = None if all(valid) and random.random() < 0.5 else self.address(as_bits(valid))
        nulls = random.choice([-1, valid[skipped:].count(False)])
        buffers = pointers(bitmap, *data)
        self.arrays.append(
            Array(
                length,
                nulls,
                skipped,
                len(buffers),
                len(children),
                buffers,
                pointers(*children),
                None,
                self.release,
            )
        )
        return self.arrays[-1], [
            item if is_valid else None for item, is_valid in zip(items, valid, strict=True)
        ][skipped:]

    def spoil(self):
        """Makes one fault that is harmless, or that a consumer can see. It cannot see a short buffer."""
        random = self.random
        array, schema = random.choice(self.arrays), random.choice(self.schemas)
        if self.offsets and random.random() < 0.5:
            offsets = random.choice(self.offsets)
            limits = np.iinfo(offsets.dtype)
            offsets[random.randrange(len(offsets))] = random.choice([-1, 0, 2, 1000, limits.min, limits.max])
            return
        faults = [
            (array, "length", random.choice([-1, 0, array.length // 2, 2**63 - 1, -(2**63)])),
            (array, "offset", random.choice([-1, 0, 2**63 - 1, -(2**63)])),
            (array, "null_count", random.choice([0, 1, 2**62, -7])),
            (array, "n_buffers", random.choice([-1, 0, 3])),
            (array, "n_children", random.choice([-1, 0, 2])),
            (array, random.choice(["buffers", "children"]), random.choice([None, pointers(None, None)])),
            (
                schema,
                "format",
                random.choice([None, b"", b"n", b"u", b"+s", b"+w:", b"+w:-1", b"+w:" + b"9" * 30, b"\xff"]),
            ),
            (schema, "n_children", random.choice([-1, 0, 2])),
            (schema, "children", random.choice([None, pointers(None), pointers(ctypes.addressof(schema))])),
            (schema, "dictionary", ctypes.addressof(schema)),
        ]
        setattr(*random.choice(faults))


class Whole(Column):
    def __arrow_c_array__(self, requested_schema=None):
        schema, array = ctypes.addressof(self.schemas[-1]), ctypes.addressof(self.chunks[0][0])
        return new_capsule(schema, b"arrow_schema", None), new_capsule(array, b"arrow_array", None)

    def taken(self):
        return int(not self.chunks[0][0].release)


class Chunked(Column):
    given = 0

    def __arrow_c_stream__(self, requested_schema=None):
        arrays = (array for array, _ in self.chunks)

        def give(struct, target):
            ctypes.memmove(target, ctypes.addressof(struct), ctypes.sizeof(struct))
            self.given += bool(struct.release)
            return 0

        get_schema = Getter(lambda _, target: give(self.schemas[-1], target))
        self.stream = Stream(
            get_schema, Getter(lambda _, target: give(next(arrays, Array()), target)), None, self.release
        )
        self.given += 1
        return new_capsule(ctypes.addressof(self.stream), b"arrow_array_stream", None)

    def taken(self):
        return self.given


def content_of(result):
    """Without the trailing axes of an empty result, which lists cannot show."""
    if isinstance(result, ct.Tensor):
        return result.tolist()
    values, lengths = result.values, result.lengths.tolist()
    has_data = result.mask(values.ndim).any() if isinstance(result, ct.Batch) else values.numel()
    return values.tolist() if has_data else None, lengths


def check(random, column, spoiled):
    dtype = getattr(ct, random.choice([column.name, "float64"]))
    options = {"dim": 1, "pad_value": 1, "side": random.choice(["left", "right"])}
    options |= random.choice([{}, {"length": 2, "truncate": "left"}, {"length": 2, "truncate": "right"}])
    packers = [ct.tensor, ct.as_tensor] + [ct.ragged, lambda *given: ct.batch(*given, **options)] * 2 * bool(
        column.lists
    )
    pack = random.choice(packers)
    if spoiled:
        with contextlib.suppress(TypeError, ValueError):
            content_of(pack(column, dtype))
    elif "None" in repr(column.rows):
        with pytest.raises(TypeError, match=r"data(\[\d+\])+ is null"):
            pack(column, dtype)
    else:
        try:
            expected = content_of(pack(column.rows, dtype))
        except ct.RaggedError:
            with pytest.raises(ct.RaggedError):
                pack(column, dtype)
        else:
            assert content_of(pack(column, dtype)) == expected


def case(random):
    column = Whole(random, 1) if random.random() < 0.6 else Chunked(random, random.randint(1, 3))
    spoiled = random.random() < 0.5
    if spoiled:
        column.spoil()
    check(random, column, spoiled)
    assert len(column.released) == column.taken()
