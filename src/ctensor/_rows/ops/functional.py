"""The functions of `nn.functional` that are composed of others, on ragged rows."""

from __future__ import annotations

import math

from ctensor._args.choices import check_choice
from ctensor._ops.indexing import gathering
from ctensor._ops.reductions import losses, norms
from ctensor._ops.shapes import rearranging
from ctensor._pack.ragged import RaggedBase
from ctensor._rows.ops.elementwise import over_values
from ctensor._rows.ops.joining import cat
from ctensor._runtime.dtypes import BY_NAME, promote_types
from ctensor._runtime.wording import setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ctensor._rows.ragged import Ragged
    from ctensor._typing import Dims, Tensor, TensorOrRagged


def relu(input: Ragged, inplace: bool = False) -> Ragged:
    return input.relu_() if inplace else input.relu()


def one_hot(tensor: Ragged, num_classes: int = -1) -> Ragged:
    return over_values(gathering.one_hot, (tensor, num_classes), {})  # type: ignore[no-any-return]


def normalize(input: Ragged, p: float = 2.0, dim: Dims = 1, eps: float = 1e-12) -> Ragged:
    if not input.dtype.is_floating_point:
        norms.normalize(input.flat_values)  # refuses them
    values = input.to(promote_types(input.dtype, BY_NAME["float32"]))
    sizes = values.abs()
    if math.isinf(p):
        lengths = (sizes.amax if p > 0 else sizes.amin)(dim, keepdim=True, default=0)
    else:
        lengths = sizes.ne_(0).sum(dim, True) if p == 0 else sizes.pow_(p).sum(dim, True).pow_(1 / p)
    return values.div(lengths.clamp_min_(eps)).to(input.dtype)


def cosine_similarity(x1: Any, x2: Any, dim: int = 1, eps: float = 1e-08) -> TensorOrRagged:
    products = x1 * x2
    # Each side gets the other's shape, so that a dense one is measured as PyTorch would for each row.
    ones = products.clone().fill_(1)
    return (normalize(ones * x1, 2, dim, eps) * normalize(ones * x2, 2, dim, eps)).sum(dim)


def cross_entropy(
    input: Ragged,
    target: Ragged,
    weight: Tensor | None = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> TensorOrRagged:
    """Each row is a batch of its own, whose items have a logit for each class."""
    check_choice(reduction, "reduction", ("mean", "sum", "none"))
    if not all(isinstance(each, RaggedBase) for each in (input, target)) or input.flat_values.ndim != 2:
        raise TypeError(
            "for rows, input and target must be Ragged, and each item of input a vector of logits"
        )
    has_classes = target.ndim < input.ndim
    lined_up = target.unsqueeze(-1) if has_classes else target
    over_values(lambda *_: None, (input, lined_up), {})  # refuses other lengths, and names the row
    flat = losses.cross_entropy(
        input.flat_values,
        target.flat_values,
        weight,
        ignore_index=ignore_index,
        reduction="none",
        label_smoothing=label_smoothing,
    )
    each: Ragged = over_values(lambda _: flat, (input,), {})
    if reduction != "mean" or not has_classes:
        return each if reduction == "none" else getattr(each, reduction)(-1)
    counts = target != ignore_index
    shares = counts if weight is None else weight[target * counts] * counts
    return (each.sum(-1) / shares.sum(-1)).to(each.dtype)


def pad(input: Ragged, pad: Sequence[int], mode: str = "constant", value: float | None = None) -> Ragged:
    if mode != "constant":
        raise ValueError("rows are padded only with " + setting("mode", "constant"))
    features = 2 * (input.flat_values.ndim - 1)
    if len(pad) % 2 or len(pad) > features + 2:
        raise ValueError(f"pad must be up to {features // 2 + 1} pairs of sizes, not {tuple(pad)}")
    rows: Ragged = over_values(lambda flat: rearranging.pad(flat, pad[:features], value=value), (input,), {})
    if len(pad) <= features:
        return rows
    (before, after), depth, flat = pad[features:], rows.ragged_rank, rows.flat_values
    rows = rows[(*[slice(None)] * depth, slice(max(-before, 0), after if after < 0 else None))]
    ends = [
        flat.new_full((*[1] * depth, max(size, 0), *flat.shape[1:]), value or 0) for size in (before, after)
    ]
    parts: list[Any] = [ends[0], rows, ends[1]]
    return cat(parts, depth)
