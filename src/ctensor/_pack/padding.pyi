from collections.abc import Sequence
from typing import Self, final

from ctensor._pack.batch import Batch
from ctensor._typing import Operand, Tensor, dtype

@final
class Padding:
    def __new__(
        cls,
        pad_value: Operand = 0,
        length: int | None = None,
        multiple_of: int = 1,
        side: str = "right",
        truncate: str | None = None,
        out: Tensor | None = None,
    ) -> Self: ...
    @property
    def pads_left(self) -> bool: ...
    @property
    def cuts_left(self) -> bool: ...
    @property
    def truncates(self) -> bool: ...
    @property
    def out(self) -> Tensor | None: ...

@final
class Frame:
    def __new__(
        cls,
        padding: Padding,
        extents: Sequence[int],
        uneven_axes: int,
        dtype: dtype | None,
        longest_row: int,
        rows_lie_in_out: bool = False,
    ) -> Self: ...
    def parts(self) -> tuple[Tensor, ...]: ...
    def pad_bits(self) -> int: ...
    def finish(self, filled: bool = False) -> Batch: ...
