"""The bytes of a .safetensors file: named arrays, and metadata."""

from __future__ import annotations

import json
import math

from ctensor._files.elements import UINT8, Reader, Unsupported, require, write_elements
from ctensor._runtime.dtypes import BY_SAFETENSORS_NAME
from ctensor._runtime.tensor import TensorBase
from ctensor._runtime.wording import literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import IO, Any, Protocol

    from ctensor._runtime.dtypes import dtype as DType
    from ctensor._typing import Tensor

    class Spilled(Protocol):
        """An array whose elements wait elsewhere."""

        dtype: DType

        @property
        def shape(self) -> Sequence[int]: ...
        def copy_to(self, file: IO[bytes]) -> None: ...


METADATA = "__metadata__"
LONGEST_HEADER = 100_000_000  # that other readers take
NAMES = {dtype: name for name, dtype in BY_SAFETENSORS_NAME.items()}


def write_safetensors(
    file: IO[bytes], arrays: Mapping[str, Tensor | Spilled], metadata: dict[str, str]
) -> None:
    if METADATA in arrays:
        raise ValueError(f"the name '{METADATA}' is reserved in a .safetensors file")
    # The widest come first, so that each is aligned for a reader that maps the file.
    widest_first = sorted(arrays.items(), key=lambda item: -item[1].dtype.itemsize)
    entries: dict[str, Any] = {METADATA: metadata} if metadata else {}
    end = 0
    for key, array in widest_first:
        start, end = end, end + math.prod(array.shape) * array.dtype.itemsize
        entries[key] = {"dtype": NAMES[array.dtype], "shape": array.shape, "data_offsets": (start, end)}
    header = json.dumps(entries, ensure_ascii=False, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    require(len(header) <= LONGEST_HEADER, "the names and shapes are too many for a .safetensors file")
    file.write(len(header).to_bytes(8, "little") + header)
    for _, array in widest_first:
        if isinstance(array, TensorBase):
            write_elements(file, array)
        else:
            array.copy_to(file)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    require(len(fields) == len(pairs), "its header has a name twice")
    return fields


def _stored_dtype(key: str, name: str) -> DType:
    if name in BY_SAFETENSORS_NAME:
        return BY_SAFETENSORS_NAME[name]
    from ctensor._files import float8

    if name not in float8.VALUES:
        raise Unsupported(literal(key) + f" is of dtype {name}, which a tensor cannot hold")
    return UINT8


def _read_array(reader: Reader, shape: list[int], stored: DType, name: str) -> Tensor:
    array = reader.read_tensor(shape, stored)
    if name in BY_SAFETENSORS_NAME:
        return array
    from ctensor._files import float8

    return reader.adopt(float8.widen(array, name))


def read_safetensors(reader: Reader) -> tuple[dict[str, Tensor], dict[str, str]]:
    """The arrays, sorted by name, and the metadata."""
    length = reader.read_integer(8)
    require(length <= LONGEST_HEADER, "it ends before its header does")
    entries = json.loads(reader.read(length).decode(), object_pairs_hook=_without_repeats)
    metadata = entries.pop(METADATA, None)
    plan, end = {}, 0
    for key, entry in sorted(entries.items(), key=lambda item: item[1]["data_offsets"]):
        shape, stored = entry["shape"], _stored_dtype(key, entry["dtype"])
        is_shape = type(shape) is list and all(type(each) is int and each >= 0 for each in shape)
        require(is_shape and len(shape) <= 32, f"{key!r} has no shape of up to 32 axes")
        start, end = end, end + math.prod(shape) * stored.itemsize
        require(entry["data_offsets"] == [start, end], f"{key!r} does not lie where its shape says")
        plan[key] = shape, stored, entry["dtype"]
    size = 8 + length + end
    require(size == reader.size, f"it has {reader.size} bytes, and its header says {size}")
    arrays = {key: _read_array(reader, *entry) for key, entry in plan.items()}
    return {key: arrays[key] for key in sorted(arrays)}, metadata if isinstance(metadata, dict) else {}
