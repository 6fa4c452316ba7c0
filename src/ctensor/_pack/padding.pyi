from collections.abc import Callable
from typing import final

from ctensor._typing import Dims, Lengths, Operand, Side, Tensor, dtype

@final
class Padding:
    def __init__(
        self,
        pad_value: Operand = 0,
        length: Lengths | None = None,
        max_length: Lengths | None = None,
        multiple_of: Lengths = 1,
        side: Side = "right",
        truncate: Side | None = None,
        dim: Dims | None = None,
        out: Tensor | None = None,
        allocator: Callable[[tuple[int, ...], dtype], Tensor] | None = None,
        item_shape: Dims | None = None,
    ) -> None: ...
    @property
    def pads_left(self) -> bool: ...
    @property
    def cuts_left(self) -> bool: ...

@final
class Draft: ...
