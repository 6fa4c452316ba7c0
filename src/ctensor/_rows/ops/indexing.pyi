from collections.abc import Sequence
from typing import Literal, overload

from ctensor._rows.ragged import Ragged
from ctensor._typing import Data, Index, Number, Tensor

def index_put_(input: Ragged, indices: Index, values: Data, accumulate: bool = False) -> Ragged: ...
def index_put(input: Ragged, indices: Index, values: Data, accumulate: bool = False) -> Ragged: ...
@overload
def flip(input: Ragged, dims: Sequence[int]) -> Ragged: ...
@overload
def flip(input: Ragged, *dimensions: int) -> Ragged: ...
def unsqueeze(input: Ragged, dim: int) -> Ragged: ...
def squeeze(input: Ragged, dim: int) -> Ragged: ...
@overload
def gather(input: Ragged, dim: int, index: Ragged) -> Ragged: ...
@overload
def gather(input: Ragged, dim: int, index: Tensor) -> Tensor: ...
@overload
def scatter_(
    input: Ragged,
    dim: int,
    index: Ragged,
    src: Ragged | Tensor | Number,
    *,
    reduce: Literal["add", "multiply"] | None = None,
) -> Ragged: ...
@overload
def scatter_(
    input: Ragged,
    dim: int,
    index: Tensor,
    src: Tensor | Number,
    *,
    reduce: Literal["add", "multiply"] | None = None,
) -> Ragged: ...
@overload
def scatter(
    input: Ragged,
    dim: int,
    index: Ragged,
    src: Ragged | Tensor | Number,
    *,
    reduce: Literal["add", "multiply"] | None = None,
) -> Ragged: ...
@overload
def scatter(
    input: Ragged,
    dim: int,
    index: Tensor,
    src: Tensor | Number,
    *,
    reduce: Literal["add", "multiply"] | None = None,
) -> Ragged: ...
def look_up(table: Tensor, ids: Ragged) -> Ragged: ...
def store(table: Tensor, ids: Ragged, value: Data) -> None: ...
def require_ids(ids: Ragged, lowest: int, count: int) -> None: ...
