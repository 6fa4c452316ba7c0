"""Lengths of vectors, and the distances and angles between them."""

from __future__ import annotations

import math

from ctensor._args.choices import check_choice
from ctensor._ops._composing import array_of, deliver, read_axis, read_dim, read_floats, read_tensor, widened
from ctensor._ops.creation.create import empty
from ctensor._ops.elementwise.arithmetic import div
from ctensor._ops.reductions._blas import call_lapack
from ctensor._ops.shapes.views import broadcast_tensors
from ctensor._pack.sources import as_tensor
from ctensor._runtime.dtypes import promote_types
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function, setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from ctensor._typing import Dims, DTypeLike, Tensor

_LONG_ROWS = range(64, 1 << 16)  # worth a call of BLAS, and short enough for its plain sum
_DIFFERENCES_AT_ONCE = 1 << 18
_ROWS_FOR_CENTRE = 15
# For each compute_mode of cdist, the most rows that PyTorch compares without a matrix product.
_MOST_ROWS_SUBTRACTED = {
    "use_mm_for_euclid_dist_if_necessary": 25,
    "use_mm_for_euclid_dist": 0,
    "donot_use_mm_for_euclid_dist": math.inf,
}


def _sum_of_squares(values: Tensor, dim: Dims | None) -> Tensor:
    along_rows = isinstance(dim, int) and values.ndim > 0 and dim in (-1, values.ndim - 1)
    if along_rows and values.stride(-1) == 1 and values.size(-1) in _LONG_ROWS and values.ndim < 32:
        return values[..., None, :].matmul(values[..., None])[..., 0]
    return values.square().sum(dim, keepdim=True)


def _vector_norm(values: Tensor, p: float, dim: Dims | None) -> Tensor:
    """It keeps the axes of `dim`."""
    if p == 0:
        return values.ne(0).sum(dim, keepdim=True, dtype=values.dtype)
    if p == 2:
        return _sum_of_squares(values, dim).sqrt_()
    magnitudes = values.abs()
    if p == 1:
        return magnitudes.sum(dim, keepdim=True)
    if math.isinf(p):
        return (magnitudes.amax if p > 0 else magnitudes.amin)(dim, keepdim=True)
    return magnitudes.pow_(p).sum(dim, keepdim=True).pow_(1 / p)


def _nuclear_norm(values: Tensor, axes: list[int]) -> Tensor:
    import numpy as np

    if len(axes) != 2 or axes[0] == axes[1]:
        raise ShapeError(setting("p", "nuc") + f" needs two different axes, not {axes}")
    if not values.isfinite().all():
        raise ValueError(setting("p", "nuc") + " needs finite numbers")
    return as_tensor(call_lapack(np.linalg.norm, array_of(values), "nuc", (axes[0], axes[1]), True))


