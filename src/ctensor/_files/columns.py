"""Rows and text as plain named arrays, and the metadata that says which of them belong together.

The metadata's key "ctensor.columns" holds JSON: {"version": 1, "columns": [...]}. A column has a "name"
(null in a file of one unnamed thing), a "kind", and the names of its arrays:

    tensor         values
    ragged, text   values, and offsets: one array for each uneven axis, the outermost first. Text is UTF-8
    batch          values, side and dim; and lengths: for each axis from 1 on, an array or one number for all
    pack           values, begins and ends; and numbers, or null
"""

from __future__ import annotations

import json

from ctensor._files.elements import UINT8, Unsupported, require
from ctensor._rows.batch import Batch
from ctensor._rows.pack import Pack
from ctensor._rows.ragged import Ragged
from ctensor._rows.texts import Texts
from ctensor._runtime.dtypes import BY_NAME
from ctensor._runtime.tensor import TensorBase
from ctensor._runtime.wording import function, literal, type_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping
    from typing import Any, TypeAlias

    from ctensor._typing import Tensor

    Column: TypeAlias = Tensor | Ragged | Batch | Pack | Texts
    Columns: TypeAlias = dict[str | None, Column]  # None names the only one

KEY, VERSION = "ctensor.columns", 1
KINDS: dict[type, str] = {TensorBase: "tensor", Ragged: "ragged", Batch: "batch", Pack: "pack", Texts: "text"}


def kind_of(column: object) -> str | None:
    return next((kind for holder, kind in KINDS.items() if isinstance(column, holder)), None)


def label_of(name: str | None, whole: str = "data") -> str:
    return whole if name is None else whole + "[" + literal(name) + "]"


def as_columns(data: Any, whole: str = "data") -> Columns:
    """Of one thing that can be saved, or of a dict or Dataset of them. `whole` is what errors call it."""
    if kind_of(data):
        return {None: data}
    if not hasattr(data, "keys"):
        raise TypeError(f"{whole} is a " + type_of(data) + ", not a tensor, rows or named columns")
    columns: Columns = {}
    for name in data.keys():  # noqa: SIM118
        if not isinstance(name, str):
            raise TypeError("the names of tensors must be strings, but one is " + literal(name))
        column = data[name]
        if isinstance(column, (list, tuple)) and all(isinstance(item, str) for item in column):
            column = Texts.of(column)
        if not kind_of(column):
            raise TypeError(
                label_of(name, whole)
                + " is a "
                + type_of(column)
                + ", not a Tensor, rows or a list of strings; numbers go through "
                + function("tensor")
                + " or "
                + function("ragged")
            )
        columns[name] = column
    return columns


def levels_of(column: Tensor | Ragged | Texts) -> tuple[Tensor, list[Tensor]]:
    """The innermost values, and the offsets of each uneven axis."""
    values, offsets = column.encoded if isinstance(column, Texts) else column, []
    while isinstance(values, Ragged):
        offsets.append(values.offsets)
        values = values.values
    return values, offsets


