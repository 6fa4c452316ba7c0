"""The table of sources: what a program adds, exact numbers, and collections that compute their items."""

import array
import collections
import itertools
import math
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from source_kinds import GRIDS, check_as_operand, check_ways_in

import ctensor as ct

pytestmark = pytest.mark.once

BIG = 2**53 + 1


def new_class(*bases):
    """A source stays registered, so each test has classes of its own."""
    return type("Track", bases, {})


@pytest.mark.parametrize("grid", GRIDS, ids=["grid", "one element"])
@pytest.mark.parametrize(
    "convert", [np.asarray, np.ndarray.tolist, ct.tensor, lambda x: pa.array(x.tolist())]
)
def test_an_added_source_takes_every_way_in(convert, grid):
    parent = new_class()
    ct.register_source(parent, lambda track: convert(track.grid))
    child = new_class(parent)

    def make(grid):
        track = child()
        track.grid = grid
        return track

    check_ways_in(make, grid)
    check_as_operand(make, grid)


@pytest.mark.parametrize("base, content", [(list, [1]), (tuple, [1]), (float, 1), (dict, {}), (str, "a")])
def test_an_added_source_goes_before_the_table(base, content):
    kind = new_class(base)
    ct.register_source(kind, lambda _: 5)
    assert ct.tensor([1, kind(content)]).tolist() == [1, 5]
    ct.register_source(kind, lambda _: [7, 8])
    assert ct.tensor(kind(content)).tolist() == ct.batch([[1], kind(content)]).values[1].tolist() == [7, 8]


def test_the_nearest_class_decides_and_its_function_runs_once_for_each_object():
    parent, calls = new_class(), []
    child = new_class(parent)
    ct.register_source(child, lambda track: calls.append(track) or [1, 2.5])
    ct.register_source(parent, lambda _: [0])
    assert ct.batch([parent(), child()]).values.tolist() == [[0, 0], [1, 2.5]]
    for read in ct.tensor, ct.as_tensor, ct.zeros(2).copy_, ct.zeros(2).add:
        assert read(child()).tolist() == [1, 2.5]
    assert len(calls) == 5


