"""Which values a tensor holds, how often, and where others would fit among them."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, overload

from ctensor._args.choices import check_choice
from ctensor._ops._composing import (
    array_of,
    boolean,
    deliver,
    float64,
    int64,
    read_axis,
    read_tensor,
    widened,
)
from ctensor._ops.creation.create import arange, empty, full
from ctensor._ops.elementwise.pointwise import ne
from ctensor._ops.reductions._loops import are_among, places_among
from ctensor._pack.sources import as_operand, tensor
from ctensor._runtime.dtypes import promote_types
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.tensor import TensorBase
from ctensor._runtime.wording import function, parameter, setting

if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from ctensor._typing import Data, Number, Operand, Tensor

# Many integers are looked up sooner in a table of their range.
_WORTH_A_TABLE = 4096
_PLACES_FOR_EACH = 8


def _comparable(known: Tensor, other: Data) -> tuple[Tensor, Tensor]:
    """Both in one dtype. Python's numbers round to that of a tensor of floats, and else lose nothing."""
    if isinstance(other, TensorBase) and (values := read_tensor(other, "input")).dtype is known.dtype:
        return known, values
    if isinstance(other, (int, float, list, tuple)) and known.is_floating_point():
        return known, tensor(other, float64).to(known.dtype)
    values = as_operand(other, float64 if isinstance(other, float) else None).detach()
    if isinstance(other, int) and values.to(known.dtype).item() == other:  # spares a copy of `known`
        return known, values.to(known.dtype)
    common = promote_types(known.dtype, values.dtype) if values.numel() else known.dtype
    return known.to(common), values.to(common)


def _in_order(values: Tensor) -> Tensor:
    """All elements. NumPy sorts faster where no indices are asked for."""
    ordered = widened(values).flatten().clone()
    array_of(ordered).sort()
    return ordered.to(values.dtype)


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
    if sought.numel() >= _WORTH_A_TABLE and known.numel() and not known.is_floating_point():
        below, above = int(known.amin()) - 1, int(known.amax()) + 1
        if above - below <= _PLACES_FOR_EACH * sought.numel() and max(-below, above) < 1 << 62:
            table = full((above - below + 1,), invert, dtype=boolean)
            table[known.long() - below] = not invert
            return table.take(sought.long().clamp(below, above).sub_(below), out=out)
    return deliver(are_among(_in_order(known), sought, invert), out)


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
    places = places_among(rows, values, right or side == "right")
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


def _items(input: Tensor, dim: int | None, name: str) -> Tensor:
    """The elements, or the slices along `dim`, on the first axis."""
    if dim is None:
        return input.flatten()
    if input.ndim == 0:
        raise IndexError(function(name) + " takes no dim for a tensor of rank 0")
    return input.movedim(read_axis(dim, input.ndim), 0)


def _order_of_rows(rows: Tensor) -> Tensor:
    """As in a dictionary."""
    import numpy as np

    return as_operand(np.lexsort(array_of(rows).T[::-1])) if rows.numel() else arange(len(rows))


def _runs(
    items: Tensor, inverse: Tensor | None, counts: bool, dim: int | None = None, order: Tensor | None = None
) -> Tensor | tuple[Tensor, ...]:
    """The first item of each run. `inverse` gets the runs' numbers, at `order` if the items were sorted."""
    length = len(items)
    starts = empty(length + 1, dtype=boolean)
    starts[0] = starts[length] = True
    if items.ndim == 1:
        ne(items[1:], items[:-1], out=starts[1:length])
    else:
        starts[1:length] = ne(items[1:], items[:-1]).flatten(1).any(1)
    firsts = items[starts[:length]]
    results = [firsts.movedim(0, dim).contiguous() if dim else firsts]
    if inverse is not None:
        inverse.view(-1)[... if order is None else order] = starts[:length].cumsum(0).sub_(1)
        results.append(inverse)
    if counts:
        places = starts.nonzero()
        results.append(places[1:, 0] - places[:-1, 0])
    return tuple(results) if len(results) > 1 else results[0]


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
    if dim is None and not return_inverse:
        return _runs(_in_order(input), None, return_counts)
    items = _items(input, dim, "unique")
    if items.ndim == 1:
        items, order = items.sort()
    else:
        order = _order_of_rows(items.reshape(len(items), math.prod(items.shape[1:])))
        items = items[order]
    inverse = empty(input.shape if dim is None else order.shape, dtype=int64) if return_inverse else None
    return _runs(items, inverse, return_counts, dim, order)


@overload
def unique_consecutive(input: Tensor, *, dim: int | None = None) -> Tensor: ...
@overload
def unique_consecutive(
    input: Tensor,
    *,
    return_inverse: Literal[True],
    return_counts: bool = False,
    dim: int | None = None,
) -> tuple[Tensor, ...]: ...
@overload
def unique_consecutive(
    input: Tensor, *, dim: int | None = None, return_counts: Literal[True]
) -> tuple[Tensor, ...]: ...
def unique_consecutive(
    input: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Tensor | tuple[Tensor, ...]:
    """The first of each run of equal elements, or of equal slices along `dim`.

    If asked for, the number of each element's run follows, and then the length of each run.
    """
    input = read_tensor(input, "input")
    items = _items(input, dim, "unique_consecutive")
    inverse = empty(input.shape if dim is None else len(items), dtype=int64) if return_inverse else None
    return _runs(items, inverse, return_counts, dim)
