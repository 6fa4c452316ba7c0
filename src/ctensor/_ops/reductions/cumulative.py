"""Running products, and the differences between neighbours."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

from ctensor._ops._composing import (
    array_of,
    boolean,
    deliver,
    float64,
    int64,
    read_axis,
    read_integer,
    read_required_dim,
    read_tensor,
    result_dtype,
)
from ctensor._ops.creation.create import empty
from ctensor._ops.elementwise.arithmetic import sub
from ctensor._ops.elementwise.pointwise import logical_xor
from ctensor._ops.shapes.joining import cat
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function, literal

if TYPE_CHECKING:
    from ctensor._typing import DTypeLike, Tensor


@overload
def cumprod(
    input: Tensor, dim: int, *, dtype: DTypeLike | None = None, out: Tensor | None = None
) -> Tensor: ...
@overload
def cumprod(
    input: Tensor, *, dtype: DTypeLike | None = None, out: Tensor | None = None, axis: int
) -> Tensor: ...
def cumprod(
    input: Tensor,
    dim: int | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
    axis: int | None = None,
) -> Tensor:
    """The running product along `dim`. Bools and integers multiply as int64 by default."""
    import numpy as np

    input = read_tensor(input, "input")
    axis = read_axis(read_required_dim(dim, axis), input.ndim)
    dtype = result_dtype(dtype, out, input.dtype if input.is_floating_point() else int64)
    if dtype == boolean:
        raise TypeError(
            "a running product cannot be bool; use " + function("cumprod") + " with an integer dtype"
        )
    products = empty(input.shape, dtype=float64 if dtype.is_floating_point else int64)
    array = np.atleast_1d(array_of(products.copy_(input.to(dtype))))
    with np.errstate(all="ignore"):
        np.multiply.accumulate(array, axis, out=array)
    return deliver(products.to(dtype), out)


def cumprod_(input: Tensor, dim: int, *, dtype: DTypeLike | None = None) -> Tensor:
    """The running product along `dim`, in place."""
    own = read_tensor(input, "input").dtype
    if result_dtype(dtype, None, own) != own:
        raise TypeError(function("cumprod_") + " cannot change a tensor's dtype from " + literal(own))
    return cumprod(input, dim, dtype=own, out=input)


def diff(
    input: Tensor,
    n: int = 1,
    dim: int = -1,
    prepend: Tensor | None = None,
    append: Tensor | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """Each element less the one before it along `dim`, `n` times over, between `prepend` and `append`."""
    values, order = read_tensor(input, "input"), read_integer(n, "n")
    if values.ndim == 0:
        raise ShapeError(function("diff") + " needs at least one axis")
    if order < 0:
        raise ValueError(f"n cannot be negative, and is {order}")
    axis = read_axis(dim, values.ndim)
    if order and (prepend is not None or append is not None):
        values = cat([each for each in (prepend, values, append) if each is not None], axis)
    length = values.size(axis)
    if order == 0 or order >= length:
        return deliver(values.narrow(axis, 0, max(length - order, 0)).clone(), out)
    subtract = logical_xor if values.dtype == boolean else sub
    for remaining in range(length - 1, length - 1 - order, -1):
        values = subtract(values.narrow(axis, 1, remaining), values.narrow(axis, 0, remaining))
    return deliver(values, out)
