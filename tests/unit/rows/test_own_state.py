"""Rows keep their lengths to themselves, and refuse what would give a wrong result in silence."""

import operator
import pickle

import numpy as np
import pytest

import ctensor as ct

ROWS = [[1], [2, 3]]


@pytest.mark.parametrize("dim", [1, 2, (1, 2)])
def test_a_batch_hands_out_copies_of_its_lengths(dim):
    batch = ct.batch([[[1]], [[2, 3], [4]]], dim=dim)
    lengths, mask = batch.lengths.tolist(), batch.mask().tolist()
    batch.lengths.sub_(1).unsqueeze_(0)
    batch.with_values(batch.values * 2).lengths.zero_()
    for of_axis in batch.__reduce__()[1][1]:
        of_axis.zero_()
    assert (batch.lengths.tolist(), batch.mask().tolist()) == (lengths, mask)


def test_a_batch_keeps_no_memory_of_its_pickle():
    remake, (values, lengths, side) = ct.batch(ROWS).__reduce__()
    batch = remake(values, lengths, side)
    lengths[0].fill_(2**40)
    assert [row.tolist() for row in batch] == ROWS


def test_ragged_rows_copy_the_offsets_that_they_are_given():
    offsets = np.array([0, 1, 3])
    rows = ct.Ragged([1, 2, 3], offsets)
    offsets[1] = 10**9
    assert rows.tolist() == pickle.loads(pickle.dumps(rows)).tolist() == ROWS


@pytest.mark.parametrize("make, use", [(ct.batch, ct.Batch.unpad), (ct.ragged, ct.batch)])
def test_values_that_were_reshaped_in_place_are_noticed(make, use):
    rows = make(ROWS)
    rows.values.unsqueeze_(0)
    with pytest.raises(ct.ShapeError, match="reshaped"):
        use(rows)


@pytest.mark.parametrize(
    "name",
    ["add", "sub", "mul", "truediv", "floordiv", "pow", "matmul", "and_", "eq", "ne", "lt", "ge", "iadd"],
)
@pytest.mark.parametrize("other", [0, ct.ones(2, 2), np.ones((2, 2)), ct.batch(ROWS)], ids=type)
def test_an_operator_on_a_batch_names_its_values(name, other):
    batch = ct.batch(ROWS)
    for operands in [(batch, other), (other, batch)][: 1 if name == "iadd" else 2]:
        with pytest.raises(TypeError, match="values"):
            getattr(operator, name)(*operands)


def test_a_batch_takes_no_tuple_for_row_numbers():
    with pytest.raises(TypeError, match="only an index of rows"):
        ct.batch(ROWS)[0, 1]


def test_a_batch_is_still_hashable_and_no_none():
    batch = ct.batch(ROWS)
    assert {batch: 1}[batch] == 1 and batch not in (None, "text")
    with pytest.raises(TypeError, match="values"):
        operator.neg(batch)


@pytest.mark.parametrize(
    "options",
    [{"length": 4}, {"max_length": 2, "truncate": "right"}, {"multiple_of": 2}, {"side": "left"}],
    ids=str,
)
def test_options_on_a_tokenizers_rows_need_dim(options):
    rows = [np.array([[1, 2, 3]]), np.array([[4]])]
    with pytest.raises(ct.ShapeError, match=r"size 1 on axis 1.*dim=2"):
        ct.batch(rows, **options)
    flat = ct.batch([[1, 2, 3], [4]], **options)
    assert ct.batch(rows, dim=2, **options).values[:, 0].equal(flat.values)
    assert ct.batch(rows, dim=1, **options).values.shape[2] == ct.batch(rows).values.shape[2] == 3
    assert ct.batch([[[1, 2]], [[3, 4]]], **options).values.shape[2] == 2
