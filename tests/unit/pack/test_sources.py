"""Data as other libraries hold it. PyTorch's is in conformance/test_torch_sources.py."""

import operator

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from PIL import Image
from source_kinds import ARRAYS, GRIDS, SEQUENCES, OnlyDlpack, check_as_operand, check_ways_in

import ctensor as ct

pytestmark = pytest.mark.once


@pytest.mark.parametrize("array", GRIDS, ids=["grid", "one element"])
@pytest.mark.parametrize("kind", ARRAYS | SEQUENCES)
def test_every_source_takes_every_way_in(kind, array):
    check_ways_in((ARRAYS | SEQUENCES)[kind], array)
    if kind in ARRAYS:
        check_as_operand(ARRAYS[kind], array)


@pytest.mark.parametrize("mode", ["1", "L", "P", "LA", "RGB", "RGBA", "CMYK", "I", "I;16", "I;16B", "F"])
def test_an_image_of_any_mode_is_what_numpy_sees(mode):
    image = Image.new(mode, (3, 2))
    image.putpixel((2, 0), (1, 2, 3, 4)[: len(image.getbands())] if len(image.getbands()) > 1 else 1)
    for tensor in (ct.tensor(image), ct.as_tensor(image), ct.batch([image]).values[0]):
        assert (tensor.tolist(), tensor.numpy().dtype.name) == (
            np.asarray(image).tolist(),
            np.asarray(image).dtype.name,
        )


def test_a_mask_of_one_element_is_no_integer():
    tensor = ct.tensor([9])
    tensor[OnlyDlpack(np.array([False]))] = 0
    assert tensor.tolist() == [9]


def test_only_rank_0_is_an_integer():
    assert operator.index(ct.tensor(3)) == 3
    assert bytes(ct.tensor([3], dtype=ct.uint8)) == b"\3"
    assert np.arange(3)[ct.tensor([1])].shape == (1,)


def test_an_array_of_rank_0_is_a_scalar_argument_unless_it_is_masked():
    assert ct.batch([[], [1]], pad_value=np.array(7)).values.tolist() == [[7], [1]]
    with pytest.raises(TypeError, match="must be a number"):
        ct.zeros(1).fill_(np.ma.masked)


ARITHMETIC = "add sub mul floordiv mod pow lshift rshift and or xor".split()  # noqa: SIM905


@pytest.mark.parametrize("name", ARITHMETIC)
def test_an_array_changes_in_place(name):
    array, other = np.array([7, 9]), np.array([2, 3])
    expected = getattr(operator, f"__{name}__")(array, other)
    assert getattr(operator, f"__i{name}__")(array, ct.tensor(other)) is array
    assert array.tolist() == expected.tolist()


@pytest.mark.parametrize("name", [*ARITHMETIC, "truediv", "eq", "ne", "lt", "le", "gt", "ge"])
@pytest.mark.parametrize("left", [np.array([4, 2, 1]), np.int64(2)], ids=["array", "scalar"])
def test_numpy_on_the_left_gives_a_tensor(name, left):
    operate, right = getattr(operator, f"__{name}__"), np.array([1, 2, 4])
    result = operate(left, ct.tensor(right))
    assert (type(result), result.tolist()) == (ct.Tensor, operate(left, right).tolist())


def test_an_array_on_the_left_keeps_numpys_precision():
    big = np.array([2**24 + 1])
    assert np.divide(big, ct.tensor([1])).tolist() == (big * ct.ones(1)).tolist() == [2**24 + 1]
    assert (np.sqrt(2.0) * ct.ones(1)).dtype == (np.ones(1, "f4") + ct.ones(1).bfloat16()).dtype == ct.float32


def test_other_ufunc_calls_are_numpys():
    tensor = ct.tensor([1.0, 4.0])
    np.testing.assert_array_equal(np.sqrt(tensor), np.array([1, 2], np.float32), strict=True)
    assert np.add.reduce(tensor) == 5 and (np.ones(2, np.float32) @ tensor).item() == 5
    np.negative(tensor, out=tensor, where=ct.tensor([True, False]))
    assert tensor.tolist() == [-1, 4]


@pytest.mark.parametrize(
    "columns, dtype",
    [
        ({"id": np.array([2**24 + 1]), "share": np.float32([0.5])}, ct.float64),
        ({"flag": np.array([True]), "share": np.array([0.1])}, ct.float64),
        ({"level": np.int8([-1]), "share": np.float32([0.5])}, ct.float32),
        ({"a": np.uint8([200]), "b": np.int8([-1])}, ct.int16),
    ],
)
def test_the_columns_of_a_table_keep_their_precision(columns, dtype):
    frame = pd.DataFrame(columns)
    on_arrow = frame.convert_dtypes(dtype_backend="pyarrow")
    for table in (frame, frame.convert_dtypes(), on_arrow, pa.table(columns), pa.record_batch(columns)):
        matrix = ct.tensor(table)
        assert (matrix.dtype, matrix.tolist()) == (dtype, [[each.item() for each in columns.values()]])


def test_each_column_is_cast_on_its_own():
    columns = {"id": [2**60 + 1], "count": [2.0]}
    for table in (pd.DataFrame(columns), pa.table(columns)):
        assert ct.tensor(table, ct.int64).tolist() == [[2**60 + 1, 2]]


def test_a_frame_of_other_things():
    assert ct.batch(pd.DataFrame({"a": [[1]], "b": [[2, 3]]})).values.tolist() == [[[1, 0], [2, 3]]]
    with pytest.raises(TypeError, match=r"data\[0\]\[1\] is of type str"):
        ct.tensor(pd.DataFrame({"a": [1], "b": ["x"]}))


