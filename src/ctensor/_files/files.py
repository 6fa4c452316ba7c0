"""Tensors in .npy, .npz and .safetensors files."""

from __future__ import annotations

import os
from contextlib import suppress

from ctensor._files import formats
from ctensor._runtime.system import copy_access, when_file_is_free
from ctensor._runtime.tensor import TensorBase
from ctensor._runtime.wording import Phrase, literal, message_of, type_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import IO

    from ctensor._typing import Tensor


def save(data: Tensor | Mapping[str, Tensor], path: str | os.PathLike[str]) -> None:
    """Write one tensor to a .npy file, or a dict of tensors to a .safetensors or .npz file.

    Whatever happens, the file holds either its old content or all of the new.
    """
    name = os.fsdecode(path)
    suffix = _suffix_of(name)
    if suffix == ".npy":
        if not isinstance(data, TensorBase):
            raise TypeError(
                "a .npy file holds one Tensor, not " + type_of(data) + "; named ones go to .safetensors"
            )
        _replace(name, lambda file: formats.write_npy(file, data))
    else:
        tensors = _named_tensors(data, suffix)
        write = formats.write_npz if suffix == ".npz" else formats.write_safetensors
        _replace(name, lambda file: write(file, tensors))


def load(path: str | os.PathLike[str], *, max_bytes: int | None = None) -> Tensor | dict[str, Tensor]:
    """Read the tensor of a .npy file, or the dict of tensors of a .safetensors or .npz file. No code is run.

    A .npz file may inflate to `max_bytes`: by default 256 MiB, or 100 times its size if that is more.
    """
    name = os.fsdecode(path)
    suffix = _suffix_of(name)
    with when_file_is_free(lambda: open(name, "rb")) as file:
        size = os.fstat(file.fileno()).st_size
        try:
            if suffix == ".npz":
                return formats.read_npz(file, max(256 << 20, 100 * size) if max_bytes is None else max_bytes)
            return formats.read_npy(file, size) if suffix == ".npy" else formats.read_safetensors(file, size)
        except formats.Unsupported as error:
            raise ValueError(f"cannot load {name}: " + message_of(error)) from None
        except Exception as error:  # the parsers of headers and archives raise errors of many types
            if isinstance(error, MemoryError | ImportError) or formats.is_failure_of_the_system(error):
                raise
            raise ValueError(f"cannot load {name}: it is no complete {suffix} file ({error})") from error


def _suffix_of(name: str) -> str:
    for suffix in (".npy", ".npz", ".safetensors"):
        if name.lower().endswith(suffix):
            return suffix
    raise ValueError(f"{name} must end in .npy (one tensor), or .safetensors or .npz (named tensors)")


def _named_tensors(data: object, suffix: str) -> dict[str, Tensor]:
    if not hasattr(data, "items"):
        named = Phrase("a dict", "a map", "a dictionary")
        raise TypeError(f"a {suffix} file holds " + named + ", not " + type_of(data) + "; use .npy for one")
    tensors = dict(data.items())
    for key, tensor in tensors.items():
        if not isinstance(key, str):
            raise TypeError("the names of tensors must be strings, but one is " + literal(key))
        if not isinstance(tensor, TensorBase):
            raise TypeError("data[" + literal(key) + "] is a " + type_of(tensor) + ", not a Tensor")
    return tensors


def _replace(name: str, write: Callable[[IO[bytes]], None]) -> None:
    target = os.path.realpath(name)  # a link stays a link
    try:
        exists = os.path.exists(target)
        if not exists or os.path.isfile(target):
            _write_beside(target, exists, write)
        else:  # a pipe or a device is written to, not replaced
            with open(target, "wb") as file:
                write(file)
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from error


def _write_beside(target: str, exists: bool, write: Callable[[IO[bytes]], None]) -> None:
    """Write a draft, and rename it when it is on the disk."""
    folder = os.path.dirname(target)
    draft = os.path.join(folder, f".ctensor-{os.urandom(8).hex()}.tmp")
    try:
        mode = 0o600 if exists else 0o666
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            if exists:
                # Opened for writing, since a rename would replace a file that is protected from that.
                with when_file_is_free(lambda: open(target, "ab")) as old:
                    copy_access(old.fileno(), file.fileno())
            write(file)
            file.flush()
            os.fsync(file.fileno())
        when_file_is_free(lambda: os.replace(draft, target))
    finally:
        with suppress(OSError):
            os.unlink(draft)
    with suppress(OSError):  # not every system can flush a folder, and so make the new name last
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
