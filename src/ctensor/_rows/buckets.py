"""A batch sampler that groups rows of similar lengths."""

from __future__ import annotations

from ctensor._ops.creation.random import randperm
from ctensor._pack.sources import tensor
from ctensor._rows.segments import as_count
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import parameter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ctensor._ops.creation._generator import Generator
    from ctensor._typing import Data, Tensor


class Buckets:
    """Lists of row numbers. If they are shuffled, each iteration is a new epoch, with as many lists."""

    __module__ = "ctensor"

    _lengths: Tensor
    _spans: list[slice]  # of the rows in order of decreasing length
    _shuffle: bool
    _generator: Generator | None

    def __init__(self) -> None:
        raise TypeError("Buckets are made by ctensor.buckets(lengths, max_elements)")

    def tolist(self) -> list[list[int]]:
        """The lists of one epoch."""
        spans = self._spans
        if self._shuffle:
            rows = randperm(len(self._lengths), generator=self._generator)
            order = rows[self._lengths[rows].argsort(descending=True, stable=True)]
            spans = list(map(spans.__getitem__, randperm(len(spans), generator=self._generator).tolist()))
        else:
            order = self._lengths.argsort(descending=True, stable=True)
        return list(map(order.tolist().__getitem__, spans))

    def __iter__(self) -> Iterator[list[int]]:
        # A generator draws nothing until it is read, and a DataLoader makes iterators that it never reads.
        yield from self.tolist()

    def __len__(self) -> int:
        return len(self._spans)

    def __repr__(self) -> str:
        return f"Buckets(count={len(self)}, rows={len(self._lengths)}, shuffle={self._shuffle})"


def _checked_lengths(data: Data, max_elements: int) -> Tensor:
    lengths = tensor(data)
    if lengths.ndim != 1:
        raise ShapeError(f"lengths must have one number for each row, but has shape {tuple(lengths.shape)}")
    if lengths.is_floating_point() and len(lengths):
        raise TypeError(f"lengths must be integers, not {lengths.dtype}")
    lengths = lengths.long()
    for row in ((lengths < 0) | (lengths > max_elements)).nonzero()[:1, 0].tolist():
        length = lengths[row].item()
        if length < 0:
            raise ValueError(f"lengths[{row}] is {length}, but a length must not be negative")
        raise ShapeError(
            f"lengths[{row}] is {length}, but " + parameter("max_elements") + f" is {max_elements}"
        )
    return lengths


def buckets(
    lengths: Data, max_elements: int, *, shuffle: bool = False, generator: Generator | None = None
) -> Buckets:
    """Group rows of similar lengths, so that each group has at most `max_elements` once padded.

    The result serves as a DataLoader's `batch_sampler`. The longest rows come first, unless `shuffle`.

    >>> list(ct.buckets([9, 1, 8, 2, 1], 18))
    [[0, 2], [3, 1, 4]]
    """
    max_elements = as_count(max_elements, "max_elements")
    groups = object.__new__(Buckets)
    groups._lengths = _checked_lengths(lengths, max_elements)
    groups._spans, groups._shuffle, groups._generator = [], bool(shuffle), generator
    decreasing, first = memoryview(groups._lengths.sort(descending=True).values), 0
    while first < len(decreasing):
        end = first + max(max_elements // max(decreasing[first], 1), 1)
        groups._spans.append(slice(first, end))
        first = end
    return groups
