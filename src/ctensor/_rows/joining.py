"""Makes one field's column into a tensor, a Batch or a list, as its plan says."""

from __future__ import annotations

import re

from ctensor._pack.padding import Padding
from ctensor._pack.sources import tensor
from ctensor._rows.batch import Batch
from ctensor._rows.batching import batch_by
from ctensor._rows.fields import as_list, stays_a_list
from ctensor._rows.ragged import Ragged
from ctensor._runtime.dtypes import dtype as DType
from ctensor._runtime.errors import RaggedError, ShapeError
from ctensor._runtime.tensor import TensorBase
from ctensor._runtime.wording import Phrase, message_of, spellings, type_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from ctensor._rows.field_rules import Field, Rules
    from ctensor._typing import Tensor

    Plan: TypeAlias = dict[str, Any]
    Allocator: TypeAlias = Callable[[tuple[int, ...], DType], Tensor]

ERRORS_TO_PLACE = (TypeError, ValueError, IndexError, OverflowError, MemoryError, ShapeError, RaggedError)


def placed(error: Exception, field: Field) -> Exception:
    """The same error, with its place among the samples."""

    def reword(text: str) -> str:
        message, places = re.subn(r"\bdata(\[\d+\])", lambda row: f"samples{row[1]}{field.label}", text)
        return message if places or not field.label else f"samples[:]{field.label}: {message}"

    return type(error)(Phrase(*map(reword, spellings(message_of(error)))))


def read_numbers(column: Any, plan: Plan) -> Tensor:
    out, dtype = plan["out"], plan["dtype"]
    if out is None:
        return tensor(column, dtype, null_value=plan["null_value"])
    if not issubclass(type(out), TensorBase):
        raise TypeError("out must be a Tensor, not " + type_of(out))
    if dtype not in (None, out.dtype):
        raise TypeError(f"dtype is {dtype}, but out is {out.dtype}")
    joined = tensor(column, out.dtype, null_value=plan["null_value"])
    if joined.shape != out.shape:
        raise ShapeError(
            f"data of shape {tuple(joined.shape)} does not fit out, which has shape {tuple(out.shape)}"
        )
    return out.copy_(joined)  # type: ignore[no-any-return]


def read_padded(column: Any, plan: Plan, allocator: Allocator | None = None) -> Batch:
    padding = Padding(
        plan["pad_value"],
        plan["length"],
        plan["max_length"],
        plan["multiple_of"],
        plan["side"],
        plan["truncate"],
        plan["dim"],
        plan["out"],
        allocator,
        plan["item_shape"],
    )
    return batch_by(column, padding, plan["dtype"], plan["null_value"])


def count_elements(made: Batch | Ragged | Tensor) -> int:
    if isinstance(made, Batch):
        return made._real_counts()[-1]
    return count_elements(made.values) if isinstance(made, Ragged) else made.numel()


def read_as_planned(field: Field, rules: Rules, read: Callable[[Any, Plan], Any]) -> tuple[Any, Plan]:
    """A plan may depend on the data's dtype, which only reading tells. If that changes it, read again."""
    if isinstance(own := getattr(field.column, "dtype", None), DType):
        field.dtype = own
    plan, made = rules.plan(field), None
    if plan["needs_data"]:
        try:
            made = read(field.column, plan)
            field.dtype = made.dtype
        except OverflowError:  # of the pad value; that of the data comes again
            field.dtype = read(field.column, plan | {"pad_value": 0}).dtype
        plan = rules.plan(field)
    if made is None or plan["dtype"] not in (None, made.dtype):
        made = read(field.column, plan)
    if plan["empty_dtype"] not in (None, made.dtype) and count_elements(made) == 0:
        plan["dtype"] = plan["empty_dtype"]
        made = read(field.column, plan)
    return made, plan


def join(field: Field, rules: Rules, read_rows: Callable[[Any, Plan], Any]) -> Any:
    """Numbers become a tensor, and rows what `read_rows` makes of them."""
    if field.kind == "list":
        return field.column
    try:
        made, plan = read_as_planned(field, rules, read_rows if field.kind == "arrays" else read_numbers)
    except ERRORS_TO_PLACE as error:
        if isinstance(error, (TypeError, RaggedError)) and any(
            map(stays_a_list, items := as_list(field.column))
        ):
            return items
        if type(error) not in ERRORS_TO_PLACE:
            raise
        raise placed(error, field) from error
    if plan["if_padded"] and isinstance(made, Batch) and count_elements(made) < made.values.numel():
        raise ValueError(plan["if_padded"])
    return made
