from typing import Any

import torch

from ctensor._typing import DeviceLike, Tensor

def from_dlpack(ext_tensor: Any, *, device: DeviceLike | None = None, copy: bool | None = None) -> Tensor: ...
def to_dlpack(
    input: Tensor,
    *,
    stream: int | None = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> Any: ...
def dlpack_device(input: Tensor) -> tuple[int, int]: ...
def to_torch(input: Tensor, device: DeviceLike | torch.device | int | None = None) -> torch.Tensor: ...
