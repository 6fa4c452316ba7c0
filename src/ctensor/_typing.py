"""Names for the annotations of the API. Only type checkers import this module."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from ctensor._runtime.dtypes import dtype as dtype
from ctensor._runtime.device import device
from ctensor._api.tensor import Tensor as Tensor

Number: TypeAlias = bool | int | float
Operand: TypeAlias = Tensor | Number
Dims: TypeAlias = int | Sequence[int]
DeviceLike: TypeAlias = device | str
# Any source: Java and C# objects have no static type here.
Data: TypeAlias = Any
Index: TypeAlias = Any
