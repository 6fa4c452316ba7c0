"""The text of a tensor, in PyTorch's manner. NumPy lays out the numbers."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ctensor._runtime.dtypes import ALL

if TYPE_CHECKING:
    from ctensor._typing import Tensor

MOST_SHOWN_WHOLE = 1000
EDGE = 3
MOST_SHOWN = 100_000
PREFIX = "tensor("
UNNAMED_DTYPES = ("ctensor.bool", "ctensor.int64", "ctensor.float32")
INT16 = ALL[3]


def _as_array(tensor: Tensor) -> NDArray[Any]:
    """Shared, since the tensor may be huge; bfloat16 as its bits."""
    return (tensor.view(INT16) if str(tensor.dtype) == "ctensor.bfloat16" else tensor).numpy()


def _edges(array: NDArray[Any]) -> NDArray[Any]:
    """The elements that a summary shows, and one between them that NumPy then leaves out."""
    ends = [range(size) if size <= 2 * EDGE else [*range(EDGE), 0, *range(-EDGE, 0)] for size in array.shape]
    # NumPy 1 takes at most 31 index arrays.
    return array.squeeze()[np.ix_(*(end for end in ends if len(end) > 1))].reshape(list(map(len, ends)))


def _float_format(shown: NDArray[Any]) -> Callable[[Any], str]:
    sizes = np.abs(shown[np.isfinite(shown) & (shown != 0)]).astype(np.float64)
    whole = bool(np.all(sizes == np.ceil(sizes)))
    if sizes.size and (sizes.max() / 1000 > sizes.min() or sizes.max() > 1e8 or sizes.min() < 1e-4):
        return "{:.4e}".format
    return "{:#.0f}".format if whole else "{:.4f}".format


def _elements_text(tensor: Tensor) -> str:
    summarised = tensor.numel() > MOST_SHOWN_WHOLE
    if summarised and math.prod(min(size, 2 * EDGE) for size in tensor.shape) > MOST_SHOWN:
        return f"..., size={tuple(tensor.shape)}"
    shown = _edges(_as_array(tensor)) if summarised else _as_array(tensor)
    if tensor.is_floating_point() and shown.dtype.kind != "f":
        shown = np.asarray(shown.astype(np.int32) << 16, np.int32).view(np.float32)
    spell = _float_format(shown) if tensor.is_floating_point() else str
    width = max(len(spell(number)) for number in shown.reshape(-1).tolist())
    formatter: Any = {"all": lambda number: spell(number.item()).rjust(width)}
    return np.array2string(
        shown,
        max_line_width=80,
        separator=", ",
        prefix=PREFIX,
        formatter=formatter,
        threshold=0 if summarised else MOST_SHOWN_WHOLE,
        edgeitems=EDGE,
    )


def tensor_text(tensor: Tensor) -> str:
    if tensor.numel():
        parts, unnamed = [_elements_text(tensor)], str(tensor.dtype) in UNNAMED_DTYPES
    else:
        parts = ["[]"] if tensor.ndim == 1 else ["[]", f"size={tuple(tensor.shape)}"]
        unnamed = str(tensor.dtype) == UNNAMED_DTYPES[-1]
    if not unnamed:
        parts.append(f"dtype={tensor.dtype}")
    if tensor.requires_grad:
        parts.append("requires_grad=True")
    return f"{PREFIX}{', '.join(parts)})"
