"""Tensors in .npy and .safetensors files."""

from __future__ import annotations

import os

from ctensor._runtime import dtypes
from ctensor._pack.sources import as_tensor, from_blob
from ctensor._api.tensor import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

SAFETENSORS_NAMES = (
    "BOOL",
    "U8",
    "I8",
    "I16",
    "I32",
    "I64",
    "F16",
    "BF16",
    "F32",
    "F64",
    "U16",
    "U32",
    "U64",
)
DTYPE_BY_SAFETENSORS_NAME = dict(zip(SAFETENSORS_NAMES, dtypes.ALL, strict=True))


def save(data: Tensor | Mapping[str, Tensor], path: str | os.PathLike[str]) -> None:
    """Write one tensor to a .npy file, or a dict of tensors to a .safetensors file.

    Whatever happens, the file holds either its old content or all of the new.
    """
    name = os.fsdecode(path)
    _replace(name, _npy_writer(data) if _format_of(name) == ".npy" else _safetensors_writer(data))


def load(path: str | os.PathLike[str]) -> Any:
    """Read the tensor of a .npy file, or the dict of tensors of a .safetensors file. No code is run."""
    name = os.fsdecode(path)
    kind = _format_of(name)
    try:
        return _read_npy(name) if kind == ".npy" else _read_safetensors(name)
    except (OSError, MemoryError, ImportError):
        raise
    except Exception as error:  # the two parsers raise errors of many types
        raise ValueError(f"cannot load {name}: it is no complete {kind} file of tensors ({error})") from error


def _format_of(name: str) -> str:
    for suffix in (".npy", ".safetensors"):
        if name.lower().endswith(suffix):
            return suffix
    raise ValueError(f"{name} must end in .npy (one tensor) or .safetensors (a dict of tensors)")


def _safetensors() -> Any:
    try:
        import safetensors
        from safetensors import TensorSpec  # noqa: F401
    except ImportError as error:
        raise ImportError(".safetensors files need `pip install 'safetensors>=0.8'`") from error
    return safetensors


def _npy_writer(data: object) -> Callable[[str], None]:
    import numpy

    if not isinstance(data, Tensor):
        raise TypeError(
            f"a .npy file holds one Tensor, not a {type(data).__name__}; a dict goes to .safetensors"
        )
    if data.dtype is DTYPE_BY_SAFETENSORS_NAME["BF16"]:
        raise TypeError("a .npy file cannot hold bfloat16; save a dict to .safetensors, or cast to float32")
    array = data.contiguous().numpy()

    def write(name: str) -> None:
        with open(name, "wb") as file:
            numpy.save(file, array, allow_pickle=False)

    return write


def _safetensors_writer(data: Any) -> Callable[[str], None]:
    if not hasattr(data, "items"):
        raise TypeError(
            f"a .safetensors file holds a dict, not a {type(data).__name__}; a Tensor goes to .npy"
        )
    safetensors = _safetensors()
    tensors = {}
    for key, tensor in data.items():
        if not isinstance(key, str):
            raise TypeError(f"the names of tensors must be strings, but one is {key!r}")
        if key == "__metadata__":
            raise ValueError("the name '__metadata__' is reserved in a .safetensors file")
        if not isinstance(tensor, Tensor):
            raise TypeError(f"data[{key!r}] is a {type(tensor).__name__}, not a Tensor")
        tensors[key] = tensor.detach().contiguous()

    def describe(tensor: Tensor) -> Any:
        dtype = str(tensor.dtype).removeprefix("ctensor.")
        return safetensors.TensorSpec(
            dtype=dtype, shape=tensor.shape, data_ptr=tensor.data_ptr(), data_len=tensor.nbytes
        )

    def write(name: str) -> None:
        try:
            safetensors.serialize_file({key: describe(tensor) for key, tensor in tensors.items()}, name)
        except safetensors.SafetensorError as error:
            raise OSError(str(error)) from error

    return write


def _replace(name: str, write: Callable[[str], None]) -> None:
    """Write a draft beside the file, and rename it when it is on the disk."""
    from contextlib import suppress

    target = os.path.realpath(name)  # a link stays a link
    draft = os.path.join(os.path.dirname(target), f".ctensor-{os.urandom(8).hex()}.tmp")
    try:
        os.close(os.open(draft, os.O_CREAT | os.O_EXCL, 0o666))
        mode = os.stat(target if os.path.exists(target) else draft).st_mode & 0o777
        os.chmod(draft, 0o600)
        write(draft)
        with open(draft, "rb") as file:
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        if error.errno is None:
            raise OSError(f"cannot save {name}: {error}") from error
        raise OSError(error.errno, error.strerror, name) from error
    finally:
        with suppress(OSError):
            os.unlink(draft)


def _read_npy(name: str) -> Tensor:
    from numpy.lib.format import open_memmap, read_array

    # Mapping reads no element, and refuses a header that promises more than the file has.
    open_memmap(name, mode="r")
    with open(name, "rb") as file:
        return as_tensor(read_array(file, allow_pickle=False)).contiguous()


def _read_safetensors(name: str) -> dict[str, Tensor]:
    safetensors = _safetensors()
    with open(name, "rb") as file:
        entries = dict(safetensors.deserialize(file.read()))
    tensors = {}
    for key, entry in sorted(entries.items()):
        if entry["dtype"] not in DTYPE_BY_SAFETENSORS_NAME:
            raise TypeError(f"{key!r} is {entry['dtype']}, which ctensor has no dtype for")
        tensors[key] = from_blob(entry["data"], entry["shape"], DTYPE_BY_SAFETENSORS_NAME[entry["dtype"]])
    return tensors