def norm(
    input: Tensor,
    p: float | Literal["fro", "nuc"] = 2.0,
    dim: Dims | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
    dtype: DTypeLike | None = None,
    *,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor:
    """The `p`-norm over `dim`, or of all elements. "fro" is the 2-norm; "nuc" sums singular values."""
    dim, keepdim = read_dim(dim, axis), keepdim or keepdims
    input = read_floats(input if dtype is None else read_tensor(input, "input").to(dtype), "input", "norm")
    values = widened(input)
    dims: Any = dim if isinstance(dim, (tuple, list)) else [] if dim is None else [dim]
    axes = [read_axis(each, values.ndim) for each in dims] or list(range(values.ndim))
    if isinstance(p, str) and check_choice(p, "p", ("fro", "nuc")) == "nuc":
        result = _nuclear_norm(values, axes)
    else:
        result = _vector_norm(values, 2 if p is None or isinstance(p, str) else float(p), dim)
    return deliver((result if keepdim else result.squeeze(axes)).to(input.dtype), out)


def normalize(
    input: Tensor, p: float = 2.0, dim: Dims = 1, eps: float = 1e-12, out: Tensor | None = None
) -> Tensor:
    """Divides `input` by its `p`-norm along `dim`, or by `eps` where the norm is smaller."""
    input = read_floats(input, "input", "normalize")
    values = widened(input)
    lengths = _vector_norm(values, float(p), dim).clamp_(min=eps)
    if out is None and values is not input:
        return values.div_(lengths).to(input.dtype)
    return div(values, lengths, out=out)


def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-08) -> Tensor:
    """The cosine of the angle between vectors along `dim`, whose lengths count as at least `eps`."""
    x1, x2 = read_tensor(x1, "x1"), read_tensor(x2, "x2")
    common = promote_types(x1.dtype, x2.dtype)
    if eps < 0:
        raise ValueError(f"eps cannot be negative, and is {eps}")
    shape = broadcast_tensors(x1, x2)[0].shape
    axis = read_axis(dim, len(shape))
    # Only the vectors' own axis is broadcast before the norms, so that none is measured twice.
    sizes = [size if each == axis else 1 for each, size in enumerate(shape)]
    first, second = (
        broadcast_tensors(widened(read_floats(x.to(common), "x1", "cosine_similarity")), empty(sizes))[0]
        for x in (x1, x2)
    )
    return normalize(first, 2, axis, eps).mul(normalize(second, 2, axis, eps)).sum(axis).to(common)


def _distances_by_subtraction(first: Tensor, second: Tensor, p: float) -> Tensor:
    """A few rows at a time, so that their differences stay in the cache."""
    batch = broadcast_tensors(first[..., :0, :0], second[..., :0, :0])[0].shape[:-2]
    result = first.new_zeros((*batch, first.size(-2), second.size(-2)))
    if result.numel() and first.size(-1):
        step = max(_DIFFERENCES_AT_ONCE // (result[..., 0, :].numel() * first.size(-1)), 1)
        for start in range(0, first.size(-2), step):
            differences = first[..., start : start + step, None, :].sub(second[..., None, :, :])
            result[..., start : start + step, :] = _vector_norm(differences, p, (-1,))[..., 0]
    return result


def cdist(
    x1: Tensor,
    x2: Tensor,
    p: float = 2.0,
    compute_mode: Literal[
        "use_mm_for_euclid_dist_if_necessary", "use_mm_for_euclid_dist", "donot_use_mm_for_euclid_dist"
    ] = "use_mm_for_euclid_dist_if_necessary",
) -> Tensor:
    """The `p`-norm distance from each row of `x1` to each row of `x2`. Leading axes broadcast."""
    x1, x2 = read_floats(x1, "x1", "cdist"), read_floats(x2, "x2", "cdist")
    check_choice(compute_mode, "compute_mode", _MOST_ROWS_SUBTRACTED)
    if min(x1.ndim, x2.ndim) < 2 or x1.size(-1) != x2.size(-1):
        raise ShapeError(
            function("cdist")
            + f" needs rows of one length, not shapes {tuple(x1.shape)} and {tuple(x2.shape)}"
        )
    if not p >= 0:
        raise ValueError(f"p must be 0 or more, not {p}")
    common = promote_types(x1.dtype, x2.dtype)
    first, second = widened(x1.to(common)), widened(x2.to(common))
    if p != 2 or x2.numel() == 0 or max(x1.size(-2), x2.size(-2)) <= _MOST_ROWS_SUBTRACTED[compute_mode]:
        return _distances_by_subtraction(first, second, p).to(common)
    # Squares far from the origin would cancel each other's digits. No outlier moves a median.
    centre = second[..., :_ROWS_FOR_CENTRE, :].nan_to_num(0, 0, 0).median(-2, keepdim=True).values
    first, second = first.sub(centre), second.sub(centre)
    squares = first.mul(-2).matmul(second.mT).add_(_sum_of_squares(first, -1))
    return squares.add_(_sum_of_squares(second, -1).mT).clamp_(min=0).sqrt_().to(common)
