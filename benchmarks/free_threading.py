"""Small batches on two threads of a free-threaded Python. Its one argument is the JSON file to write."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctensor as ct
from benchmarks.harness import Case, measure, row
from benchmarks.report import describe
from benchmarks.results import write_results

BATCHES = 20_000


def make_batches(count: int) -> Any:
    rows = [list(range(length)) for length in range(8, 65, 8)]
    for _ in range(count):
        mask = ct.batch(rows).mask()
    return mask


def on_two_threads(threads: ThreadPoolExecutor) -> Case:
    return Case(
        lambda: list(threads.map(make_batches, [BATCHES // 2] * 2))[0],
        {"one thread": lambda: threads.submit(make_batches, BATCHES).result()},
    )


if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        result = measure(
            row("D", "Python 3.14t: a small batch and its mask, on two threads", 1.6, on_two_threads, pool),
            15,
        )
    print(describe(result))
    write_results([result], Path(sys.argv[1]))
