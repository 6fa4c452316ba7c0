from collections.abc import Sequence

from ctensor._rows.ragged import Ragged
from ctensor._typing import Data

def cat(tensors: Sequence[Data], dim: int = 0, *, out: None = None, axis: int | None = None) -> Ragged: ...
