"""Random nested Java data, in random containers, against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy_model import same

import ctensor as ct
from ctensor.interop import to_java

# NumPy's name, then Java's primitive, box and buffer.
TYPES = {
    "bool": ("JBoolean", "Boolean", None),
    "int8": ("JByte", "Byte", "Byte"),
    "int16": ("JShort", "Short", "Short"),
    "int32": ("JInt", "Integer", "Int"),
    "int64": ("JLong", "Long", "Long"),
    "float32": ("JFloat", "Float", "Float"),
    "float64": ("JDouble", "Double", "Double"),
}
CASTS = [None, "bool", "uint8", "int32", "int64", "float16", "float32", "float64"]


def java_row(jvm, row, style):
    primitive, box, buffer = TYPES[row.dtype.name]
    array = jvm.JArray(getattr(jvm, primitive))(row.tolist())
    if style == "boxed":
        boxed = jvm.JClass(f"java.lang.{box}")
        return jvm.JArray(boxed)([boxed(getattr(jvm, primitive)(item)) for item in row.tolist()])
    if style == "buffer" and buffer:
        return jvm.JClass(f"java.nio.{buffer}Buffer").wrap(array)
    return array


def to_containers(jvm, node, draw):
    """`node` is a flat NumPy array, or a list of nodes."""
    if isinstance(node, np.ndarray):
        return java_row(jvm, node, draw(st.sampled_from(["array", "array", "boxed", "buffer"])))
    items = jvm.JArray(jvm.JObject)([to_containers(jvm, child, draw) for child in node])
    container = draw(st.sampled_from([None, "ArrayList", "LinkedList", "ArrayDeque"]))
    if container is None:
        return items
    return jvm.JClass(f"java.util.{container}")(jvm.JClass("java.util.Arrays").asList(items))


@st.composite
def nested(draw, uneven):
    """Lists of flat arrays of one dtype. The axes for which `uneven(axis)` holds may vary in length."""
    dtype = draw(st.sampled_from(list(TYPES)))
    shape = [*draw(st.lists(st.integers(1, 3), min_size=1, max_size=3)), draw(st.integers(0, 40))]
    random = np.random.default_rng(draw(st.integers(0, 99)))

    def build(axis):
        is_last = axis == len(shape) - 1
        length = draw(st.integers(0 if is_last else 1, shape[axis] + 1)) if uneven(axis) else shape[axis]
        if is_last:
            return (random.integers(0, 400, length) // 3 / 4).astype(dtype)
        return [build(axis + 1) for _ in range(length)]

    return build(0), dtype


def flat_rows(node, place=()):
    if isinstance(node, np.ndarray):
        return [(place, node)]
    return [found for i, child in enumerate(node) for found in flat_rows(child, (*place, i))]


@given(nested(lambda axis: False), st.sampled_from(CASTS), st.data())
def test_even_data_matches_numpy(jvm, source, cast, data):
    rows, dtype = source
    tensor = ct.tensor(to_containers(jvm, rows, data.draw), dtype=cast and getattr(ct, cast))
    same(tensor, np.array(rows).astype(cast or dtype))


@given(nested(lambda axis: axis > 0), st.data())
def test_uneven_data_is_refused_exactly_when_numpy_refuses(jvm, source, data):
    rows = to_containers(jvm, source[0], data.draw)
    try:
        expected = np.array(source[0])
    except ValueError:
        with pytest.raises(ct.RaggedError):
            ct.tensor(rows)
    else:
        same(ct.tensor(rows), expected)


@given(
    nested(lambda axis: axis > 0),
    st.sampled_from(CASTS),
    st.none() | st.integers(1, 6),
    st.sampled_from(["left", "right"]),
    st.sampled_from(["left", "right"]),
    st.data(),
)
def test_padding_matches_numpy(jvm, source, cast, length, side, truncate, data):
    rows, dtype = source
    leaves = flat_rows(rows)
    shape = np.max([(*np.add(place, 1), len(row)) for place, row in leaves], axis=0)
    values, mask = np.ones(shape, cast or dtype), np.zeros(shape, bool)
    for place, row in leaves:
        values[place][: len(row)] = row.astype(values.dtype)
        mask[place][: len(row)] = True

    width = length or shape[1]
    fitted_shape = (len(rows), width, *shape[2:])
    fitted, fitted_mask = np.ones(fitted_shape, values.dtype), np.zeros(fitted_shape, bool)
    lengths = [min(len(row), width) for row in rows]
    for i, (row, kept) in enumerate(zip(rows, lengths, strict=True)):
        taken = slice(len(row) - kept, len(row)) if truncate == "left" else slice(kept)
        placed = slice(width - kept, width) if side == "left" else slice(kept)
        fitted[i, placed], fitted_mask[i, placed] = values[i, taken], mask[i, taken]

    options = {"pad_value": 1, "length": length, "side": side, "truncate": length and truncate}
    if shape[1] == 1:  # the options could then concern a later axis
        options["dim"] = 1
    batch = ct.batch(to_containers(jvm, rows, data.draw), cast and getattr(ct, cast), **options)
    same(batch.values, fitted)
    same(batch.mask(len(shape)), fitted_mask)
    assert batch.lengths.tolist() == lengths


@given(nested(lambda axis: axis == 1), st.data())
def test_ragged_rows_match_numpy(jvm, source, data):
    rows, _ = source
    ragged = ct.ragged(to_containers(jvm, rows, data.draw))
    same(ragged.values, np.concatenate(rows))
    assert ragged.offsets.tolist() == np.cumsum([0, *map(len, rows)]).tolist()


@given(nested(lambda axis: False), st.data())
def test_any_view_survives_the_round_trip(jvm, source, data):
    array = np.array(source[0])
    order = data.draw(st.permutations(range(array.ndim)))
    step = data.draw(st.sampled_from([1, 2, -1]))
    expected = array.transpose(order)[::step]
    result = ct.tensor(to_java(ct.from_numpy(array).permute(order)[::step]))
    assert (result.numpy().dtype, result.tolist()) == (expected.dtype, expected.tolist())
