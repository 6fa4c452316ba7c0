"""The differences between neighbours."""

from __future__ import annotations

from ctensor._ops._composing import boolean, deliver, read_axis, read_integer, read_tensor
from ctensor._ops.elementwise.arithmetic import sub
from ctensor._ops.elementwise.pointwise import logical_xor
from ctensor._ops.shapes.joining import cat
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctensor._typing import Tensor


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
