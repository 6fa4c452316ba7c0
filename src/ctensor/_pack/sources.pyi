from collections.abc import Sequence

from ctensor._typing import Data, DeviceLike, DTypeLike, Operand, Tensor

def tensor(
    data: Data,
    dtype: DTypeLike | None = None,
    *,
    null_value: Operand | None = None,
    device: DeviceLike | None = None,
    requires_grad: bool = False,
) -> Tensor: ...
def as_tensor(
    data: Data,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
    *,
    null_value: Operand | None = None,
) -> Tensor: ...
def values_and_offsets(
    rows: Data, dtype: DTypeLike | None, null_value: Operand | None = None
) -> tuple[Tensor, Tensor]: ...
def from_blob(buffer: Data, shape: Sequence[int], dtype: DTypeLike | None = None) -> Tensor: ...
def frombuffer(
    buffer: Data, *, dtype: DTypeLike, count: int = -1, offset: int = 0, requires_grad: bool = False
) -> Tensor: ...
