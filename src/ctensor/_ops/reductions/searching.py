"""Which values a tensor holds, how often, and where others would fit among them."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

import numpy as np

from ctensor._args.choices import check_choice
from ctensor._exchange.buffers import from_numpy
from ctensor._ops._composing import (
    array_of,
    boolean,
    deliver,
    float32,
    float64,
    int64,
    read_axis,
    read_integer,
    read_tensor,
)
from ctensor._ops.creation.create import zeros
from ctensor._pack.sources import as_tensor, tensor
from ctensor._runtime.dtypes import promote_types
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.tensor import TensorBase
from ctensor._runtime.wording import function, literal, parameter, setting

if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from ctensor._typing import Data, Number, Operand, Tensor


def _comparable(known: Tensor, other: Data) -> tuple[Tensor, Tensor]:
    """Both in one dtype. Python's numbers round to that of a tensor of floats, and else lose nothing."""
    if isinstance(other, (int, float, list, tuple)) and known.is_floating_point():
        return known, tensor(other, float64).to(known.dtype)
    values = as_tensor(other, float64 if isinstance(other, float) else None).detach()
    if isinstance(other, int) and values.to(known.dtype).item() == other:  # spares a copy of `known`
        return known, values.to(known.dtype)
    common = promote_types(known.dtype, values.dtype) if values.numel() else known.dtype
    return known.to(common), values.to(common)


