"""A real language model has the same loss from ctensor's batches and packs as from Hugging Face's collator.

`make examples-models` names this file, which `make test` passes over.
"""

import subprocess
import sys
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DataCollatorForSeq2Seq

EXAMPLE = Path(__file__).parents[2] / "examples/language_model_loss.py"
MODEL = "distilbert/distilgpt2"
LINES = [
    "The ferry leaves at nine, unless the wind turns and the harbour master closes the channel.",
    "Rain again.",
    "She counted the crates twice and wrote the total on the back of her hand.",
    "Yes",
    "Nobody had ordered the piano.",
    "A café by the station opens before dawn.",
]


def test_padded_and_packed_rows_give_the_loss_of_hugging_faces_collator(tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    tokenizer.pad_token = tokenizer.eos_token
    samples = [{**sample, "labels": sample["input_ids"]} for sample in map(tokenizer, LINES)]
    with torch.no_grad():
        model = AutoModelForCausalLM.from_pretrained(MODEL).eval()
        wanted = model(**DataCollatorForSeq2Seq(tokenizer)(samples)).loss.item()

    text = tmp_path / "lines.txt"
    text.write_text("\n".join(LINES), "utf-8")
    command = [sys.executable, EXAMPLE, text, "--length", "32"]
    process = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert process.returncode == 0, process.stderr
    losses = dict(line.split(": ") for line in process.stdout.splitlines())
    assert [float(losses["padded"]), float(losses["packed"])] == pytest.approx([wanted] * 2, abs=1e-4)
