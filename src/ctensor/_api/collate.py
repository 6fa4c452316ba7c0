"""A `collate_fn` for data loaders."""

from __future__ import annotations

from os import PathLike

from ctensor._pack.sources import batch, tensor
from ctensor._runtime.errors import RaggedError, ShapeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, Literal

    from ctensor._typing import Operand

ERRORS_TO_PLACE = (TypeError, ValueError, OverflowError, MemoryError, ShapeError, RaggedError)


def collate(
    samples: Iterable[Any],
    *,
    pad_value: Operand = 0,
    length: int | None = None,
    multiple_of: int = 1,
    side: Literal["right", "left"] = "right",
    truncate: Literal["right", "left"] | None = None,
) -> Any:
    """Join samples field by field, through their tuples and dicts.

    Scalars become a tensor, strings stay a list, and any other field becomes a Batch with these options.
    """
    samples = list(samples)
    if not samples:
        raise ValueError("collate() needs at least one sample")
    options = {
        "pad_value": pad_value,
        "length": length,
        "multiple_of": multiple_of,
        "side": side,
        "truncate": truncate,
    }
    return _join(samples, "", options)


def _join(field: list[Any], path: str, options: dict[str, Any]) -> Any:
    """`path` leads from a sample to this field."""
    from collections.abc import Mapping

    first = field[0]
    if isinstance(first, Mapping):
        for row, item in enumerate(field):
            if not isinstance(item, Mapping) or item.keys() != first.keys():
                raise _mismatch(field, row, path)
        return {key: _join([item[key] for item in field], f"{path}[{key!r}]", options) for key in first}
    if isinstance(first, tuple):
        for row, item in enumerate(field):
            if not isinstance(item, tuple) or len(item) != len(first):
                raise _mismatch(field, row, path)
        columns = enumerate(zip(*field, strict=True))
        parts = [_join(list(column), f"{path}[{position}]", options) for position, column in columns]
        return type(first)(*parts) if hasattr(first, "_fields") else tuple(parts)
    if any(map(_is_text, field)):
        return field
    try:
        is_scalar = isinstance(first, (int, float)) or getattr(first, "ndim", None) == 0
        return tensor(field) if is_scalar else batch(field, **options)
    except ERRORS_TO_PLACE as error:
        if type(error) not in ERRORS_TO_PLACE:
            raise
        raise type(error)(_with_path(str(error), path)) from error


def _is_text(item: object) -> bool:
    for _ in range(32):  # a list may contain itself
        if not (isinstance(item, (list, tuple)) and item):
            break
        item = item[0]
    return isinstance(item, (str, bytes, PathLike))


def _with_path(message: str, path: str) -> str:
    import re

    message, places = re.subn(r"\bdata(\[\d+\])", lambda row: f"samples{row[1]}{path}", message)
    return message if places or not path else f"samples[:]{path}: {message}"


def _mismatch(field: list[Any], row: int, path: str) -> ValueError:
    def describe(item: Any) -> str:
        if isinstance(item, tuple):
            return f"is a tuple of {len(item)} fields"
        return f"has the keys {list(item)}" if hasattr(item, "keys") else f"is of type {type(item).__name__}"

    hint = "; a row to be padded is a list or an array" if isinstance(field[0], tuple) else ""
    return ValueError(
        f"samples[{row}]{path} {describe(field[row])}, but samples[0]{path} {describe(field[0])}{hint}"
    )