class Layout:
    """Gives the parts of columns their names in the file. A plain tensor keeps its own."""

    def __init__(self, names: Collection[str | None]) -> None:
        self.arrays: dict[str, Any] = {}
        self._columns: list[dict[str, Any]] = []
        self._taken = set(names)

    def _store(self, column: str | None, part: str, array: Any) -> Any:
        if isinstance(array, (list, tuple)):
            return [self._store(column, f"{part}.{n}" if n else part, each) for n, each in enumerate(array)]
        if array is None or isinstance(array, int):
            return array
        name = part if column is None else f"{column}.{part}"
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        self.arrays[name] = array
        return name

    def add(self, name: str | None, kind: str, parts: dict[str, Any], **facts: Any) -> None:
        if kind == "tensor" and name is not None:
            self.arrays[name], stored = parts["values"], {"values": name}
        else:
            stored = {part: self._store(name, part, array) for part, array in parts.items()}
        self._columns.append({"name": name, "kind": kind} | stored | facts)

    def add_column(self, name: str | None, column: Column) -> None:
        if isinstance(column, Batch):
            values, lengths, side, dim = column._parts()
            self.add(name, "batch", {"values": values, "lengths": lengths}, side=side, dim=dim)
        elif isinstance(column, Pack):
            self.add(
                name, "pack", dict(zip(("values", "begins", "ends", "numbers"), column._parts(), strict=True))
            )
        else:
            values, offsets = levels_of(column)
            self.add(
                name, str(kind_of(column)), {"values": values} | ({"offsets": offsets} if offsets else {})
            )

    def metadata(self, always: bool = False) -> dict[str, str]:
        """Named tensors alone need none."""
        if not always and all(
            each["kind"] == "tensor" and each["name"] is not None for each in self._columns
        ):
            return {}
        return {KEY: json.dumps({"version": VERSION, "columns": self._columns}, separators=(",", ":"))}


def _batch_from(entry: dict[str, Any], values: Tensor, take: Callable[[str], Tensor]) -> Batch:
    lengths = tuple(each if type(each) is int else take(each) for each in entry["lengths"])
    require(len(lengths) == values.ndim - 1 and entry["side"] in ("left", "right"), "it is no batch")
    for of_axis, size in zip(lengths, values.shape[1:], strict=True):
        if isinstance(of_axis, int):
            fits = 0 <= of_axis <= size
        else:
            fits = of_axis.dtype is BY_NAME["int64"] and bool(((of_axis >= 0) & (of_axis <= size)).all())
        require(fits, "its lengths do not fit its shape")
    dim = entry["dim"]
    return Batch._of(values, lengths, entry["side"], tuple(dim) if isinstance(dim, list) else dim)


def _column_from(
    entry: dict[str, Any], take: Callable[[str], Tensor], settle: Callable[[Tensor], Tensor]
) -> Column:
    kind, values = entry["kind"], take(entry["values"])
    if kind == "tensor":
        return values
    if kind == "batch":
        return _batch_from(entry, values, take)
    if kind == "pack":
        numbers = None if entry["numbers"] is None else take(entry["numbers"])
        return Pack._of(values, take(entry["begins"]), take(entry["ends"]), numbers)
    require(kind in ("ragged", "text") and entry["offsets"], f"its kind is {kind!r}")
    rows: Any = values
    for name in reversed(entry["offsets"]):
        rows = Ragged._sharing(rows, settle(take(name)))
    if kind == "text":
        require(values.dtype is UINT8 and values.ndim == len(entry["offsets"]) == 1, "it is no text")
    return Texts(rows) if kind == "text" else rows


def assemble(
    arrays: dict[str, Tensor], metadata: Mapping[str, str], settle: Callable[[Tensor], Tensor]
) -> Columns:
    """The columns, and then any arrays that belong to none. `settle` makes offsets that no one can change."""
    columns: Columns = {}
    if KEY in metadata:
        described = json.loads(metadata[KEY])
        if described["version"] != VERSION:
            raise Unsupported(
                f"its columns have the version {described['version']}, and need a newer ctensor"
            )
        for entry in described["columns"]:
            name = entry["name"]
            require(
                (name is None or isinstance(name, str)) and name not in columns, f"it has the column {name!r}"
            )
            try:
                columns[name] = _column_from(entry, arrays.pop, settle)
            except KeyError as error:
                raise ValueError(f"{label_of(name, 'columns')} lacks {error}") from None
            except (ValueError, TypeError) as error:
                raise ValueError(f"{label_of(name, 'columns')} is damaged: {error}") from None
    require(columns.keys().isdisjoint(arrays), "a column has the name of another array")
    columns.update(arrays.items())
    require(None not in columns or len(columns) == 1, "one of its columns has no name")
    return columns
