"""`windows`, `pack`, `buckets` and `pad_sequence`, against plain Python."""

import doctest
import pickle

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
        (lambda: ct.buckets([1, 5], 4), ct.ShapeError, r"lengths\[1\] is 5, but max_elements is 4"),
        (lambda: ct.buckets([1, -1], 4), ValueError, r"lengths\[1\] is -1"),
        (lambda: ct.buckets([1.5], 4), TypeError, "must be integers"),
        (lambda: ct.buckets([[1]], 4), ct.ShapeError, "one number for each row"),
        (lambda: ct.pad_sequence([]), ct.ShapeError, "at least one"),
        (lambda: ct.pad_sequence([ct.ones(1, 2), ct.ones(1, 3)]), ct.RaggedError, r"data\[1\]"),
        (lambda: ct.pad_sequence([[1]], padding_side="top"), ValueError, "padding_side"),
    ],
)
def test_bad_arguments_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()


@given(st.lists(st.integers(0, 12), max_size=40), st.integers(12, 50), st.booleans())
def test_buckets_are_full_and_hold_every_row_once(lengths, most, shuffle):
    sampler = ct.buckets(lengths, most, shuffle=shuffle)
    groups = list(sampler)
    assert sorted(row for group in groups for row in group) == list(range(len(lengths)))
    rest, wanted = sorted(lengths, reverse=True), []
    while rest:
        count = most // max(rest[0], 1)
        wanted, rest = [*wanted, rest[:count]], rest[count:]
    assert sorted([lengths[row] for row in group] for group in groups) == sorted(wanted)
    assert len(sampler) == len(wanted)


def test_each_epoch_is_shuffled_anew_and_repeatably():
    def epochs():
        sampler = ct.buckets([3] * 40, 12, shuffle=True, generator=ct.Generator().manual_seed(1))
        return list(sampler), list(sampler)

    first, second = epochs()
    assert epochs() == (first, second) and set(map(frozenset, first)) != set(map(frozenset, second))


def test_pad_sequence_has_time_first():
    rows = [ct.tensor([1, 2]), ct.tensor([3])]
    assert ct.nn.utils.rnn.pad_sequence(rows, padding_value=-1.0).tolist() == [[1, 3], [2, -1]]
    assert ct.pad_sequence(rows, True, padding_side="left").tolist() == [[1, 2], [0, 3]]


@pytest.mark.parametrize(
    "name", ["Batch", "Ragged", "batch", "buckets", "collate", "pack", "pad_sequence", "ragged", "windows"]
)
def test_the_examples_in_docstrings_hold(name):
    owner = getattr(ct, name)
    members = vars(owner).values() if isinstance(owner, type) else ()
    text = "\n\n".join(each.__doc__ for each in (owner, *members) if ">>>" in (each.__doc__ or ""))
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {"ct": ct}, name, None, 0))
    assert result.attempted and not result.failed
