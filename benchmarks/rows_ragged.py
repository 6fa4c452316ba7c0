"""Table F: operations on ragged rows."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import awkward as ak
import numpy as np
import polars as pl
import pyarrow as pa
import torch

import ctensor as ct
from benchmarks.harness import Case, Work, assert_equal, close_to, row

SIZES = {
    "100,000 rows of 0 to 200": (100_000, None),
    "200 rows of 50,000": (200, 50_000),
    "64 rows": (64, None),
}


class Data(NamedTuple):
    """The same rows in each library."""

    rows: ct.Ragged
    series: pl.Series
    array: ak.Array


@cache
def data_of(count: int, length: int | None) -> Data:
    """Most rows are short, unless all have one length."""
    random = np.random.default_rng(count)
    lengths = np.full(count, length) if length else np.minimum(random.exponential(30, count), 200).astype(int)
    values = random.random(lengths.sum(), np.float32)
    rows = ct.Ragged.from_lengths(values, lengths)
    return Data(rows, pl.Series("rows", pa.array(rows)), ak.unflatten(values, lengths))


def same_rows(own: ct.Ragged, peer: Any) -> None:
    other = ct.ragged(ak.to_arrow(peer, extensionarray=False) if isinstance(peer, ak.Array) else peer)
    assert_equal(own.offsets, other.offsets)
    np.testing.assert_allclose(own.values.numpy(), other.values.numpy(), rtol=1e-4)


def scaling(data: Data) -> Case:
    factors = np.random.default_rng(0).random(len(data.rows), np.float32)
    column, series = ct.from_numpy(factors)[:, None], pl.Series(factors)
    peers = {"Polars": lambda: data.series * series, "Awkward": lambda: data.array * factors}
    return Case(lambda: data.rows * column, peers, check=same_rows)


def tails(data: Data) -> Case:
    """Awkward's slice is lazy, and is made to give values and offsets as the others do."""
    peers = {
        "Polars": lambda: data.series.list.tail(20),
        "Awkward": lambda: ak.to_packed(data.array[:, -20:]),
    }
    return Case(lambda: data.rows[:, -20:], peers, check=same_rows)


def joining(data: Data) -> Case:
    frame, first, last = data.series.to_frame(), ct.tensor([[1.0]]), ct.tensor([[2.0]])
    joined = pl.concat_list(pl.lit(1, pl.Float32), "rows", pl.lit(2, pl.Float32))
    peers = {"Polars": lambda: frame.select(joined).to_series()}
    return Case(lambda: ct.cat([first, data.rows, last], 1), peers, check=same_rows)


def filtering(data: Data) -> Case:
    rows, series, array = data
    peers = {"Awkward": lambda: array[array > 0.5], "Polars": lambda: series.list.filter(pl.element() > 0.5)}
    return Case(lambda: rows[rows > 0.5], peers, check=same_rows)


def softmax(data: Data) -> Case:
    return Case(data.rows.softmax, {"Awkward": lambda: ak.softmax(data.array, axis=-1)}, check=same_rows)


def has_long_rows(data: Data) -> bool:
    """Polars sorts those sooner, and Awkward short ones. The slower of them would take a second a call."""
    return data.rows.numel() > 1000 * len(data.rows)


def sorting(data: Data) -> Case:
    peer: dict[str, Work] = {"Awkward": lambda: ak.sort(data.array)}
    if has_long_rows(data):
        peer = {"Polars": data.series.list.sort}
    return Case(lambda: data.rows.sort().values, peer, check=same_rows)


def top_five(data: Data) -> Case:
    peer: dict[str, Work] = {"Awkward": lambda: ak.sort(data.array, ascending=False)[:, :5]}
    if has_long_rows(data):
        peer = {"Polars": lambda: data.series.list.sort(descending=True).list.head(5)}
    return Case(lambda: data.rows.topk(5).values, peer, check=same_rows)


def running_sums(data: Data) -> Case:
    peers = {"Polars": lambda: data.series.list.eval(pl.element().cum_sum())}
    return Case(data.rows.cumsum, peers, check=same_rows)


def pooling(data: Data) -> Case:
    ids, table = (data.rows * 100_000).long(), torch.rand(100_001, 64)
    flat, starts, shared = ids.values.to_torch(), ids.offsets[:-1].clone().to_torch(), ct.as_tensor(table)
    peers = {"torch": lambda: torch.nn.functional.embedding_bag(flat, table, starts)}
    return Case(lambda: ct.nn.functional.embedding_bag(ids, shared), peers, check=close_to(1e-4))


def grouping(count: int, distinct: int, highest_key: int) -> Case:
    random = np.random.default_rng(0)
    keys = random.choice(highest_key, distinct, replace=False)[random.integers(distinct, size=count)]
    values = random.random(count, np.float32)
    frame = pl.DataFrame({"key": keys, "value": values})

    def check(own: Any, peer: pl.DataFrame) -> None:
        assert_equal(own[0], peer["key"])
        same_rows(own[1], peer["value"])

    peers = {"Polars": lambda: frame.group_by("key").agg("value").sort("key")}
    return Case(lambda: ct.group_by(keys, values), peers, check=check)


def on_rows(prepare: Callable[[Data], Case], count: int, length: int | None) -> Case:
    return prepare(data_of(count, length))


WORK = [
    ("Times one factor for each row", scaling, 2, 10),
    ("The last 20 of each row", tails, 2, 10),
    ("An item before and after each row", joining, 2, 10),
    ("The items above 0.5", filtering, 2, 10),
    ("Softmax of each row", softmax, 3, 10),
    ("Sort each row", sorting, 3, 10),
    ("Top 5 of each row", top_five, 5, 10),
    ("Running sum of each row", running_sums, 5, 10),
    ("embedding_bag, 64 wide", pooling, 1.2, 2),
]
ROWS = [
    *(
        row("F", f"{name}: {size}", target if count > 64 else small_target, on_rows, prepare, count, length)
        for size, (count, length) in SIZES.items()
        for name, prepare, target, small_target in WORK
    ),
    row("F", "group_by: 2 million values, 100,000 keys from 0 up", 2, grouping, 2_000_000, 100_000, 100_000),
    row("F", "group_by: 2 million values, 100,000 hashed keys", 2, grouping, 2_000_000, 100_000, 2**62),
    row("F", "group_by: 2,000 values, 64 keys", 10, grouping, 2000, 64, 1000),
]
