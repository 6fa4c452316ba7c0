"""C# data that reaches Python through real pythonnet, checked against NumPy."""

import gc
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import ctensor as ct
from ctensor.interop import _dotnet, to_dotnet, to_dotnet_tensor

ELEMENTS = {
    "bool": "Boolean",
    "uint8": "Byte",
    "int8": "SByte",
    "int16": "Int16",
    "uint16": "UInt16",
    "int32": "Int32",
    "uint32": "UInt32",
    "int64": "Int64",
    "uint64": "UInt64",
    "float32": "Single",
    "float64": "Double",
}
CONTAINERS = ["array", "list", "queue", "lazy", "segment", "shifted"]


def jagged(net, element, rows):
    array = net.Array[element]
    return net.Array[array]([None if row is None else array(row) for row in rows])


def contain(net, kind, item_type, items):
    array = net.Array[item_type](items)
    if kind == "list":
        return net.Collections.Generic.List[item_type](array)
    if kind == "queue":
        return net.Collections.Concurrent.ConcurrentQueue[item_type](array)
    if kind == "lazy":
        return net.Linq.Enumerable.Skip[item_type](array, 0)
    if kind == "segment":
        return net.ArraySegment[item_type](array)
    if kind == "shifted":
        shifted = net.Array.CreateInstance(item_type, net.Array[int]([len(items)]), net.Array[int]([-2]))
        net.Array.Copy(array, 0, shifted, -2, len(items))
        return shifted
    return array


def build(net, draw, data, element):
    """Nested lists as C# data, with a random kind of container at each node."""
    kind = draw(st.sampled_from(CONTAINERS))
    if not data or not isinstance(data[0], list):
        return contain(net, kind, element, data)
    return contain(net, kind, net.Object, [build(net, draw, item, element) for item in data])


def uneven(rank):
    items = st.integers(-100, 100) if rank == 1 else uneven(rank - 1)
    return st.lists(items, min_size=int(rank > 1), max_size=4)


def pad_with_numpy(rows, rank, length, side, truncate):
    """The padded values, and the mask of the real ones."""
    extents, level = [], [rows]
    for _ in range(rank):
        extents.append(max(map(len, level)))
        level = [item for node in level for item in node]
    width = extents[1] = length or extents[1]
    values, mask = np.full(extents, -128, np.int32), np.zeros(extents, bool)

    def place(node, index):
        if isinstance(node, list):
            for position, item in enumerate(node):
                place(item, (*index, position))
        else:
            values[index], mask[index] = node, True

    for number, row in enumerate(rows):
        kept = row[-width:] if truncate == "left" else row[:width]
        for position, item in enumerate(kept, width - len(kept) if side == "left" else 0):
            place(item, (number, position))
    return values, mask


@pytest.fixture(scope="module", autouse=True)
def collections(net):
    import clr

    for name in ("System.Linq", "System.Collections", "System.Collections.Concurrent"):
        clr.AddReference(name)


ANY_ARRAY = arrays.arrays(st.sampled_from(sorted(ELEMENTS)), arrays.array_shapes(max_dims=4, max_side=3))


@given(ANY_ARRAY, st.data())
def test_even_data_equals_numpys(net, expected, data):
    source = build(net, data.draw, expected.tolist(), getattr(net, ELEMENTS[expected.dtype.name]))
    np.testing.assert_array_equal(ct.tensor(source).numpy(), expected, strict=True)


@given(
    arrays.arrays("int16", arrays.array_shapes(max_dims=3, max_side=4)),
    st.sampled_from([*sorted(ELEMENTS), "float16"]),
    st.data(),
)
def test_a_cast_on_the_way_equals_numpys(net, values, dtype, data):
    source, expected = build(net, data.draw, values.tolist(), net.Int16), values.astype(dtype)
    misfits = np.argwhere(expected != values) if "int" in dtype else []
    if len(misfits):
        place = "".join(rf"\[{index}\]" for index in misfits[0])
        with pytest.raises(OverflowError, match=rf"data{place} is .* does not fit {dtype}"):
            ct.tensor(source, dtype=getattr(ct, dtype))
    else:
        np.testing.assert_array_equal(ct.tensor(source, getattr(ct, dtype)).numpy(), expected, strict=True)


@given(st.integers(2, 4), st.none() | st.integers(1, 5), st.sampled_from(["left", "right"]), st.data())
def test_padding_equals_numpys(net, rank, length, side, data):
    rows = data.draw(uneven(rank))
    truncate = data.draw(st.sampled_from(["left", "right"])) if length else None
    source = build(net, data.draw, rows, net.Int32)
    dtype = data.draw(st.sampled_from(["int32", "int8", "float64"]))
    options = {"pad_value": -128, "length": length, "side": side, "truncate": truncate, "dim": 1}
    batch = ct.batch(source, getattr(ct, dtype), **options)
    values, mask = pad_with_numpy(rows, rank, length, side, truncate)
    np.testing.assert_array_equal(batch.values.numpy(), values.astype(dtype), strict=True)
    np.testing.assert_array_equal(batch.mask(rank).numpy(), mask, strict=True)
    assert batch.lengths.tolist() == [min(len(row), values.shape[1]) for row in rows]


