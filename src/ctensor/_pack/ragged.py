"""Uneven rows without padding."""

from __future__ import annotations

from ctensor._pack.padding import Padding
from ctensor._pack.offsets import check_offsets, lengths_between, pad_ragged
from ctensor._pack.sources import as_tensor, values_and_offsets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Literal, SupportsIndex

    from ctensor._pack.batch import Batch
    from ctensor._typing import Data, DeviceLike, Operand, Tensor, dtype


class Ragged:
    """Rows of different lengths, end to end: row `i` is `values[offsets[i]:offsets[i + 1]]`.

    The constructor shares both arguments where it can. Offsets rise from 0 to `len(values)`.
    """

    __module__ = "ctensor"
    __slots__ = ("_offsets", "_values")

    def __init__(self, values: Data, offsets: Data) -> None:
        self._values, offsets = as_tensor(values), as_tensor(offsets)
        check_offsets(self._values, offsets)
        self._offsets: Tensor = offsets.long()

    @property
    def values(self) -> Tensor:
        """All rows, joined along their first axis."""
        return self._values

    @property
    def offsets(self) -> Tensor:
        """Where each row starts in `values`, and where the last one ends, as int64."""
        return self._offsets

    @property
    def lengths(self) -> Tensor:
        """The length of each row, as a new int64 tensor."""
        return lengths_between(self._values, self._offsets)

    def to_batch(
        self,
        pad_value: Operand = 0,
        length: int | None = None,
        multiple_of: int = 1,
        side: Literal["right", "left"] = "right",
        truncate: Literal["right", "left"] | None = None,
        out: Tensor | None = None,
    ) -> Batch:
        """Pad the rows, with the options of `ctensor.batch`."""
        padding = Padding(pad_value, length, multiple_of, side, truncate, out)
        return pad_ragged(self._values, self._offsets, padding)

    def to_torch(self, device: DeviceLike | None = None) -> Any:
        """A PyTorch nested tensor of jagged layout. On the CPU it shares the values."""
        import torch

        values, offsets = self._checked_parts()
        return torch.nested.nested_tensor_from_jagged(values.to_torch(device), offsets.to_torch(device))

    def tolist(self) -> list[Any]:
        """The rows as nested Python lists."""
        return [row.tolist() for row in self]

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, row: SupportsIndex) -> Tensor:
        """A view of one row."""
        if not hasattr(row, "__index__"):
            raise TypeError(f"a Ragged is indexed by one integer, not by {type(row).__name__}")
        position = row.__index__()
        if not -len(self) <= position < len(self):
            raise IndexError(f"row {position} is out of range for {len(self)} rows")
        position %= len(self)
        start, end = self._offsets[position : position + 2].tolist()
        return self._values[start:end]

    def __iter__(self) -> Iterator[Tensor]:
        offsets = self._offsets.tolist()
        return (self._values[offsets[row] : offsets[row + 1]] for row in range(len(offsets) - 1))

    def __repr__(self) -> str:
        shape = ", ".join(map(str, (len(self), "*", *self._values.shape[1:])))
        return f"Ragged(shape=({shape}), dtype={self._values.dtype}, offsets={self._offsets})"

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        from ctensor._exchange.arrow_export import export_tensor

        return export_tensor(*self._checked_parts())

    def __reduce__(self) -> tuple[Any, ...]:
        from ctensor.pickling import ragged_v1

        return ragged_v1, (self._values, self._offsets)

    def _checked_parts(self) -> tuple[Tensor, Tensor]:
        """For a library that trusts offsets: a copy of them that no one can change any more."""
        values, offsets = self._values.detach(), self._offsets.clone()
        check_offsets(values, offsets)
        return values.requires_grad_(self._values.requires_grad), offsets


def ragged(rows: Data, dtype: dtype | None = None) -> Ragged:
    """Copy rows that differ in length, from any source, with no padding. Later axes must be even."""
    return Ragged(*values_and_offsets(rows, dtype))
