"""Files as memory. A tensor on such memory travels to a worker process as the file's path."""

from __future__ import annotations

import mmap
import os
from _thread import RLock
from contextlib import suppress
from functools import cache
from importlib import import_module
from weakref import WeakValueDictionary

from ctensor._files.elements import UINT8, require
from ctensor._ops.creation.create import empty
from ctensor._pack.sources import frombuffer
from ctensor._rows.ragged import Ragged
from ctensor._rows.texts import Texts
from ctensor._runtime.dtypes import BY_NAME
from ctensor._runtime.system import when_file_is_free

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import IO, Any, TypeAlias

    from ctensor._files.elements import Reader
    from ctensor._typing import Tensor

    Maker: TypeAlias = Callable[[IO[bytes]], "Region"]
    Origin: TypeAlias = tuple[Maker, str, tuple[int, ...]]  # how, from which path, and which file that was


class Region(mmap.mmap):
    """Memory that another process can have too, by making it from the same file. Its tensors keep it."""

    origin: Origin
    address: int


_regions: WeakValueDictionary[Origin, Region] = WeakValueDictionary()
_lock = RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def whole_file(file: IO[bytes]) -> Region:
    return Region(file.fileno(), 0, access=mmap.ACCESS_READ)


class _CopyOf(tuple[int, int]):
    """Makes a copy of the bytes between two places of a file."""

    __slots__ = ()

    def __call__(self, file: Any) -> Region:
        region = Region(-1, self[1] - self[0])
        file.seek(self[0])
        require(file.readinto(region) == len(region), "it ends before its last element")
        return region


def settled(reader: Reader, offsets: Tensor) -> Tensor:
    """Offsets are trusted once they are checked, so they leave the file, which a program might change."""
    start = -1 if reader.mapped is None else offsets.data_ptr() - reader.mapped.data_ptr()
    if not 0 <= start < reader.size:
        return offsets
    copy = share(reader.file, _CopyOf((start, start + offsets.nbytes)))  # type: ignore[arg-type]
    return frombuffer(copy, dtype=offsets.dtype).view(offsets.shape)


def _identity(file: IO[bytes]) -> tuple[int, ...]:
    status = os.fstat(file.fileno())
    return status.st_ino, status.st_size, status.st_mtime_ns


def share(file: IO[bytes], make: Maker = whole_file) -> Tensor:
    """The bytes that `make` gives for an open file, read-only."""
    if os.fstat(file.fileno()).st_size == 0:  # which cannot be mapped
        return frombuffer(b"", dtype=UINT8)
    _teach_multiprocessing()
    origin = make, os.path.realpath(file.name), _identity(file)
    with _lock:
        known = _regions.get(origin)
    region = make(file) if known is None else known
    content = frombuffer(memoryview(region).toreadonly(), dtype=UINT8)
    if known is None:
        region.origin, region.address = origin, content.data_ptr()
        with _lock:
            if _regions.setdefault(origin, region) is not region:  # another thread was quicker
                return share(file, make)
    return content


def _tensor_from(
    origin: Origin, dtype: str, start: int, shape: tuple[int, ...], strides: tuple[int, ...], wants_grad: bool
) -> Tensor:
    make, path, identity = origin
    with when_file_is_free(lambda: open(path, "rb")) as file:
        if _identity(file) != identity:
            raise ValueError(f"{path} is no longer the file that was mapped: it was replaced or changed")
        content = share(file, make)
    width = BY_NAME[dtype].itemsize
    first = frombuffer(content, dtype=BY_NAME[dtype], count=len(content) // width)
    return first.as_strided(shape, strides, start // width).requires_grad_(wants_grad)


def _region_of(tensor: Tensor) -> Region | None:
    with _lock:
        regions = list(_regions.values())
    address = tensor.data_ptr() if tensor.numel() else 0
    return next((region for region in regions if 0 <= address - region.address < len(region)), None)


def _reduce_tensor(tensor: Tensor) -> Any:
    if (region := _region_of(tensor)) is None:
        return tensor.__reduce_ex__(4)
    layout = tensor.data_ptr() - region.address, tuple(tensor.shape), tensor.stride(), tensor.requires_grad
    return _tensor_from, (region.origin, str(tensor.dtype).removeprefix("ctensor."), *layout)


def _rows_from(values: Tensor | Ragged, offsets: Tensor) -> Ragged:
    return Ragged._sharing(values, offsets)


def _reduce_rows(rows: Ragged) -> Any:
    return (
        rows.__reduce__() if _region_of(rows.offsets) is None else (_rows_from, (rows.values, rows.offsets))
    )


@cache
def _teach_multiprocessing() -> None:
    """Its pickler takes reductions of its own, so an ordinary pickle still holds the data."""
    with suppress(ImportError):  # the hosts' runtime starts no processes
        pickler = import_module("multiprocessing.reduction").ForkingPickler
        pickler.register(type(empty(0)), _reduce_tensor)
        pickler.register(Ragged, _reduce_rows)
        pickler.register(Texts, lambda texts: (Texts, (texts.encoded,)))