EMPTY = [np.array([]), ct.tensor([]), pa.array([], pa.float64()), np.zeros(0, np.uint64), pd.Series([])]


@pytest.mark.parametrize("empty", EMPTY, ids=lambda each: type(each).__name__)
@pytest.mark.parametrize("ids", [[2**24 + 1], np.array([2**24 + 1], np.int32)], ids=["list", "array"])
def test_an_empty_row_has_no_say(empty, ids):
    dtype = ct.tensor(ids).dtype
    for rows in ([empty, ids], [ids, empty]):
        assert ct.batch(rows).values.dtype == ct.ragged(rows).values.dtype == dtype
    assert ct.batch([empty, [ids, ids]]).values.tolist() == [[[0], [0]], [[2**24 + 1]] * 2]
    assert ct.ragged([[ids], empty]).offsets.tolist() == [0, 1, 1]


def test_empty_rows_decide_if_there_are_no_others():
    assert ct.batch([[], np.zeros(0, np.int8), np.zeros(0, np.int16)]).values.dtype == ct.int16
    assert ct.tensor([np.zeros((0, 3), bool)]).dtype == ct.bool


@pytest.mark.parametrize("kind", sorted((ARRAYS | SEQUENCES).keys()))
def test_a_value_outside_an_integer_dtype_is_named(kind):
    make = (ARRAYS | SEQUENCES)[kind]
    array = np.array([[1, 2, 3], [4, 300, 6]], np.int32)
    for pack in (ct.tensor, ct.as_tensor, ct.batch, ct.ragged):
        with pytest.raises(OverflowError, match=r"data\[1\]\[1\] is 300, which does not fit uint8"):
            pack(make(array), ct.uint8)
        with pytest.raises(OverflowError, match=r"data\[1\]\[1\]\[1\] is 300"):
            pack([make(array % 7), make(array)], ct.uint8)


@pytest.mark.parametrize("bad", [np.nan, np.inf, 2.0**31, -(2.0**31) - 1])
@pytest.mark.parametrize("step", [1, -2])
def test_a_misfit_in_a_large_array_is_found(bad, step):
    array = np.full((3, 200_000), -0.9)[:, ::step]
    assert not ct.tensor(array, ct.int32).any()
    array[2, 77_777] = bad
    with pytest.raises(OverflowError, match=r"data\[2\]\[77777\]"):
        ct.tensor(array, ct.int32)


def test_what_is_cut_off_need_not_fit_and_places_count_it():
    rows = [np.array([999, 1, 300])]
    with pytest.raises(OverflowError, match=r"data\[0\]\[2\] is 300"):
        ct.batch(rows, ct.uint8, length=2, truncate="left")
    assert ct.batch(rows, ct.int16, length=2, truncate="left").values.tolist() == [[1, 300]]
    assert ct.batch([rows[0][:2]], ct.uint8, length=1, truncate="left").values.tolist() == [[1]]


@pytest.mark.parametrize("kind", ARRAYS)
def test_an_assigned_array_is_cast_as_in_pytorch(kind):
    target = ct.zeros(1, 1, dtype=ct.uint8)
    target[:] = ARRAYS[kind](np.array([[300]], np.int32))
    assert target.item() == 44


@pytest.mark.parametrize(
    "last", [[1, 300], [1, 300.0], [1, np.int64(300)], np.array([1, 300]), np.array([300, 0, 1])[::2], [None]]
)
def test_a_row_that_is_refused_leaves_out_alone(last):
    out = ct.full((2, 2), 7, dtype=ct.uint8)
    with pytest.raises(OverflowError):
        ct.batch([[1, 2], last], out=out, null_value=-1)
    assert out.tolist() == [[7, 7], [7, 7]]


def test_terabytes_of_shared_rows_are_refused_at_once():
    with pytest.raises(MemoryError, match=r"\(1000000000000, 1\)"):
        ct.ragged([[[1.0]] * 10**6] * 10**6)


@pytest.mark.parametrize("huge", [range(10**9), [[0] * 10**5] * 10**5, [np.broadcast_to(0, 10**9)]], ids=type)
def test_a_huge_value_for_a_small_target_is_refused_unread(huge):
    target = ct.zeros(4)
    for assign in (target.copy_, lambda value: target.index_put_([[0, 1]], value)):
        with pytest.raises(ct.ShapeError, match="target, which is smaller"):
            assign(huge)


def test_an_index_may_repeat_a_small_target_for_a_long_value():
    assert ct.zeros(1).index_put_([[0] * 70_000], [1] * 70_000, accumulate=True).item() == 70_000


@pytest.mark.parametrize("name", ["float16", "half", "torch.float16", "<f2", np.float16, np.dtype(">f2")])
def test_a_dtype_may_be_spelled_as_others_do(name):
    ones = ct.ones(2, dtype=ct.int16)
    made = [
        ct.zeros(1, dtype=name),
        ct.tensor([1], name),
        ct.batch([[1]], name).values,
        ct.rand(1, dtype=name),
    ]
    made += [ones.to(name), ones.view(name), ones.sum(dtype=name), ct.frombuffer(bytes(2), dtype=name)]
    assert {each.dtype for each in made} == {ct.promote_types(name, "int8")} == {ct.float16}
    assert ct.can_cast(np.int8, name) and not ct.can_cast(name, "long")


@pytest.mark.parametrize(
    "name, words",
    [("float", "32 bits in PyTorch"), (np.complex64, "no dtype 'complex64'"), (3, "such as ctensor.float32")],
)
def test_a_dtype_that_is_none_or_unclear_is_named(name, words):
    with pytest.raises(TypeError, match=words):
        ct.zeros(1, dtype=name)
