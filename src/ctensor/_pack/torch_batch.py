"""The result of `Batch.to_torch`, apart so that `import ctensor` need not import `typing`."""

from typing import Any, NamedTuple


class TorchBatch(NamedTuple):
    """The parts of a Batch as PyTorch tensors."""

    values: Any
    lengths: Any
    mask: Any
