"""A corpus, buckets and collate beside the real torchrun, torchdata, safetensors and Megatron.

`make examples-training` names this file, which `make test` passes over.
"""

import json
import os
import re
import runpy
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from safetensors.torch import save_file
from torchdata.stateful_dataloader import StatefulDataLoader
from transformers import GPT2Config, GPT2LMHeadModel

import ctensor as ct

EXAMPLES = Path(__file__).parents[2] / "examples"
STEP = re.compile(r"epoch (\d+) step (\d+) rank (\d) loss \d+\.\d+ rows (\[.*\])")
LINES = [" ".join(["rain"] * (2 + row % 37)) for row in range(150)]


def kill_with_descendants(process):
    for each in [*psutil.Process(process.pid).children(recursive=True), process]:
        with suppress(psutil.NoSuchProcess):
            each.kill()


def steps_in(text):
    return [(*map(int, step[:3]), json.loads(step[3])) for step in STEP.findall(text)]


def test_two_ranks_that_are_killed_and_resumed_take_every_row_once(tmp_path, monkeypatch):
    text, corpus, checkpoint = (tmp_path / name for name in ("a.txt", "a.safetensors", "a.pt"))
    text.write_text("\n".join(LINES), "utf-8")
    monkeypatch.setattr(sys, "argv", ["prepare_corpus.py", str(text), str(corpus)])
    runpy.run_path(EXAMPLES / "prepare_corpus.py", run_name="__main__")
    GPT2LMHeadModel(GPT2Config(n_embd=4, n_layer=1, n_head=1)).save_pretrained(tmp_path / "model")
    command = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command += ["--nproc-per-node=2", EXAMPLES / "train_and_resume.py", corpus, checkpoint]
    command += ["--model", tmp_path / "model", "--tokens=128", "--save-every=2", "--epochs=3"]
    options = {"stdout": subprocess.PIPE, "text": True, "env": os.environ | {"GLOO_SOCKET_IFNAME": "lo"}}

    with subprocess.Popen(command, **options) as first:
        seen = ""
        try:
            for line in first.stdout:
                if (seen := seen + line).count("epoch 1") == 2 * 5:
                    break
        finally:
            kill_with_descendants(first)
        seen += first.stdout.read()
    saved = torch.load(checkpoint)
    assert saved["epoch"] == 1
    before = [step for step in steps_in(seen) if step[1] <= saved["steps"]]  # the model lost the later ones
    after = steps_in(subprocess.run(command, check=True, timeout=600, **options).stdout)
    assert after[0][:2] == (1, saved["steps"] + 1)

    groups = defaultdict(list)
    for epoch, _, rank, rows in before + after:
        groups[epoch, rank].append(rows)
    assert len(groups) == 3 * 2 and len(set(map(len, groups.values()))) == 1
    for epoch in range(3):
        assert sorted(sum(groups[epoch, 0] + groups[epoch, 1], [])) == list(range(len(LINES)))
    assert groups[0, 0] != groups[1, 0]


@pytest.mark.parametrize(
    "workers", [{}, {"num_workers": 2}, {"num_workers": 1, "persistent_workers": True}], ids=str
)
@pytest.mark.parametrize("sets_epoch", [False, True])
def test_a_stateful_loader_resumes_from_any_moment(workers, sets_epoch):
    data = ct.Dataset({"row": ct.arange(30)})

    def new_loader():
        sampler = ct.buckets(range(1, 31), 90, shuffle=True, rank=1, world_size=2)
        return StatefulDataLoader(data, batch_sampler=sampler, collate_fn=ct.collate, **workers)

    def start(loader, epoch):
        if sets_epoch:
            loader.batch_sampler.set_epoch(epoch)
        return (batch["row"].tolist() for batch in iter(loader))

    loader, taken, moments = new_loader(), [], []
    for epoch in range(3):
        batches = start(loader, epoch)
        moments.append((epoch, len(taken), loader.state_dict()))
        for rows in batches:
            taken.append((epoch, rows))
            moments.append((epoch, len(taken), loader.state_dict()))
        moments.append((epoch + 1, len(taken), loader.state_dict()))
    for first_epoch, count, state in islice(moments, 2 * (len(loader) + 2)):
        resumed = new_loader()
        resumed.load_state_dict(state)
        rest = [(epoch, rows) for epoch in range(first_epoch, 3) for rows in start(resumed, epoch)]
        assert rest == taken[count:], (first_epoch, count)


def test_a_mapped_corpus_reaches_a_model_through_workers(tmp_path):
    rows = [[50_000 + row] * (row % 5) for row in range(8)]
    ct.save({"input_ids": ct.ragged(rows, ct.uint16)}, path := tmp_path / "a.safetensors")
    ids = ct.load(path, mmap=True)["input_ids"]
    data, collate = ct.Dataset({"input_ids": ids, "labels": ids}), partial(ct.collate, output="torch")
    (batch,) = torch.utils.data.DataLoader(data, batch_sampler=[[6, 2]], collate_fn=collate, num_workers=1)
    torch.testing.assert_close(batch["input_ids"], torch.tensor([[50_006, 0], [50_002] * 2]))
    torch.testing.assert_close(batch["labels"], torch.tensor([[50_006, -100], [50_002] * 2]))


@pytest.mark.filterwarnings("ignore")  # of the GPU libraries that Megatron misses
@pytest.mark.parametrize(
    "dtype", ["uint8", "int8", "int16", "uint16", "int32", "int64", "float32", "float64"]
)
def test_megatrons_own_files_give_the_rows_of_its_own_reader(dtype, tmp_path):
    from megatron.core.datasets.indexed_dataset import IndexedDataset, IndexedDatasetBuilder

    prefix, has_modes = str(tmp_path / "a.b_text_document"), dtype == "int32"
    builder = IndexedDatasetBuilder(f"{prefix}.bin", getattr(np, dtype), multimodal=has_modes)
    builder.add_document(torch.arange(7), [3, 0, 4], [0, 1, 0])
    builder.add_item(torch.tensor([100, 127]))
    builder.end_document()
    builder.finalize(f"{prefix}.idx")
    theirs = IndexedDataset(prefix)
    for mmap in False, True:
        rows = ct.load(f"{prefix}.idx", mmap=mmap)
        assert rows.dtype is getattr(ct, dtype) and len(rows) == 4
        assert rows.tolist() == [theirs[row].tolist() for row in range(len(theirs))]


@pytest.mark.parametrize("name", ["e4m3fn", "e5m2", "e4m3fnuz", "e5m2fnuz", "e8m0fnu"])
def test_every_float8_is_that_of_pytorch(name, tmp_path):
    every = torch.arange(256, dtype=torch.uint8).view(getattr(torch, f"float8_{name}"))
    save_file({"w": every}, path := tmp_path / "a.safetensors")
    loaded = ct.load(path)["w"]
    assert loaded.dtype is ct.bfloat16
    torch.testing.assert_close(loaded.to_torch().float(), every.float(), rtol=0, atol=0, equal_nan=True)
