"""The norm of `linalg` that takes any axes for one vector."""

from __future__ import annotations

from ctensor._ops._composing import read_axis, read_floats
from ctensor._ops.reductions.norms import norm
from ctensor._runtime.dtypes import promote_types
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ctensor._typing import Dims, DTypeLike, Tensor


def floats_as(value: Tensor, dtype: DTypeLike | None, operation: str) -> Tensor:
    """The norms of `linalg` take only floats, and a `dtype` that holds them."""
    values = read_floats(value, "input", operation)
    converted = values if dtype is None else values.to(dtype)
    if promote_types(values.dtype, converted.dtype) != converted.dtype:
        raise TypeError("dtype must be as wide as the input's, which is " + literal(values.dtype))
    return converted


def vector_norm(
    x: Tensor,
    ord: float = 2.0,
    dim: Dims | None = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The norm of order `ord` over `dim`, or of all elements."""
    values = floats_as(x, dtype, "vector_norm")
    if ord < 0 and values.numel() == 0:
        axes: Any = () if dim is None else dim if isinstance(dim, tuple | list) else [dim]
        if any(values.shape[read_axis(axis, values.ndim)] == 0 for axis in axes or range(values.ndim)):
            raise ShapeError(f"a vector with no elements has no norm of order {ord}")
    return norm(values, float(ord), dim, keepdim, out)
