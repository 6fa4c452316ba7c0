"""Reads for a host's packer what only the core can read."""

from __future__ import annotations

from ctensor._pack.sources import tensor
from ctensor._rows.batching import ragged
from ctensor._rows.ragged import Ragged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _unbound(rows: Any) -> Any:
    return [_unbound(row) for row in rows] if isinstance(rows, Ragged) else rows


def nested_tensors(data: Any, has_rows: bool, null_value: Any) -> Any:
    """A copy as a tensor, or of uneven rows as lists of tensors, which may then lie inside other data."""
    if has_rows:
        return _unbound(ragged(data, null_value=null_value))
    return tensor(data, null_value=null_value)
