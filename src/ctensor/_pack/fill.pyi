from collections.abc import Sequence

from ctensor._typing import Tensor

def real_positions(shape: Sequence[int], lengths: tuple[Tensor | int, ...], pads_left: bool) -> Tensor: ...
