"""The result of `Pack.to_torch`, apart so that other uses of a pack need not import `typing`."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from torch import Tensor as _TorchTensor


class TorchPack(NamedTuple):
    """The parts of a Pack as PyTorch tensors."""

    values: _TorchTensor
    positions: _TorchTensor
    segments: _TorchTensor
