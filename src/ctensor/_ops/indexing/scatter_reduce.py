"""A scatter that reduces the values which meet at one place."""

from __future__ import annotations

from ctensor._args.choices import check_choice
from ctensor._ops._composing import array_of, boolean, deliver, read_tensor, widened
from ctensor._ops.creation.create import arange, full
from ctensor._pack.sources import as_tensor
from ctensor._runtime.wording import literal, setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from ctensor._typing import Tensor


def _keep_extremes(start: Tensor, dim: int, index: Tensor, src: Tensor, largest: bool) -> Tensor:
    import numpy as np

    result = widened(start).contiguous()
    places = arange(result.numel()).view(result.shape).gather(dim, index)
    if src.ndim and index.ndim:
        src = src[tuple(map(slice, index.shape))]
    values = src.flatten()[: index.numel()].to(result.dtype)
    with np.errstate(invalid="ignore"):
        extreme = np.maximum if largest else np.minimum
        extreme.at(array_of(result.view(-1)), array_of(places.flatten()), array_of(values))
    return result.to(start.dtype)


def scatter_reduce(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor,
    reduce: Literal["sum", "prod", "mean", "amax", "amin"],
    *,
    include_self: bool = True,
    out: Tensor | None = None,
) -> Tensor:
    """A copy with `src` reduced into it at `index` along `dim`. Old values take part if `include_self`."""
    input, src = read_tensor(input, "input"), read_tensor(src, "src")
    index = as_tensor(index).clone()
    check_choice(reduce, "reduce", ("sum", "prod", "mean", "amax", "amin"))
    if src.dtype != input.dtype:
        raise TypeError("src is " + literal(src.dtype) + ", but the tensor is " + literal(input.dtype))
    if reduce == "mean" and input.dtype == boolean:
        raise TypeError(setting("reduce", "mean") + " needs numbers, not bool")
    if reduce in ("amax", "amin"):
        start = input.scatter(dim, index, src)  # checks the arguments; any value of a place may come first
        if index.numel():
            start = _keep_extremes(
                start.copy_(input) if include_self else start, dim, index, src, reduce == "amax"
            )
        return deliver(start, out)
    result, src = widened(input.clone()), widened(src)
    if not include_self:
        result.scatter_(dim, index, reduce == "prod")
    result.scatter_(dim, index, src, reduce="multiply" if reduce == "prod" else "add")
    if reduce == "mean":
        counts = full(input.shape, int(include_self)).scatter_(dim, index, 1, reduce="add").clamp_(min=1)
        result = result.div(counts, rounding_mode=None if input.is_floating_point() else "floor")
    return deliver(result.to(input.dtype), out)


def scatter_reduce_(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor,
    reduce: Literal["sum", "prod", "mean", "amax", "amin"],
    *,
    include_self: bool = True,
) -> Tensor:
    """Reduce `src` into the tensor at `index` along `dim`. The old values take part if `include_self`."""
    return scatter_reduce(input, dim, index, src, reduce, include_self=include_self, out=input)
