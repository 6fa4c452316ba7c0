"""`windows`, `pack` and `pad_sequence`, against plain Python."""

import doctest
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctensor as ct
from ctensor.pickling import pack_v1


def numbered(lengths):
    return [[100 * row + item for item in range(length)] for row, length in enumerate(lengths)]


@given(st.lists(st.integers(0, 20), max_size=6), st.integers(1, 7), st.integers(0, 6))
def test_windows_cover_every_item(lengths, length, overlap):
    rows, overlap = numbered(lengths), overlap % length
    wanted = [
        (row[start : start + length], number)
        for number, row in enumerate(rows)
        for start in range(0, max(len(row) - overlap, 1), length - overlap)
    ]
    for source in rows, ct.ragged(rows), ct.batch(rows, side="left"):
        cut, origins = ct.windows(source, length, overlap)
        assert list(zip(cut.tolist(), origins.tolist(), strict=True)) == wanted


def best_fit_loads(lengths, capacity):
    loads = []
    for length in sorted(filter(None, lengths), reverse=True):
        fitting = [load for load in loads if load + length <= capacity]
        if fitting:
            loads[loads.index(max(fitting))] += length
        else:
            loads.append(length)
    return sorted(loads)


@given(st.integers(1, 70).flatmap(lambda n: st.tuples(st.just(n), st.lists(st.integers(0, n), max_size=60))))
def test_pack_is_best_fit_and_loses_nothing(case):
    length, lengths = case
    rows = numbered(lengths)
    made = ct.pack(rows, length, pad_value=-1)
    for packed in made, pickle.loads(pickle.dumps(made)):
        assert packed.unpack().tolist() == rows and packed.values.shape == (len(packed), length)
        assert sorted((packed.segments >= 0).sum(1).tolist()) == best_fit_loads(lengths, length)
        wanted = ct.where(packed.segments >= 0, 100 * packed.segments + packed.positions, -1)
        assert packed.values.tolist() == wanted.tolist() and not packed.positions[packed.segments < 0].any()


def test_a_pack_of_vectors_and_of_a_models_output():
    packed = ct.pack([np.ones((1, 2)), np.full((2, 2), 2.0)], 4)
    assert packed.values.tolist() == [[[2, 2], [2, 2], [1, 1], [0, 0]]]
    assert packed.with_values(ct.arange(4.0).view(1, 4, 1)).unpack().mean().tolist() == [[2], [0.5]]


HUGE = ct.Ragged(ct.zeros(1).expand(2**50), [0, 2**50])


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda: ct.windows([[1]], 2, 2), ValueError, "overlap must be"),
        (lambda: ct.windows([[1]], 0), ValueError, "overlap must be"),
        (lambda: ct.windows([[1]], 2, -1), ValueError, "overlap must not be negative"),
        (lambda: ct.windows(HUGE, 2**49, 2**49 - 1), MemoryError, "windows"),
        (lambda: ct.windows(ct.zeros(1, 10**6), 500_000, 499_999), MemoryError, "500001 windows"),
        (lambda: ct.pack([[1], [2, 3]], 1), ct.ShapeError, r"data\[1\] has length 2.*windows\(\)"),
        (lambda: ct.pack([[1]], 2**50), MemoryError, "do not fit in memory"),
        (lambda: ct.pack(HUGE, 2**50), MemoryError, "do not fit in memory"),
        (lambda: ct.pack([[1]], 2.0), TypeError, "length must be an integer"),
        (lambda: ct.pack([[1]], 2, 0.5), ValueError, "pad_value"),
        (lambda: ct.pack([[1]], 2).with_values([1, 2]), ct.ShapeError, "first two axes"),
        (lambda: pack_v1(ct.ones(1, 2), ct.tensor([0]), ct.tensor([3])), ValueError, "offsets 0 and 3"),
        (lambda: pack_v1(ct.ones(2, 2), ct.tensor([1]), ct.tensor([3])), ValueError, "leaves its packed row"),
        (lambda: pack_v1(ct.ones(1, 4), ct.tensor([0, 1]), ct.tensor([2, 3])), ValueError, "overlaps"),
        (lambda: ct.pack([[1]], 2)[0, 0], TypeError, "rows are chosen by"),
        (lambda: ct.pack([[1]], 2)[[1]], IndexError, "out of"),
        (lambda: ct.pad_sequence([]), ct.ShapeError, "at least one"),
        (lambda: ct.pad_sequence([ct.ones(1, 2), ct.ones(1, 3)]), ct.RaggedError, r"data\[1\]"),
        (lambda: ct.pad_sequence([[1]], padding_side="top"), ValueError, "padding_side"),
    ],
)
def test_bad_arguments_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()


PACKS = st.integers(1, 9).flatmap(lambda n: st.tuples(st.just(n), st.lists(st.integers(0, n), max_size=20)))


