"""Arrow in and out, with pyarrow, Polars and pandas. test_arrow_fuzz.py has the random and malformed data."""

import gc
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from neighbours import polars

import ctensor as ct
from ctensor._runtime.storage import allocated_bytes

ROWS = [[1, 2, 3], [], [4]]
PADDED = [[1, 2, 3], [0, 0, 0], [4, 0, 0]]
NAMES = "bool uint8 int8 int16 int32 int64 float16 float32 float64 uint16 uint32 uint64".split()  # noqa: SIM905


def objects(rows):
    array = np.empty(len(rows), object)
    array[:] = rows
    return array


COLUMNS = {
    "list": pa.array,
    "large list": lambda rows: pa.array(rows, pa.large_list(pa.int64())),
    "slice": lambda rows: pa.array([None, [None], *rows, None])[2:-1],
    "chunks": lambda rows: pa.chunked_array([rows[:1], [], rows[1:]], pa.list_(pa.int64())),
    "list view": lambda rows: pa.array(rows, pa.list_view(pa.int64())),
    "Polars": lambda rows: polars().Series(rows),
    "pandas": lambda rows: pd.Series(rows, index=[7, 3, 5]),
    "pandas on Arrow": lambda rows: pd.Series(rows, dtype=pd.ArrowDtype(pa.list_(pa.int64()))),
    "NumPy objects": objects,
}


@pytest.fixture(params=COLUMNS.values(), ids=COLUMNS)
def column(request):
    return request.param


def test_a_column_of_lists_is_padded(column):
    batch = ct.batch(column(ROWS))
    assert (batch.values.tolist(), batch.values.dtype, batch.lengths.tolist()) == (
        PADDED,
        ct.int64,
        [3, 0, 1],
    )
    assert ct.ragged(column(ROWS)).tolist() == ROWS
    assert ct.tensor(column(PADDED), ct.float16).tolist() == PADDED


def test_a_column_may_be_part_of_other_data(column):
    batch = ct.batch([column(ROWS), [[5]]])
    assert batch.values.tolist() == [PADDED, [[5, 0, 0], [0, 0, 0], [0, 0, 0]]]
    assert batch.mask(3).tolist() == (batch.values.numpy() != 0).tolist()
    target = ct.zeros(3, 3)
    target[:] = column(PADDED)
    assert target.tolist() == PADDED


def test_errors_name_their_place(column):
    with pytest.raises(TypeError, match=r"data\[2\]\[1\] is (null|None)"):
        ct.batch(column([[1], [], [2, None]]))
    with pytest.raises(TypeError, match=r"data\[1\]\[2\] is (null|None)"):
        ct.batch([ROWS, column([[1], [], None])])
    with pytest.raises(
        ct.RaggedError, match=r"data\[2\] has length 2, but data\[0\] has length 1; use batch"
    ):
        ct.tensor(column([[1], [2], [3, 4]]))
    with pytest.raises(ct.ShapeError, match=r"data\[1\] has length 2, but the batch has length 1"):
        ct.batch(column([[1], [2, 3], []]), length=1)


@pytest.mark.parametrize("dtype", ["Int64", "Float32", "boolean", "int64[pyarrow]"])
def test_a_null_of_pandas_does_not_become_nan(dtype):
    assert ct.tensor(pd.Series([1, 0], dtype=dtype)).tolist() == [1, 0]
    with pytest.raises(TypeError, match=r"data\[1\] is"):
        ct.tensor(pd.Series([1, None], dtype=dtype))


@pytest.mark.once
def test_no_pyarrow_is_needed():
    polars()
    program = """if True:
        import sys; sys.modules["pyarrow"] = None
        import ctensor as ct, numpy as np, pandas as pd, polars as pl
        rows = [[1, 2], [3]]
        for column in pd.Series(rows), pd.Series(map(np.array, rows)), pl.Series(rows):
            assert ct.batch(column).values.tolist() == [[1, 2], [3, 0]]
        assert ct.tensor(pd.DataFrame({"a": [1.5], "b": [np.inf]})).tolist() == [[1.5, np.inf]]
        assert pl.Series(ct.ragged(rows)).to_list() == rows
    """
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("name", NAMES)
def test_every_dtype_goes_out_and_comes_back(name):
    array = (np.arange(30).reshape(5, 2, 3) % 3).astype(name)
    tensor = ct.tensor(array)[::-1]
    exported = pa.array(tensor)
    exported.validate(full=True)
    assert exported.type == pa.list_(pa.list_(pa.from_numpy_dtype(array.dtype), 3), 2)
    np.testing.assert_array_equal(exported.values.values.to_numpy(zero_copy_only=False), array[::-1].ravel())
    np.testing.assert_array_equal(ct.tensor(exported[1:]).numpy(), array[::-1][1:], strict=True)


