"""Lengths of vectors, and the distances and angles between them."""

from __future__ import annotations

import math

from ctensor._args.choices import check_choice
from ctensor._ops._composing import array_of, deliver, read_axis, read_dim, read_floats, read_tensor, widened
from ctensor._ops.creation.create import empty
from ctensor._ops.elementwise.arithmetic import div
from ctensor._ops.reductions._blas import call_lapack
from ctensor._ops.reductions._loops import distances
from ctensor._ops.reductions.reduce import reduce_magnitudes
from ctensor._ops.shapes.views import broadcast_tensors
from ctensor._pack.sources import as_tensor
from ctensor._runtime.dtypes import promote_types
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function, setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from ctensor._typing import Dims, DTypeLike, Tensor

_FEW_COORDINATES = 32  # which are subtracted sooner than multiplied
_FEW_POINTS = 8  # too few to fill the kernel's vectors
_ROWS_FOR_CENTRE = 15
# For each compute_mode of cdist, the most rows that PyTorch compares without a matrix product.
_MOST_ROWS_SUBTRACTED = {
    "use_mm_for_euclid_dist_if_necessary": 25,
    "use_mm_for_euclid_dist": 0,
    "donot_use_mm_for_euclid_dist": math.inf,
}


def _vector_norm(values: Tensor, p: float, dim: Dims | None, keepdim: bool) -> Tensor:
    """It widens 16-bit floats."""
    if p == 2:
        return reduce_magnitudes(values, 2, dim, keepdim).sqrt_()
    if p == 1 or math.isinf(p):
        return reduce_magnitudes(values, p, dim, keepdim)
    values = widened(values)
    if p == 0:
        return values.ne(0).sum(dim, keepdim, dtype=values.dtype)
    return values.abs().pow_(p).sum(dim, keepdim).pow_(1 / p)


def _nuclear_norm(values: Tensor, dim: Dims | None, keepdim: bool) -> Tensor:
    import numpy as np

    dims: Any = dim if isinstance(dim, (tuple, list)) else [] if dim is None else [dim]
    axes = [read_axis(each, values.ndim) for each in dims] or list(range(values.ndim))
    if len(axes) != 2 or axes[0] == axes[1]:
        raise ShapeError(setting("p", "nuc") + f" needs two different axes, not {axes}")
    if not values.isfinite().all():
        raise ValueError(setting("p", "nuc") + " needs finite numbers")
    return as_tensor(call_lapack(np.linalg.norm, array_of(values), "nuc", (axes[0], axes[1]), keepdim))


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
    if isinstance(p, str) and check_choice(p, "p", ("fro", "nuc")) == "nuc":
        result = _nuclear_norm(widened(input), dim, keepdim)
    else:
        result = _vector_norm(input, 2 if p is None or isinstance(p, str) else float(p), dim, keepdim)
    return deliver(result.to(input.dtype), out)


def normalize(
    input: Tensor, p: float = 2.0, dim: Dims = 1, eps: float = 1e-12, out: Tensor | None = None
) -> Tensor:
    """Divides `input` by its `p`-norm along `dim`, or by `eps` where the norm is smaller."""
    input = read_floats(input, "input", "normalize")
    values = widened(input)
    lengths = _vector_norm(values, float(p), dim, True).clamp_(min=eps)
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
    first_lengths, second_lengths = (_vector_norm(x, 2, axis, True).clamp_(min=eps) for x in (first, second))
    projections = first.expand(shape).div(first_lengths).mul_(second).sum(axis, keepdim=True)
    return projections.div_(second_lengths).squeeze(axis).to(common)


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
    rows, columns = x1.size(-2), x2.size(-2)
    is_small = x1.size(-1) <= _FEW_COORDINATES or max(rows, columns) <= _MOST_ROWS_SUBTRACTED[compute_mode]
    if p != 2 or x2.numel() == 0 or is_small:
        if columns < min(rows, _FEW_POINTS):
            return distances(second, first, p).mT.contiguous().to(common)
        return distances(first, second, p).to(common)
    # Squares far from the origin would cancel each other's digits. No outlier moves a median.
    centre = second[..., :_ROWS_FOR_CENTRE, :].nan_to_num(0, 0, 0).median(-2, keepdim=True).values
    first, second = first.sub(centre), second.sub(centre)
    squares = first.mul(-2).matmul(second.mT).add_(reduce_magnitudes(first, 2, -1))
    return squares.add_(reduce_magnitudes(second, 2, -1).mT).clamp_(min=0).sqrt_().to(common)