@given(PACKS, st.booleans(), st.sampled_from([None, ct.int64, ct.float16]))
def test_a_place_sees_its_own_row_and_padding_sees_itself(case, causal, dtype):
    length, lengths = case
    packed = ct.pack(numbered(lengths), length)
    rows = packed.segments.numpy()
    wanted = (rows[:, :, None] == rows[:, None]) & (rows[:, None] >= 0) | np.eye(length, dtype=bool)
    mask = packed.mask(causal, dtype)
    assert mask.dtype is (dtype or ct.bool) and mask.shape == (len(packed), 1, length, length)
    assert (mask.numpy()[:, 0] == (np.tril(wanted) if causal else wanted)).all()
    bounds = packed.cu_seqlens()
    assert bounds.dtype is ct.int32 and bounds[-1] == rows.size
    assert sorted(bounds.diff().tolist()) == sorted([*filter(None, lengths), *[1] * (rows < 0).sum()])


def test_a_mask_that_threads_share_out():
    packed = ct.pack(numbered([700, 300, 24, 513, 2]), 1024)
    rows = packed.segments.numpy()
    wanted = (rows[:, :, None] == rows[:, None]) & (rows[:, None] >= 0) | np.eye(1024, dtype=bool)
    assert (packed.mask(dtype=ct.float32).numpy()[:, 0] == wanted).all()


@given(PACKS, st.data())
def test_packed_rows_are_chosen_with_their_source_rows(case, data):
    length, lengths = case
    rows = numbered(lengths)
    packed = ct.pack(rows, length, -1)
    count = len(packed)
    for _ in range(2):  # the second time, of rows that were chosen
        numbers = st.lists(st.integers(-count, count - 1), max_size=4) if count else st.just([])
        masks = st.lists(st.booleans(), min_size=count, max_size=count).map(
            lambda flags: ct.tensor(flags, ct.bool)
        )
        index = data.draw(st.slices(count) | numbers | masks)
        whole, packed = packed, pickle.loads(pickle.dumps(packed[index]))
        for part in "values", "positions", "segments":
            assert getattr(packed, part).tolist() == getattr(whole, part)[index].tolist()
        sources = packed.segments[(packed.positions == 0) & (packed.segments >= 0)].tolist()
        assert packed.unpack().tolist() == [rows[source] for source in sorted(sources)]
        assert [row.tolist() for row in packed] == [row[row >= 0].tolist() for row in packed.values]
        count = len(packed)


def test_a_stored_pickle_of_chosen_rows_opens():
    packed = pickle.loads((Path(__file__).parents[2] / "compat/stored/pack_v2.pickle").read_bytes())
    assert (packed.values.tolist(), packed.segments.tolist()) == ([[5, 6, 1]], [[2, 2, 0]])


def test_a_pack_keeps_its_own_state():
    packed = ct.pack([[1], [2, 3]], 3)
    for handed_out in packed.positions, packed.segments, packed.cu_seqlens(), *packed.__reduce__()[1][1:]:
        handed_out.add_(2)
    assert (packed.positions.tolist(), packed.segments.tolist()) == ([[0, 1, 0]], [[1, 1, 0]])
    assert packed.unpack().tolist() == [[1], [2, 3]]


@pytest.mark.parametrize("rows", [[[1], [2, 300]], ct.ragged([[1], [2, 300]]), ct.batch([[1], [2, 300]])])
def test_a_pack_takes_a_dtype(rows):
    assert ct.pack(rows, 3, dtype=ct.int16).dtype is ct.int16
    with pytest.raises(OverflowError, match=r"data\[1\]\[1\]"):
        ct.pack(rows, 3, dtype=ct.uint8)


@pytest.mark.parametrize(
    "call",
    [lambda p: p + 1, lambda p: p == 0, lambda p: -p, lambda p: np.ones(2) * p, lambda p: ct.ones(2) * p],
)
def test_an_operator_on_a_pack_names_its_values(call):
    with pytest.raises(TypeError, match="values"):
        call(ct.pack([[1, 2]], 2))


@pytest.mark.parametrize(
    "call", [lambda: ct.pack([[None]], 2), lambda: ct.windows([None], 2), lambda: ct.buckets([None], 2)]
)
def test_an_error_names_no_option_that_the_call_lacks(call):
    with pytest.raises(TypeError, match="is None") as refusal:
        call()
    assert "null_value" not in str(refusal.value)


def test_pad_sequence_has_time_first():
    rows = [ct.tensor([1, 2]), ct.tensor([3])]
    assert ct.nn.utils.rnn.pad_sequence(rows, padding_value=-1.0).tolist() == [[1, 3], [2, -1]]
    assert ct.pad_sequence(rows, True, padding_side="left").tolist() == [[1, 2], [0, 3]]


@pytest.mark.parametrize(
    "name",
    ["Batch", "Pack", "Ragged", "batch", "buckets", "collate", "pack", "pad_sequence", "ragged", "windows"],
)
def test_the_examples_in_docstrings_hold(name):
    owner = getattr(ct, name)
    members = vars(owner).values() if isinstance(owner, type) else ()
    text = "\n\n".join(each.__doc__ for each in (owner, *members) if ">>>" in (each.__doc__ or ""))
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {"ct": ct}, name, None, 0))
    assert result.attempted and not result.failed
