"""A batch sampler that groups rows of similar lengths, for one process or several, and can be resumed."""

from __future__ import annotations

from ctensor._ops.creation.random import randint
from ctensor._pack.sources import as_operand
from ctensor._rows.grouping import Grouping
from ctensor._rows.segments import as_count
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import parameter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from ctensor._ops.creation._generator import Generator
    from ctensor._typing import Data, Tensor

STATE_VERSION = 1  # a change to how groups are drawn must keep the way of each earlier version


class Buckets:
    """Lists of row numbers. Each iteration is the next epoch, and has as many lists on every rank."""

    __module__ = "ctensor"

    _grouping: Grouping
    _rows: int
    _steps: int
    _shuffle: bool
    _seed: int
    _rank: int
    _world_size: int
    _fingerprint: int
    _epoch = _step = 0  # of the next list
    _is_under_way = False  # an iteration has given lists of this epoch, and not ended

    def __init__(self) -> None:
        raise TypeError("Buckets are made by ctensor.buckets(lengths, max_elements)")

    def tolist(self) -> list[list[int]]:
        """The lists of one iteration."""
        return list(self)

    def set_epoch(self, epoch: int) -> None:
        """Make the next iteration this epoch. The epoch of a state that was just loaded keeps its step."""
        epoch = as_count(epoch, "epoch")
        if epoch != self._epoch or self._is_under_way:
            self._move_to(epoch, 0)

    def state_dict(self) -> dict[str, int]:
        """The `epoch`, and as `step` how many of its lists were given. It is the same on every rank."""
        place = {"epoch": self._epoch, "step": self._step, "seed": self._seed}
        return place | {"fingerprint": self._fingerprint, "version": STATE_VERSION}

    def load_state_dict(self, state: Mapping[str, int]) -> None:
        """Make the next iteration go on from a state of buckets with the same lengths and options."""
        if missing := [key for key in self.state_dict() if key not in state]:
            raise ValueError(f"this is no state of buckets: it lacks the keys {missing}")
        if state["version"] != STATE_VERSION:
            raise ValueError(f"the state has the version {state['version']}, and needs a newer ctensor")
        if state["fingerprint"] != self._fingerprint:
            raise ValueError(
                "the state is of buckets with other lengths, limits, shuffle or "
                + parameter("world_size")
                + ", and would repeat or skip rows"
            )
        epoch, step, seed = (as_count(state[key], key) for key in ("epoch", "step", "seed"))
        if step > self._steps:
            raise ValueError(f"the state is at step {step}, but an epoch has {self._steps}")
        self._seed = seed
        self._move_to(epoch, step)

    def _move_to(self, epoch: int, step: int, is_under_way: bool = False) -> None:
        self._epoch, self._step, self._is_under_way = epoch, step, is_under_way

    def __iter__(self) -> Iterator[list[int]]:
        if self._is_under_way:
            self._move_to(self._epoch + 1, 0)
        return self._lists()

    def _lists(self) -> Iterator[list[int]]:
        """Nothing moves until this is read: a DataLoader makes iterators that it never reads."""
        epoch, first, count = self._epoch, self._step, self._steps * self._world_size
        grouping = self._grouping
        rows, starts, turns = (
            grouping.shuffled(count, self._seed, epoch) if self._shuffle else grouping.sorted(count)
        )
        numbers, bounds = memoryview(rows), memoryview(starts)
        for step in range(first, self._steps):
            group = turns[step * self._world_size + self._rank]
            self._move_to(epoch, step + 1, is_under_way=True)
            yield numbers[bounds[group] : bounds[group + 1]].tolist()
        self._move_to(epoch + 1, 0)

    def __len__(self) -> int:
        return self._steps

    def __repr__(self) -> str:
        share = f", rank={self._rank}, world_size={self._world_size}" if self._world_size > 1 else ""
        return f"Buckets(count={len(self)}, rows={self._rows}, shuffle={self._shuffle}{share})"


def _checked_lengths(data: Data, max_elements: int, multiple_of: int) -> Tensor:
    lengths = as_operand(data)
    if lengths.ndim != 1:
        raise ShapeError(f"lengths must have one number for each row, but has shape {tuple(lengths.shape)}")
    if lengths.is_floating_point() and len(lengths):
        raise TypeError(f"lengths must be integers, not {lengths.dtype}")
    lengths = lengths.long()
    longest = max_elements // multiple_of * multiple_of
    for row in ((lengths < 0) | (lengths > longest)).nonzero()[:1, 0].tolist():
        length = int(lengths[row])
        if length < 0:
            raise ValueError(f"lengths[{row}] is {length}, but a length must not be negative")
        padded = f", padded to {length + -length % multiple_of}" if length % multiple_of else ""
        raise ShapeError(
            f"lengths[{row}] is {length}{padded}, but " + parameter("max_elements") + f" is {max_elements}"
        )
    return lengths


def _as_positive(value: int, name: str) -> int:
    if (count := as_count(value, name)) == 0:
        raise ValueError(parameter(name) + " must be at least 1, but it is 0")
    return count


def buckets(
    lengths: Data,
    max_elements: int,
    *,
    shuffle: bool = False,
    generator: Generator | None = None,
    max_rows: int | None = None,
    multiple_of: int = 1,
    seed: int = 0,
    rank: int = 0,
    world_size: int = 1,
) -> Buckets:
    """Group rows of similar lengths, so that each group has at most `max_elements` once padded.

    The result serves as a DataLoader's `batch_sampler`. The longest rows come first, unless `shuffle`, which
    draws each epoch from `seed`, or from one that `generator` gives. The ranks share the groups out.

    >>> list(ct.buckets([9, 1, 8, 2, 1], 18))
    [[0, 2], [3, 1, 4]]
    """
    max_elements, multiple_of = (
        as_count(max_elements, "max_elements"),
        _as_positive(multiple_of, "multiple_of"),
    )
    rank, world_size = as_count(rank, "rank"), _as_positive(world_size, "world_size")
    if rank >= world_size:
        raise ValueError(f"rank is {rank}, but " + parameter("world_size") + f" is {world_size}")
    checked = _checked_lengths(lengths, max_elements, multiple_of)
    most_rows = len(checked) if max_rows is None else _as_positive(max_rows, "max_rows")
    made = object.__new__(Buckets)
    made._grouping = grouping = Grouping(checked, max_elements, most_rows, multiple_of)
    made._rows, made._shuffle, made._rank, made._world_size = len(checked), bool(shuffle), rank, world_size
    made._seed = as_count(seed, "seed") if generator is None else int(randint(2**53, (), generator=generator))
    fewest, wanted = grouping.count_groups(False), grouping.count_groups(made._shuffle)
    made._steps = min(-(-wanted // world_size), made._rows // world_size)
    if made._steps * world_size < fewest:
        raise ValueError(
            f"{made._rows} rows in at least {fewest} groups cannot give {world_size} ranks equally many "
            "steps; allow larger groups, or leave some rows out"
        )
    made._fingerprint = grouping.fingerprint() ^ (2 * world_size + made._shuffle)
    return made
