"""How far a model's output is from the right answer."""

from __future__ import annotations

from ctensor._args.choices import check_choice
from ctensor._ops._composing import boolean, read_floats, read_integer, read_tensor, widened
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import literal, parameter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from ctensor._typing import Tensor


def _class_numbers(target: Tensor, ignore_index: int) -> tuple[Tensor, Tensor | None]:
    """As int64, with 0 for the ignored ones; and which those are, if any."""
    if target.is_floating_point() or target.dtype == boolean:
        raise TypeError("a target of class numbers must hold integers, not " + literal(target.dtype))
    numbers = target.long()
    if ignore_index not in numbers:
        return numbers, None
    ignored = numbers == ignore_index
    return numbers.masked_fill(ignored, 0), ignored


def _of_classes(logs: Tensor, axis: int, numbers: Tensor) -> Tensor:
    try:
        return logs.gather(axis, numbers.unsqueeze(axis)).squeeze(axis)
    except IndexError:
        classes = logs.size(axis)
        place = ((numbers < 0) | (numbers >= classes)).nonzero()[0].tolist()
        raise IndexError(
            f"target{place or ''} is {numbers[tuple(place)].item()}, but there are {classes} classes"
        ) from None


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    *,
    ignore_index: int = -100,
    reduction: Literal["mean", "sum", "none"] = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """The negative log-likelihood of `target` under logits whose axis 1, or only axis, counts the classes.

    `target` holds class numbers, or probabilities in the shape of `input`. `weight` has one for each class.
    """
    input, target = read_floats(input, "input", "cross_entropy"), read_tensor(target, "target")
    ignore_index = read_integer(ignore_index, "ignore_index")
    check_choice(reduction, "reduction", ("mean", "sum", "none"))
    if not 0 <= label_smoothing <= 1:
        raise ValueError(parameter("label_smoothing") + f" must be from 0 to 1, not {label_smoothing}")
    axis, shape = min(input.ndim - 1, 1), tuple(input.shape)
    samples = shape[:axis] + shape[axis + 1 :]
    if input.ndim == 0 or target.shape not in (shape, samples):
        raise ShapeError(
            f"logits of shape {shape} need a target of shape {samples}, not {tuple(target.shape)}"
        )
    classes, logs = shape[axis], widened(input).log_softmax(axis)
    if weight is not None:
        weight = read_floats(weight, "weight", "cross_entropy").to(logs.dtype)
        if weight.shape != (classes,):
            raise ShapeError(f"weight has shape {tuple(weight.shape)}, but there are {classes} classes")
        logs.mul_(weight.view(classes, *[1] * (input.ndim - axis - 1)))

    if target.shape == shape:
        if ignore_index >= 0:
            raise ValueError(parameter("ignore_index") + " needs class numbers, and target has probabilities")
        shares = read_floats(target, "target", "cross_entropy").to(logs.dtype)
        if label_smoothing:
            shares = shares * (1 - label_smoothing) + label_smoothing / max(classes, 1)
        losses = logs.mul_(shares).sum(axis).neg_()
        count: Tensor | int = losses.numel()
    else:
        numbers, ignored = _class_numbers(target, ignore_index)
        losses = _of_classes(logs, axis, numbers)
        if label_smoothing:
            losses.mul_(1 - label_smoothing).add_(logs.mean(axis), alpha=label_smoothing)
        if ignored is None:
            count = losses.numel() if weight is None else weight[numbers].sum()
        else:
            losses.masked_fill_(ignored, -0.0)
            count = (~ignored if weight is None else weight[numbers].masked_fill(ignored, 0)).sum()
        losses.neg_()
    if reduction != "none":
        losses = losses.sum() / count if reduction == "mean" else losses.sum()
    return losses.to(input.dtype)