@pytest.mark.parametrize(
    "convert, error, words",
    [
        (lambda track: track, TypeError, r"data\[1\].*never arrives"),
        (lambda track: [type(track)()], ct.ShapeError, "32 deep|is a sequence"),
        (lambda _: "text", TypeError, r"data\[1\] is of type str"),
        (lambda _: None, TypeError, r"data\[1\] is None"),
        (lambda _: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_a_function_that_gives_no_data(convert, error, words):
    kind = new_class()
    ct.register_source(kind, convert)
    with pytest.raises(error, match=words):
        ct.batch([[1], kind()])


@pytest.mark.parametrize("kind", [object, list, float, np.ndarray, ct.Tensor, collections.abc.Sequence])
def test_plain_data_cannot_be_given_another_meaning(kind):
    with pytest.raises(ValueError, match="a class of your own"):
        ct.register_source(kind, list)


class Flat(collections.UserList):
    shape = (2, 2)


class Packed(bytes):
    def __len__(self):
        return 8


@pytest.mark.parametrize(
    "data, way_in",
    [
        (object(), "register_source()"),
        (Flat([1, 2, 3, 4]), "register_source()"),
        (Packed(b"a"), "register_source()"),
        ({"input_ids": [1]}, "collate()"),
        (iter([1]), "a list"),
    ],
)
def test_a_refusal_names_the_way_in(data, way_in):
    for read in ct.tensor, ct.as_tensor, lambda row: ct.batch([row]):
        with pytest.raises(TypeError, match=re.escape(way_in)):
            read(data)


class Computed:
    """Each row is computed into the one buffer."""

    def __init__(self, buffer, give=lambda buffer: buffer):
        self.buffer, self.give, self.calls = buffer, give, 0

    def __len__(self):
        return 3

    def __getitem__(self, row):
        if row == 3:
            raise IndexError
        self.calls += 1
        self.buffer[1] = row
        return self.give(self.buffer)


class ComputedList(list):
    def __iter__(self):
        return iter(Computed([0, 0]))


BUFFERS = [lambda: [9, 0], lambda: np.array([9, 0]), lambda: ct.tensor([9, 0]), lambda: bytearray([9, 0])]
BUFFERS += [lambda: collections.deque([9, 0]), lambda: collections.UserList([9, 0])]


@pytest.mark.parametrize("buffer", BUFFERS, ids=lambda make: type(make()).__name__)
def test_rows_that_are_computed_into_one_buffer_are_each_read_once(buffer):
    expected = [[9, 0], [9, 1], [9, 2]]
    ways = [ct.tensor, ct.as_tensor, ct.ragged, lambda rows: ct.batch(rows).values, ct.zeros(3, 2).copy_]
    ways += [
        ct.stack,
        ct.vstack,
        lambda rows: ct.stack(iter(rows), 1).T,
        lambda rows: ct.cat(rows).view(3, 2),
    ]
    for read in ways:
        rows = Computed(buffer())
        assert (read(rows).tolist(), rows.calls) == (expected, 3)
    assert ct.tensor([Computed(buffer(), lambda row: (row,))]).squeeze().tolist() == expected


def test_what_is_joined_is_its_rows_and_not_what_it_iterates_over():
    assert ct.stack(pd.DataFrame([[5, 6], [7, 8]]), 1).tolist() == [[5, 7], [6, 8]]
    assert ct.cat({0: [1], 1: [2]}.values()).tolist() == [1, 2]
    with pytest.raises(TypeError, match="must be a sequence"):
        ct.stack({0: [1], 1: [2]})


def test_a_list_that_computes_its_items():
    assert ct.tensor(ComputedList([None] * 3)).tolist() == [[0, 0], [0, 1], [0, 2]]


def test_a_fault_in_a_computed_row_has_its_place():
    rows = Computed([0, 0], lambda row: [[0, 0], np.ma.masked_equal(row, 2)])
    with pytest.raises(TypeError, match=r"data\[0\]\[2\]\[1\]\[1\] is null"):
        ct.tensor([rows])


@pytest.mark.parametrize("exact", [Decimal, Fraction, np.longdouble])
def test_a_whole_number_of_any_kind_is_read_exactly(exact):
    big = BIG if exact(BIG) != exact(BIG - 1) else 5  # a long double may be a double
    number, one = exact(big), ct.tensor([1])
    assert ct.tensor([[number], [number]], ct.int64).tolist() == [[big], [big]]
    assert ct.as_tensor(number, ct.int64).item() == big
    assert (one + number).item() == big + 1 and ct.tensor([big - 1, big]).eq(number).tolist() == [False, True]
    assert ct.batch([[], [1]], pad_value=number).values[0].item() == big
    assert ct.tensor([1, None], null_value=number)[1].item() == one.fill_(number).item() == big


@pytest.mark.parametrize("exact", [Decimal, Fraction])
def test_fractions_give_doubles_and_are_cut_off_before_they_are_rounded(exact):
    for data in [exact("0.1"), 1], [1, exact("0.1")], [0.5, exact(1)], np.array([exact("0.1")]):
        made = ct.tensor(data)
        assert (made.dtype, made.tolist()) == (ct.float64, list(map(float, data)))
    almost = [exact("0.99999999999999999999"), exact(f"-{BIG}.5"), exact(f"{2**63 - 1}.9")]
    assert ct.tensor(almost, ct.int64).tolist() == [0, -BIG, 2**63 - 1]
    assert ct.tensor([exact(2**64 - 1)], ct.uint64).item() == 2**64 - 1
    assert ct.tensor([exact("1e30")]).item() == 1e30
    with pytest.raises(OverflowError, match=r"data\[0\] is 9223372036854775808"):
        ct.tensor([exact(2**63)], ct.int64)


def test_decimals_that_are_no_plain_numbers():
    nan, infinity, zero = ct.tensor([Decimal("NaN"), Decimal("-Infinity"), Decimal("-0")]).tolist()
    assert math.isnan(nan) and infinity == -math.inf and math.copysign(1, zero) == -1


@pytest.mark.parametrize(
    "kind", [pa.decimal128(38, 18), pa.decimal128(30, 2), pa.decimal256(60, 30)], ids=str
)
def test_arrow_decimals_are_read_as_pythons(kind):
    numbers = [Decimal("0.07"), Decimal("-1.99"), None, Decimal(BIG), Decimal(f"-{BIG}.75"), Decimal(0)]
    column = pa.array([Decimal(1), *numbers], kind)[1:]
    for dtype in None, ct.int64, ct.float32:
        assert ct.tensor(column, dtype, null_value=3).equal(ct.tensor(numbers, dtype, null_value=3))
    rows = pa.array([numbers[:2], None, numbers[3:]], pa.list_(kind))
    assert ct.ragged(rows, ct.int64, null_value=0).tolist() == [[0, -1], [], [BIG, -BIG, 0]]
    with pytest.raises(OverflowError, match=r"data\[1\]\[1\] is -1, which does not fit uint64"):
        ct.tensor(pa.table({"id": [1, 2], "price": column[:2]}), ct.uint64)


def test_narrow_arrow_decimals_and_negative_scales():
    for kind in pa.decimal32(5, 2), pa.decimal64(12, 2), pa.decimal128(5, -1):
        assert ct.tensor(pa.array([Decimal(-120), Decimal(30)], kind)).tolist() == [-120, 30]


@pytest.mark.parametrize(
    "data", [[[1, None]], pa.array([[1, None]]), np.ma.masked_equal([[1, 2]], 2)], ids=type
)
def test_a_call_without_null_value_does_not_advise_it(data):
    target = ct.zeros(1, 2)
    for call in target.copy_, target.new_tensor, target.__getitem__, ct.stack, ct.cat:
        with pytest.raises(TypeError, match=r"\[1\] is (null|None)$"):
            call(data)


ITEM_SOURCES = {
    "lists": lambda rows: rows,
    "Arrow": pa.array,
    "arrays": lambda rows: list(map(np.array, rows)),
}
ITEM_CALLS = [ct.batch, ct.ragged]


@pytest.mark.parametrize("call", ITEM_CALLS)
@pytest.mark.parametrize("source", ITEM_SOURCES.values(), ids=ITEM_SOURCES)
def test_item_shape_fixes_the_later_axes(source, call):
    rows = [[[1, 2]], [], [[3, 4], [5, 6]]]
    assert call(source(rows), item_shape=2).values.equal(call(rows).values)
    assert call(source([[1], []]), item_shape=()).lengths.tolist() == [1, 0]
    for count in 0, 2:
        empty = call(source([[]] * count), item_shape=(3, 4))
        assert (len(empty), empty.values.shape[-3:]) == (count, (0, 3, 4))


@pytest.mark.parametrize("call", ITEM_CALLS)
@pytest.mark.parametrize("source", ITEM_SOURCES.values(), ids=ITEM_SOURCES)
@pytest.mark.parametrize(
    "rows, fault",
    [
        ([[[1, 2]], [[3]]], "data[1][0] has length 1"),
        ([[], [[1, 2, 3]]], "data[1][0] has length 3"),
        ([[[1, 2]], [[]]], "data[1][0] has length 0"),
        ([[], [1, 2]], "data[1][0] is a number"),
        ([[[[1], [2]]]], "data[0][0][0] is a sequence"),
    ],
)
def test_an_item_of_another_shape_is_named(rows, fault, source, call):
    with pytest.raises(ct.ShapeError, match=re.escape(f"{fault}, but item_shape is (2,)")):
        call(source(rows), item_shape=(2,))


@pytest.mark.parametrize(
    "options, error, words",
    [
        ({"item_shape": (-1,)}, ct.ShapeError, "negative"),
        ({"item_shape": (1,) * 31}, ct.ShapeError, "axes"),
        ({"item_shape": (2,), "dim": -1}, ValueError, "dim cannot"),
        ({"item_shape": (2,), "out": ct.zeros(1, 1, 3)}, ct.ShapeError, "item_shape"),
        ({"item_shape": (2,), "null_value": 0}, TypeError, r"data\[0\]\[0\] is None, not a row"),
    ],
)
def test_item_shape_beside_other_options(options, error, words):
    with pytest.raises(error, match=words):
        ct.batch([[None]], **options)


def test_item_shape_holds_for_a_hosts_rows(jvm):
    rows = jvm.JArray(jvm.JInt, 3)([[[1, 2]], []])
    assert ct.batch(rows, item_shape=2).values.tolist() == [[[1, 2]], [[0, 0]]]
    with pytest.raises(ct.ShapeError, match=r"data\[0\]\[0\] has length 2"):
        ct.ragged(rows, item_shape=3)


@pytest.mark.parametrize("make", [bytes, bytearray, lambda row: array.array("h", row)])
def test_rows_that_are_buffers(make):
    rows = [[1, 2, 3], [4], [], [5, 200], [6, 7, 8]]
    buffers = list(map(make, rows))
    for options in {}, {"side": "left", "length": 2, "truncate": "left"}, {"out": ct.zeros(5, 4)}:
        assert ct.batch(buffers, **options).values.tolist() == ct.batch(rows, **options).values.tolist()
    assert ct.ragged([*buffers, array.array("f", [0.5]), memoryview(b"\1\2\3")[::2]]).tolist() == [
        *rows,
        [0.5],
        [1, 3],
    ]
    with pytest.raises(OverflowError, match=r"data\[3\]\[1\] is 200"):
        ct.batch(buffers, ct.int8)
    if make is not bytes:
        buffers[3].append(0)  # which a buffer that was never released would refuse


def nested(random, depth, even_axes):
    if depth == 0:
        return random.integers(100, size=even_axes).tolist()
    return [nested(random, depth - 1, even_axes) for _ in range(random.integers(4))]


def with_some_arrays(random, data):
    """An even part may as well be one array."""
    if not isinstance(data, list):
        return data
    if random.random() < 0.5:
        try:
            return np.array(data, int)
        except ValueError:
            pass
    return [with_some_arrays(random, item) for item in data]


@pytest.mark.parametrize("depth, even_axes", list(itertools.product([2, 3, 4], [(), (2,)])))
def test_ragged_keeps_every_uneven_axis(depth, even_axes):
    random = np.random.default_rng(depth)
    for _ in range(60):
        documents = nested(random, depth + 1, even_axes)
        for data in documents, with_some_arrays(random, documents):
            assert ct.ragged(data).tolist() == documents


def test_a_missing_sentence_is_an_empty_one():
    assert ct.ragged([[[1], None], None], null_value=0).tolist() == [[[1], []], []]
