"""Train a language model on a mapped corpus, in several processes. Kill it, and run it again: it goes on.

torchrun --standalone --nproc-per-node 2 examples/train_and_resume.py corpus.safetensors checkpoint.pt
"""

import argparse
import sys
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import distributed
from torch.nn.parallel import DistributedDataParallel
from torchdata.stateful_dataloader import StatefulDataLoader

import ctensor as ct


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, help="as prepare_corpus.py writes it")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument(
        "--model", default="distilbert/distilgpt2", help="a name on Hugging Face, or a folder"
    )
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--tokens", type=int, default=1024, help="the most in one step of one process")
    parser.add_argument("--save-every", type=int, default=100, help="steps")
    return parser.parse_args()


def save(state: dict[str, Any], path: Path) -> None:
    """A kill may come at any moment, so the old checkpoint stays until the new one is whole."""
    draft = path.with_name(f"{path.name}.draft")
    torch.save(state, draft)
    draft.replace(path)


def main() -> None:
    options = read_options()
    from transformers import AutoModelForCausalLM  # not at the top, which the loader's workers run too

    distributed.init_process_group("gloo")
    rank, world_size = distributed.get_rank(), distributed.get_world_size()

    corpus = ct.load(options.corpus, mmap=True)
    data = ct.Dataset({**corpus, "labels": corpus["input_ids"]})
    sampler = ct.buckets(
        data["input_ids"].lengths,
        options.tokens,
        multiple_of=8,
        shuffle=True,
        rank=rank,
        world_size=world_size,
    )
    loader = StatefulDataLoader(
        data,
        batch_sampler=sampler,
        collate_fn=partial(
            ct.collate, output="torch", multiple_of=8, mask_of={"attention_mask": "input_ids"}
        ),
        num_workers=1,
        multiprocessing_context="spawn",
        persistent_workers=True,
    )

    model = DistributedDataParallel(AutoModelForCausalLM.from_pretrained(options.model).train())
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-5)
    parts = {"model": model, "optimizer": optimizer, "loader": loader}
    first_epoch = steps = 0
    if options.checkpoint.exists():
        saved = torch.load(options.checkpoint)
        first_epoch, steps = saved["epoch"], saved["steps"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    for epoch in range(first_epoch, options.epochs):
        sampler.set_epoch(epoch)
        for batch in loader:
            rows = batch.pop("row").tolist()
            loss = model(**batch).loss
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            steps += 1
            sys.stdout.write(f"epoch {epoch} step {steps} rank {rank} loss {loss.item():.3f} rows {rows}\n")
            sys.stdout.flush()
            if steps % options.save_every == 0 or steps == options.epochs * len(sampler):
                distributed.barrier()
                if rank == 0:  # the loader's place is the same on every rank
                    states = {name: part.state_dict() for name, part in parts.items()}
                    save({"epoch": epoch, "steps": steps, **states}, options.checkpoint)
    distributed.destroy_process_group()


if __name__ == "__main__":
    main()
