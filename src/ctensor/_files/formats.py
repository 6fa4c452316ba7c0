"""The bytes of .npy, .npz and .safetensors files. A size in a header is checked before it is allocated."""

from __future__ import annotations

import errno
import math

from ctensor._ops.creation.create import empty
from ctensor._runtime import dtypes
from ctensor._runtime.wording import literal, parameter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import IO, Any

    from ctensor._typing import Tensor

UINT8, BOOL = dtypes.BY_NAME["uint8"], dtypes.BY_NAME["bool"]
LONGEST_HEADER = 100_000_000  # that other readers of .safetensors take
PIECE = 1 << 24  # an archive holds each piece in memory twice


class Unsupported(Exception):
    """The file may be whole, but is refused."""


def is_failure_of_the_system(error: Exception) -> bool:
    """A damaged archive can lead to a seek before its start, which is the file's fault."""
    return isinstance(error, OSError) and error.errno not in (None, errno.EINVAL)


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def _pieces(tensor: Tensor) -> list[memoryview]:
    """The bytes of the elements, in row-major order."""
    raw = memoryview(tensor.contiguous().view(-1).view(UINT8))
    return [raw[start : start + PIECE] for start in range(0, len(raw), PIECE)]


def _write_elements(file: IO[bytes], tensor: Tensor) -> None:
    # Shared memory may hold any byte for true, but other readers expect a one.
    for piece in _pieces(tensor.to(UINT8) if tensor.dtype is BOOL else tensor):
        file.write(piece)


def _read_elements(file: Any, shape: Sequence[int], dtype: dtypes.dtype) -> Tensor:
    tensor = empty(shape, dtype=dtype)
    for piece in _pieces(tensor):
        _require(file.readinto(piece) == len(piece), "it ends before its last element")
    return tensor


def write_npy(file: IO[bytes], tensor: Tensor) -> None:
    # Not numpy.save, which writes through C's buffer, and misses an error in flushing it.
    from numpy.lib.format import write_array_header_1_0

    if tensor.dtype is dtypes.BY_NAME["bfloat16"]:
        raise TypeError("NumPy's files cannot hold bfloat16; save to .safetensors, or cast to float32")
    tensor = tensor.detach()
    header = {"descr": tensor.numpy().dtype.str, "fortran_order": False, "shape": tuple(tensor.shape)}
    write_array_header_1_0(file, header)
    _write_elements(file, tensor)


def read_npy(file: IO[bytes], size: int, what: str = "its array") -> Tensor:
    from numpy.lib.format import read_array_header_1_0, read_array_header_2_0, read_magic

    major, _ = read_magic(file)
    _require(major in (1, 2, 3), f"its version is {major}")
    shape, by_columns, stored = (read_array_header_1_0 if major == 1 else read_array_header_2_0)(file)
    if stored.kind not in "biuf" or stored.name not in dtypes.BY_NAME:
        raise Unsupported(what + f" is of dtype {stored}, which a tensor cannot hold")
    _require(math.prod(shape) * stored.itemsize <= size - file.tell(), "it ends before its last element")
    tensor = _read_elements(file, shape[::-1] if by_columns else shape, dtypes.BY_NAME[stored.name])
    if not stored.isnative:
        tensor.numpy().byteswap(inplace=True)
    return tensor.permute(tuple(reversed(range(len(shape))))).contiguous() if by_columns else tensor


def write_npz(file: IO[bytes], tensors: dict[str, Tensor]) -> None:
    from zipfile import ZipFile, ZipInfo

    with ZipFile(file, "w") as archive:
        for key, tensor in tensors.items():
            if "\0" in key or len(key.encode()) > 65_000:
                raise ValueError("a .npz file cannot hold the name " + literal(key))
            entry = ZipInfo()
            entry.filename = f"{key}.npy"  # on Windows, the constructor would turn backslashes round
            with archive.open(entry, "w", force_zip64=True) as member:
                write_npy(member, tensor)


def read_npz(file: IO[bytes], max_bytes: int) -> dict[str, Tensor]:
    from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

    tensors = {}
    with ZipFile(file) as archive:
        total = sum(entry.file_size for entry in archive.infolist())
        if total > max_bytes:
            raise Unsupported(
                f"it would inflate to {total} bytes, past the limit of {max_bytes}; if you trust it, pass "
                + parameter("max_bytes")
            )
        for entry in archive.infolist():
            key = entry.orig_filename.removesuffix(".npy")
            _require(key not in tensors, f"it has {key!r} twice")
            if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others inflate without a bound
                raise Unsupported(literal(key) + " is compressed in a way that NumPy does not write")
            with archive.open(entry) as member:
                tensors[key] = read_npy(member, entry.file_size, literal(key))
                _require(not member.read(1), f"{key!r} is longer than its shape")  # the end checks the CRC
    return tensors


def write_safetensors(file: IO[bytes], tensors: dict[str, Tensor]) -> None:
    import json

    if "__metadata__" in tensors:
        raise ValueError("the name '__metadata__' is reserved in a .safetensors file")
    # The widest come first, so that each is aligned for a reader that maps the file.
    tensors = {key: tensors[key].detach() for key in sorted(tensors, key=lambda key: -tensors[key].itemsize)}
    names = {dtype: name for name, dtype in dtypes.BY_SAFETENSORS_NAME.items()}
    entries, end = {}, 0
    for key, tensor in tensors.items():
        start, end = end, end + tensor.nbytes
        entries[key] = {"dtype": names[tensor.dtype], "shape": tensor.shape, "data_offsets": (start, end)}
    header = json.dumps(entries, ensure_ascii=False, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    _require(len(header) <= LONGEST_HEADER, "the names and shapes are too many for a .safetensors file")
    file.write(len(header).to_bytes(8, "little") + header)
    for tensor in tensors.values():
        _write_elements(file, tensor)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    _require(len(fields) == len(pairs), "its header has a name twice")
    return fields


def read_safetensors(file: IO[bytes], size: int) -> dict[str, Tensor]:
    import json

    length = int.from_bytes(file.read(8), "little")
    _require(length <= min(size - 8, LONGEST_HEADER), "it ends before its header does")
    entries = json.loads(file.read(length).decode(), object_pairs_hook=_without_repeats)
    entries.pop("__metadata__", None)
    plan, end = [], 0
    for key, entry in sorted(entries.items(), key=lambda item: item[1]["data_offsets"]):
        shape, dtype = entry["shape"], dtypes.BY_SAFETENSORS_NAME.get(entry["dtype"])
        if dtype is None:
            raise Unsupported(literal(key) + f" is of dtype {entry['dtype']}, which a tensor cannot hold")
        is_shape = type(shape) is list and all(type(each) is int and each >= 0 for each in shape)
        _require(is_shape and len(shape) <= 32, f"{key!r} has no shape of up to 32 axes")
        start, end = end, end + math.prod(shape) * dtype.itemsize
        _require(entry["data_offsets"] == [start, end], f"{key!r} does not lie where its shape says")
        plan.append((key, shape, dtype))
    _require(8 + length + end == size, f"it has {size} bytes, and its header says {8 + length + end}")
    tensors = {key: _read_elements(file, shape, dtype) for key, shape, dtype in plan}
    return {key: tensors[key] for key in sorted(tensors)}
