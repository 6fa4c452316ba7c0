"""The result of `Batch.to_torch`, apart so that other uses of a batch need not import `typing`."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from torch import Tensor as _TorchTensor


class TorchBatch(NamedTuple):
    """The parts of a Batch as PyTorch tensors."""

    values: _TorchTensor
    lengths: _TorchTensor
    mask: _TorchTensor
