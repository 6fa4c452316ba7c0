from typing import overload

from ctensor._typing import DTypeLike, Tensor

@overload
def cumsum(
    input: Tensor, dim: int, *, dtype: DTypeLike | None = None, out: Tensor | None = None
) -> Tensor: ...
@overload
def cumsum(
    input: Tensor, *, dtype: DTypeLike | None = None, out: Tensor | None = None, axis: int
) -> Tensor: ...
def cumsum_(input: Tensor, dim: int, *, dtype: DTypeLike | None = None) -> Tensor: ...
@overload
def cumprod(
    input: Tensor, dim: int, *, dtype: DTypeLike | None = None, out: Tensor | None = None
) -> Tensor: ...
@overload
def cumprod(
    input: Tensor, *, dtype: DTypeLike | None = None, out: Tensor | None = None, axis: int
) -> Tensor: ...
def cumprod_(input: Tensor, dim: int, *, dtype: DTypeLike | None = None) -> Tensor: ...
@overload
def softmax(
    input: Tensor, dim: int, dtype: DTypeLike | None = None, *, out: Tensor | None = None
) -> Tensor: ...
@overload
def softmax(
    input: Tensor, *, dtype: DTypeLike | None = None, out: Tensor | None = None, axis: int
) -> Tensor: ...
@overload
def log_softmax(
    input: Tensor, dim: int, dtype: DTypeLike | None = None, *, out: Tensor | None = None
) -> Tensor: ...
@overload
def log_softmax(
    input: Tensor, *, dtype: DTypeLike | None = None, out: Tensor | None = None, axis: int
) -> Tensor: ...
