"""Fits rows to a model's length: `windows`, `pack` and `pad_sequence`."""

from __future__ import annotations

from functools import cached_property

from ctensor._pack.sources import as_tensor
from ctensor._rows.batch import Batch
from ctensor._rows.batching import batch, ragged
from ctensor._rows.ragged import Ragged
from ctensor._rows.segments import Segments, as_count, segments_from, segments_of
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import parameter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ctensor._runtime.dtypes import dtype as DType
    from ctensor._typing import Data, Operand, Side, Tensor


def _segments_of(rows: Data) -> Segments:
    if isinstance(rows, Batch):
        rows = rows.to_ragged()
    return segments_of(rows if isinstance(rows, Ragged) else ragged(rows))


def windows(rows: Data, length: int, overlap: int = 0) -> tuple[Ragged, Tensor]:
    """Cut each row into windows of at most `length`, and give them with the row that each came from.

    Neighbours share `overlap` items. The tail is kept, and an empty row gives one empty window.

    >>> cut, source = ct.windows([[1, 2, 3, 4], [5]], 3, overlap=1)
    >>> cut.tolist(), source.tolist()
    ([[1, 2, 3], [3, 4], [5]], [0, 0, 1])
    """
    sizes = as_count(length, "length"), as_count(overlap, "overlap")
    cut, source = _segments_of(rows).windows(*sizes)
    return cut.gather(), source


class Pack:
    """Whole rows, several to a row of one dense tensor, with what is needed to tell them apart."""

    __module__ = "ctensor"

    _values: Tensor
    _begins: Tensor  # of each source row, among the items of all packed rows
    _ends: Tensor

    def __init__(self) -> None:
        raise TypeError("a Pack is made by ctensor.pack(rows, length)")

    @classmethod
    def _of(cls, values: Tensor, begins: Tensor, ends: Tensor) -> Pack:
        packed = object.__new__(cls)
        packed._values, packed._begins, packed._ends = values, begins, ends
        return packed

    def _rows(self) -> Segments:
        return segments_from(self._values.flatten(0, 1), self._begins, self._ends)

    @property
    def values(self) -> Tensor:
        """The dense tensor."""
        return self._values

    @property
    def dtype(self) -> DType:
        """The dtype of the values."""
        return self._values.dtype

    @cached_property
    def positions(self) -> Tensor:
        """At each place, the position in its source row, as int64; 0 for padding."""
        return self._rows().number(False, 0).view(self._values.shape[:2])

    @cached_property
    def segments(self) -> Tensor:
        """At each place, the number of its source row, as int64; -1 for padding."""
        return self._rows().number(True, -1).view(self._values.shape[:2])

    def unpack(self) -> Ragged:
        """A copy of the source rows, in their first order."""
        return self._rows().gather()

    def with_values(self, values: Data) -> Pack:
        """The same rows over other values, such as a model's output. They are shared where they can be."""
        values = as_tensor(values)
        if values.shape[:2] != self._values.shape[:2]:
            raise ShapeError(
                f"values of shape {tuple(values.shape)} do not fit a pack of shape "
                f"{tuple(self._values.shape)}: they must agree on the first two axes"
            )
        return Pack._of(values, self._begins, self._ends)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        from ctensor._rows.pictures import share_of_padding

        shape = tuple(self._values.shape)
        share = share_of_padding(int((self._ends - self._begins).sum()), shape[0] * shape[1])
        return f"Pack(shape={shape}, dtype={self.dtype}, source_rows={len(self._begins)}, padding={share})"

    def _repr_html_(self) -> str:
        from ctensor._rows.pictures import MOST_ROWS, picture

        rows, length = self._values.shape[:2]
        shown = (self._begins < min(rows, MOST_ROWS) * length) & (self._begins < self._ends)
        lines: list[list[tuple[int, int]]] = [[] for _ in range(min(rows, MOST_ROWS))]
        for begin, end in sorted(zip(self._begins[shown].tolist(), self._ends[shown].tolist(), strict=True)):
            lines[begin // length].append((begin % length, end - begin))
        return picture(repr(self), lines, rows, length)

    def __reduce__(self) -> tuple[Any, ...]:
        from ctensor.pickling import pack_v1

        return pack_v1, (self._values, self._begins, self._ends)


def pack(rows: Data, length: int, pad_value: Operand = 0) -> Pack:
    """Pack whole rows into few rows of `length`, by best fit in decreasing order.

    >>> packed = ct.pack([[1], [2, 3, 4], [5, 6]], 4)
    >>> packed.values.tolist(), packed.segments.tolist()
    ([[2, 3, 4, 1], [5, 6, 0, 0]], [[1, 1, 1, 0], [2, 2, -1, -1]])
    """
    length = as_count(length, "length")
    return Pack._of(*_segments_of(rows).pack(length, pad_value))


def pad_sequence(
    sequences: Data, batch_first: bool = False, padding_value: Operand = 0.0, padding_side: Side = "right"
) -> Tensor:
    """Pad sequences that differ only in length. The result has time first, unless `batch_first`.

    >>> ct.pad_sequence([ct.tensor([1, 2]), ct.tensor([3])], batch_first=True).tolist()
    [[1, 2], [3, 0]]
    """
    if padding_side not in ("right", "left"):
        raise ValueError(parameter("padding_side") + f" must be 'right' or 'left', not {padding_side!r}")
    padded = batch(sequences, pad_value=padding_value, side=padding_side)
    if len(padded) == 0:
        raise ShapeError("there must be at least one sequence")
    if padded._pads_later_axes():
        ragged(sequences)  # refuses them, and names the place
    return padded.values if batch_first else padded.values.transpose(0, 1).contiguous()