@overload
def isin(
    elements: Tensor,
    test_elements: Operand | Sequence[int],
    *,
    assume_unique: bool = False,
    invert: bool = False,
    out: Tensor | None = None,
) -> Tensor: ...
@overload
def isin(
    elements: Number,
    test_elements: Tensor,
    *,
    assume_unique: bool = False,
    invert: bool = False,
    out: Tensor | None = None,
) -> Tensor: ...
def isin(
    elements: Operand,
    test_elements: Operand | Sequence[int],
    *,
    assume_unique: bool = False,
    invert: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """Whether each of `elements` is among `test_elements`, or with `invert`, is not."""
    if isinstance(elements, TensorBase):
        sought, known = _comparable(read_tensor(elements, "elements"), test_elements)
    else:
        known, sought = _comparable(read_tensor(test_elements, "test_elements"), elements)
    found = np.isin(array_of(sought.flatten()), array_of(known), assume_unique, invert)
    return deliver(from_numpy(found).view(sought.shape), out)


def _bisect_rows(rows: Tensor, values: Tensor, right: bool) -> Tensor:
    """All searches step together. NaN is the highest value, as it is for `sort`."""
    places, length = zeros(values.shape, dtype=int64), rows.size(-1)
    is_nan = values.isnan()
    while length:
        step = (length + 1) // 2
        probed = rows.gather(-1, places + (step - 1))
        passes = (probed <= values) | is_nan if right else (probed < values) | (is_nan & (probed == probed))
        places.add_(passes.long(), alpha=step)
        length -= step
    return places


def searchsorted(
    sorted_sequence: Tensor,
    input: Operand,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: Literal["left", "right"] | None = None,
    out: Tensor | None = None,
    sorter: Tensor | None = None,
) -> Tensor:
    """Where each value would go into the last axis of the sequence: before its equals, or to their `right`.

    `sorter` holds the indices that sort a sequence which is not in order.
    """
    rows, values = _comparable(read_tensor(sorted_sequence, "sorted_sequence"), input)
    if check_choice(side, "side", ("left", "right", None)) == "left" and right:
        raise ValueError(setting("side", "left") + " contradicts " + setting("right", True))
    if rows.ndim == 0 or (rows.ndim > 1 and rows.shape[:-1] != values.shape[:-1]):
        raise ShapeError(
            f"cannot search shape {tuple(rows.shape)} for values of shape {tuple(values.shape)}: "
            "the sequence needs one axis, or their sizes on all axes but the last"
        )
    if sorter is not None:
        if read_tensor(sorter, "sorter").shape != rows.shape:
            raise ShapeError(f"sorter has shape {tuple(sorter.shape)}, and the sequence {tuple(rows.shape)}")
        rows = rows.gather(-1, sorter)
    if out_int32 and rows.size(-1) >= 1 << 31:
        raise OverflowError(parameter("out_int32") + f" cannot count to {rows.size(-1)}")
    right = right or side == "right"
    if rows.ndim == 1:
        found = array_of(rows).searchsorted(array_of(values.flatten()), "right" if right else "left")
        places = from_numpy(found).view(values.shape)
    else:
        places = _bisect_rows(rows, values, right)
    return deliver(places.int() if out_int32 else places, out)


def bucketize(
    input: Operand,
    boundaries: Tensor,
    *,
    out_int32: bool = False,
    right: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """The bucket of each value: how many rising `boundaries` lie below it, or with `right`, not above it."""
    if read_tensor(boundaries, "boundaries").ndim != 1:
        raise ShapeError(f"boundaries must have one axis, not shape {tuple(boundaries.shape)}")
    return searchsorted(boundaries, input, out_int32=out_int32, right=right, out=out)


@overload
def unique(input: Tensor, sorted: bool = True, *, dim: int | None = None) -> Tensor: ...
@overload
def unique(
    input: Tensor,
    sorted: bool = True,
    *,
    return_inverse: Literal[True],
    return_counts: bool = False,
    dim: int | None = None,
) -> tuple[Tensor, ...]: ...
@overload
def unique(
    input: Tensor, sorted: bool = True, *, dim: int | None = None, return_counts: Literal[True]
) -> tuple[Tensor, ...]: ...
def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Tensor | tuple[Tensor, ...]:
    """The distinct elements, or slices along `dim`, always in order. Each NaN is distinct.

    If asked for, the place of each element among them follows, and then how often each occurs.
    """
    input = read_tensor(input, "input")
    if dim is not None and input.ndim == 0:
        raise IndexError(function("unique") + " takes no dim for a tensor of rank 0")
    axis = None if dim is None else read_axis(dim, input.ndim)
    # With counts NumPy sorts, which is many times faster than the hash table that it uses without.
    found = np.unique(array_of(input), False, return_inverse, True, axis, equal_nan=False)  # type: ignore[call-overload]
    results = [from_numpy(found[0]).contiguous().to(input.dtype)]
    if return_inverse:
        results.append(from_numpy(found[1]).reshape(input.shape if axis is None else [input.size(axis)]))
    if return_counts:
        results.append(from_numpy(found[-1]))
    return tuple(results) if len(results) > 1 else results[0]


def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each integer from 0 on occurs, or the sum of its `weights`, in at least `minlength` bins."""
    input, bins = read_tensor(input, "input"), read_integer(minlength, "minlength")
    if input.ndim != 1:
        raise ShapeError(function("bincount") + f" needs one axis, not shape {tuple(input.shape)}")
    if bins < 0:
        raise ValueError(f"minlength cannot be negative, and is {bins}")
    if input.numel():
        if input.is_floating_point() or input.dtype == boolean:
            raise TypeError(function("bincount") + " counts integers, not " + literal(input.dtype))
        input = input.long()
        if input.amin() < 0:
            place = input.argmin().item()
            raise ValueError(
                function("bincount") + f" counts from 0, but input[{place}] is {input[place].item()}"
            )
        bins = max(bins, int(input.amax()) + 1)
    if weights is None:
        return zeros(bins, dtype=int64).index_add_(0, input, tensor(1).expand(input.shape))
    if read_tensor(weights, "weights").shape != input.shape:
        raise ShapeError(f"weights has shape {tuple(weights.shape)}, and input {tuple(input.shape)}")
    sums = zeros(bins, dtype=float64).index_add_(0, input, weights.double())
    return sums.float() if weights.dtype == float32 else sums
