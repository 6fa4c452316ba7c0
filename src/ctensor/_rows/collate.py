"""A `collate_fn` for data loaders."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from math import prod
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from ctensor._exchange.dlpack import from_dlpack
from ctensor._pack.padding import Padding
from ctensor._pack.sources import tensor
from ctensor._rows.batch import Batch
from ctensor._rows.batching import batch, batch_by
from ctensor._rows.fields import Field, Fields, as_list, stays_a_list
from ctensor._runtime.errors import RaggedError, ShapeError

if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TypeAlias, TypedDict, Unpack

    from ctensor._rows.fields import Path
    from ctensor._runtime.dtypes import dtype as DType
    from ctensor._typing import Data, Dims, Lengths, Operand, Side, Tensor

    _Key = TypeVar("_Key")
    _Value = TypeVar("_Value")
    _ByField: TypeAlias = _Value | Mapping[Any, _Value]

    class _Keywords(TypedDict, total=False):
        output: Literal["torch", "numpy"] | None
        dtype: _ByField[DType | None]
        pad_value: _ByField[Operand]
        length: _ByField[Lengths | None]
        max_length: _ByField[Lengths | None]
        multiple_of: _ByField[Lengths]
        side: _ByField[Side]
        truncate: _ByField[Side | None]
        dim: _ByField[Dims]
        null_value: _ByField[Operand | None]
        out: _ByField[Tensor | None]
        mask_of: Mapping[Any, Any] | None
        lengths_of: Mapping[Any, Any] | None


ERRORS_TO_PLACE = (TypeError, ValueError, IndexError, OverflowError, MemoryError, ShapeError, RaggedError)
# By Hugging Face's convention.
USUAL_PADDING: dict[object, int] = {
    "labels": -100,
    "attention_mask": 0,
    "token_type_ids": 0,
    "special_tokens_mask": 1,
}
SIZES = ("length", "max_length", "multiple_of")


class _Options:
    """The options of `batch`: those for all fields, and those that are given by field."""

    def __init__(self, fields: Fields, given: dict[str, Any]) -> None:
        self.bare: dict[str, Any] = {}
        self.by_field: dict[str, dict[Path, Any]] = {}
        for name, option in given.items():
            if hasattr(option, "keys") and isinstance(option, Mapping):
                self.by_field[name] = {fields.find(key, name): value for key, value in option.items()}
            elif option is not None:
                self.bare[name] = option

    def named(self, name: str, field: Field) -> bool:
        return field.path in self.by_field.get(name, ())

    def of(self, field: Field) -> dict[str, Any]:
        """A key that names a dict or a tuple holds for all in it, save where a longer key says otherwise."""
        chosen = dict(self.bare)
        for name, values in self.by_field.items():
            for depth in range(1, len(field.path) + 1):
                if field.path[:depth] in values:
                    chosen[name] = values[field.path[:depth]]
        return chosen


class _SharedMemory:
    """Lets a DataLoader's worker write a batch where the main process will read it."""

    def __init__(self) -> None:
        self.tensors: dict[int, Any] = {}  # by address

    def __call__(self, shape: tuple[int, ...], dtype: DType) -> Tensor:
        import torch

        # As `default_collate` does: the public `share_memory_()` would copy.
        storage = torch.UntypedStorage._new_shared(prod(shape) * dtype.itemsize)
        empty = torch.empty(0, dtype=getattr(torch, str(dtype).removeprefix("ctensor.")))
        shared = self.tensors[storage.data_ptr()] = empty.set_(storage, 0, shape)
        return from_dlpack(shared)


def _pad(field: Field, options: _Options, memory: _SharedMemory | None) -> Batch:
    chosen = options.of(field)
    reading = chosen.pop("dtype", None), chosen.pop("null_value", None)
    name = field.path[-1] if field.path else None
    if name in USUAL_PADDING and not options.named("pad_value", field):
        usual: dict[str, Any] = {**chosen, "pad_value": USUAL_PADDING[name]}
        with suppress(OverflowError):  # unsigned labels; a fault of the data comes again below
            return batch_by(field.column, Padding(**usual, allocator=memory), *reading)
    return batch_by(field.column, Padding(**chosen, allocator=memory), *reading)


def _join(field: Field, options: _Options, memory: _SharedMemory | None) -> Any:
    if field.kind == "list":
        return field.column
    try:
        if field.kind == "arrays":
            return _pad(field, options, memory)
        chosen = options.of(field)
        joined = tensor(field.column, chosen.get("dtype"), null_value=chosen.get("null_value"))
        return chosen["out"].copy_(joined) if options.named("out", field) else joined
    except ERRORS_TO_PLACE as error:
        if isinstance(error, (TypeError, RaggedError)) and any(
            map(stays_a_list, items := as_list(field.column))
        ):
            return items
        if type(error) not in ERRORS_TO_PLACE:
            raise
        message, places = re.subn(r"\bdata(\[\d+\])", lambda row: f"samples{row[1]}{field.label}", str(error))
        raise type(error)(
            message if places or not field.label else f"samples[:]{field.label}: {message}"
        ) from error


