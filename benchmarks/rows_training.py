"""Table G: from a corpus on disk to a model's input."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import datasets
import numpy as np
import pyarrow as pa
from tokenizers import Tokenizer, models
from torch.utils.data import DataLoader
from transformers import DataCollatorWithPadding, PreTrainedTokenizerFast

import ctensor as ct
from benchmarks.harness import Case, assert_equal, row
from benchmarks.rows_batches import ragged_rows


def loading_batches(count: int, longest: int, batch_size: int, batches: int) -> Case:
    """Both read a file of their own format by mapping it, and give ids, their mask and a label."""
    folder = TemporaryDirectory(ignore_cleanup_errors=True)
    columns: dict[str, ct.Ragged | ct.Tensor] = {
        "input_ids": ragged_rows(count, 4, longest, np.int64),
        "labels": ct.arange(count) % 2,
    }
    ct.save(columns, path := Path(folder.name, "corpus.safetensors"))
    datasets.disable_progress_bars()
    table = pa.table({name: pa.array(column) for name, column in columns.items()})
    datasets.Dataset(table, fingerprint="rows").save_to_disk(arrow := Path(folder.name, "arrow"))
    groups = np.random.default_rng(1).integers(count, size=(batches, batch_size)).tolist()

    def epoch_of(data: Any, collate: Any) -> Any:
        return partial(list, DataLoader(data, batch_sampler=groups, collate_fn=collate))

    def check(own: Any, peer: Any) -> None:
        for ours, theirs in zip(own, peer, strict=True):
            assert ours.keys() == theirs.keys()
            for name in ours:
                assert_equal(ours[name], theirs[name])

    @contextmanager
    def files() -> Iterator[None]:
        with folder:
            yield

    mask = {"mask_of": {"attention_mask": "input_ids"}, "dtype": {"attention_mask": ct.int64}}
    words = Tokenizer(models.WordLevel({"[PAD]": 0}, unk_token="[PAD]"))
    collator = DataCollatorWithPadding(PreTrainedTokenizerFast(tokenizer_object=words, pad_token="[PAD]"))
    own = epoch_of(ct.Dataset(ct.load(path, mmap=True)), partial(ct.collate, output="torch", **mask))
    peers = {"datasets": epoch_of(datasets.load_from_disk(arrow), collator)}
    return Case(own, peers, check=check, surroundings=files)


ROWS = [
    row(
        "G",
        "Random padded batches of 32 from a mapped corpus, by a DataLoader",
        20,
        loading_batches,
        50_000,
        512,
        32,
        20,
    )
]
