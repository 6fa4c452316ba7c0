"""The text of a tensor, in PyTorch's manner."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ctensor._typing import Tensor

MOST_SHOWN_WHOLE = 1000
EDGE = 3
MOST_SHOWN = 100_000
LINE_WIDTH = 80
PREFIX = "tensor("
UNNAMED_DTYPES = ("ctensor.bool", "ctensor.int64", "ctensor.float32")


def _edges(tensor: Tensor) -> Any:
    """As `tolist`, with an Ellipsis for the middle of each long axis."""
    if tensor.ndim == 0:
        return tensor.item()
    positions = range(len(tensor)) if len(tensor) <= 2 * EDGE else [*range(EDGE), None, *range(-EDGE, 0)]
    return [... if position is None else _edges(tensor[position]) for position in positions]


def _numbers(shown: Any) -> Iterator[Any]:
    if isinstance(shown, list):
        for item in shown:
            yield from _numbers(item)
    elif shown is not ...:
        yield shown


def _float_format(numbers: list[float]) -> Callable[[Any], str]:
    sizes = [abs(number) for number in numbers if number and math.isfinite(number)]
    if sizes and (max(sizes) / 1000 > min(sizes) or max(sizes) > 1e8 or min(sizes) < 1e-4):
        return "{:.4e}".format
    return "{:#.0f}".format if all(size.is_integer() for size in sizes) else "{:.4f}".format


def _wrapped(words: list[str], room: int) -> Iterator[str]:
    line = words[0]
    for word in words[1:]:
        if len(line) + len(", ") + len(word) > room:
            yield line
            line = word
        else:
            line += ", " + word
    yield line


def _laid_out(shown: Any, spell: Callable[[Any], str], rank: int, depth: int = 1) -> str:
    """`depth` brackets open before the items of `shown`, and as many may have to close after them."""
    if not isinstance(shown, list):
        return "..." if shown is ... else spell(shown)
    indent = len(PREFIX) + depth
    items = [_laid_out(item, spell, rank, depth + 1) for item in shown]
    if depth == rank:
        items = list(_wrapped(items, LINE_WIDTH - indent - depth))
    return "[" + ("," + "\n" * max(rank - depth, 1) + " " * indent).join(items) + "]"


def _elements_text(tensor: Tensor) -> str:
    summarised = tensor.numel() > MOST_SHOWN_WHOLE
    if summarised and math.prod(min(size, 2 * EDGE) for size in tensor.shape) > MOST_SHOWN:
        return f"..., size={tuple(tensor.shape)}"
    shown = _edges(tensor) if summarised else tensor.tolist()
    numbers = list(_numbers(shown))
    spell = _float_format(numbers) if tensor.is_floating_point() else str
    width = max(len(spell(number)) for number in numbers)
    return _laid_out(shown, lambda number: spell(number).rjust(width), tensor.ndim)


def tensor_text(tensor: Tensor) -> str:
    wants_grad, tensor = tensor.requires_grad, tensor.detach()  # whose shape no other thread can change
    if tensor.numel():
        parts, unnamed = [_elements_text(tensor)], str(tensor.dtype) in UNNAMED_DTYPES
    else:
        parts = ["[]"] if tensor.ndim == 1 else ["[]", f"size={tuple(tensor.shape)}"]
        unnamed = str(tensor.dtype) == UNNAMED_DTYPES[-1]
    if not unnamed:
        parts.append(f"dtype={tensor.dtype}")
    if wants_grad:
        parts.append("requires_grad=True")
    return f"{PREFIX}{', '.join(parts)})"
