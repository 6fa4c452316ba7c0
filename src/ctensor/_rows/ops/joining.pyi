from collections.abc import Sequence

from ctensor._rows.ragged import Ragged

def cat(tensors: Sequence[Ragged], dim: int = 0, *, out: None = None, axis: int | None = None) -> Ragged: ...
