"""Quantiles, and the mean that skips NaN."""

from __future__ import annotations

import math

from ctensor._args.choices import check_choice
from ctensor._ops._composing import (
    array_of,
    deliver,
    float64,
    read_axis,
    read_dim,
    read_floats,
    result_dtype,
    widened,
)
from ctensor._ops.reductions.reduce import nansum
from ctensor._pack.sources import as_operand
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from ctensor._typing import Dims, DTypeLike, Tensor, dtype

_EXACT_IN_FLOAT32 = 1 << 24
_ROUNDINGS = {"lower": "floor", "higher": "ceil", "nearest": "round"}


def _read_shares(q: float | Tensor, precision: dtype) -> Tensor:
    shares = as_operand(q, float64)
    if shares.ndim > 1:
        raise ShapeError(f"q must be a number or have one axis, not shape {tuple(shares.shape)}")
    outside = shares.masked_select(~((shares >= 0) & (shares <= 1)))
    if outside.numel():
        raise ValueError(f"q must be from 0 to 1, not {outside[0].item()}")
    return shares.to(precision)


def quantile(
    input: Tensor,
    q: float | Tensor,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    interpolation: Literal["linear", "lower", "higher", "midpoint", "nearest"] = "linear",
    out: Tensor | None = None,
    axis: int | None = None,
    keepdims: bool = False,
) -> Tensor:
    """The value below which the share `q` of the elements lie. Several shares make a new first axis."""
    dim, keepdim = read_dim(dim, axis), keepdim or keepdims
    input = read_floats(input, "input", "quantile")
    check_choice(interpolation, "interpolation", ("linear", "midpoint", *_ROUNDINGS))
    axes = range(input.ndim) if dim is None else [read_axis(dim, input.ndim)]
    lanes = input.flatten() if dim is None or input.ndim == 0 else input.movedim(dim, -1)
    length = lanes.size(-1)
    if length == 0:
        raise ShapeError(function("quantile") + " needs at least one element to choose from")
    ordered = widened(lanes).contiguous().clone()
    shares = _read_shares(q, ordered.dtype if length <= _EXACT_IN_FLOAT32 else float64)
    array_of(ordered).sort()
    places = shares.flatten() * (length - 1)
    if interpolation in _ROUNDINGS:
        result = ordered.index_select(-1, getattr(places, _ROUNDINGS[interpolation])().long())
    else:
        below, above = (ordered.index_select(-1, each.long()) for each in (places.floor(), places.ceil()))
        result = below.lerp(above, (places % 1).to(below.dtype) if interpolation == "linear" else 0.5)
    result.masked_fill_(ordered[..., -1:].isnan(), math.nan)
    sizes = [
        1 if each in axes else size for each, size in enumerate(input.shape) if keepdim or each not in axes
    ]
    return deliver(result.movedim(-1, 0).contiguous().view([*shares.shape, *sizes]).to(input.dtype), out)


def nanmean(
    input: Tensor,
    dim: Dims | None = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor:
    """The mean of the elements that are not NaN; NaN where there are none."""
    dim, keepdim = read_dim(dim, axis), keepdim or keepdims
    input = read_floats(input, "input", "nanmean")
    input = read_floats(input.to(result_dtype(dtype, out, input.dtype)), "dtype", "nanmean")
    counts = input.eq(input).sum(dim, keepdim)
    return deliver(nansum(widened(input), dim, keepdim).div_(counts).to(input.dtype), out)
