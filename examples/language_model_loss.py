"""A language model's loss on the lines of a file: from padded batches, and again from packed rows.

python examples/language_model_loss.py notes.txt
"""

import argparse
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.utils.data import DataLoader
from transformers import AutoModelForCausalLM, AutoTokenizer

import ctensor as ct

TOKENS_PER_STEP = 1024
IGNORED = -100

Inputs = dict[str, torch.Tensor]


def padded(data: ct.Dataset, pad_id: int) -> Iterable[Inputs]:
    """Rows of similar lengths, padded in two worker processes. `labels` are padded with -100."""
    collate = partial(ct.collate, output="torch", pad_value=pad_id, mask_of={"attention_mask": "input_ids"})
    sampler = ct.buckets(data["input_ids"].lengths, TOKENS_PER_STEP)
    return DataLoader(data, batch_sampler=sampler, collate_fn=collate, num_workers=2)


def packed(data: ct.Dataset, length: int) -> Iterable[Inputs]:
    """Several samples to a row. The mask and the position ids that `collate` adds keep them apart."""
    collate = partial(ct.collate, output="torch", pack=length, causal=True)
    return DataLoader(data, batch_size=TOKENS_PER_STEP // length, collate_fn=collate)


@torch.no_grad()
def mean_loss(model: Any, steps: Iterable[Inputs]) -> float:
    """For each token that is predicted."""
    total, count = 0.0, 0
    for inputs in steps:
        if predicted := int((inputs["labels"][:, 1:] != IGNORED).sum()):
            total += predicted * model(**inputs).loss.item()
            count += predicted
    return total / count if count else float("nan")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path, help="UTF-8 text")
    parser.add_argument(
        "--model", default="distilbert/distilgpt2", help="a name on Hugging Face, or a folder"
    )
    parser.add_argument("--length", type=int, default=128, help="longer lines are cut into windows")
    options = parser.parse_args()
    lines = [line for line in options.file.read_text("utf-8-sig").splitlines() if line.strip()]
    if not lines or not 1 < options.length <= TOKENS_PER_STEP:
        parser.error(f"the file must hold text, and the length must be from 2 to {TOKENS_PER_STEP}")

    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForCausalLM.from_pretrained(options.model).eval()
    rows, _ = ct.windows(tokenizer(lines)["input_ids"], options.length, overlap=1)
    data = ct.Dataset({"input_ids": rows, "labels": rows})
    print(f"padded: {mean_loss(model, padded(data, tokenizer.eos_token_id)):.5f}")
    print(f"packed: {mean_loss(model, packed(data, options.length)):.5f}")


if __name__ == "__main__":
    main()
