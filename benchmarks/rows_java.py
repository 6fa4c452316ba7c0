"""Java arrays into a batch from Python, through JPype."""

from collections.abc import Callable
from typing import Any

import jpype
import numpy as np

import ctensor as ct
from benchmarks.harness import Case, row


def java_rows(element: Any, rows: Any) -> Any:
    if not jpype.isJVMStarted():
        jpype.startJVM()
    return jpype.JArray(element, 2)([jpype.JArray(element)(each) for each in rows])


def memory_note(work: Callable[[], Any]) -> Callable[[], str]:
    """What one call takes besides its result, which would be on the Java heap."""

    def note() -> str:
        threads = jpype.JClass("java.lang.management.ManagementFactory").getThreadMXBean()
        before = threads.getCurrentThreadAllocatedBytes()
        work()
        return f"{threads.getCurrentThreadAllocatedBytes() - before} bytes of Java heap"

    return note


def even(count: int, width: int) -> Case:
    array = np.random.default_rng(0).random((count, width), np.float32)
    rows = java_rows(jpype.JFloat, array)

    def own() -> ct.Tensor:
        return ct.tensor(rows)

    return Case(own, {"np.asarray": lambda: np.asarray(rows)}, array.nbytes, note=memory_note(own))


def padded(count: int) -> Case:
    random = np.random.default_rng(0)
    lengths = random.integers(8, 129, count)
    rows = java_rows(jpype.JInt, [random.integers(1, 30_000, length, np.int32) for length in lengths])

    def own() -> ct.Tensor:
        return ct.batch(rows).values

    def row_loop() -> Any:
        each_row = list(rows)
        values = np.zeros((count, max(map(len, each_row))), np.int32)
        for i, each in enumerate(each_row):
            values[i, : len(each)] = memoryview(each)
        return values

    return Case(own, {"a row loop": row_loop}, count * int(lengths.max()) * 4, note=memory_note(own))


ROWS = [
    row("A", "Java float[64][8]", 3, even, 64, 8),
    row("A", "Java float[100000][8]", 12, even, 100_000, 8),
    row("A", "Java float[4096][768]", 1.2, even, 4096, 768),
    row("A", "Java int[1024][8 to 128], padded", 20, padded, 1024),
]
