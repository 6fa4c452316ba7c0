"""Times every public operation on one thread, at three sizes drawn from a seed, beside PyTorch."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy reads it on import

import argparse
import math
import tempfile
import time
import timeit
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

import ctensor as ct
from benchmarks.results import OWN, Result, write_results
from benchmarks.sweep_calls import Call, tables
from benchmarks.sweep_inputs import LAYOUTS, Inputs, draw_shape

SIZES = (1_000, 200_000, 2_000_000)
PEER = "PyTorch"
TARGET = 0.8  # where PyTorch has the same call
ROUNDS = 5
TURN_SECONDS = 0.002
SLOW_SECONDS = 0.02  # a call that takes so long gets fewer rounds


def as_torch(result: Any) -> Any:
    if isinstance(result, tuple):
        return [as_torch(each) for each in result]
    if isinstance(result, ct.Ragged):
        result = result.flat_values
    return result.to_torch() if isinstance(result, ct.Tensor) else result


def check(call: Call, own: Inputs, peer: Inputs) -> None:
    """An assignment has no result, and leaves it in `z`."""
    results = []
    for text, names in ((call.own, own), (call.peer or "", peer)):
        names["z"].copy_(names["y"])
        exec(f"{text}; result = z" if " = " in text else f"result = {text}", names)
        results.append(as_torch(names.pop("result")))
    if isinstance(results[1], torch.Tensor):
        results[0] = results[0].reshape(results[1].shape)
    if not isinstance(results[1], list) or not isinstance(results[1][0], list):
        tolerance = 0.05 if "16" in call.own else 2e-3
        torch.testing.assert_close(*results, rtol=tolerance, atol=tolerance * 10, equal_nan=True)
    else:
        assert results[0] == results[1]


def time_in_turns(timers: dict[str, timeit.Timer]) -> dict[str, list[float]]:
    """In the thread's own CPU time, which other programs hardly disturb."""
    once = {name: min(timer.repeat(2, 1)) for name, timer in timers.items()}
    calls = {name: math.ceil(TURN_SECONDS / max(seconds, 1e-6)) for name, seconds in once.items()}
    seconds: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(ROUNDS if max(once.values()) < SLOW_SECONDS else 2):
        for name, timer in timers.items():
            seconds[name].append(timer.timeit(calls[name]) / calls[name])
    return seconds


def measure(call: Call, own: Inputs, peer: Inputs) -> dict[str, list[float]]:
    if call.compared:
        check(call, own, peer)
    timers = {OWN: timeit.Timer(call.own, timer=time.thread_time, globals=own)}
    if call.peer:
        timers[PEER] = timeit.Timer(call.peer, timer=time.thread_time, globals=peer)
    return time_in_turns(timers)


def sweep(options: argparse.Namespace, folder: Path) -> Iterator[Result]:
    for size in options.sizes:
        n, w = shape = draw_shape(size, options.seed)
        own, peer = (Inputs(library, shape, options.seed, folder, options.layout) for library in (ct, torch))
        print(f"Timing {n:,} x {w}, from the seed {options.seed}", flush=True)
        for table, calls in tables().items():
            for call in calls:
                if not any(text in call.own for text in options.rows.split("|")):
                    continue
                try:
                    seconds = measure(call, own, peer)
                except Exception as error:
                    error.add_note(f"In the call {call.own}, on {n} x {w}")
                    raise
                yield Result(
                    table, f"{call.own}, {n:,} x {w}", TARGET if call.peer == call.own else None, seconds
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rows", default="", help="keep the calls that hold this text, or one of a|b")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--layout", choices=LAYOUTS, default="contiguous")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    ct.set_num_threads(1)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        write_results(list(sweep(options, Path(folder))), options.results)


if __name__ == "__main__":
    main()