@given(uneven(2), st.data())
def test_ragged_rows_lie_end_to_end(net, rows, data):
    ragged = ct.ragged(build(net, data.draw, rows, net.Int32))
    assert ragged.values.tolist() == [item for row in rows for item in row]
    assert ragged.offsets.tolist() == np.cumsum([0, *map(len, rows)]).tolist()


@given(ANY_ARRAY, st.booleans())
def test_any_strides_go_to_dotnet_and_back(net, array, is_jagged):
    expected = array.T[::-1]
    result = to_dotnet(ct.from_numpy(expected), jagged=is_jagged)
    brackets = "[]" * array.ndim if is_jagged else f"[{',' * (array.ndim - 1)}]"
    assert result.GetType().Name == ELEMENTS[array.dtype.name] + brackets
    np.testing.assert_array_equal(ct.tensor(result).numpy(), expected, strict=True)


def test_arrays_for_dotnet_hold_the_elements(net):
    source = ct.tensor([[1.0, 2.0], [3.0, 4.0]])
    assert [list(row) for row in to_dotnet(source)] == [[1.0, 2.0], [3.0, 4.0]]
    assert to_dotnet(source, jagged=False)[1, 0] == 3.0
    assert to_dotnet(source.to(ct.float16)).GetType().Name == "Half[][]"
    assert list(to_dotnet(source.to(ct.bfloat16))[1]) == [3.0, 4.0]
    assert to_dotnet(source[1, 1]) == 4.0
    with pytest.raises(TypeError, match="not list"):
        to_dotnet([1.0])


def test_half_char_and_bool_have_their_dtypes(net):
    halves = ct.tensor(net.Array[net.Half]([net.Half.Parse("3")]))
    letters = ct.tensor(net.String("AB").ToCharArray())
    flags = net.Array.CreateInstance(net.Boolean, 2, 2)
    flags[1, 0] = True
    assert (halves.dtype, halves.tolist()) == (ct.float16, [3.0])
    assert (letters.dtype, letters.tolist()) == (ct.uint16, [65, 66])
    assert ct.tensor(flags).tolist() == ct.as_tensor(flags).tolist() == [[False, False], [True, False]]


def test_an_empty_array_keeps_its_dtype_and_rank(net):
    empty = ct.tensor(jagged(net, net.Int16, []))
    assert (empty.dtype, empty.shape) == (ct.int16, (0, 0))


def test_python_and_dotnet_rows_mix(net):
    row = net.Array[net.Single]([1.0, 2.0])
    assert ct.tensor([row, row]).tolist() == [[1.0, 2.0]] * 2
    assert ct.tensor([[[3, 4]], [row]]).tolist() == [[[3.0, 4.0]], [[1.0, 2.0]]]
    assert ct.batch([row, [5]]).values.tolist() == [[1.0, 2.0], [5.0, 0.0]]
    target = ct.zeros(2, 2)
    target[1] = row
    assert target.tolist() == [[0.0, 0.0], [1.0, 2.0]]


def test_the_number_of_bridge_calls_does_not_grow_with_the_rows(net, monkeypatch):
    calls = []
    call = _dotnet._call
    monkeypatch.setattr(_dotnet, "_call", lambda *arguments: calls.append(1) or call(*arguments))

    def count(rows):
        calls.clear()
        source = jagged(net, net.Int32, [[1, 2]] * rows)
        ct.tensor(source), ct.batch(source), ct.tensor(list(source)), to_dotnet(ct.zeros(rows, 2))
        return len(calls)

    assert 0 < count(3) == count(300)


def test_errors_are_pythons_and_name_the_place(net):
    message = r"data\[1\] has length 1, but data\[0\] has length 2; use batch\(\) to pad"
    with pytest.raises(ct.RaggedError, match=message):
        ct.tensor(jagged(net, net.Int32, [[1, 2], [3], [4, 5, 6]]))
    with pytest.raises(TypeError, match=r"data\[1\] is null; pass null_value"):
        ct.batch(jagged(net, net.Int32, [[1], None]))
    with pytest.raises(TypeError, match=r"data\[0\] is a System.String"):
        ct.tensor(net.Array[net.String](["1"]))
    loop = net.Collections.ArrayList()
    loop.Add(loop)
    with pytest.raises(ct.ShapeError, match="contains itself"):
        ct.tensor(loop)
    huge = net.Array[net.Single](1000)
    for _ in range(4):
        huge = net.Array[net.Object]([huge] * 1000)
    with pytest.raises(MemoryError):
        ct.tensor(huge)


