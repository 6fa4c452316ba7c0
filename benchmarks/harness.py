"""Declares rows and times them: results are checked first, then the contestants take turns."""

import math
import time
import timeit
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from benchmarks.results import LIMIT, OWN, Result

Work = Callable[[], Any]

ROUND_SECONDS = 0.02
# The workers of OpenMP and OpenBLAS spin for a while after a call, and would slow whoever comes next.
SETTLE_SECONDS = 0.04
# Work with so many calls in a round wakes no worker. It takes several short turns in each round, so that a
# jump in the machine's speed meets all contestants alike.
TINY_CALLS = 1000
TURNS_OF_TINY_WORK = 10
# A target below 1 expects a tie, and leaves a margin that a few rounds cannot resolve.
MORE_ROUNDS_FOR_A_TIE = 3


def assert_equal(own: Any, peer: Any) -> None:
    np.testing.assert_array_equal(np.asarray(own), np.asarray(peer), strict=True)


def close_to(tolerance: float) -> Callable[[Any, Any], None]:
    """A check for work whose rounding differs between libraries."""

    def check(own: Any, peer: Any) -> None:
        assert tuple(own.shape) == tuple(peer.shape)
        np.testing.assert_allclose(np.asarray(own), np.asarray(peer), rtol=tolerance, atol=tolerance)

    return check


@dataclass(frozen=True)
class Case:
    """The same work for ctensor and each peer. Every callable returns its result, for `check`."""

    own: Work
    peers: dict[str, Work]
    nbytes: int = 0  # what the work has to move; 0 where a memcpy is no limit
    check: Callable[[Any, Any], None] = assert_equal
    note: Callable[[], str] = lambda: ""
    settles: bool = True  # waits after each turn until its workers sleep
    surroundings: Callable[[], AbstractContextManager[None]] = nullcontext


@dataclass(frozen=True)
class Row:
    table: str
    name: str
    target: float | None
    prepare: Callable[[], Case]


def row(table: str, name: str, target: float | None, prepare: Callable[..., Case], *arguments: Any) -> Row:
    """A row whose data, `prepare(*arguments)`, is made only if the row runs."""
    return Row(table, name, target, partial(prepare, *arguments))


def memcpy_of(nbytes: int) -> Work:
    source, target = np.ones(nbytes, np.uint8).data, np.ones(nbytes, np.uint8).data
    return partial(target.__setitem__, slice(None), source)


def calls_per_round(work: Work) -> int:
    """Warms `work` up, its JIT included, and finds how many calls fill a round."""
    calls = 1
    timeit.timeit(work, number=1)
    while (seconds := timeit.timeit(work, number=calls)) < 5 * ROUND_SECONDS:
        calls *= 2
    return math.ceil(calls * ROUND_SECONDS / seconds)


def time_of_turn(work: Work, calls: int, settle_seconds: float) -> float:
    """The seconds of one call."""
    time.sleep(settle_seconds)
    timeit.timeit(work, number=(calls + 2) // 4)  # wakes caches and workers
    return timeit.timeit(work, number=calls) / calls


def time_in_turns(contestants: dict[str, Work], rounds: int, settles: bool = True) -> dict[str, list[float]]:
    """The seconds of one call, for each contestant and round. Each round starts with another one."""
    calls = {name: calls_per_round(work) for name, work in contestants.items()}
    turns, settle_seconds = (
        (TURNS_OF_TINY_WORK, 0) if calls[OWN] >= TINY_CALLS else (1, SETTLE_SECONDS * settles)
    )
    seconds: dict[str, list[float]] = {name: [] for name in contestants}
    order = list(contestants)
    for _ in range(rounds):
        totals = dict.fromkeys(order, 0.0)
        for name in order * turns:
            totals[name] += time_of_turn(contestants[name], math.ceil(calls[name] / turns), settle_seconds)
        for name in order:
            seconds[name].append(totals[name] / turns)
        order.append(order.pop(0))
    return seconds


def measure(row: Row, rounds: int) -> Result:
    case = row.prepare()
    for name, peer in case.peers.items():
        try:
            case.check(case.own(), peer())
        except AssertionError as error:
            error.add_note(f"In the row {row.name!r}, ctensor's result differs from that of {name}")
            raise
    contestants = {OWN: case.own, **case.peers}
    if case.nbytes:
        contestants[LIMIT] = memcpy_of(case.nbytes)
    if row.target is not None and row.target < 1:
        rounds *= MORE_ROUNDS_FOR_A_TIE
    with case.surroundings():
        seconds = time_in_turns(contestants, rounds, case.settles)
    return Result(row.table, row.name, row.target, seconds, case.note())
