"""Tokenise the lines of a text file, of any size, into a corpus that can be mapped.

python examples/prepare_corpus.py notes.txt corpus.safetensors
"""

import argparse
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer

import ctensor as ct

LINES_PER_PART = 10_000


def parts(lines: Iterable[str], tokenizer: Any, length: int) -> Iterator[dict[str, ct.Ragged | ct.Tensor]]:
    texts, count = filter(None, map(str.strip, lines)), 0
    while part := list(islice(texts, LINES_PER_PART)):
        ids, _ = ct.windows(ct.ragged(tokenizer(part)["input_ids"], ct.int32), length, overlap=1)
        ids = ids[ids.lengths > 1]  # one token alone leaves nothing to predict
        yield {"input_ids": ids, "row": ct.arange(count, count + len(ids))}
        count += len(ids)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path, help="UTF-8 text")
    parser.add_argument("corpus", type=Path, help="the .safetensors file to write")
    parser.add_argument(
        "--model", default="distilbert/distilgpt2", help="a name on Hugging Face, or a folder"
    )
    parser.add_argument("--length", type=int, default=128, help="longer lines are cut into windows")
    options = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(options.model)
    with options.file.open(encoding="utf-8-sig") as lines:
        try:
            ct.save(parts(lines, tokenizer, options.length), options.corpus)
        except ValueError as error:  # the file is empty, or is no UTF-8
            parser.error(f"{options.file}: {error}")
    ids = ct.load(options.corpus, mmap=True)["input_ids"]
    print(f"{len(ids)} rows, {len(ids.values)} tokens")


if __name__ == "__main__":
    main()
