from typing import Literal, overload

from ctensor._rows.ragged import Ragged
from ctensor._typing import Tensor

@overload
def embedding(input: Ragged, weight: Tensor, padding_idx: int | None = None) -> Ragged: ...
@overload
def embedding(input: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor: ...
@overload
def embedding_bag(
    input: Ragged,
    weight: Tensor,
    *,
    mode: Literal["sum", "mean", "max"] = "mean",
    per_sample_weights: Ragged | None = None,
    padding_idx: int | None = None,
) -> Tensor: ...
@overload
def embedding_bag(
    input: Tensor,
    weight: Tensor,
    offsets: Tensor | None = None,
    *,
    mode: Literal["sum", "mean", "max"] = "mean",
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int | None = None,
) -> Tensor: ...
