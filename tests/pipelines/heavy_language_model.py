"""Real models, with their defaults, give the same from ctensor's batches and packs as from the samples alone.

`make examples-models` names this file, which `make test` passes over.
"""

import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest
import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer, DataCollatorForSeq2Seq

import ctensor as ct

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


def loss_and_gradients(model, batch):
    model.zero_grad()
    loss = model(**batch).loss
    loss.backward()
    return loss.item(), {
        name: each.grad.clone() for name, each in model.named_parameters() if each.requires_grad
    }


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
def test_a_pack_gives_the_loss_and_the_gradients_of_the_samples_alone(attention):
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    tokenizer.pad_token = tokenizer.eos_token
    model = AutoModelForCausalLM.from_pretrained(MODEL, attn_implementation=attention).eval()
    model.transformer.wte.requires_grad_(False)  # half of the weights, and of the time
    samples = [{**sample, "labels": sample["input_ids"]} for sample in map(tokenizer, LINES)]
    wanted_loss, wanted = loss_and_gradients(model, DataCollatorForSeq2Seq(tokenizer)(samples))

    ids = pa.array([sample["input_ids"] for sample in samples], pa.list_(pa.int32()))
    packed = ct.collate(pa.table({"input_ids": ids, "labels": ids}), pack=32, causal=True, output="torch")
    assert len(packed["input_ids"]) == 2
    loss, gradients = loss_and_gradients(model, packed)
    assert loss == pytest.approx(wanted_loss, abs=1e-4)
    torch.testing.assert_close(gradients, wanted, atol=1e-4, rtol=1e-3)

    with torch.no_grad():
        assert model(**ct.collate(samples, pack=32, causal=True, output="torch")).loss == pytest.approx(loss)
        assert abs(model(**packed | {"attention_mask": None}).loss - loss) > 0.1  # the mask is what does it


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
@torch.no_grad()
def test_an_encoder_gives_the_states_of_the_samples_alone(attention):
    name = "distilbert/distilbert-base-uncased"
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(name, attn_implementation=attention).eval()
    samples = list(map(tokenizer, LINES))
    states = model(**ct.collate(samples, pack=40, causal=False, output="torch")).last_hidden_state
    rows = ct.collate(samples, pack=40, causal=False)["input_ids"].with_values(states).unpack()
    assert len(states) < len(rows) == len(LINES)
    for line, row in zip(LINES, rows, strict=True):
        alone = model(**tokenizer(line, return_tensors="pt")).last_hidden_state[0]
        torch.testing.assert_close(row.to_torch(), alone, atol=1e-4, rtol=1e-4)
