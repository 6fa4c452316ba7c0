"""`buckets` by themselves; tests/pipelines resumes them in a real loader, under torchrun."""

import json
import pickle
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctensor as ct

pytestmark = pytest.mark.once
LENGTHS = np.random.default_rng(0).integers(1, 200, 1001)


def greedy_groups(lengths, most, max_rows=None, multiple_of=1):
    rest, groups = sorted(lengths, reverse=True), []
    while rest:
        count = min(max(most // (-(-max(rest[0], 1) // multiple_of) * multiple_of), 1), max_rows or len(rest))
        groups, rest = [*groups, rest[:count]], rest[count:]
    return groups


@given(st.lists(st.integers(0, 12), max_size=40), st.integers(12, 50))
def test_the_longest_rows_come_first_in_full_groups(lengths, most):
    sampler = ct.buckets(lengths, most)
    assert [[lengths[row] for row in group] for group in sampler] == greedy_groups(lengths, most)
    assert sampler.tolist() == list(sampler)


@given(
    st.lists(st.integers(0, 24), max_size=80),
    st.integers(24, 90),
    st.booleans(),
    st.none() | st.integers(1, 9),
    st.sampled_from([1, 3, 8]),
    st.integers(1, 5),
)
def test_ranks_share_every_row_in_equally_many_steps(lengths, most, shuffle, max_rows, multiple_of, ranks):
    options = {"shuffle": shuffle, "max_rows": max_rows, "multiple_of": multiple_of, "world_size": ranks}
    steps = -(-len(greedy_groups(lengths, most, max_rows, multiple_of)) // ranks)
    if steps * ranks > len(lengths):
        with pytest.raises(ValueError, match="equally many steps"):
            ct.buckets(lengths, most, **options)
        return
    samplers = [ct.buckets(lengths, most, rank=rank, **options) for rank in range(ranks)]
    assert steps <= len(samplers[0]) <= steps + shuffle
    for _ in range(3):
        shares = list(map(list, samplers))
        assert set(map(len, shares)) == set(map(len, samplers)) == {len(samplers[0])}
        groups = [group for share in shares for group in share]
        assert sorted(row for group in groups for row in group) == list(range(len(lengths)))
        for group in groups:
            assert group == sorted(group, key=lambda row: -lengths[row])
            width = -(-max(lengths[row] for row in group) // multiple_of) * multiple_of
            assert len(group) * width <= most and 0 < len(group) <= (max_rows or len(lengths))


@pytest.mark.parametrize(
    "lengths, most, max_rows",
    [
        (range(1, 101), 1000, None),
        (range(1, 2001), 8192, None),
        (range(1, 1001), 10**6, 16),
        (LENGTHS, 1024, None),
    ],
)
def test_rows_meet_others_in_each_epoch_with_little_padding(lengths, most, max_rows):
    lengths = np.array(lengths)
    sampler = ct.buckets(lengths, most, shuffle=True, max_rows=max_rows)
    first, second = (set(map(frozenset, sampler)) for _ in range(2))
    assert len(first & second) <= 0.4 * len(first)
    least = sum(len(group) * group[0] for group in greedy_groups(lengths, most, max_rows))
    assert sum(len(group) * lengths[list(group)].max() for group in first) < 1.1 * least


def test_an_epoch_follows_from_the_seed_and_its_number():
    def shuffled(**options):
        return ct.buckets(LENGTHS, 1024, shuffle=True, **options)

    sampler, other = shuffled(), shuffled()
    iter(sampler)  # one that is never read costs no epoch
    epochs = [list(sampler) for _ in range(3)]
    for epoch in 2, 2, 0:
        other.set_epoch(epoch)
        assert list(other) == epochs[epoch]
    assert list(shuffled(seed=1)) not in epochs
    drawn = [list(shuffled(generator=ct.Generator().manual_seed(seed))) for seed in (1, 1, 2)]
    assert drawn[0] == drawn[1] != drawn[2]


def test_an_abandoned_epoch_is_over_unless_it_is_set_again():
    sampler, model = (ct.buckets(LENGTHS, 1024, shuffle=True) for _ in range(2))
    first, second = list(model), list(model)
    next(iter(sampler))
    sampler.set_epoch(0)
    assert next(iter(sampler)) == first[0] and list(sampler) == second


@pytest.mark.parametrize("sets_epoch", [False, True])
@pytest.mark.parametrize("taken", [0, 5, 50])
def test_a_state_resumes_in_the_second_epoch(taken, sets_epoch):
    def made(rank=1, seed=7):
        return ct.buckets(LENGTHS, 1024, shuffle=True, rank=rank, world_size=2, seed=seed)

    whole, stopped, resumed = made(), made(rank=0), made(seed=8)
    _, second, third = (list(whole) for _ in range(3))
    list(stopped)
    list(islice(stopped, taken))
    resumed.load_state_dict(json.loads(json.dumps(stopped.state_dict())))
    if sets_epoch:
        resumed.set_epoch(1)
    assert list(pickle.loads(pickle.dumps(resumed))) == list(resumed) == second[taken:]
    assert list(resumed) == third


def test_a_stored_state_gives_the_groups_that_it_always_gave():
    sampler = ct.buckets(range(1, 13), 24, shuffle=True)
    sampler.load_state_dict({"epoch": 3, "step": 1, "seed": 0, "fingerprint": 7173848279882323, "version": 1})
    assert list(sampler) == [[11, 9], [10, 8], [6, 2, 1], [5, 4, 3]]


@pytest.mark.parametrize(
    "change", [{"lengths": LENGTHS[::-1]}, {"max_elements": 2048}, {"world_size": 2}, {"shuffle": True}]
)
def test_the_state_of_other_buckets_is_refused(change):
    options = {"lengths": LENGTHS, "max_elements": 1024}
    with pytest.raises(ValueError, match="would repeat or skip rows"):
        ct.buckets(**options).load_state_dict(ct.buckets(**options | change).state_dict())


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda: ct.buckets([1, 5], 4), ct.ShapeError, r"lengths\[1\] is 5, but max_elements is 4"),
        (lambda: ct.buckets([5], 7, multiple_of=4), ct.ShapeError, "is 5, padded to 8, but"),
        (lambda: ct.buckets([1, -1], 4), ValueError, r"lengths\[1\] is -1"),
        (lambda: ct.buckets([1.5], 4), TypeError, "must be integers"),
        (lambda: ct.buckets([[1]], 4), ct.ShapeError, "one number for each row"),
        (lambda: ct.buckets([1], 4, max_rows=0), ValueError, "max_rows must be at least 1"),
        (lambda: ct.buckets([1], 4, rank=1), ValueError, "rank is 1, but world_size is 1"),
        (lambda: ct.buckets([1], 4).load_state_dict({"epoch": 1}), ValueError, "lacks the keys"),
    ],
)
def test_bad_arguments_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
