"""Takes samples, or a table of them, apart into one column for each field."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import partial
from itertools import filterfalse, repeat
from operator import attrgetter, itemgetter
from os import PathLike

from ctensor._exchange.foreign import is_missing
from ctensor._pack.sources import is_number, is_readable
from ctensor._rows.batch import Batch
from ctensor._rows.field_rules import Field, existing_field, unknown_field
from ctensor._rows.ragged import Ragged
from ctensor._runtime.tensor import TensorBase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from ctensor._rows.field_rules import Path

Assemble = Callable[[], object]

TEXT = (str, bytes, PathLike)
NO_NUMBERS = ("U", "S", "T", "M", "m")  # NumPy's kinds of text and of time
DEEPEST = 32  # a sample may contain itself
MOST_STEPS = 100_000  # in the search for a leaf, for the same reason


def _is_dataclass(item: object) -> bool:
    """One that a program has registered as a source is data, and no record."""
    return hasattr(type(item), "__dataclass_fields__") and not is_readable(item)


def _numpy_kind(item: object) -> str | None:
    return getattr(getattr(item, "dtype", None), "kind", None)


def _first_leaf(item: Any) -> Any:
    """The first thing in nested lists that is neither a list nor missing; None if there is none."""
    pending = [iter((item,))]
    for _ in range(MOST_STEPS):
        item = next(pending[-1], pending)
        if item is pending:
            pending.pop()
            if not pending:
                break
        elif isinstance(item, (list, tuple)) or (_numpy_kind(item) == "O" and item.ndim):
            pending.append(iter(item))
        elif not is_missing(item):
            return item
    return None


def stays_a_list(item: Any) -> bool:
    """Whether the item is no number and no array of them, or lists that lead to such a thing."""
    leaf = _first_leaf(item)
    if leaf is None or isinstance(leaf, (int, float, complex)):
        return False
    return isinstance(leaf, (*TEXT, Mapping)) or _numpy_kind(leaf) in NO_NUMBERS or not is_readable(leaf)


def as_list(column: Any) -> list[Any]:
    if _numpy_kind(column) in ("M", "m"):  # `tolist` makes integers of NumPy's nanoseconds
        return list(column)
    for name in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, name):
            return getattr(column, name)()  # type: ignore[no-any-return]
    return list(column)


def column_names(table: Any) -> Iterable[Hashable] | None:
    """Of a dict of columns, an Arrow table or a data frame; else None."""
    if isinstance(table, (list, tuple)):
        return None
    if isinstance(table, Mapping):
        return table
    for name in ("column_names", "columns"):
        if hasattr(type(table), name):
            return getattr(table, name)  # type: ignore[no-any-return]
    return None


def _describe(item: Any) -> str:
    if isinstance(item, tuple):
        return f"is a tuple of {len(item)} fields"
    return f"has the keys {list(item)}" if isinstance(item, Mapping) else f"is of type {type(item).__name__}"


def _require_alike(items: list[Any], label: str, leader: int, is_alike: Callable[[Any], bool]) -> None:
    for row, item in enumerate(items):
        if not is_alike(item):
            first = items[leader]
            hint = "; a row to be padded is a list or an array" if isinstance(first, tuple) else ""
            raise ValueError(
                f"samples[{row}]{label} {_describe(item)}, "
                f"but samples[{leader}]{label} {_describe(first)}{hint}"
            )


def _columns_by_key(items: list[Any], types: set[type], label: str, leader: int) -> dict[Hashable, list[Any]]:
    keys = items[leader].keys()
    # Plain dicts of one size that all have these keys have no others.
    if types == {dict} and len(set(map(len, items))) == 1:
        with suppress(KeyError):
            return {key: list(map(itemgetter(key), items)) for key in keys}
    _require_alike(items, label, leader, lambda item: isinstance(item, Mapping) and item.keys() == keys)
    return {key: list(map(itemgetter(key), items)) for key in keys}


class Fields:
    """The fields of some samples. `assemble()` puts their results into the form of one sample."""

    def __init__(self, samples: Any) -> None:
        self.leaves: list[Field] = []
        self._children: dict[tuple[Path, Hashable], Path] = {}
        self._dicts: dict[Path, dict[Hashable, Assemble]] = {}
        self._counted: tuple[str, int] | None = None  # the first column, and its length
        if column_names(samples) is None:
            samples = list(samples)
        self.assemble = self._from_column(samples, (), "")

    def find(self, key: Hashable, option: str) -> Path:
        """The path that a key of an option names."""
        path = self._children.get(((), key))
        if path is None and isinstance(key, tuple) and key:
            path = ()
            for step in key:
                path = None if path is None else self._children.get((path, step))
        if path is None:
            names = [
                field.path[0] if len(field.path) == 1 else field.path for field in self.leaves if field.path
            ]
            raise unknown_field(option, key, names)
        return path

    def add(self, key: Hashable, option: str, kind: str = "added") -> Field:
        """A new field in one of the samples' dicts."""
        parent: Path = ()
        if isinstance(key, tuple) and key:
            parent, key = self.find(key[:-1], option) if key[:-1] else (), key[-1]
        if parent not in self._dicts:
            raise TypeError(f"{option} adds {key!r} to a dict, but the samples have none in that place")
        if key in self._dicts[parent]:
            raise existing_field(option, key)
        field = Field(self._enter(parent, key), f"[{key!r}]", None, kind)
        self._dicts[parent][key] = partial(getattr, field, "result")
        return field

    def drop(self, field: Field) -> None:
        """Leave a field of a dict out of the result."""
        del self._dicts[field.path[:-1]][field.path[-1]]

    def _enter(self, parent: Path, key: Hashable) -> Path:
        if len(parent) == DEEPEST:
            raise ValueError(f"the samples are nested more than {DEEPEST} deep; does one contain itself?")
        path = self._children[parent, key] = (*parent, key)
        return path

    def _leaf(self, path: Path, label: str, column: Any, kind: str) -> Assemble:
        field = Field(path, label, column, kind)
        self.leaves.append(field)
        return partial(getattr, field, "result")

    def _dict(self, path: Path, parts: dict[Hashable, Assemble]) -> Assemble:
        self._dicts[path] = parts
        return lambda: {key: part() for key, part in parts.items()}

    def _count(self, column: Any, label: str) -> None:
        if isinstance(column, TEXT) or is_number(column) or not hasattr(column, "__len__"):
            raise TypeError(
                f"samples{label} is of type {type(column).__name__}, but a dict that is passed whole holds a "
                "column for each field; put a single sample in a list"
            )
        first, rows = self._counted = self._counted or (label, len(column))
        if len(column) != rows:
            raise ValueError(f"samples{label} has {len(column)} rows, but samples{first} has {rows}")
        if rows == 0:
            raise ValueError("collate() needs at least one sample")

    def _from_table(self, table: Any, names: list[Hashable], path: Path, label: str) -> Assemble:
        if not names and not path:
            raise ValueError("collate() needs at least one sample")
        if len(set(names)) < len(names):
            raise ValueError(f"the columns {names} of samples{label} repeat a name")
        parts = {
            name: self._from_column(table[name], self._enter(path, name), f"{label}[{name!r}]")
            for name in names
        }
        return self._dict(path, parts)

    def _from_column(self, column: Any, path: Path, label: str) -> Assemble:
        """A column of numbers or of arrays stays as it is, and its first value tells which it is."""
        if (names := column_names(column)) is not None:
            return self._from_table(column, list(names), path, label)
        self._count(column, label)
        if isinstance(column, (list, tuple, range)):
            return self._from_items(list(column), path, label)
        if _numpy_kind(column) in ("O", *NO_NUMBERS):
            return self._from_items(as_list(column), path, label)
        if isinstance(column, (Ragged, Batch)) or getattr(column, "ndim", 1) > 1:
            return self._leaf(path, label, column, "arrays")
        if isinstance(column, TensorBase):
            return self._leaf(path, label, column, "scalars")
        count = 1
        while _first_leaf(head := as_list(column[:count])) is None and count < len(column):
            count *= 16
        first = next(filterfalse(is_missing, head), None)
        if first is None or stays_a_list(head):
            return self._from_items(as_list(column), path, label)
        return self._leaf(path, label, column, "scalars" if is_number(first) else "arrays")

    def _from_items(self, items: list[Any], path: Path, label: str) -> Assemble:
        types = set(map(type, items))
        if types == {list}:  # the usual field, which is none of the kinds below
            return self._leaf(path, label, items, "list" if stays_a_list(items) else "arrays")
        leader = next((row for row, item in enumerate(items) if not is_missing(item)), 0)
        first = items[leader]
        if isinstance(first, Mapping):
            parts = {
                key: self._from_items(column, self._enter(path, key), f"{label}[{key!r}]")
                for key, column in _columns_by_key(items, types, label, leader).items()
            }
            return self._dict(path, parts)
        if isinstance(first, tuple):
            if len(types) > 1 or len(set(map(len, items))) > 1:
                _require_alike(
                    items, label, leader, lambda item: isinstance(item, tuple) and len(item) == len(first)
                )
            return self._from_tuples(items, path, label)
        if _is_dataclass(first):
            if len(types) > 1:
                _require_alike(items, label, leader, lambda item: type(item) is type(first))
            return self._from_dataclasses(items, path, label)
        if first is None or any(map(issubclass, types, repeat(TEXT))) or stays_a_list(items):
            kind = "list"
        else:
            kind = "scalars" if is_number(first) or is_missing(first) else "arrays"
        return self._leaf(path, label, items, kind)

    def _part(
        self, items: list[Any], pick: Callable[[Any], Any], path: Path, key: Hashable, label: str
    ) -> Assemble:
        return self._from_items(list(map(pick, items)), self._enter(path, key), label)

    def _from_tuples(self, items: list[Any], path: Path, label: str) -> Assemble:
        kind, names = type(items[0]), getattr(items[0], "_fields", ())
        parts = []
        for position in range(len(items[0])):
            key = names[position] if names else position
            parts.append(self._part(items, itemgetter(position), path, key, f"{label}[{position}]"))
            self._children[path, position] = (*path, key)
        make = kind._make if names else tuple
        return lambda: make(part() for part in parts)

    def _from_dataclasses(self, items: list[Any], path: Path, label: str) -> Assemble:
        from copy import copy
        from dataclasses import fields

        names = [field.name for field in fields(items[0])]
        parts = {name: self._part(items, attrgetter(name), path, name, f"{label}.{name}") for name in names}

        def assemble() -> Any:
            joined = copy(items[0])  # `__post_init__` is meant for one sample, and must not run again
            for name, part in parts.items():
                object.__setattr__(joined, name, part())
            return joined

        return assemble
