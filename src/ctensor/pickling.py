"""The functions that pickles name. Stored pickles depend on them, so a new layout gets a new name."""

from __future__ import annotations

import math
from pickle import PickleBuffer
from typing import TYPE_CHECKING, Any

from ctensor._ops.creation.create import empty
from ctensor._pack.sources import from_blob, frombuffer
from ctensor._rows.batch import Batch
from ctensor._rows.pack import Pack
from ctensor._rows.ragged import Ragged
from ctensor._runtime import dtypes
from ctensor._runtime.tensor import TensorBase

if TYPE_CHECKING:
    from ctensor._typing import Tensor

__all__ = ["batch_v1", "batch_v2", "pack_v1", "pack_v2", "ragged_v1", "ragged_v2", "tensor_v1"]

_DTYPES = {str(dtype).removeprefix("ctensor."): dtype for dtype in dtypes.ALL}
_UINT8, _INT64 = _DTYPES["uint8"], _DTYPES["int64"]


def _reduce_tensor(tensor: Tensor, protocol: int) -> tuple[Any, ...]:
    elements = frombuffer(tensor.contiguous(), dtype=_UINT8)
    data = PickleBuffer(elements) if protocol >= 5 else memoryview(elements).tobytes()
    name = str(tensor.dtype).removeprefix("ctensor.")
    return tensor_v1, (name, tuple(tensor.shape), data, tensor.requires_grad)


def _require(condition: bool, kind: str, fault: str) -> None:
    if not condition:
        raise ValueError(f"the pickle of a {kind} is damaged: {fault}")


def tensor_v1(dtype: str, shape: tuple[int, ...], data: Any, requires_grad: bool) -> Tensor:
    """A tensor from its elements, in row-major order and little-endian.

    `bytes` and unaligned memory are copied; any other buffer is shared.
    """
    _require(isinstance(dtype, str) and dtype in _DTYPES, "Tensor", f"there is no dtype {dtype!r}")
    is_shape = isinstance(shape, tuple) and all(type(size) is int and size >= 0 for size in shape)
    _require(is_shape, "Tensor", f"{shape!r} is no shape")
    elements, element_type = frombuffer(data, dtype=_UINT8), _DTYPES[dtype]
    nbytes = math.prod(shape) * element_type.itemsize
    fault = f"shape {shape} of {dtype} takes {nbytes} bytes, but there are {len(elements)}"
    _require(len(elements) == nbytes, "Tensor", fault)
    if nbytes == 0:
        return empty(*shape, dtype=element_type, requires_grad=requires_grad)
    if isinstance(data, bytes) or elements.data_ptr() % element_type.itemsize:
        elements = elements.clone()
    return from_blob(elements, shape, element_type).requires_grad_(requires_grad)


def _are_lengths(lengths: Tensor | int, shape: tuple[int, ...], axis: int) -> bool:
    if not isinstance(lengths, TensorBase):
        return axis > 1 and type(lengths) is int and 0 <= lengths <= shape[axis]
    if lengths.dtype is not _INT64 or lengths.shape != shape[:axis]:
        return False
    return bool(lengths.numpy().min(initial=0) >= 0 and lengths.numpy().max(initial=0) <= shape[axis])


def batch_v1(values: Tensor, lengths: tuple[Tensor | int, ...], side: str) -> Batch:
    """A batch. `lengths` has an item for each axis from 1 on: a tensor, or an int where all rows agree."""
    return batch_v2(values, lengths, side, 1)


def batch_v2(
    values: Tensor, lengths: tuple[Tensor | int, ...], side: str, dim: int | tuple[int, ...]
) -> Batch:
    """As `batch_v1`, for a batch with another `dim`."""
    _require(isinstance(values, TensorBase) and values.ndim >= 2, "Batch", "values is no tensor of rows")
    _require(side in ("right", "left"), "Batch", f"there is no side {side!r}")
    has_all_axes = isinstance(lengths, tuple) and len(lengths) == values.ndim - 1
    _require(has_all_axes, "Batch", f"it lacks lengths for {values.ndim - 1} axes")
    for axis, of_axis in enumerate(lengths, 1):
        fault = f"the lengths of axis {axis} do not fit shape {tuple(values.shape)}"
        _require(_are_lengths(of_axis, values.shape, axis), "Batch", fault)
    return Batch._of(values, lengths, side, dim)


def pack_v1(values: Tensor, begins: Tensor, ends: Tensor) -> Pack:
    """A pack, whose source row `i` is `values.flatten(0, 1)[begins[i]:ends[i]]`."""
    return pack_v2(values, begins, ends, None)


def pack_v2(values: Tensor, begins: Tensor, ends: Tensor, numbers: Tensor | None) -> Pack:
    """As `pack_v1`, for some rows of a pack: `numbers` are those that the source rows had in the whole."""
    _require(isinstance(values, TensorBase) and values.ndim >= 2, "Pack", "values is no tensor of rows")
    return Pack._of(values, begins, ends, numbers)


def ragged_v1(values: Tensor, offsets: Tensor) -> Ragged:
    """Ragged rows, checked as their constructor checks them."""
    return Ragged(values, offsets)


def ragged_v2(values: Tensor, offsets: tuple[Tensor, ...]) -> Ragged:
    """Rows of several uneven axes, with the offsets of each, from the outermost on."""
    _require(isinstance(offsets, tuple) and len(offsets) > 0, "Ragged", "it has no offsets")
    rows = Ragged(values, offsets[-1])
    for of_axis in reversed(offsets[:-1]):
        rows = Ragged(rows, of_axis)
    return rows
