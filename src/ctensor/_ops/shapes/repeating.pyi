from collections.abc import Sequence
from typing import overload

from ctensor._typing import Tensor

@overload
def repeat(input: Tensor, repeats: Sequence[int]) -> Tensor: ...
@overload
def repeat(input: Tensor, *counts: int) -> Tensor: ...
@overload
def tile(input: Tensor, dims: Sequence[int]) -> Tensor: ...
@overload
def tile(input: Tensor, *counts: int) -> Tensor: ...
def repeat_interleave(
    input: Tensor,
    repeats: int | Tensor | None = None,
    dim: int | None = None,
    *,
    output_size: int | None = None,
) -> Tensor: ...
