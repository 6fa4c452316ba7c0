from collections.abc import Sequence
from typing import overload

from ctensor._args.values_indices import ValuesIndices
from ctensor._typing import Tensor

def topk(
    input: Tensor,
    k: int,
    dim: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    out: Sequence[Tensor] | None = None,
    axis: int | None = None,
) -> ValuesIndices: ...
def sort(
    input: Tensor,
    dim: int = -1,
    descending: bool = False,
    *,
    stable: bool = False,
    out: Sequence[Tensor] | None = None,
    axis: int | None = None,
) -> ValuesIndices: ...
def argsort(
    input: Tensor,
    dim: int = -1,
    descending: bool = False,
    *,
    stable: bool = False,
    out: Tensor | None = None,
    axis: int | None = None,
) -> Tensor: ...
@overload
def median(input: Tensor) -> Tensor: ...
@overload
def median(
    input: Tensor,
    dim: int,
    keepdim: bool = False,
    *,
    out: Sequence[Tensor] | None = None,
    keepdims: bool = False,
) -> ValuesIndices: ...
@overload
def median(
    input: Tensor,
    *,
    keepdim: bool = False,
    out: Sequence[Tensor] | None = None,
    axis: int,
    keepdims: bool = False,
) -> ValuesIndices: ...
