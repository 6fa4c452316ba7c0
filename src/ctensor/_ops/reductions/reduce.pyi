from collections.abc import Sequence
from typing import overload

from ctensor._args.values_indices import ValuesIndices
from ctensor._typing import Dims, DTypeLike, Number, Tensor

def sum(
    input: Tensor,
    dim: Dims | None = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor: ...
def nansum(
    input: Tensor,
    dim: Dims | None = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor: ...
def reduce_magnitudes(input: Tensor, p: float, dim: Dims | None, keepdim: bool = True) -> Tensor: ...
def mean(
    input: Tensor,
    dim: Dims | None = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor: ...
def prod(
    input: Tensor,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
    out: Tensor | None = None,
    axis: int | None = None,
    keepdims: bool = False,
) -> Tensor: ...
@overload
def var(
    input: Tensor,
    dim: Dims | None = None,
    *,
    correction: Number | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor: ...
@overload
def var(
    input: Tensor,
    dim: Dims | None,
    unbiased: bool,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor: ...
@overload
def std(
    input: Tensor,
    dim: Dims | None = None,
    *,
    correction: Number | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor: ...
@overload
def std(
    input: Tensor,
    dim: Dims | None,
    unbiased: bool,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor: ...
@overload
def logsumexp(
    input: Tensor, dim: Dims, keepdim: bool = False, *, out: Tensor | None = None, keepdims: bool = False
) -> Tensor: ...
@overload
def logsumexp(
    input: Tensor, *, keepdim: bool = False, out: Tensor | None = None, axis: Dims, keepdims: bool = False
) -> Tensor: ...
def count_nonzero(input: Tensor, dim: Dims | None = None, *, axis: Dims | None = None) -> Tensor: ...
def any(
    input: Tensor,
    dim: Dims | None = None,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor: ...
def all(
    input: Tensor,
    dim: Dims | None = None,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor: ...
def amax(
    input: Tensor,
    dim: Dims | None = None,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor: ...
def amin(
    input: Tensor,
    dim: Dims | None = None,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> Tensor: ...
def argmax(
    input: Tensor,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
    axis: int | None = None,
    keepdims: bool = False,
) -> Tensor: ...
def argmin(
    input: Tensor,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
    axis: int | None = None,
    keepdims: bool = False,
) -> Tensor: ...
@overload
def max(input: Tensor, *, out: Tensor | None = None) -> Tensor: ...
@overload
def max(
    input: Tensor,
    dim: int,
    keepdim: bool = False,
    *,
    out: Sequence[Tensor] | None = None,
    keepdims: bool = False,
) -> ValuesIndices: ...
@overload
def max(
    input: Tensor,
    *,
    keepdim: bool = False,
    out: Sequence[Tensor] | None = None,
    axis: int,
    keepdims: bool = False,
) -> ValuesIndices: ...
@overload
def max(input: Tensor, other: Tensor, /, *, out: Tensor | None = None) -> Tensor: ...
@overload
def min(input: Tensor, *, out: Tensor | None = None) -> Tensor: ...
@overload
def min(
    input: Tensor,
    dim: int,
    keepdim: bool = False,
    *,
    out: Sequence[Tensor] | None = None,
    keepdims: bool = False,
) -> ValuesIndices: ...
@overload
def min(
    input: Tensor,
    *,
    keepdim: bool = False,
    out: Sequence[Tensor] | None = None,
    axis: int,
    keepdims: bool = False,
) -> ValuesIndices: ...
@overload
def min(input: Tensor, other: Tensor, /, *, out: Tensor | None = None) -> Tensor: ...
