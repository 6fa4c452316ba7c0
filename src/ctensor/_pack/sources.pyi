from collections.abc import Sequence

from ctensor._typing import Data, DeviceLike, Operand, Tensor, dtype

def tensor(
    data: Data,
    dtype: dtype | None = None,
    *,
    null_value: Operand | None = None,
    device: DeviceLike | None = None,
    requires_grad: bool = False,
) -> Tensor: ...
def as_tensor(
    data: Data,
    dtype: dtype | None = None,
    device: DeviceLike | None = None,
    *,
    null_value: Operand | None = None,
) -> Tensor: ...
def values_and_offsets(
    rows: Data, dtype: dtype | None, null_value: Operand | None = None
) -> tuple[Tensor, Tensor]: ...
def from_blob(buffer: Data, shape: Sequence[int], dtype: dtype | None = None) -> Tensor: ...
def frombuffer(
    buffer: Data, *, dtype: dtype, count: int = -1, offset: int = 0, requires_grad: bool = False
) -> Tensor: ...
