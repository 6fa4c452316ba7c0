from typing import Any

from ctensor._rows.ragged import Ragged
from ctensor._typing import Dims, DTypeLike, Number, TensorOrRagged

def sum(
    input: Ragged,
    dim: Dims | None = 1,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
    default: Number | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> TensorOrRagged: ...
def mean(
    input: Ragged,
    dim: Dims | None = 1,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
    default: Number | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> TensorOrRagged: ...
def prod(
    input: Ragged,
    dim: Dims | None = 1,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
    default: Number | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> TensorOrRagged: ...
def var(
    input: Ragged,
    dim: Dims | None = 1,
    unbiased: bool = True,
    keepdim: bool = False,
    *,
    correction: float | None = None,
    default: Number | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> TensorOrRagged: ...
def std(
    input: Ragged,
    dim: Dims | None = 1,
    unbiased: bool = True,
    keepdim: bool = False,
    *,
    correction: float | None = None,
    default: Number | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> TensorOrRagged: ...
def logsumexp(
    input: Ragged,
    dim: Dims | None = 1,
    keepdim: bool = False,
    *,
    default: Number | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> TensorOrRagged: ...
def any(
    input: Ragged,
    dim: Dims | None = 1,
    keepdim: bool = False,
    *,
    default: Number | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> TensorOrRagged: ...
def all(
    input: Ragged,
    dim: Dims | None = 1,
    keepdim: bool = False,
    *,
    default: Number | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> TensorOrRagged: ...
def amax(
    input: Ragged,
    dim: Dims | None = 1,
    keepdim: bool = False,
    *,
    default: Number | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> TensorOrRagged: ...
def amin(
    input: Ragged,
    dim: Dims | None = 1,
    keepdim: bool = False,
    *,
    default: Number | None = None,
    axis: Dims | None = None,
    keepdims: bool = False,
) -> TensorOrRagged: ...
def argmax(
    input: Ragged,
    dim: int | None = 1,
    keepdim: bool = False,
    *,
    default: Number | None = None,
    axis: int | None = None,
    keepdims: bool = False,
) -> TensorOrRagged: ...
def argmin(
    input: Ragged,
    dim: int | None = 1,
    keepdim: bool = False,
    *,
    default: Number | None = None,
    axis: int | None = None,
    keepdims: bool = False,
) -> TensorOrRagged: ...
def last(input: Ragged, keepdim: bool = False, *, default: Number | None = None) -> TensorOrRagged: ...
def highest(input: Ragged, dim: int = 1, keepdim: bool = False, *, default: Number | None = None) -> Any: ...
def lowest(input: Ragged, dim: int = 1, keepdim: bool = False, *, default: Number | None = None) -> Any: ...
