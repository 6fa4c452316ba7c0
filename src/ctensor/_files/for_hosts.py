"""Saving and loading for Java and C#: with bytes for their streams, and each result with its kind."""

from __future__ import annotations

from io import BytesIO

from ctensor._files.columns import kind_of
from ctensor._files.elements import UINT8, Reader, bytes_of
from ctensor._files.files import SUFFIXES, load_columns, read_columns, refusing, writer_of
from ctensor._files.numpy_formats import NPY_MAGIC
from ctensor._pack.sources import frombuffer
from ctensor._rows.texts import Texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ctensor._files.columns import Columns
    from ctensor._files.parts import PartWriter
    from ctensor._typing import Tensor


def _with_kinds(columns: Columns) -> list[tuple[str | None, str, Any]]:
    return [
        (name, kind_of(column) or "text", list(column) if isinstance(column, Texts) else column)
        for name, column in columns.items()
    ]


def save_bytes(data: Any, format: str) -> Tensor:
    if f".{format}" not in SUFFIXES:
        raise ValueError(f"the format must be 'safetensors', 'npy' or 'npz', not {format!r}")
    file = BytesIO()
    writer_of(data, f".{format}", keeps_order=True)(file)
    return frombuffer(file.getvalue(), dtype=UINT8)


def load_bytes(content: Tensor, max_bytes: int | None) -> list[tuple[str | None, str, Any]]:
    raw = bytes_of(content)
    start = bytes(raw[:9])
    suffix = ".npy" if start.startswith(NPY_MAGIC) else ".safetensors"
    if start[:4] in (b"PK\3\4", b"PK\5\6") and start[4:] != b"\0\0\0\0{":  # else the length of a header
        suffix = ".npz"
    with refusing("the bytes", suffix):
        return _with_kinds(read_columns(Reader(BytesIO(raw), len(raw)), suffix, max_bytes))


def load(path: str, mmap: bool, max_bytes: int | None) -> list[tuple[str | None, str, Any]]:
    return _with_kinds(load_columns(path, mmap, max_bytes))


def save_part(writer: PartWriter, part: Any) -> None:
    writer.add(part)


def finish_saving(writer: PartWriter) -> None:
    writer.finish()
