"""`ctensor.Dataset`: columns as a data set for PyTorch's DataLoader, which it does not import."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from operator import index

from ctensor._ops.creation.create import arange
from ctensor._pack.sources import NO_OPTION, as_tensor, ragged_rows, tensor
from ctensor._rows.batch import Batch
from ctensor._rows.fields import Fields, column_names
from ctensor._rows.joining import ERRORS_TO_PLACE, placed
from ctensor._rows.pack import Pack
from ctensor._rows.ragged import Ragged
from ctensor._rows.texts import Texts
from ctensor._runtime.dtypes import BY_NAME
from ctensor._runtime.errors import RaggedError, ShapeError
from ctensor._runtime.tensor import TensorBase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, KeysView
    from typing import Any, SupportsIndex

    from ctensor._typing import Tensor


def _as_column(name: object, data: Any) -> Any:
    """Numbers and even arrays become a tensor, other rows a Ragged, and all else a list."""
    if not isinstance(name, str):
        raise TypeError(f"the names of columns must be strings, but one is {name!r}")
    if isinstance(data, Pack):
        raise TypeError(
            f"columns[{name!r}] is a Pack; pass its values, positions or segments, or unpack() it"
        )
    if isinstance(data, (str, bytes)) or getattr(data, "ndim", 1) == 0 or not hasattr(data, "__len__"):
        raise TypeError(
            f"columns[{name!r}] must have one item for each row, but is a single {type(data).__name__}"
        )
    if isinstance(data, (TensorBase, Ragged, Batch, Texts)):
        return data
    if len(data) == 0:
        return []
    fields = Fields({name: data}).leaves
    if len(fields) != 1 or len(fields[0].path) > 1:  # records, which `collate` takes apart
        return data.to_pylist() if hasattr(data, "to_pylist") else list(data)
    (field,) = fields
    try:
        if field.kind == "arrays" and getattr(data, "ndim", 1) == 1:
            return ragged_rows(field.column)
        return field.column if field.kind == "list" else as_tensor(field.column, null_value=NO_OPTION)
    except ERRORS_TO_PLACE as error:
        raise placed(error, field) from error


def _stack_for_torch(tensors: list[Tensor], *, collate_fn_map: object = None) -> Any:
    try:
        return tensor(tensors).to_torch()
    except RaggedError:
        raise RaggedError(
            "the samples differ in length; give the DataLoader collate_fn=ctensor.collate"
        ) from None


def _serve_default_collate() -> None:
    """PyTorch's own collator looks a sample's types up in a table, which it means to be extended."""
    if collating := sys.modules.get("torch.utils.data._utils.collate"):
        collating.default_collate_fn_map.setdefault(TensorBase, _stack_for_torch)


class Dataset:
    """Columns of equally many rows, as a data set for a DataLoader.

    A name gives a column, a number a sample, and many numbers a dict of columns.

    >>> data = ct.Dataset({"input_ids": [[5], [6, 7]], "label": [0, 1]})
    >>> data[1]["input_ids"].tolist(), data[[1, 0]]["label"].tolist()
    ([6, 7], [1, 0])
    """

    __module__ = "ctensor"

    def __init__(self, columns: Any) -> None:
        names = column_names(columns)
        if names is None:
            raise TypeError(
                f"a Dataset takes a dict of columns or a table, not a {type(columns).__name__}; name a "
                "single column, as in Dataset({'input_ids': rows})"
            )
        self._columns = {str(name): _as_column(name, columns[name]) for name in names}
        if not self._columns:
            raise ValueError("a Dataset needs at least one column")
        first, self._rows = next((name, len(column)) for name, column in self._columns.items())
        for name, column in self._columns.items():
            if len(column) != self._rows:
                raise ShapeError(
                    f"columns[{name!r}] has {len(column)} rows, but columns[{first!r}] has {self._rows}"
                )

    @property
    def column_names(self) -> list[str]:
        """The names, in their order."""
        return list(self._columns)

    def keys(self) -> KeysView[str]:
        """The names, so that `{**data, "labels": ...}` gives the columns and one more."""
        return self._columns.keys()

    def __len__(self) -> int:
        return self._rows

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, str):
            if rows not in self._columns:
                raise KeyError(f"there is no column {rows!r}, only {self.column_names}")
            return self._columns[rows]
        if isinstance(rows, slice):
            return {name: column[rows] for name, column in self._columns.items()}
        if isinstance(rows, Sequence) or getattr(rows, "ndim", 0) > 0:
            return self._choose(self._numbers_of(rows))
        if not -self._rows <= (row := index(rows)) < self._rows:
            raise IndexError(f"row {row} is out of range for {self._rows} rows")
        _serve_default_collate()
        return {name: column[row] for name, column in self._columns.items()}

    def __getitems__(self, rows: Sequence[int]) -> Dataset | list[Any]:
        """A DataLoader's batch. `collate` reads its columns whole, and any other collator its samples."""
        if type(self).__getitem__ is not Dataset.__getitem__:  # a subclass may transform each sample
            return [self[row] for row in rows]
        chosen = object.__new__(Dataset)
        numbers = self._numbers_of(rows)
        chosen._columns, chosen._rows = self._choose(numbers), len(numbers)
        return chosen

    def _numbers_of(self, rows: Any) -> Tensor:
        numbers = as_tensor(rows, null_value=NO_OPTION)
        if numbers.ndim != 1 or (numbers.is_floating_point() and len(numbers)):
            raise TypeError("rows are chosen by one integer, a slice, a list of integers or a mask")
        return arange(self._rows)[numbers] if numbers.dtype is BY_NAME["bool"] else numbers.long()

    def _choose(self, numbers: Tensor) -> dict[str, Any]:
        return {
            name: [column[row] for row in numbers.tolist()] if type(column) is list else column[numbers]
            for name, column in self._columns.items()
        }

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(self._rows))

    def __repr__(self) -> str:
        return f"Dataset(rows={self._rows}, columns={self.column_names})"

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A stored pickle names no private attribute. A subclass is pickled as any object is."""
        return (Dataset, (self._columns,)) if type(self) is Dataset else super().__reduce_ex__(protocol)
