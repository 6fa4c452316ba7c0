"""Large kernels when ctensor does not have the cores to itself."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import ctensor as ct
from benchmarks.harness import Case, close_to, row
from benchmarks.rows_kernels import alike, floats, in_each_library

WORK: dict[str, Callable[[Any], Any]] = {
    "Sum": lambda x: x.sum(),
    "argmax": lambda x: x.argmax(),
    "add": lambda x: x + x,
}


def in_turns_with_pytorch(work: Callable[[Any], Any]) -> Case:
    """No pause lets PyTorch's workers fall asleep."""
    return Case(*alike(work, in_each_library(floats(4_000_000))), check=close_to(1e-4), settles=False)


@contextmanager
def every_core_busy() -> Iterator[None]:
    rivals = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def beside_other_processes(work: Callable[[Any], Any]) -> Case:
    case, threads = in_turns_with_pytorch(work), ct.get_num_threads()

    def on_one_thread() -> Any:
        ct.set_num_threads(1)
        result = case.own()
        ct.set_num_threads(threads)
        return result

    return replace(case, peers={"one thread": on_one_thread}, surroundings=every_core_busy)


ROWS = [
    *(
        row("D", f"{name} of 4 million, in turns with PyTorch", 1, in_turns_with_pytorch, work)
        for name, work in WORK.items()
    ),
    *(
        row("D", f"{name} of 4 million, every core busy", 0.85, beside_other_processes, work)
        for name, work in WORK.items()
    ),
]
