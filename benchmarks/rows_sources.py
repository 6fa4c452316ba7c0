"""A column of Hugging Face's `datasets`, against the Arrow column that it stores."""

import datasets
import numpy as np

import ctensor as ct
from benchmarks.harness import Case, assert_equal, row
from benchmarks.rows_packing import token_arrays


def same_rows(own: ct.Ragged, peer: ct.Ragged) -> None:
    assert_equal(own.values, peer.values)
    assert_equal(own.offsets, peer.offsets)


def dataset_column(count: int, is_shuffled: bool) -> Case:
    """In chunks of a thousand rows, as `map` leaves it. The time includes that of `data["input_ids"]`."""
    datasets.disable_progress_bars()
    data = datasets.Dataset.from_dict({"tokens": token_arrays(count)})
    data = data.map(lambda rows: {"input_ids": rows["tokens"]}, batched=True)
    column, order = data.data.column("input_ids"), np.random.default_rng(0).permutation(len(data))
    data = data.select(order) if is_shuffled else data
    peers = {"its Arrow column": lambda: ct.ragged(column.take(order) if is_shuffled else column)}
    return Case(lambda: ct.ragged(data["input_ids"]), peers, check=same_rows)


ROWS = [
    row("G", "A Hugging Face column of 20,000 rows to a Ragged", 0.8, dataset_column, 20_000, False),
    row("G", "A Hugging Face column of 100,000 rows to a Ragged", 0.8, dataset_column, 100_000, False),
    row("G", "A shuffled Hugging Face column to a Ragged", 0.8, dataset_column, 20_000, True),
]