def test_an_exception_from_an_enumerable_passes_through(net):
    with pytest.raises(net.InvalidCastException):
        ct.tensor(net.Linq.Enumerable.Cast[net.Int32](net.Array[net.String](["1"])))


def test_as_tensor_shares_and_keeps_the_array_alive(net):
    grid = net.Array.CreateInstance(net.Double, 2, 3)
    copied, shared = ct.tensor(grid), ct.as_tensor(grid)
    net.GC.Collect()
    grid[1, 2] = 5.0
    assert (copied[1, 2].item(), shared[1, 2].item()) == (0.0, 5.0)
    del grid
    gc.collect()
    net.GC.Collect()
    assert shared.tolist() == [[0, 0, 0], [0, 0, 5]]


def test_as_tensor_shares_segments_and_copies_the_rest(net):
    array = net.Array[net.Int32]([1, 2, 3])
    ct.as_tensor(net.ArraySegment[net.Int32](array, 1, 2))[0] = 7
    ct.as_tensor(net.Memory[net.Int32](array))[0] = 6
    ct.as_tensor(array, dtype=ct.int64)[2] = 0
    assert list(array) == [6, 7, 3]
    with pytest.raises(ValueError, match="read-only"):
        ct.as_tensor(net.ReadOnlyMemory[net.Int32](array))[0] = 0
    assert ct.as_tensor(jagged(net, net.Int32, [[1], [2]])).tolist() == [[1], [2]]


def test_tensors_pass_to_csharp_and_back_without_a_copy(net):
    original = ct.zeros(2, 3)
    theirs = to_dotnet_tensor(original)
    assert (theirs.GetType().FullName, list(theirs.Shape)) == ("CTensor.Tensor", [2, 3])
    turned = theirs.T
    theirs.Dispose()
    ct.as_tensor(turned)[2, 0] = 5
    ct.tensor(turned)[0, 0] = 9
    assert original.tolist() == [[0, 0, 5], [0, 0, 0]]
    with pytest.raises(ValueError, match="disposed"):
        ct.as_tensor(theirs)


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)


FAILING_ALLOCATIONS = """
import pythonnet
pythonnet.load("coreclr")
import clr, System, ctensor as ct
from ctensor._runtime.storage import fail_allocation_after

strided = ct.interop.to_dotnet_tensor(ct.ones(2, 2).T)
live, row = type(strided), System.Array[int]([1, 2])
before = live.LiveCount, live.LiveBytes
for convert, count in (ct.tensor, 2), (ct.batch, 1), (ct.ragged, 1):
    rows = System.Array[System.Object]([strided, System.Array[System.Array[int]]([row] * count)])
    failures = 0
    for allocations in range(10):
        fail_allocation_after(allocations)
        try:
            convert(rows)
        except MemoryError:
            failures += 1
        fail_allocation_after(-1)
        assert (live.LiveCount, live.LiveBytes) == before, (convert, allocations)
    assert 0 < failures < 10
"""


@pytest.mark.once
def test_a_failure_at_any_allocation_leaks_nothing(net):
    """In a process of its own, where no collector frees the tensors of other tests."""
    done = run_python(FAILING_ALLOCATIONS)
    assert done.returncode == 0, done.stderr


@pytest.mark.once
def test_python_exits_cleanly_with_tensors_on_both_sides(net):
    done = run_python(
        "import pythonnet; pythonnet.load('coreclr')\n"
        "import clr, System, ctensor as ct, ctensor.interop\n"
        "shared = ct.as_tensor(System.Array[System.Single](4))\n"
        "kept = [ctensor.interop.to_dotnet_tensor(shared).T for _ in range(1000)][::2]\n"
        "raise SystemExit(7)"
    )
    assert (done.returncode, done.stderr) == (7, "")


@pytest.mark.once
def test_no_runtime_is_started_unasked():
    done = run_python("import ctensor as ct, ctensor.interop; ctensor.interop.to_dotnet(ct.zeros(1))")
    assert 'call pythonnet.load("coreclr") first' in done.stderr


@pytest.mark.large
def test_a_three_gibibyte_jagged_array(net):
    rows, width = 3 * 1024, 1 << 18
    source = net.Array[net.Array[net.Int32]]([net.Array[net.Int32](width) for _ in range(rows)])
    columns = np.arange(width, dtype=np.int32)
    for number, row in enumerate(source):
        np.frombuffer(row, np.int32)[:] = columns + number
    packed = ct.tensor(source).numpy()
    assert packed.nbytes == 3 << 30
    assert all(np.array_equal(row, columns + number) for number, row in enumerate(packed))
