"""From flat positions to the indices on each axis."""

from __future__ import annotations

from ctensor._ops._composing import boolean, read_integer, read_tensor
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function, literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ctensor._typing import Dims, Tensor


def unravel_index(indices: Tensor, shape: Dims) -> tuple[Tensor, ...]:
    """For row-major positions in a tensor of `shape`, an int64 tensor of the indices on each axis.

    As in PyTorch, a position beyond the shape wraps around.
    """
    rest = read_tensor(indices, "indices")
    if rest.is_floating_point() or rest.dtype == boolean:
        raise TypeError(function("unravel_index") + " takes integers, not " + literal(rest.dtype))
    given: Any = shape if isinstance(shape, tuple | list) else [shape]
    sizes = [read_integer(size, "shape") for size in given]
    if any(size < 0 or (size == 0 and rest.numel()) for size in sizes):
        raise ShapeError(f"shape {tuple(sizes)} has no positions")
    rest, coordinates = rest.long(), []
    for axis in reversed(range(len(sizes))):
        coordinates.append(rest % sizes[axis])
        rest = rest // sizes[axis] if axis else rest
    return tuple(reversed(coordinates))
