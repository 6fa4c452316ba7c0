"""PyTorch's `pad_sequence`."""

from __future__ import annotations

from ctensor._pack.sources import NO_OPTION, values_and_offsets
from ctensor._rows.batching import batch
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import parameter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctensor._typing import Data, Operand, Side, Tensor


def pad_sequence(
    sequences: Data, batch_first: bool = False, padding_value: Operand = 0.0, padding_side: Side = "right"
) -> Tensor:
    """Pad sequences that differ only in length. The result has time first, unless `batch_first`.

    >>> ct.pad_sequence([ct.tensor([1, 2]), ct.tensor([3])], batch_first=True).tolist()
    [[1, 2], [3, 0]]
    """
    if padding_side not in ("right", "left"):
        raise ValueError(parameter("padding_side") + f" must be 'right' or 'left', not {padding_side!r}")
    padded = batch(sequences, pad_value=padding_value, side=padding_side, null_value=NO_OPTION)
    if len(padded) == 0:
        raise ShapeError("there must be at least one sequence")
    if padded._pads_later_axes():
        values_and_offsets(sequences, None)  # refuses them, and names the place
    return padded.values if batch_first else padded.values.transpose(0, 1).contiguous()
