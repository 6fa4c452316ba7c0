"""The elementwise part of `nn.functional`."""

from __future__ import annotations

from ctensor._ops import arithmetic, matmul, pointwise, reduce
from ctensor._runtime.tensor import TensorBase
from ctensor._runtime.wording import function_name, literal, type_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctensor._typing import Dims, Tensor

_LONG_ROWS = range(64, 1 << 16)  # worth a call of BLAS, and short enough for its plain sum


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Replaces negative elements with zero, in `input` itself if `inplace` is set."""
    return pointwise.relu_(input) if inplace else pointwise.relu(input)


def _sum_of_squares(values: Tensor, dim: Dims) -> Tensor:
    along_rows = isinstance(dim, int) and values.ndim > 0 and dim in (-1, values.ndim - 1)
    if along_rows and values.stride(-1) == 1 and values.size(-1) in _LONG_ROWS and values.ndim < 32:
        return matmul.matmul(values[..., None, :], values[..., None])[..., 0]
    return reduce.sum(arithmetic.square(values), dim, keepdim=True)


def _norm(values: Tensor, p: float, dim: Dims) -> Tensor:
    if p == 0:
        return reduce.sum(pointwise.ne(values, 0), dim, keepdim=True, dtype=values.dtype)
    if p == 2:
        return pointwise.sqrt_(_sum_of_squares(values, dim))
    magnitudes = pointwise.abs(values)
    if abs(p) == float("inf"):
        return (reduce.amax if p > 0 else reduce.amin)(magnitudes, dim, keepdim=True)
    return pointwise.pow_(reduce.sum(pointwise.pow_(magnitudes, p), dim, keepdim=True), 1 / p)


def normalize(
    input: Tensor, p: float = 2.0, dim: Dims = 1, eps: float = 1e-12, out: Tensor | None = None
) -> Tensor:
    """Divides `input` by its `p`-norm along `dim`, or by `eps` where the norm is smaller."""
    if not isinstance(input, TensorBase):
        raise TypeError("input must be a tensor, not " + type_of(input))
    if not input.is_floating_point():
        raise TypeError(
            function_name("normalize") + " needs a floating-point tensor, not " + literal(input.dtype)
        )
    values = input.float() if input.itemsize == 2 else input  # squares overflow 16 bits early
    norm = arithmetic.clamp_(_norm(values, float(p), dim), min=eps)
    if out is None and values is not input:
        return arithmetic.div_(values, norm).to(input.dtype)
    return arithmetic.div(values, norm, out=out)
