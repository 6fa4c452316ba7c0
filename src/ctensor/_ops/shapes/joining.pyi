from collections.abc import Sequence
from typing import overload

from ctensor._rows.ragged import Ragged
from ctensor._typing import Data, Tensor

@overload
def cat(tensors: Sequence[Ragged], dim: int = 0) -> Ragged: ...
@overload
def cat(
    tensors: Sequence[Data], dim: int = 0, *, out: Tensor | None = None, axis: int | None = None
) -> Tensor: ...
def stack(
    tensors: Sequence[Data], dim: int = 0, *, out: Tensor | None = None, axis: int | None = None
) -> Tensor: ...
def hstack(tensors: Sequence[Data], *, out: Tensor | None = None) -> Tensor: ...
def vstack(tensors: Sequence[Data], *, out: Tensor | None = None) -> Tensor: ...