@pytest.mark.parametrize("shape", [(0,), (3,), (0, 4), (2, 0), (2, 0, 3)])
def test_small_shapes_survive(shape):
    exported = pa.array(ct.ones(shape))
    exported.validate(full=True)
    assert ct.tensor(exported).shape == shape


def test_ragged_rows_go_out_as_large_lists():
    rows = [[[1, 2], [3, 4]], [], [[5, 6]]]
    exported = pa.array(ct.ragged(rows))
    exported.validate(full=True)
    assert (exported.to_pylist(), exported.type) == (rows, pa.large_list(pa.list_(pa.int64(), 2)))


def test_tensors_are_columns_of_tables():
    grid = ct.tensor(PADDED)
    assert pa.table({"x": grid})["x"].to_pylist() == polars().Series(grid).to_list() == PADDED


def test_polars_frames_and_nulls():
    pl = polars()
    assert ct.tensor(pl.DataFrame({"a": [1, None], "b": [0.5, 2]}), null_value=-1).tolist() == [
        [1, 0.5],
        [-1, 2],
    ]
    assert ct.ragged(pl.Series([[1, None], None]), null_value=-1).tolist() == [[1, -1], []]
    with pytest.raises(TypeError, match="pass one of its columns"):
        ct.batch(pl.DataFrame({"a": [[1]]}))
    with pytest.raises(TypeError, match=r"data\[1\]\[0\] is null"):
        ct.batch(pl.Series([[], [None]]))


def test_what_arrow_cannot_hold_is_refused():
    with pytest.raises(TypeError, match="no bfloat16"):
        pa.array(ct.zeros(1, dtype=ct.bfloat16))
    with pytest.raises(ct.ShapeError, match="rank 0"):
        pa.array(ct.tensor(1))
    with pytest.raises(ct.ShapeError, match="fixed-size lists end at"):
        pa.array(ct.zeros(0, 2**31))


def test_an_export_shares_memory_until_it_is_released():
    gc.collect()
    before = allocated_bytes()
    tensor = ct.ones(100, 10)
    unused, exported = tensor.__arrow_c_array__(), pa.array(tensor)
    assert exported.values.buffers()[1].address == tensor.data_ptr()
    del tensor, unused
    assert allocated_bytes() > before and exported[99].as_py() == [1] * 10
    del exported
    assert allocated_bytes() == before


def test_as_tensor_shares_read_only_until_the_tensor_is_gone():
    gc.collect()
    before = pa.total_allocated_bytes()
    column = pa.array([[1, 2], [3, 4], [5, 6]])[1:]
    shared, copied = ct.as_tensor(column), ct.tensor(column)
    assert shared.data_ptr() == column.values.buffers()[1].address + 16
    del column
    assert pa.total_allocated_bytes() > before and shared.tolist() == [[3, 4], [5, 6]]
    with pytest.raises(ValueError, match="read-only"):
        shared[0] = 0
    del shared
    assert pa.total_allocated_bytes() == before and copied.fill_(0).tolist() == [[0, 0], [0, 0]]


def test_a_stream_is_read_once():
    class OneShot:
        capsules = [pa.chunked_array([[1], [2]]).__arrow_c_stream__()]

        def __arrow_c_stream__(self):
            return self.capsules.pop()

    assert ct.as_tensor(OneShot()).tolist() == [1, 2]


def test_unaligned_buffers():
    def unaligned(array):
        return pa.py_buffer(b"." + array.tobytes())[1:]

    values = pa.Array.from_buffers(pa.float64(), 3, [None, unaligned(np.arange(3.0))])
    offsets = unaligned(np.array([0, 1, 3]))
    column = pa.Array.from_buffers(pa.large_list(pa.float64()), 2, [None, offsets], children=[values])
    assert ct.batch(column).values.tolist() == [[0, 0], [1, 2]]


def test_empty_columns_keep_their_dtype_and_rank():
    empty = ct.batch(pa.chunked_array([], pa.list_(pa.list_(pa.int8(), 3)))).values
    assert (empty.shape, empty.dtype) == ((0, 0, 3), ct.int8)
    assert ct.batch(pa.array([[], []]), length=1).values.tolist() == [[0], [0]]
    assert ct.ragged(pa.array([])).offsets.tolist() == [0]


@pytest.mark.parametrize(
    "data, error, message",
    [
        (pa.array([["a"]]), TypeError, "format 'u'"),
        (pa.array([[1]], pa.list_(pa.date32())), TypeError, "dates or times"),
        (pa.array([1]).dictionary_encode(), TypeError, "dictionary"),
        (pa.table({"a": [[1]]}), TypeError, "pass one of its columns"),
        (pa.array([[], [None]]), TypeError, r"data\[1\]\[0\] is null"),
        (pa.array([1, 2]), ct.ShapeError, "rank 1"),
    ],
)
@pytest.mark.parametrize("pack", [ct.batch, ct.ragged])
def test_other_data_is_refused(pack, data, error, message):
    with pytest.raises(error, match=message):
        pack(data)
