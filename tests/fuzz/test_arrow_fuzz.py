"""Random Arrow columns against the same data as Python lists, and malformed ones, which must be refused."""

import ctypes
import errno
import gc
import itertools
import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import ctensor as ct
from ctensor._runtime.storage import allocated_bytes, fail_allocation_after

ELEMENTS = {pa.bool_(): ct.bool, pa.int8(): ct.int8, pa.uint16(): ct.uint16, pa.float64(): ct.float64}
SIDES = st.sampled_from(["right", "left"])


@st.composite
def types(draw):
    kind = draw(st.sampled_from(list(ELEMENTS)))
    for level in draw(st.lists(st.sampled_from(["list", "large", 1, 2, 3]), min_size=1, max_size=3)):
        kind = pa.large_list(kind) if level == "large" else pa.list_(kind, -1 if level == "list" else level)
    return kind


def random_array(kind, count, random, null_rate):
    """Every level is a slice of something longer."""
    before = int(random.integers(10))
    total = before + count + int(random.integers(3))
    valid = pa.array(random.random(total) >= null_rate)
    if kind in ELEMENTS:
        buffers, children = [pa.array(random.integers(100, size=total)).cast(kind).buffers()[1]], None
    elif pa.types.is_fixed_size_list(kind):
        buffers, children = [], [random_array(kind.value_type, total * kind.list_size, random, null_rate)]
    else:
        shortest, spread = random.integers(3), random.choice([1, 4])
        offsets = np.cumsum(random.integers(shortest, shortest + spread, total + 1))
        buffers = [pa.py_buffer(offsets.astype(np.int32 if pa.types.is_list(kind) else np.int64))]
        children = [random_array(kind.value_type, int(offsets[-1]), random, null_rate)]
    whole = pa.Array.from_buffers(kind, total, [valid.buffers()[1], *buffers], children=children)
    return whole[before : before + count]


@st.composite
def columns(draw, null_rate=0):
    kind, random = draw(types()), np.random.default_rng(draw(st.integers(0, 2**32)))
    counts = draw(st.lists(st.integers(0, 6), min_size=1, max_size=3))
    chunks = [random_array(kind, count, random, null_rate) for count in counts]
    return chunks[0] if len(chunks) == 1 else pa.chunked_array(chunks)


def element_type(kind):
    return kind if kind in ELEMENTS else element_type(kind.value_type)


def leaves(item):
    return [leaf for child in item for leaf in leaves(child)] if isinstance(item, list) else [item]


def outcome(pack, data, dtype, **options):
    try:
        result = pack(data, dtype, **options)
    except ct.ShapeError as error:
        return type(error)
    if isinstance(result, ct.Batch):
        return outcome(ct.tensor, result.values, None), result.mask(result.values.ndim).tolist()
    return result.tolist(), (result.values if isinstance(result, ct.Ragged) else result).dtype


@given(
    columns(), st.sampled_from([None, ct.float32]), SIDES, st.none() | SIDES, st.none() | st.integers(0, 5)
)
def test_a_column_packs_as_its_lists_do(column, dtype, side, truncate, length):
    rows, own_dtype = column.to_pylist(), dtype or ELEMENTS[element_type(column.type)]
    if not leaves(rows):  # lists then lack the rank, which Arrow knows
        assert ct.batch(column).lengths.tolist() == [len(row) for row in rows]
        return
    for pack in ct.tensor, ct.as_tensor, ct.ragged:
        assert outcome(pack, column, dtype) == outcome(pack, rows, own_dtype)
    options = {"pad_value": 1, "side": side, "truncate": truncate, "length": length}
    assert outcome(ct.batch, column, dtype, **options) == outcome(ct.batch, rows, own_dtype, **options)
    assert outcome(ct.batch, [column], dtype) == outcome(ct.batch, [rows], own_dtype)

    shape = ct.batch(rows).values.shape
    outs = [ct.empty(shape[0], *(size + 1 for size in shape[1:]), dtype=ct.int16) for _ in range(2)]
    assert outcome(ct.batch, column, None, out=outs[0]) == outcome(ct.batch, rows, None, out=outs[1])


@given(columns(null_rate=0.03))
def test_a_null_is_refused_with_its_place_unless_it_is_sliced_away(column):
    item = column.to_pylist()
    if None not in leaves(item):
        assert len(ct.batch(column)) == len(item)
        return
    with pytest.raises(TypeError, match="is null") as raised:
        ct.batch(column)
    for index in re.findall(r"\[(\d+)\]", str(raised.value)):
        item = item[int(index)]
    assert item is None


