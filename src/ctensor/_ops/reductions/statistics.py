"""Medians and quantiles, and the sums and means that skip NaN."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, overload

from ctensor._args.choices import check_choice
from ctensor._ops._composing import (
    array_of,
    deliver,
    deliver_pair,
    float64,
    read_axis,
    read_dim,
    read_floats,
    read_tensor,
    result_dtype,
    widened,
)
from ctensor._ops.indexing.masking import where
from ctensor._ops.reductions import reduce
from ctensor._pack.sources import as_tensor, tensor
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function

if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from ctensor._args.values_indices import ValuesIndices
    from ctensor._typing import Dims, DTypeLike, Tensor, dtype

_EXACT_IN_FLOAT32 = 1 << 24
_ROUNDINGS = {"lower": "floor", "higher": "ceil", "nearest": "round"}


def _require_elements(count: int, operation: str) -> None:
    if count == 0:
        raise ShapeError(function(operation) + " needs at least one element to choose from")


def _median_of_all(input: Tensor) -> Tensor:
    import numpy as np

    if input.is_floating_point() and (input.numel() == 0 or input.isnan().any()):
        return input.new_full((), math.nan)
    _require_elements(input.numel(), "median")
    middle = (input.numel() - 1) // 2
    return tensor(np.partition(array_of(input.flatten()), middle)[middle], input.dtype)


@overload
def median(input: Tensor) -> Tensor: ...
@overload
def median(
    input: Tensor,
    dim: int,
    keepdim: bool = False,
    *,
    out: Sequence[Tensor] | None = None,
    keepdims: bool = False,
) -> ValuesIndices: ...
@overload
def median(
    input: Tensor,
    *,
    keepdim: bool = False,
    out: Sequence[Tensor] | None = None,
    axis: int,
    keepdims: bool = False,
) -> ValuesIndices: ...
def median(
    input: Tensor,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    out: Sequence[Tensor] | None = None,
    axis: int | None = None,
    keepdims: bool = False,
) -> Tensor | ValuesIndices:
    """The middle value, or the lower of two; NaN if there is one. Along `dim`, it comes with its index."""
    dim, keepdim = read_dim(dim, axis), keepdim or keepdims
    input = read_tensor(input, "input")
    if dim is None:
        if keepdim or out is not None:
            raise TypeError(function("median") + " takes keepdim and out only with a dim")
        return _median_of_all(input)
    length = input.size(read_axis(dim, input.ndim)) if input.ndim else 1
    _require_elements(length, "median")
    values, indices = input.sort(dim)
    nans = input.isnan().sum(dim, keepdim=True)  # they come last, in their order
    place = where(nans > 0, length - nans, (length - 1) // 2)
    values, indices = values.gather(dim, place), indices.gather(dim, place)
    if not keepdim:
        values, indices = values.squeeze(dim), indices.squeeze(dim)
    return deliver_pair(values, indices, out)


def _read_shares(q: float | Tensor, precision: dtype) -> Tensor:
    shares = as_tensor(q, float64)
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
    _require_elements(length, "quantile")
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


def nansum(
    input: Tensor,
    dim: Dims | None = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor:
    """The sum, in which NaN counts as zero."""
    input = read_tensor(input, "input")
    if input.is_floating_point():
        input = input.nan_to_num(0, math.inf, -math.inf)
    return reduce.sum(input, dim, keepdim, dtype=dtype, out=out, axis=axis, keepdims=keepdims)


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
