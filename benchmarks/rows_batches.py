"""Table E: from a data set to a model's input."""

from functools import partial
from typing import Any

import datasets
import numpy as np
import polars as pl
import pyarrow as pa
import torch
from tokenizers import Tokenizer, models
from torch.utils.data import DataLoader, default_collate
from transformers import DataCollatorForSeq2Seq, PreTrainedTokenizerFast
from trl import pack_dataset

import ctensor as ct
from benchmarks.harness import Case, assert_equal, close_to, row
from benchmarks.rows_packing import token_lists


def ragged_rows(count: int, shortest: int, longest: int, dtype: type) -> ct.Ragged:
    random = np.random.default_rng(0)
    offsets = np.cumsum([0, *random.integers(shortest, longest + 1, count)])
    return ct.Ragged(random.integers(100, size=offsets[-1]).astype(dtype), offsets)


def collating(count: int) -> Case:
    samples = [
        {"input_ids": ids, "attention_mask": [1] * len(ids), "labels": ids[:]} for ids in token_lists(count)
    ]
    words = Tokenizer(models.WordLevel({"[PAD]": 0}, unk_token="[PAD]"))
    collator = DataCollatorForSeq2Seq(PreTrainedTokenizerFast(tokenizer_object=words, pad_token="[PAD]"))

    def check(own: Any, peer: Any) -> None:
        assert own.keys() == peer.keys()
        for name in own:
            assert_equal(own[name], peer[name])

    peers = {"DataCollatorForSeq2Seq": lambda: collator(samples)}
    return Case(lambda: ct.collate(samples, output="torch"), peers, check=check)


def loading_images(batch_size: int, batches: int) -> Case:
    images = torch.rand(batch_size, 3, 224, 224)
    samples = [(image, label) for _ in range(batches) for label, image in enumerate(images)]

    def epoch_with(collate: Any) -> Any:
        loader = DataLoader(samples, batch_size, num_workers=2, collate_fn=collate, persistent_workers=True)
        return lambda: [joined[:, 0, 0, 0].clone() for joined, _ in loader]

    return Case(
        epoch_with(partial(ct.collate, output="torch")), {"default_collate": epoch_with(default_collate)}
    )


def choosing(count: int, chosen: int) -> Case:
    rows = ragged_rows(count, 4, 200, np.int64)
    column, numbers = pa.array(rows), np.random.default_rng(1).integers(count, size=chosen)
    peers = {"take + ct.batch": lambda: ct.batch(column.take(numbers)).values}
    return Case(lambda: rows[ct.from_numpy(numbers)].to_batch().values, peers)


def summing(count: int) -> Case:
    rows = ragged_rows(count, 4, 200, np.float32)
    series, values, starts = pl.Series(pa.array(rows)), rows.values.numpy(), rows.offsets.numpy()[:-1]
    return Case(rows.sum, {"Polars": series.list.sum, "reduceat": lambda: np.add.reduceat(values, starts)})


def pooling(count: int, length: int, features: int) -> Case:
    tokens = ct.batch(token_lists(count, length), length=length)
    states = torch.rand(count, length, features)
    mask = tokens.mask(dtype=ct.float32).to_torch()[..., None]
    peers = {"torch": lambda: (states * mask).sum(1) / mask.sum(1)}
    return Case(lambda: tokens.with_values(states).mean(), peers, check=close_to(1e-5))


def packing(count: int, length: int) -> Case:
    rows = ragged_rows(count, 8, length // 4, np.int32)
    datasets.disable_progress_bars()
    dataset = datasets.Dataset(pa.table({"input_ids": pa.array(rows)}), fingerprint="rows")
    whole = {"batch_size": count, "new_fingerprint": "packed"}  # by default, TRL packs 1,000 rows at a time

    def check(own: Any, peer: Any) -> None:
        assert_equal(own.values, ct.batch(peer.data.table["input_ids"], length=length).values)

    peers = {"pack_dataset": lambda: pack_dataset(dataset, length, "bfd", whole)}
    return Case(lambda: ct.pack(rows, length), peers, check=check)


ROWS = [
    row("E", "collate, 64 samples of ids, mask and labels", 30, collating, 64),
    row("E", "38 MB image batches through two DataLoader workers", 0.95, loading_images, 64, 8),
    row("E", "Choose 1,000 rows of 150,000, and pad them", 3, choosing, 150_000, 1000),
    row("E", "Sum of each of 150,000 rows of 4 to 200 floats", 2, summing, 150_000),
    row("E", "Masked mean of 32 x 128 x 384", 3, pooling, 32, 128, 384),
    row("E", "Pack 100,000 rows into rows of 2,048", 10, packing, 100_000, 2048),
]
