"""The elementwise part of `nn.functional`."""

from __future__ import annotations

from ctensor._ops.elementwise import pointwise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctensor._typing import Tensor


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Replaces negative elements with zero, in `input` itself if `inplace` is set."""
    return pointwise.relu_(input) if inplace else pointwise.relu(input)
