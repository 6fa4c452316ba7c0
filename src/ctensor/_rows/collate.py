"""A `collate_fn` for data loaders."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from math import prod
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from ctensor._exchange.dlpack import from_dlpack
from ctensor._pack.sources import tensor
from ctensor._rows.batch import Batch
from ctensor._rows.batching import batch
from ctensor._rows.field_rules import ADDED_KINDS, DEFAULTS, Rules, require_uneven_dim
from ctensor._rows.fields import Fields
from ctensor._rows.joining import ERRORS_TO_PLACE, count_elements, join, read_padded
from ctensor._rows.packed_fields import Packing
from ctensor._runtime.tensor import TensorBase

if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TypeAlias, TypedDict, Unpack

    from ctensor._rows.field_rules import Field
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
        dim: _ByField[Dims | None]
        item_shape: _ByField[Dims | None]
        null_value: _ByField[Operand | None]
        out: _ByField[Tensor | None]
        mask_of: Mapping[Any, Any] | None
        lengths_of: Mapping[Any, Any] | None
        pack: int | None
        causal: bool | None
        square_mask: bool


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


def _read_options(rules: Rules, fields: Fields, given: dict[str, Any]) -> None:
    for option, value in given.items():
        if value is DEFAULTS[option]:
            continue
        if hasattr(value, "keys") and isinstance(value, Mapping):
            for key, each in value.items():
                rules.set(option, fields.find(key, option), each)
        else:
            rules.set(option, None, value)


def _add_fields(
    fields: Fields, option: str, sources: Mapping[Any, Any] | None
) -> dict[Field, tuple[str, Any]]:
    if sources is None:
        return {}
    if not isinstance(sources, Mapping):
        example = {ADDED_KINDS[option]: sources if isinstance(sources, str) else "input_ids"}
        raise TypeError(f"{option} maps each new field to its source, as in {option}={example}")
    return {fields.add(name, option, ADDED_KINDS[option]): (option, key) for name, key in sources.items()}


def _check_kinds(rules: Rules, batches: dict[Field, Any]) -> None:
    for field, rows in batches.items():
        if isinstance(rows, Batch) and count_elements(rows):
            field.dtype, field.rank = rows.dtype, rows.values.ndim - 1
    rules.check()
    for field in batches:
        field.dtype = field.rank = None


def _first_rows(rules: Rules) -> dict[Field, Batch]:
    """A fault in them is left for the whole field to report."""
    rows = {}
    for field in rules.arrays:
        with suppress(*ERRORS_TO_PLACE):
            rows[field] = batch(field.column[:1], null_value=rules.given(field)["null_value"])
    return rows


def _pad_all(rules: Rules, derived: dict[Field, Field], memory: _SharedMemory | None) -> None:
    _check_kinds(rules, _first_rows(rules) if rules.compares_kinds else {})
    read_rows = read_padded if memory is None else partial(read_padded, allocator=memory)
    for field in rules.fields:
        field.result = join(field, rules, read_rows)
    if rules.compares_kinds:  # the first rows may have been empty
        _check_kinds(
            rules, {field: field.result for field in rules.arrays if not rules.given(field)["dtype"]}
        )
    for field, source in derived.items():
        rows, dtype = source.result, rules.plan(field)["dtype"]
        if not isinstance(rows, Batch):
            raise ValueError(f"samples[:]{source.label} holds no rows of numbers, and so has no {field.kind}")
        if rows.values.ndim > 2 and rules.given(source)["dim"] is None:
            require_uneven_dim(rows, source.path[-1])
        field.result = rows.mask(dtype=dtype) if field.kind == "mask" else tensor(rows.lengths, dtype)


def _as_array(result: Any, output: str, memory: _SharedMemory | None) -> Any:
    if isinstance(result, (list, int)):
        return result
    values: Any = result if isinstance(result, TensorBase) else result.values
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
    dim: _ByField[Dims | None] = None,
    item_shape: _ByField[Dims | None] = None,
    null_value: _ByField[Operand | None] = None,
    out: _ByField[Tensor | None] = None,
    mask_of: Mapping[Any, Any] | None = None,
    lengths_of: Mapping[Any, Any] | None = None,
    pack: int | None = None,
    causal: bool | None = None,
    square_mask: bool = True,
) -> Any:
    """Join samples field by field, through their dicts, tuples and dataclasses; or the columns of a table.

    Numbers become a tensor, arrays become a Batch, and all else stays a list. `output` gives plain arrays.
    Each option of `batch` may be a dict by field. `mask_of` and `lengths_of` map new fields to their sources.
    With `pack`, samples share rows of that length, kept apart by `position_ids` and an `attention_mask`.

    >>> samples = [{"input_ids": [5], "labels": [5]}, {"input_ids": [5, 6], "labels": [5, 6]}]
    >>> joined = ct.collate(samples, output="numpy", mask_of={"attention_mask": "input_ids"})
    >>> joined["labels"].tolist(), joined["attention_mask"].tolist()
    ([[5, -100], [5, 6]], [[True, False], [True, True]])
    """
    if output not in (None, "torch", "numpy"):
        raise ValueError(f"output must be 'torch', 'numpy' or None, not {output!r}")
    if pack is None and (causal is not None or not square_mask):
        raise ValueError(
            "causal and square_mask concern packed samples; pass pack, the length of a packed row"
        )
    fields = Fields(samples)
    asked = _add_fields(fields, "mask_of", mask_of) | _add_fields(fields, "lengths_of", lengths_of)
    packing = None
    if pack is not None:
        packing = Packing(fields.leaves, pack, causal, square_mask, partial(fields.add, option="pack"))
    rules = Rules(fields.leaves, for_torch=output == "torch" or pack is not None)
    given = {
        "dtype": dtype,
        "pad_value": pad_value,
        "length": length,
        "max_length": max_length,
        "multiple_of": multiple_of,
        "side": side,
        "truncate": truncate,
        "dim": dim,
        "item_shape": item_shape,
        "null_value": null_value,
        "out": out,
    }
    _read_options(rules, fields, given)
    derived = {
        field: rules.source(option, key, fields.find(key, option)) for field, (option, key) in asked.items()
    }
    joined, memory = [*fields.leaves, *derived], None
    if packing is None:
        memory = _SharedMemory() if output == "torch" and _in_a_worker() else None
        _pad_all(rules, derived, memory)
    else:
        packing.join_all(rules, derived)
        joined += packing.added.values()
        if packing.dropped is not None:
            fields.drop(packing.dropped)
            joined.remove(packing.dropped)
    if output is not None:
        for field in joined:
            field.result = _as_array(field.result, output, memory)
    return fields.assemble()