@given(st.sampled_from([np.int32, np.int64]), st.data())
def test_offsets_are_used_only_if_they_are_sound(width, data):
    limits = np.iinfo(width)
    given_offsets = st.integers(-1, 9) | st.sampled_from([limits.min, limits.max])
    wanted = data.draw(st.lists(given_offsets, min_size=2, max_size=4))
    offsets, kind = (
        np.zeros(len(wanted), width),
        (pa.list_ if width is np.int32 else pa.large_list)(pa.int64()),
    )
    column = pa.Array.from_buffers(
        kind, len(wanted) - 1, [None, pa.py_buffer(offsets)], children=[pa.array(range(8))]
    )
    offsets[:] = wanted  # after pyarrow's own check
    if [0, *wanted, 8] == sorted([0, *wanted, 8]):
        assert ct.ragged(column).tolist() == column.to_pylist()
    else:
        with pytest.raises(ValueError, match=r"data\[\d\] has the offsets"):
            ct.batch(column)


class ArrayStruct(ctypes.Structure):
    pass


ArrayStruct._fields_ = [
    *((name, ctypes.c_int64) for name in ("length", "null_count", "offset", "n_buffers", "n_children")),
    ("buffers", ctypes.c_void_p),
    ("children", ctypes.POINTER(ctypes.POINTER(ArrayStruct))),
]
address_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Exported:
    """Capsules from ctensor's own export, whose release reads none of the fields that a test damages."""

    def __init__(self, *capsules):
        self.capsules = capsules or ct.ragged([[[1, 2]], [[3, 4], [5, 6]]]).__arrow_c_array__()

    def __arrow_c_array__(self):
        return self.capsules

    def struct(self, depth):
        array = ArrayStruct.from_address(address_in(self.capsules[1], b"arrow_array"))
        for _ in range(depth):
            array = array.children[0].contents
        return array


DAMAGES = [
    *(("length", value) for value in (-1, -(2**63), 2**63 - 1, 1)),
    *(("offset", value) for value in (-1, -(2**63), 2**63 - 1)),
    *((count, value) for count in ("n_buffers", "n_children") for value in (-1, 3)),
    ("null_count", 1),
    ("buffers", None),
    ("children", None),
]


@given(st.integers(0, 2), st.sampled_from(DAMAGES))
def test_a_damaged_struct_is_refused(depth, damage):
    assume((depth, damage) not in [(0, ("length", 1)), (2, ("children", None))])  # these are sound
    exported = Exported()
    setattr(exported.struct(depth), *damage)
    with pytest.raises(ValueError, match="malformed|has the offsets"):
        ct.batch(exported)


def test_capsules_that_are_used_or_wrong_are_refused():
    exported = Exported()
    assert ct.batch(exported).lengths.tolist() == [1, 2]
    with pytest.raises(ValueError, match="was released"):
        ct.batch(exported)
    with pytest.raises(TypeError, match="not an arrow_schema capsule"):
        ct.batch(Exported(*Exported().capsules[::-1]))
    with pytest.raises(ValueError, match="malformed"):
        ct.tensor(Exported(Exported().capsules[0], pa.array([1]).__arrow_c_array__()[1]))


def test_a_stream_that_fails_gives_its_error():
    class Failing:
        get_next = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(lambda *_: errno.EIO)

        def __arrow_c_stream__(self):
            capsule = pa.chunked_array([[1]]).__arrow_c_stream__()
            functions = (type(self.get_next) * 2).from_address(address_in(capsule, b"arrow_array_stream"))
            functions[1] = self.get_next
            return capsule

    with pytest.raises(OSError, match="the Arrow stream failed") as raised:
        ct.tensor(Failing())
    assert raised.value.errno == errno.EIO


@pytest.mark.parametrize("pack", [ct.batch, ct.ragged])
def test_nothing_leaks_when_an_allocation_fails(pack):
    gc.collect()
    ours, arrows = allocated_bytes(), pa.total_allocated_bytes()
    for failures in itertools.count():
        column = pa.chunked_array([[[True], [False, True]], [[True]]])
        fail_allocation_after(failures)
        try:
            assert len(pack(column)) == 3
            break
        except MemoryError:
            pass
        finally:
            fail_allocation_after(-1)
    del column
    assert failures > 4 and allocated_bytes() == ours and pa.total_allocated_bytes() == arrows


def test_lists_nested_too_deep_are_refused():
    kind = pa.int8()
    for _ in range(31):
        kind = pa.list_(kind)
    assert ct.tensor(pa.array([], kind)).ndim == 32
    with pytest.raises(ct.ShapeError, match="more than 32 deep"):
        ct.tensor(pa.array([], pa.list_(kind)))
