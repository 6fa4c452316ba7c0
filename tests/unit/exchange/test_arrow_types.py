"""Arrow's extension types, list views and structs, and the types that a consumer asks for."""

import itertools
import json

import numpy as np
import pyarrow as pa
import pytest

import ctensor as ct

pytestmark = pytest.mark.once


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_tensor_of_fixed_shape_keeps_its_shape_and_order(order):
    storage = pa.FixedSizeListArray.from_arrays(np.arange(72), 24)
    kind = pa.fixed_shape_tensor(pa.int64(), [2, 3, 4], permutation=order)
    column = pa.ExtensionArray.from_storage(kind, storage)[1:]
    expected = np.arange(24, 72).reshape(2, 2, 3, 4).transpose(0, *(axis + 1 for axis in order))
    assert ct.as_tensor(column).tolist() == expected.tolist()
    assert ct.tensor(pa.chunked_array([], kind)).shape == (0, *expected.shape[1:])


class Extension:
    """A column of an extension type that pyarrow cannot make from Python."""

    def __init__(self, storage, name, parameters):
        metadata = {"ARROW:extension:name": name, "ARROW:extension:metadata": json.dumps(parameters)}
        self.storage, self.field = storage, pa.field("", storage.type, metadata=metadata)

    def __arrow_c_array__(self, requested_schema=None):
        return self.field.__arrow_c_schema__(), self.storage.__arrow_c_array__()[1]


def variable_tensors(rows, **parameters):
    kind = pa.struct({"data": pa.list_(pa.int8()), "shape": pa.list_(pa.int32(), 2)})
    return Extension(pa.array([None, *rows], kind)[1:], "arrow.variable_shape_tensor", parameters)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_tensors_of_variable_shape_are_padded(order):
    grids = [np.arange(1, 7).reshape(2, 3), np.arange(7, 10).reshape(3, 1)]
    rows = [{"data": grid.ravel(), "shape": grid.shape} for grid in grids]
    column = variable_tensors([rows[0], None, rows[1]], permutation=order)
    expected = ct.batch([grids[0].transpose(order), [], grids[1].transpose(order)])
    assert ct.batch(column, null_value=0).values.tolist() == expected.values.tolist()


@pytest.mark.parametrize(
    "column",
    [
        variable_tensors([{"data": [1], "shape": [2, 2]}]),
        variable_tensors([{"data": [1], "shape": [-1, -1]}]),
        variable_tensors([], permutation=[0, 0]),
        Extension(pa.array([[1, 2]], pa.list_(pa.int8(), 2)), "arrow.fixed_shape_tensor", {"shape": [3]}),
        Extension(pa.array([{"a": 1, "b": 2}]), "arrow.variable_shape_tensor", {}),
    ],
)
def test_a_tensor_type_that_contradicts_its_data_is_refused(column):
    with pytest.raises(ValueError, match="malformed"):
        ct.batch(column)


def test_other_extensions():
    flags = ct.tensor(pa.ExtensionArray.from_storage(pa.bool8(), pa.array([0, -3], pa.int8())))
    assert (flags.dtype, flags.tolist()) == (ct.bool, [False, True])
    assert ct.tensor(Extension(pa.array([5]), "my.count", {})).tolist() == [5]
    with pytest.raises(TypeError, match="opaque"):
        ct.tensor(Extension(pa.array([5]), "arrow.opaque", {}))


def test_list_views_may_overlap_in_any_order():
    column = pa.ListViewArray.from_arrays([3, 0, 1, 5], [2, 3, 1, 0], [0, 1, 2, 3, 4])
    assert ct.ragged(column).tolist() == column.to_pylist() == [[3, 4], [0, 1, 2], [1], []]


def test_list_views_outside_their_values_or_past_memory_are_refused():
    starts, sizes = np.array([0, 1], np.int32), np.array([1, 1], np.int32)
    column = pa.ListViewArray.from_arrays(starts, sizes, [7, 8])
    for sizes[1] in (2, -1):
        with pytest.raises(ValueError, match="outside its values"):
            ct.batch(column)
    million = np.zeros(10**6, np.int32)
    with pytest.raises(MemoryError):
        ct.ragged(pa.ListViewArray.from_arrays(million, million + 10**6, million))


def test_a_struct_of_numbers_is_the_last_axis():
    points = pa.array([[{"x": 1, "y": 2.5}], []])
    assert ct.batch(points).values.tolist() == [[[1, 2.5]], [[0, 0]]]
    assert ct.tensor(pa.table({"a": [1], "b": [2]}).slice(0, 0)).shape == (0, 2)
    with pytest.raises(TypeError, match="column 'name'.*strings"):
        ct.tensor(pa.table({"a": [1], "name": ["x"]}))


@pytest.mark.parametrize(
    "kind",
    [
        pa.list_(pa.float64(), 2),
        pa.list_(pa.int8()),
        pa.large_list(pa.field("item", pa.uint16(), nullable=False)),
        pa.list_(pa.bool_()),
    ],
)
@pytest.mark.parametrize("dtype", [ct.int64, ct.bfloat16])
def test_a_requested_type_is_given(kind, dtype):
    rows = [[1, 0], [0, 1], [1, 1]]
    for data in [ct.tensor(rows, dtype)] + [ct.ragged(rows, dtype)] * (not hasattr(kind, "list_size")):
        exported = pa.Array._import_from_c_capsule(*data.__arrow_c_array__(kind.__arrow_c_schema__()))
        exported.validate(full=True)
        assert (exported.type, exported.to_pylist()) == (kind, rows)


@pytest.mark.parametrize("value", [300, -1, 0.5, float("nan")])
def test_a_requested_type_changes_no_integer(value):
    with pytest.raises(ValueError, match="uint8"):
        pa.array(ct.tensor([value]), type=pa.uint8())


@pytest.mark.parametrize("kind", [pa.string(), pa.int64(), pa.list_(pa.int64(), 3)])
def test_a_request_that_cannot_be_met_is_left_to_the_consumer(kind):
    capsules = ct.tensor([[1, 2]]).__arrow_c_array__(kind.__arrow_c_schema__())
    assert pa.Array._import_from_c_capsule(*capsules).type == pa.list_(pa.int64(), 2)
