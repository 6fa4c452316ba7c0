"""Names for the annotations of the API. Only type checkers import this module."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias

from ctensor._api.tensor import Tensor as Tensor
from ctensor._rows.ragged import Ragged
from ctensor._runtime.device import device
from ctensor._runtime.dtypes import dtype as dtype


class ForeignDType(Protocol):
    """NumPy's or PyTorch's."""

    @property
    def itemsize(self) -> int: ...


class RaggedValuesIndices(tuple[Ragged, Ragged]):
    """A ValuesIndices of rows."""

    __slots__ = ()

    @property
    def values(self) -> Ragged:
        return self[0]

    @property
    def indices(self) -> Ragged:
        return self[1]


DTypeLike: TypeAlias = dtype | ForeignDType | type | str
Number: TypeAlias = bool | int | float
Operand: TypeAlias = Tensor | Number
Dims: TypeAlias = int | Sequence[int]
Lengths: TypeAlias = int | Sequence[int | None]  # one for all of `dim`, or one for each
Side: TypeAlias = Literal["right", "left"]
Rows: TypeAlias = slice | Sequence[int] | Tensor  # numbers of rows, or a mask over them
DeviceLike: TypeAlias = device | str
# What an operation gives, where that is no copy. The reference page is written from these.
View: TypeAlias = Tensor
ViewOrCopy: TypeAlias = Tensor
TensorOrRagged: TypeAlias = Any  # a Ragged if an uneven axis is left, which depends on `dim` and on the data
# Any source: Java and C# objects have no static type here.
Data: TypeAlias = Any
Index: TypeAlias = Any
