"""Choosing, joining and reducing the rows of a Ragged and of a Batch, against plain Python."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctensor as ct
from ctensor._runtime.dtypes import ALL as ALL_DTYPES

ROW_LISTS = st.lists(st.lists(st.integers(-99, 99), max_size=6), max_size=7)
MAKERS = {
    "ragged": lambda rows, dtype=None: ct.ragged(rows, dtype),
    "right": lambda rows, dtype=None: ct.batch(rows, dtype, pad_value=1),
    "left": lambda rows, dtype=None: ct.batch(rows, dtype, pad_value=1, side="left", multiple_of=4),
}
each_kind = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


def lists(rows):
    return [row.tolist() for row in rows]


@each_kind
@given(ROW_LISTS, st.data())
def test_rows_are_chosen(make, rows, data):
    made, count = make(rows), len(rows)
    span = data.draw(st.slices(count))
    numbers = data.draw(st.lists(st.integers(-count, count - 1))) if rows else []
    mask = [data.draw(st.booleans()) for _ in rows]
    assert type(made[span]) is type(made) and lists(made[span]) == rows[span]
    for index in numbers, np.array(numbers, np.int32), ct.tensor(numbers, ct.int64):
        assert lists(made[index]) == [rows[row] for row in numbers]
    assert lists(made[ct.tensor(mask, ct.bool)]) == [
        row for row, kept in zip(rows, mask, strict=True) if kept
    ]
    for row in numbers:
        assert made[row].tolist() == made[np.int8(row)].tolist() == made[ct.tensor(row)].tolist() == rows[row]


@each_kind
@pytest.mark.parametrize(
    "index, error",
    [
        (2, IndexError),
        ([0, -3], IndexError),
        ([True], IndexError),
        (np.array([[0]]), TypeError),
    ],
)
def test_a_bad_choice_is_refused(make, index, error):
    with pytest.raises(error):
        make([[1], [2, 3]])[index]


def test_a_slice_shares_the_values():
    rows = ct.ragged([[1], [2, 3], [4]])
    assert rows[1:].values.data_ptr() == rows[1].data_ptr()


@given(st.lists(ROW_LISTS, min_size=1, max_size=4))
def test_rows_are_joined(parts):
    joined, rows = ct.cat([ct.ragged(part) for part in parts]), [row for part in parts for row in part]
    assert joined.tolist() == rows and joined.dtype == (ct.int64 if any(rows) else ct.float32)
    assert joined.positions().tolist() == [position for row in rows for position in range(len(row))]
    assert joined.to_batch(side="left").to_ragged().tolist() == rows


def test_joining_promotes_and_checks():
    pairs = ct.ragged([[[1, 2]]], ct.int8)
    assert ct.cat([ct.ragged([[]]), pairs, ct.ragged([[[0.5, 3]]])]).tolist() == [[], [[1, 2]], [[0.5, 3]]]
    with pytest.raises(ct.ShapeError, match=r"tensors\[1\] has shape \(1, \*\)"):
        ct.cat([pairs, ct.ragged([[1]])])
    with pytest.raises(TypeError, match=r"tensors\[1\] is of type list"):
        ct.cat([pairs, [[1]]])
    with pytest.raises(TypeError, match="without out"):
        ct.cat([pairs, pairs], out=ct.zeros(0))


@each_kind
@given(
    st.lists(st.sampled_from([1, 2, 7, 33, 70, 1100]), min_size=1, max_size=4),
    st.sampled_from([(), (1,), (3,), (2, 2), (515,), (0,)]),
    st.sampled_from(["int16", "int64", "float32", "float64"]),
)
def test_reductions_agree_with_numpy(make, lengths, inner, dtype):
    random = np.random.default_rng(0)
    rows = [random.integers(-99, 99, (length, *inner)).astype(dtype) for length in lengths]
    made = make(rows)
    for name in ("sum", "mean", "amax", "amin"):
        wanted = [getattr(np, name)(row.astype(float), 0) for row in rows]
        np.testing.assert_allclose(getattr(made, name)().numpy(), wanted, rtol=1e-6)
    np.testing.assert_array_equal(made.last().numpy(), [row[-1] for row in rows], strict=True)


@pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
def test_the_dtypes_of_reductions(dtype):
    rows = ct.ragged([[1, 0], [1]], dtype)
    assert (rows.sum().tolist(), rows.sum().dtype) == ([1, 1], dtype if dtype.is_floating_point else ct.int64)
    assert (rows.mean().tolist(), rows.mean().dtype) == (
        [0.5, 1],
        dtype if dtype.is_floating_point else ct.float32,
    )
    assert (rows.amin().tolist(), rows.amin().dtype, rows.last().dtype) == ([0, 1], dtype, dtype)


@each_kind
def test_extreme_values(make):
    assert make([[1, 2**64 - 1]], ct.uint64).amax().tolist() == [2**64 - 1]
    for row in [1.0, math.nan, 2.0], [[1.0, 1.0], [math.nan] * 2, [2.0, 2.0]]:
        assert make([row]).amax().isnan().all() and make([row]).amin().isnan().all()
    for shape in (10**6,), (10**5, 2):
        assert make([np.full(shape, 0.1, np.float32)]).mean().flatten()[0].item() == pytest.approx(0.1, 1e-6)


@each_kind
@pytest.mark.parametrize("row", [[2.0], [[2.0, 2.0]]])
def test_empty_rows(make, row):
    rows = make([row, []])
    assert (rows.sum()[1] == 0).all() and rows.mean()[1].isnan().all() and rows[:0].amax().numel() == 0
    for name in ("amax", "amin", "last"):
        with pytest.raises(ct.ShapeError, match=rf"row 1 is empty, so {name}\(\)"):
            getattr(rows, name)()


def test_an_empty_row_among_uneven_inner_axes():
    with pytest.raises(ct.ShapeError, match="row 1 is empty"):
        ct.batch([[[1, 2], [3]], []]).amax()


def test_many_rows_across_threads():
    random = np.random.default_rng(0)
    offsets = np.cumsum([0, *random.integers(1, 60, 30_000)])
    values = random.integers(99, size=offsets[-1])
    rows = ct.Ragged(values, offsets)
    np.testing.assert_array_equal(rows.sum().numpy(), np.add.reduceat(values, offsets[:-1]))
    np.testing.assert_array_equal(rows[::-1][::-1].values.numpy(), values)
    assert (rows.with_values(rows.positions()).last() + 1).equal(rows.lengths)


def test_other_values_for_the_same_rows():
    tokens = ct.batch([[7, 8], [9]], side="left")
    states = np.array([[[1.0], [3.0]], [[math.nan], [5.0]]])
    pooled = tokens.with_values(states)
    assert pooled.values.data_ptr() == states.ctypes.data and pooled.mean().tolist() == [[2], [5]]
    assert tokens.to_ragged().with_values([[1], [2], [3]]).tolist() == [[[1], [2]], [[3]]]
    for rows in tokens, tokens.to_ragged():
        with pytest.raises(ct.ShapeError, match=r"values of shape \(2, 3\)"):
            rows.with_values(ct.ones(2, 3))


def test_other_values_keep_the_lengths_that_still_apply():
    words = ct.batch([[[1, 2], [3]], [[4]]], pad_value=9)
    assert words.with_values(words.values * 2).sum().tolist() == [[8, 4], [8, 0]]
    assert words.with_values(ct.ones(2, 2, 3)).sum().tolist() == [[2] * 3, [1] * 3]
    clips = ct.batch([np.ones((2, 3)), np.ones((2, 1))], dim=-1)
    assert clips.with_values(ct.ones(2, 4, 3)).sum().tolist() == [[3] * 4, [1] * 4]


def test_padding_never_becomes_data():
    assert ct.batch([[[1, 2]], [[3]]]).to_ragged().tolist() == [[[1, 2]], [[3]]]
    assert ct.batch([[[1, 2]], [[3]]])[:1].to_ragged().tolist() == [[[1, 2]]]


def test_a_choice_past_memory_is_refused():
    rows = ct.Ragged(ct.zeros(1).expand(2**60), [0, 2**60])
    for count in (1, 100):
        with pytest.raises(MemoryError):
            rows[[0] * count]


def test_repr_and_picture_show_the_padding():
    rows = [[1, 2, 3], [4]]
    assert (
        repr(ct.batch(rows))
        == "Batch(shape=(2, 3), dtype=ctensor.int64, lengths=tensor([3, 1]), padding=33%)"
    )
    assert repr(ct.pack(rows, 5)) == "Pack(shape=(1, 5), dtype=ctensor.int64, source_rows=2, padding=20%)"
    for shown, bars in (
        (ct.batch(rows, side="left"), [(0, 480), (0, 480), (0, 480), (320, 160)]),
        (ct.ragged(rows), [(0, 480), (0, 160)]),
        (ct.pack(rows, 5), [(0, 480), (0, 288), (288, 96)]),
    ):
        page = ElementTree.fromstring(shown._repr_html_())
        assert page.find("pre").text == repr(shown)
        assert [(float(bar.get("x")), float(bar.get("width"))) for bar in page.iter("rect")] == bars


@pytest.mark.parametrize("make", [ct.batch, ct.ragged, lambda rows: ct.pack(rows, 1)])
def test_a_picture_stays_small(make):
    assert "padding" in make([])._repr_html_()
    page = make([[1]] * 10_000)._repr_html_()
    assert "9,968 more rows" in page and len(page) < 6000
