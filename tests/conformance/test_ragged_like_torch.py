"""Each call on ragged rows gives what PyTorch gives for each row alone."""

import numpy as np
import pytest
import torch
from row_by_row import CALLS, DTYPES, compare

import ctensor as ct

F = ct.nn.functional


@pytest.mark.filterwarnings("ignore:.*degrees of freedom")
@pytest.mark.parametrize("name", CALLS)
def test_row_by_row(name):
    # Of arithmetic on the wide unsigned dtypes, PyTorch has only a product, and ctensor none.
    dtypes = DTYPES[:-3] if name in ("arithmetic", "cat of features") else DTYPES
    cases = [(dtype, seed) for turn, dtype in enumerate(dtypes) for seed in range(3 * turn, 3 * turn + 14)]
    assert sum(compare(name, dtype, seed, torch, ct.Tensor.to_torch) for dtype, seed in cases) > 50


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16], ids=str)
@pytest.mark.parametrize("width", [1, 7, 32, 64, 100, 200])
@pytest.mark.parametrize("options", [{"mode": "sum"}, {}, {"mode": "max"}, {"padding_idx": 3}, None], ids=str)
def test_embedding_bag(dtype, width, options):
    random = torch.Generator().manual_seed(width)
    offsets = torch.tensor([0, 0, 1, 4, 4, 40, 400])
    ids = torch.randint(9, (401,), generator=random, dtype=torch.int32 if width % 2 else torch.int64)
    table = torch.randn(9, width + 3, generator=random).to(dtype)[:, 3:]
    factors = None if options is not None else torch.rand(401, generator=random).to(dtype)
    options = {"mode": "sum"} if options is None else options
    wanted = torch.nn.functional.embedding_bag(
        ids.long(),
        table.double(),
        offsets,
        per_sample_weights=None if factors is None else factors.double(),
        **options,
    ).to(dtype)
    rows = ct.Ragged(ids, [*offsets.tolist(), 401])
    weights = None if factors is None else rows.with_values(factors)
    tolerance = {"atol": 1e-4, "rtol": 1e-5} if dtype is torch.float32 else {}
    for got in (
        F.embedding_bag(rows, table, per_sample_weights=weights, **options),
        F.embedding_bag(ids, table, offsets, per_sample_weights=factors, **options),
    ):
        torch.testing.assert_close(got.to_torch(), wanted, **tolerance)
    assert F.embedding(rows, table).values.to_torch().equal(torch.nn.functional.embedding(ids, table))


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize("weight", [None, torch.tensor([1.0, 2.0, 5.0])], ids=["plain", "weighted"])
def test_cross_entropy(reduction, weight):
    classes = ct.ragged([[2, -100, 0], [], [1], [-100]])
    logits = classes.with_values(ct.arange(15.0).view(5, 3).sin())
    options = {"reduction": reduction, "label_smoothing": 0.1}
    for target in classes, logits.flip(2).softmax(2):
        got = F.cross_entropy(logits, target, None if weight is None else ct.tensor(weight), **options)
        for loss, row, wanted in zip(got, logits, target, strict=True):
            expected = torch.nn.functional.cross_entropy(row.to_torch(), wanted.to_torch(), weight, **options)
            torch.testing.assert_close(loss.to_torch(), expected, equal_nan=True)
    with pytest.raises(ct.ShapeError, match="row 0 has length 3"):
        F.cross_entropy(logits, classes.flip(0))


def test_nested_tensors_over_the_same_offsets_combine():
    rows = ct.ragged([[1.0, 2.0], [3.0]])
    with torch.inference_mode():
        rows.to_torch()
    assert (rows.to_torch() + (rows * 2).softmax().to_torch() * 0).values().tolist() == [1, 2, 3]


def test_what_pytorch_writes_to_lengths_and_offsets_changes_no_rows():
    rows, batch = ct.ragged([[1.0, 2.0], [3.0]]), ct.batch([[1], [2, 3]])
    rows.to_torch().offsets().add_(1000)
    batch.to_torch().lengths.sub_(1)
    assert rows.to_torch().offsets().tolist() == rows.offsets.tolist() == [0, 2, 3]
    assert batch.mask().tolist() == [[True, False], [True, True]]


@pytest.mark.parametrize(
    "use",
    [
        lambda states: ct.batch([[1, 2], [3]]).with_values(states),
        lambda states: ct.ragged([[1], [2]]).with_values(states),
        lambda states: ct.Ragged(states, [0, 2]),
        lambda states: ct.ragged([[1], [2]]) * states[:, :1],
        lambda states: states[:, :1] * ct.ragged([[1], [2]]),
        lambda states: ct.ragged([[1.0], [2]]).add(states[:, :1]),
        lambda states: ct.cat([states, ct.ragged([[1], [2]])], 1),
        lambda states: F.embedding_bag(ct.ragged([[1], [0]]), states),
    ],
)
def test_a_tensor_that_tracks_gradients_is_refused(use):
    states = torch.ones(2, 2, requires_grad=True)
    with pytest.raises(TypeError, match=r"detach\(\)"):
        use(states)
    use(states.detach())


def test_tensors_and_arrays_on_the_left_give_rows():
    rows = ct.ragged([[1, 2], [3]])
    for factors in torch.tensor([[2], [3]]), np.array([[2], [3]]):
        assert (factors * rows).tolist() == [[2, 4], [9]]
