"""Writes a .safetensors file part by part, in memory that does not grow with it.

The header comes first in such a file and needs every size, so the parts wait in a scratch file.
"""

from __future__ import annotations

from _thread import allocate_lock
from array import array
from contextlib import suppress

from ctensor._files.columns import Layout, as_columns, kind_of, label_of, levels_of
from ctensor._files.elements import PIECE, write_elements
from ctensor._files.replacing import naming, open_scratch, replace
from ctensor._files.safetensors import write_safetensors
from ctensor._ops.creation.create import arange
from ctensor._rows.batch import Batch
from ctensor._rows.pack import Pack
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any

    from ctensor._files.columns import Column
    from ctensor._typing import Tensor


class _Spilled:
    """An array that grows on axis 0, in runs of the scratch file."""

    def __init__(self, scratch: IO[bytes], first: Tensor) -> None:
        self._scratch, self._runs = scratch, array("q")  # a start and an end each
        self.dtype, self.shape = first.dtype, [0, *first.shape[1:]]
        self.append(first)

    def append(self, tensor: Tensor) -> None:
        start = self._scratch.tell()
        write_elements(self._scratch, tensor)
        self._runs.extend((start, self._scratch.tell()))
        self.shape[0] += len(tensor)

    def copy_to(self, file: IO[bytes]) -> None:
        for start, end in zip(self._runs[::2], self._runs[1::2], strict=True):
            self._scratch.seek(start)
            for place in range(start, end, PIECE):
                file.write(self._scratch.read(min(end - place, PIECE)))


class _Column:
    """A part without items has no say in the dtype or the shape. An axis is uneven if it is in any part."""

    def __init__(self, scratch: IO[bytes], kind: str, values: Tensor) -> None:
        self._scratch, self.kind = scratch, kind
        self.values, self.offsets = _Spilled(scratch, values[:0]), list[_Spilled]()

    def _count_of(self, level: int) -> int:
        """How many lists, or at the last level how many items, there are so far."""
        return self.offsets[level].shape[0] - 1 if level < len(self.offsets) else self.values.shape[0]

    def _deepen(self) -> None:
        """Make the first axis of the items an uneven one."""
        count, size, *rest = self.values.shape if self.values.shape[0] else (0, 0)
        self.offsets.append(_Spilled(self._scratch, arange(count + 1) * size))
        self.values.shape = [count * size, *rest]

    def append(self, values: Tensor, offsets: list[Tensor], label: str) -> None:
        shape = self.values.shape
        if len(values) and shape[0]:
            self._require_like(values, len(offsets), label)
        while len(self.offsets) < len(offsets):
            if self.values.shape[0] and len(self.values.shape) == 1:
                raise ShapeError(label + " has more axes than it has in the parts before")
            self._deepen()
        while len(offsets) < len(self.offsets) and len(values):
            if values.ndim == 1:
                raise ShapeError(label + " has fewer axes than it has in the parts before")
            offsets, values = [*offsets, arange(len(values) + 1) * values.shape[1]], values.flatten(0, 1)
        for level, bounds in enumerate(offsets):
            self.offsets[level].append(bounds[1:] + self._count_of(level + 1))
        if len(values) and self.values.shape[0]:
            self.values.append(values)
        elif len(values):
            self.values = _Spilled(self._scratch, values)

    def _require_like(self, values: Tensor, depth: int, label: str) -> None:
        if values.dtype is not self.values.dtype:
            known = literal(self.values.dtype)
            raise TypeError(
                label + " is " + literal(values.dtype) + ", but in the parts before it is " + known
            )
        own: list[int | None] = [*[None] * depth, *values.shape[1:]]
        known_shape: list[int | None] = [*[None] * len(self.offsets), *self.values.shape[1:]]
        if len(own) != len(known_shape) or any(
            size != other and None not in (size, other) for size, other in zip(own, known_shape, strict=True)
        ):
            here, before = (
                ", ".join("*" if n is None else str(n) for n in each) for each in (own, known_shape)
            )
            raise ShapeError(label + f" has rows of shape ({here}), but in the parts before ({before})")


class PartWriter:
    """Nothing is seen at the path until `finish`. After an error, or without `finish`, nothing is left."""

    _scratch: IO[bytes] | None = None

    def __init__(self, name: str) -> None:
        self._name, self._count, self._lock = name, 0, allocate_lock()
        self._columns: dict[str | None, _Column] = {}
        with naming(name):
            self._scratch = open_scratch(name)

    def add(self, part: Any) -> None:
        with self._lock:
            scratch = self._open_scratch()
            try:
                self._add(scratch, as_columns(part, f"data[{self._count}]"), f"data[{self._count}]")
            except BaseException:
                self.close()  # some columns may have grown
                raise

    def _add(self, scratch: IO[bytes], columns: dict[str | None, Column], whole: str) -> None:
        if self._count and columns.keys() != self._columns.keys():
            raise ValueError(
                f"{whole} has the columns {list(columns)}, but data[0] has {list(self._columns)}"
            )
        rows: tuple[str, int] | None = None
        for name, given in columns.items():
            label, column = label_of(name, whole), given.to_ragged() if isinstance(given, Batch) else given
            if isinstance(column, Pack) or getattr(column, "ndim", 1) == 0:
                raise TypeError(label + " has no rows that a later part could go on from")
            first, count = rows = rows or (label, len(column))
            if len(column) != count:
                raise ShapeError(label + f" has {len(column)} rows, but " + first + f" has {count}")
            (values, offsets), kind = levels_of(column), str(kind_of(column))
            with naming(self._name):
                if name not in self._columns:
                    self._columns[name] = _Column(scratch, kind, values)
                if kind != self._columns[name].kind:
                    raise TypeError(
                        label + f" is a {kind} column, but a {self._columns[name].kind} one in data[0]"
                    )
                self._columns[name].append(values, offsets, label)
        with naming(self._name):
            scratch.flush()  # a process that the next part forks must inherit nothing to write
        self._count += 1

    def finish(self) -> None:
        with self._lock:
            self._open_scratch()
            try:
                if self._count == 0:  # most likely an iterator that was read before
                    raise ValueError(f"there are no parts to save in {self._name}")
                layout = Layout(self._columns)
                for name, column in self._columns.items():
                    offsets = {"offsets": column.offsets} if column.offsets else {}
                    layout.add(name, column.kind, {"values": column.values} | offsets)
                replace(self._name, lambda file: write_safetensors(file, layout.arrays, layout.metadata()))
            finally:
                self.close()

    def _open_scratch(self) -> IO[bytes]:
        if self._scratch is None or self._scratch.closed:
            raise ValueError(f"the saving of {self._name} has ended, or has failed")
        return self._scratch

    def close(self) -> None:
        if self._scratch is not None:
            with suppress(OSError):  # it may fail to write what no one will read
                self._scratch.close()

    __del__ = close
