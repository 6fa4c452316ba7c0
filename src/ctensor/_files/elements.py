"""What all formats share: the elements of a tensor as bytes of a file, and the ways to refuse a file."""

from __future__ import annotations

import errno
import math

from ctensor._ops.creation.create import empty
from ctensor._pack.sources import frombuffer
from ctensor._runtime.dtypes import BY_NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import IO, Any

    from ctensor._runtime.dtypes import dtype as DType
    from ctensor._typing import Tensor

UINT8, BOOL = BY_NAME["uint8"], BY_NAME["bool"]
PIECE = 1 << 24  # bytes; an archive holds each piece in memory twice


class Unsupported(Exception):
    """The file may be whole, but is refused."""


def require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def is_failure_of_the_system(error: Exception) -> bool:
    """A damaged archive can lead to a seek before its start, which is the file's fault."""
    return isinstance(error, OSError) and error.errno not in (None, errno.EINVAL)


def bytes_of(tensor: Tensor) -> memoryview:
    """The elements in row-major order; those of a contiguous tensor are shared."""
    return memoryview(tensor.detach().contiguous().view(-1).view(UINT8))


def _pieces(tensor: Tensor) -> Iterator[memoryview]:
    raw = bytes_of(tensor)
    return (raw[start : start + PIECE] for start in range(0, len(raw), PIECE))


def write_elements(file: IO[bytes], tensor: Tensor) -> None:
    # Shared memory may hold any byte for true, but other readers expect a one.
    for piece in _pieces(tensor.to(UINT8) if tensor.dtype is BOOL else tensor):
        file.write(piece)


class Reader:
    """An open file of `size` bytes. A size in a header is checked before it is allocated.

    With `mapped`, the whole file as a read-only tensor of bytes, the elements stay where they are.
    """

    def __init__(self, file: Any, size: int, mapped: Tensor | None = None) -> None:
        self.file, self.size, self.mapped = file, size, mapped

    def read(self, count: int) -> bytes:
        require(count <= self.size - self.file.tell(), "it ends before its header does")
        return self.file.read(count)  # type: ignore[no-any-return]

    def read_integer(self, width: int) -> int:
        return int.from_bytes(self.read(width), "little")

    def read_tensor(self, shape: Sequence[int], dtype: DType) -> Tensor:
        start, count = self.file.tell(), math.prod(shape)
        end = start + count * dtype.itemsize
        require(end <= self.size, "it ends before its last element")
        if self.mapped is not None and count and start % dtype.itemsize == 0:
            self.file.seek(end)
            return frombuffer(self.mapped, dtype=dtype, count=count, offset=start).view(shape)
        tensor = empty(shape, dtype=dtype)
        for piece in _pieces(tensor):
            require(self.file.readinto(piece) == len(piece), "it ends before its last element")
        return self.adopt(tensor)

    def adopt(self, copy: Tensor) -> Tensor:
        """A tensor that could not stay on a mapped file is read-only like the others."""
        if self.mapped is None:
            return copy
        raw = bytes_of(copy).toreadonly()
        return frombuffer(raw, dtype=copy.dtype).view(copy.shape)