def _require_one_kind(batches: dict[Field, Any], sizes: dict[str, Any]) -> None:
    """A size that suits token ids would add channels to an image."""
    kinds = {
        field: f"rank {rows.values.ndim - 1} and {'floats' if rows.dtype.is_floating_point else 'integers'}"
        for field, rows in batches.items()
        if isinstance(rows, Batch) and rows._real_counts()[-1]
    }
    if len(set(kinds.values())) > 1:
        name, size = next(iter(sizes.items()))
        path = min(kinds, key=kinds.__getitem__).path
        example = {path[0] if len(path) == 1 else path: size}
        raise ValueError(
            f"one {name} cannot suit fields that differ: "
            + ", ".join(f"samples[:]{field.label} has {kind}" for field, kind in kinds.items())
            + f"; name the fields that it is for, as in {name}={example}"
        )


def _first_rows(arrays: list[Field], options: _Options) -> dict[Field, Any]:
    """A fault in them is left for the whole field to report."""
    rows = {}
    for field in arrays:
        with suppress(*ERRORS_TO_PLACE):
            rows[field] = batch(field.column[:1], null_value=options.of(field).get("null_value"))
    return rows


def _join_all(fields: Fields, options: _Options, memory: _SharedMemory | None) -> None:
    arrays = [field for field in fields.leaves if field.kind == "arrays"]
    sizes = {name: size for name, size in options.bare.items() if name in SIZES}
    if "out" in options.bare and len(arrays) != 1:
        raise ValueError(f"one out cannot take {len(arrays)} fields; pass a dict of them by field")
    if compares := sizes and len(arrays) > 1:
        _require_one_kind(_first_rows(arrays, options), sizes)
    for field in fields.leaves:
        field.result = _join(field, options, memory)
    if compares:  # the first rows may have been empty
        _require_one_kind(
            {field: field.result for field in arrays if "dtype" not in options.of(field)}, sizes
        )


def _batch_at(fields: Fields, key: Any, option: str) -> Batch:
    path = fields.find(key, option)
    for field in fields.leaves:
        if field.path == path and isinstance(field.result, Batch):
            return field.result
    raise ValueError(f"{option} names the field {key!r}, which holds no rows of numbers")


def _as_array(result: Any, output: str, memory: _SharedMemory | None) -> Any:
    if isinstance(result, list):
        return result
    values = result.values if isinstance(result, Batch) else result
    if memory is not None and values.data_ptr() in memory.tensors:
        return memory.tensors[values.data_ptr()]
    return values.to_torch() if output == "torch" else values.numpy()


def _in_a_worker() -> bool:
    from torch.utils.data import get_worker_info

    return get_worker_info() is not None


if TYPE_CHECKING:

    @overload
    def collate(samples: Mapping[_Key, Data], **options: Unpack[_Keywords]) -> dict[_Key, Any]: ...  # type: ignore[overload-overlap]
    @overload
    def collate(samples: Iterable[Mapping[_Key, Data]], **options: Unpack[_Keywords]) -> dict[_Key, Any]: ...
    @overload
    def collate(samples: Iterable[tuple[Data, ...]], **options: Unpack[_Keywords]) -> tuple[Any, ...]: ...
    @overload
    def collate(samples: Data, **options: Unpack[_Keywords]) -> Any: ...


def collate(
    samples: Any,
    *,
    output: Literal["torch", "numpy"] | None = None,
    dtype: _ByField[DType | None] = None,
    pad_value: _ByField[Operand] = 0,
    length: _ByField[Lengths | None] = None,
    max_length: _ByField[Lengths | None] = None,
    multiple_of: _ByField[Lengths] = 1,
    side: _ByField[Side] = "right",
    truncate: _ByField[Side | None] = None,
    dim: _ByField[Dims] = 1,
    null_value: _ByField[Operand | None] = None,
    out: _ByField[Tensor | None] = None,
    mask_of: Mapping[Any, Any] | None = None,
    lengths_of: Mapping[Any, Any] | None = None,
) -> Any:
    """Join samples field by field, through their dicts, tuples and dataclasses; or the columns of a table.

    Scalars become a tensor, text stays a list, and arrays become a Batch. `output` gives plain arrays.
    Each option of `batch` may be a dict by field. `mask_of` and `lengths_of` map new fields to their sources.

    >>> samples = [{"input_ids": [5], "labels": [5]}, {"input_ids": [5, 6], "labels": [5, 6]}]
    >>> joined = ct.collate(samples, output="numpy", mask_of={"attention_mask": "input_ids"})
    >>> joined["labels"].tolist(), joined["attention_mask"].tolist()
    ([[5, -100], [5, 6]], [[True, False], [True, True]])
    """
    if output not in (None, "torch", "numpy"):
        raise ValueError(f"output must be 'torch', 'numpy' or None, not {output!r}")
    fields = Fields(samples)
    added = {
        fields.add(name, option): (option, source)
        for option, sources in (("mask_of", mask_of), ("lengths_of", lengths_of))
        for name, source in (sources or {}).items()
    }
    given = {
        "dtype": dtype,
        "pad_value": pad_value,
        "length": length,
        "max_length": max_length,
        "multiple_of": None if type(multiple_of) is int and multiple_of == 1 else multiple_of,
        "side": side,
        "truncate": truncate,
        "dim": dim,
        "null_value": null_value,
        "out": out,
    }
    options = _Options(fields, given)
    memory = _SharedMemory() if output == "torch" and _in_a_worker() else None
    _join_all(fields, options, memory)
    for field, (option, source) in added.items():
        rows = _batch_at(fields, source, option)
        asked = options.by_field.get("dtype", {}).get(field.path)
        field.result = rows.mask(dtype=asked) if option == "mask_of" else tensor(rows.lengths, asked)
    if output is not None:
        for field in (*fields.leaves, *added):
            field.result = _as_array(field.result, output, memory)
    return fields.assemble()
