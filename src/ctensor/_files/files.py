"""`save` and `load`: choose the format, and say what is wrong with a file."""

from __future__ import annotations

import os
from contextlib import closing, contextmanager
from functools import partial

from ctensor._files.columns import Layout, as_columns, assemble, kind_of, label_of
from ctensor._files.elements import Reader, Unsupported, is_failure_of_the_system
from ctensor._files.numpy_formats import read_npy, read_npz, write_npy, write_npz
from ctensor._files.replacing import replace
from ctensor._files.safetensors import read_safetensors, write_safetensors
from ctensor._rows.texts import Texts
from ctensor._runtime.system import when_file_is_free
from ctensor._runtime.tensor import TensorBase
from ctensor._runtime.wording import Phrase, message_of, parameter, type_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import IO, Any, TypeAlias

    from ctensor._files.columns import Columns
    from ctensor._files.parts import PartWriter
    from ctensor._rows.batch import Batch
    from ctensor._rows.dataset import Dataset
    from ctensor._rows.pack import Pack
    from ctensor._rows.ragged import Ragged
    from ctensor._typing import Tensor

    _One: TypeAlias = Tensor | Ragged | Batch | Pack
    _Whole: TypeAlias = _One | Mapping[str, _One | Sequence[str]] | Dataset

SUFFIXES = (".npy", ".npz", ".safetensors")
MEGATRON = (".idx", ".bin")


def save(data: _Whole | Iterable[_Whole], path: str | os.PathLike[str]) -> None:
    """Write a tensor, rows, or a dict of them to a .safetensors file; or tensors alone to .npy or .npz.

    An iterator is written part by part, and its rows are joined. Whatever happens, the file holds either its
    old content or all of the new.
    """
    name = os.fsdecode(path)
    suffix = _suffix_of(name, SUFFIXES)
    is_list = isinstance(data, (list, tuple)) and suffix == ".safetensors"
    if not (is_list or _is_stream(data)):
        replace(name, writer_of(data, suffix))
        return
    parts: Any = data
    with closing(start_saving(name)) as writer:
        for part in parts:
            writer.add(part)
        writer.finish()


def load(path: str | os.PathLike[str], *, mmap: bool = False, max_bytes: int | None = None) -> Any:
    """Read a .safetensors, .npy or .npz file, or the rows of Megatron's .idx and .bin. No code is run.

    With `mmap`, the tensors are read-only and stay on the file. A .npz file may inflate to `max_bytes`: by
    default 256 MiB, or 100 times its size if that is more.
    """
    columns = load_columns(path, mmap, max_bytes)
    return columns.get(None, columns)


def _is_stream(data: object) -> bool:
    """Such as a generator or a DataLoader: it can be iterated over, but not indexed."""
    return hasattr(data, "__iter__") and not hasattr(data, "__getitem__")


def start_saving(name: str) -> PartWriter:
    from ctensor._files.parts import PartWriter

    if _suffix_of(name, SUFFIXES) != ".safetensors":
        raise TypeError(f"only a .safetensors file is written in parts, and {name} is none")
    return PartWriter(name)


def _suffix_of(name: str, suffixes: tuple[str, ...]) -> str:
    for suffix in suffixes:
        if name.lower().endswith(suffix):
            return suffix
    raise ValueError(f"{name} must end in {', '.join(suffixes[:-1])} or {suffixes[-1]}")


def writer_of(data: Any, suffix: str, keeps_order: bool = False) -> Callable[[IO[bytes]], None]:
    """Refuses what the format cannot hold before any file is touched."""
    if suffix == ".npy":
        if kind_of(data) != "tensor":
            raise TypeError("a .npy file holds one Tensor, not " + type_of(data) + "; use .safetensors")
        return partial(write_npy, tensor=data)
    columns = as_columns(data)
    if suffix == ".safetensors":
        layout = Layout(columns)
        for name, column in columns.items():
            layout.add_column(name, column)
        return partial(write_safetensors, arrays=layout.arrays, metadata=layout.metadata(keeps_order))
    tensors = {}
    for name, column in columns.items():
        if name is None or not isinstance(column, TensorBase):
            named = Phrase("a dict", "a map", "a dictionary")
            found = label_of(name) + " is a " + type_of(column)
            raise TypeError("a .npz file holds " + named + " of tensors, but " + found + "; use .safetensors")
        tensors[name] = column
    return partial(write_npz, tensors=tensors)


@contextmanager
def refusing(name: str, suffix: str) -> Iterator[None]:
    try:
        yield
    except Unsupported as error:
        raise ValueError(f"cannot load {name}: " + message_of(error)) from None
    except Exception as error:  # the parsers of headers and archives raise errors of many types
        if isinstance(error, MemoryError | ImportError) or is_failure_of_the_system(error):
            raise
        raise ValueError(f"cannot load {name}: it is no complete {suffix} file ({error})") from error


def read_columns(reader: Reader, suffix: str, max_bytes: int | None) -> Columns:
    if suffix == ".npy":
        return {None: read_npy(reader)}
    if suffix == ".npz":
        return dict(read_npz(reader, max_bytes).items())
    arrays, metadata = read_safetensors(reader)
    if reader.mapped is not None:
        from ctensor._files.mapping import settled

        return assemble(arrays, metadata, partial(settled, reader))
    columns: dict[str | None, Any] = assemble(arrays, metadata, lambda offsets: offsets)
    columns |= {name: list(column) for name, column in columns.items() if isinstance(column, Texts)}
    return columns


def load_columns(path: str | os.PathLike[str], mmap: bool, max_bytes: int | None) -> Columns:
    name = os.fsdecode(path)
    suffix = _suffix_of(name, SUFFIXES + MEGATRON)
    if suffix in MEGATRON:
        from ctensor._files.megatron import read_megatron

        with refusing(name, "Megatron"):
            return {None: read_megatron(name[: -len(suffix)], mmap)}
    if mmap and suffix == ".npz":
        raise ValueError(
            f"{name} is an archive, which cannot be mapped; load it without " + parameter("mmap")
        )
    with when_file_is_free(lambda: open(name, "rb")) as file, refusing(name, suffix):
        reader = Reader(file, os.fstat(file.fileno()).st_size)
        if mmap:
            from ctensor._files.mapping import share

            reader.mapped = share(file)
        return read_columns(reader, suffix, max_bytes)
