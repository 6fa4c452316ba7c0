from collections.abc import Sequence
from typing import Literal, overload

from ctensor._typing import Number, Tensor

@overload
def flip(input: Tensor, dims: Sequence[int]) -> Tensor: ...
@overload
def flip(input: Tensor, *dimensions: int) -> Tensor: ...
@overload
def roll(input: Tensor, shifts: int, dims: int | None = None) -> Tensor: ...
@overload
def roll(input: Tensor, shifts: Sequence[int], dims: Sequence[int] | None = None) -> Tensor: ...
def pad(
    input: Tensor,
    pad: Sequence[int],
    mode: Literal["constant", "reflect", "replicate", "circular"] = "constant",
    value: Number | None = None,
) -> Tensor: ...
