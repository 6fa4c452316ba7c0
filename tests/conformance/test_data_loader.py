"""Batches and ragged rows reach real PyTorch, from a DataLoader's workers too."""

from functools import partial

import pytest
import torch
from torch.utils.data import DataLoader, default_collate

import ctensor as ct

ROWS = [[1, 2, 3], [4], [], [5, 6]]


@pytest.mark.parametrize("start", [None, "fork", "spawn"])
def test_collate_in_a_data_loader(start):
    ct.ones(1 << 22).clone()  # the thread pool is running when the workers fork
    samples = [
        {"tokens": row, "pair": (torch.full((1 << 19,), label), torch.tensor(label)), "name": str(label)}
        for label, row in enumerate(ROWS)
    ]
    workers = {"num_workers": 2, "multiprocessing_context": start, "timeout": 300} if start else {}
    first, second = DataLoader(samples, batch_size=2, collate_fn=ct.collate, **workers)
    values, lengths, mask = first["tokens"].to_torch()
    assert torch.equal(values, torch.tensor([[1, 2, 3], [4, 0, 0]]))
    assert torch.equal(lengths, torch.tensor([3, 1])) and torch.equal(mask, values != 0)
    wide, labels = second["pair"]
    assert (labels.tolist(), second["name"]) == ([2, 3], ["2", "3"])
    assert torch.equal(wide.to_torch().values, labels.to_torch()[:, None].expand(2, 1 << 19))


def test_to_torch_shares_the_parts_or_moves_them():
    batch = ct.batch(ROWS, side="left")
    parts = batch.to_torch()
    assert parts.values.data_ptr() == batch.values.data_ptr()
    assert torch.equal(parts.mask, parts.values != 0)
    assert all(part.is_meta for part in batch.to_torch("meta"))


def test_ragged_rows_become_a_jagged_tensor():
    ragged = ct.ragged([torch.rand(len(row), 2) for row in ROWS])
    nested = ragged.to_torch()
    assert nested.layout is torch.jagged and nested.values().data_ptr() == ragged.values.data_ptr()
    assert [row.tolist() for row in nested.unbind()] == ragged.tolist()
    assert torch.equal(nested.to_padded_tensor(-1), ragged.to_batch(-1).values.to_torch())
    assert ct.ragged(nested.unbind()).tolist() == ragged.tolist()


def collate_and_look(samples):
    joined = ct.collate(samples, output="torch")
    return joined, joined["image"].is_shared()


@pytest.mark.parametrize("start", [None, "fork", "spawn"])
def test_torch_output_is_that_of_default_collate_and_a_worker_writes_it_in_shared_memory(start):
    samples = [
        {"image": torch.rand(3, 4, 5).to(torch.bfloat16), "none": torch.ones(0), "label": label, "name": "a"}
        for label in range(4)
    ]
    workers = {"num_workers": 1, "multiprocessing_context": start, "timeout": 300} if start else {}
    ((joined, was_shared),) = DataLoader(samples, batch_size=4, collate_fn=collate_and_look, **workers)
    wanted = default_collate(samples)
    assert joined.pop("name") == wanted.pop("name") and was_shared == bool(start)
    torch.testing.assert_close(joined, wanted, rtol=0, atol=0)


def test_buckets_are_a_batch_sampler():
    sampler = ct.buckets([len(row) for row in ROWS], 4, shuffle=True)
    loader = DataLoader(ROWS, batch_sampler=sampler, collate_fn=partial(ct.collate, output="torch"))
    parts = list(loader)
    assert len(loader) == len(parts) == 3 and all(part.numel() <= 4 for part in parts)
    assert sorted(row[row != 0].tolist() for part in parts for row in part) == sorted(ROWS)


@pytest.mark.parametrize("workers", [0, 1])
def test_a_dataset_of_even_columns_needs_no_collate_fn(workers):
    data = ct.Dataset({"x": ct.ones(3, 2), "y": [0, 1, 2], "name": ["a", "b", "c"]})
    first, _ = DataLoader(data, batch_size=2, num_workers=workers)
    assert first.pop("name") == ["a", "b"]
    torch.testing.assert_close(first, {"x": torch.ones(2, 2), "y": torch.arange(2)})
    with pytest.raises(ct.RaggedError, match="collate_fn=ctensor.collate"):
        list(DataLoader(ct.Dataset({"ids": ROWS}), batch_size=2, num_workers=workers))


def test_a_pack_goes_to_pytorch_and_drops_no_gradient():
    packed = ct.pack([[1], [2, 3]], 4)
    values, positions, segments = packed.to_torch()
    assert values.data_ptr() == packed.values.data_ptr() and segments.tolist() == [[1, 1, 0, -1]]
    assert positions.add_(2).tolist() == [[2, 3, 2, 2]] and packed.positions.tolist() == [[0, 1, 0, 0]]
    with pytest.raises((TypeError, ValueError), match="detach"):
        packed.with_values(torch.ones(1, 4, requires_grad=True))


def test_torch_tensors_choose_rows_and_give_values():
    tokens = ct.batch(ROWS)
    for rows in tokens, tokens.to_ragged():
        assert (
            [row.tolist() for row in rows[torch.tensor([3])]] == [rows[torch.tensor(3)].tolist()] == [[5, 6]]
        )
        assert [row.tolist() for row in rows[torch.tensor([False, True, False, False])]] == [[4]]
    assert tokens.with_values(torch.ones(4, 1, 3).transpose(1, 2)).sum().tolist() == [[3], [1], [0], [2]]


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("batch_first", [False, True])
def test_pad_sequence_is_pytorchs(batch_first, side):
    rows = [torch.rand(len(row), 2) for row in ROWS]
    wanted = torch.nn.utils.rnn.pad_sequence(rows, batch_first, -1.0, side)
    assert torch.equal(ct.pad_sequence(rows, batch_first, -1.0, side).to_torch(), wanted)
