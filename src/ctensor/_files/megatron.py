"""Megatron's data sets: the tokens end to end in a .bin file, and where each row lies in a .idx file."""

from __future__ import annotations

import os

from ctensor._files import mapping
from ctensor._files.elements import Reader, Unsupported, bytes_of, require
from ctensor._ops.creation.create import zeros
from ctensor._pack.sources import frombuffer
from ctensor._rows.ragged import Ragged
from ctensor._runtime.dtypes import BY_NAME
from ctensor._runtime.system import when_file_is_free

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

    from ctensor._runtime.dtypes import dtype as DType
    from ctensor._typing import Tensor

MAGIC = b"MMIDIDX\0\0"
DTYPES = dict(enumerate(["uint8", "int8", "int16", "int32", "int64", "float64", "float32", "uint16"], 1))
INT32, INT64 = BY_NAME["int32"], BY_NAME["int64"]


def _read_header(file: IO[bytes]) -> tuple[Reader, DType, int]:
    """With the tokens' dtype, and the count of rows."""
    file.seek(0)
    reader = Reader(file, os.fstat(file.fileno()).st_size)
    require(reader.read(len(MAGIC)) == MAGIC, "its index does not start as Megatron's does")
    version, code, rows, documents = (reader.read_integer(width) for width in (8, 1, 8, 8))
    if version != 1 or code not in DTYPES:
        raise Unsupported(f"its index has the version {version} and the dtype code {code}")
    require(file.tell() + 12 * rows + 8 * documents <= reader.size, "its index ends early")
    return reader, BY_NAME[DTYPES[code]], rows


def _read_offsets(file: IO[bytes]) -> Tensor:
    """The index has each row's length and its place in bytes, neither of them aligned."""
    reader, dtype, rows = _read_header(file)
    lengths, offsets = reader.read_tensor([rows], INT32), zeros(rows + 1, dtype=INT64)
    offsets[1:] = lengths.cumsum(0)
    misplaced = (reader.read_tensor([rows], INT64) != offsets[:-1] * dtype.itemsize) | (lengths < 0)
    for row in misplaced.nonzero()[:1, 0].tolist():
        raise ValueError(f"row {row} does not lie where the lengths say")
    return offsets


def _region_of_offsets(file: IO[bytes]) -> mapping.Region:
    offsets = bytes_of(_read_offsets(file))
    region = mapping.Region(-1, len(offsets))
    region.write(offsets)
    return region


def read_megatron(prefix: str, mmap: bool) -> Ragged:
    """A row for each sequence, as Megatron's own reader numbers them."""
    with (
        when_file_is_free(lambda: open(prefix + ".idx", "rb")) as index,
        when_file_is_free(lambda: open(prefix + ".bin", "rb")) as tokens,
    ):
        _, dtype, _ = _read_header(index)
        offsets = (
            frombuffer(mapping.share(index, _region_of_offsets), dtype=INT64)
            if mmap
            else _read_offsets(index)
        )
        count, size = int(offsets[-1]), os.fstat(tokens.fileno()).st_size
        require(size == count * dtype.itemsize, f"its .bin has {size} bytes, not {count * dtype.itemsize}")
        reader = Reader(tokens, size, mapping.share(tokens) if mmap else None)
        return Ragged._sharing(reader.read_tensor([count], dtype), offsets)
