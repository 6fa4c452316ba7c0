from ctensor._pack.padding import Padding
from ctensor._rows.batch import Batch
from ctensor._rows.ragged import Ragged
from ctensor._typing import Data, Dims, DTypeLike, Lengths, Operand, Side, Tensor

def batch(
    rows: Data,
    dtype: DTypeLike | None = None,
    *,
    pad_value: Operand = 0,
    length: Lengths | None = None,
    max_length: Lengths | None = None,
    multiple_of: Lengths = 1,
    side: Side = "right",
    truncate: Side | None = None,
    dim: Dims | None = None,
    null_value: Operand | None = None,
    item_shape: Dims | None = None,
    out: Tensor | None = None,
) -> Batch: ...
def batch_by(
    rows: Data, padding: Padding, dtype: DTypeLike | None = None, null_value: Operand | None = None
) -> Batch: ...
def ragged(
    rows: Data,
    dtype: DTypeLike | None = None,
    *,
    null_value: Operand | None = None,
    item_shape: Dims | None = None,
) -> Ragged: ...
