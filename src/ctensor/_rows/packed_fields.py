"""`collate(pack=...)`: packs the fields of rows together, and adds what keeps the samples apart."""

from __future__ import annotations

import re
import sys

from ctensor._pack.sources import tensor
from ctensor._rows.batching import ragged
from ctensor._rows.field_rules import DEFAULTS, IGNORED
from ctensor._rows.joining import ERRORS_TO_PLACE, join, placed, read_padded
from ctensor._rows.pack import pack
from ctensor._rows.ragged import Ragged
from ctensor._rows.segments import as_count
from ctensor._runtime.dtypes import BY_NAME
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import literal, parameter, setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from ctensor._rows.field_rules import Field, Path, Rules
    from ctensor._rows.joining import Plan
    from ctensor._rows.pack import Pack
    from ctensor._typing import Tensor

# What a model adds to the score of a place that must not be seen.
LOWEST = {
    BY_NAME["float16"]: -65504.0,
    BY_NAME["bfloat16"]: -(2 - 2**-7) * 2.0**127,
    BY_NAME["float32"]: -(2 - 2**-23) * 2.0**127,
    BY_NAME["float64"]: -sys.float_info.max,
}
# The arguments by which Hugging Face's models hand FlashAttention the bounds of packed rows.
FLASH_ARGUMENTS = ("cu_seq_lens_q", "cu_seq_lens_k", "max_length_q", "max_length_k")


def _beside(tokens: Field, name: str) -> Path:
    """With the prefix and in the spelling of the tokens' name: `chosenPositionIds` for `chosenInputIds`."""
    key = str(tokens.path[-1]) if tokens.path else ""
    if ending := re.search(r"(input_ids|[iI]nputIds)$", key):
        if "_" not in ending[0]:
            name = name.title().replace("_", "")
            name = name if ending[0][0] == "I" else name[0].lower() + name[1:]
        name = key[: ending.start()] + name
    return (*tokens.path[:-1], name)


class Packing:
    """`add` makes a new field at a path. It is called at once, so that options can name the new fields.

    `dropped` is the samples' own attention mask, if nothing takes its place.
    """

    def __init__(
        self,
        fields: Sequence[Field],
        length: int,
        causal: bool | None,
        square_mask: bool,
        add: Callable[[Path], Field],
    ) -> None:
        if causal is None:
            raise ValueError(
                "pack needs to know the model: pass "
                + setting("causal", True)
                + " if it predicts the next token, or "
                + setting("causal", False)
                + " if it sees a whole sample"
            )
        self.length, self.causal = as_count(length, "pack"), bool(causal)
        arrays = [field for field in fields if field.kind == "arrays"]
        if not arrays:
            raise ValueError("pack needs a field that holds rows of numbers, but the samples have none")
        self.tokens = next((field for field in arrays if field.words[-2:] == ("input", "ids")), arrays[0])
        own = {field.path: field for field in arrays}
        self.own_mask = own.get(_beside(self.tokens, "attention_mask"))
        self.dropped = None if square_mask else self.own_mask
        wanted = ["position_ids", *(["attention_mask"] if square_mask else FLASH_ARGUMENTS)]
        paths = {name: _beside(self.tokens, name) for name in wanted}
        self.added = {name: add(path) for name, path in paths.items() if path not in own}
        self.mask = self.added.get("attention_mask", self.own_mask) if square_mask else None

    def _read_rows(self, column: Any, plan: Plan) -> Ragged:
        for option in ("length", "multiple_of", "side", "out"):
            if plan[option] is not DEFAULTS[option] and (option == "out" or plan[option] != DEFAULTS[option]):
                raise ValueError(parameter(option) + " is for padding, and cannot go with pack")
        if plan["dim"] not in (None, 1):
            raise ValueError("pack joins rows on axis 1, so dim cannot name another")
        if plan["truncate"] is None and plan["max_length"] is None:
            if (
                isinstance(column, Ragged)
                and plan["dtype"] in (None, column.dtype)
                and plan["item_shape"] is None
            ):
                return column
            return ragged(column, plan["dtype"], null_value=plan["null_value"], item_shape=plan["item_shape"])
        longest = self.length if plan["max_length"] is None else min(plan["max_length"], self.length)
        return read_padded(column, plan | {"max_length": longest, "pad_value": 0}).to_ragged()

    def _pack(self, field: Field, rules: Rules, lengths: Tensor) -> Pack:
        rows, plan = field.result, rules.plan(field)
        for row in (rows.lengths != lengths).nonzero()[:1, 0].tolist():
            raise ShapeError(
                f"samples[{row}]{field.label} has length {len(rows[row])}, but "
                f"samples[{row}]{self.tokens.label} has length {int(lengths[row])}; "
                "fields that are packed together must agree"
            )
        if field.holds_labels and not rows.dtype.is_signed and (self.causal or plan["if_padded"]):
            raise ValueError(
                f"samples[:]{field.label} needs a signed dtype, to hold the ignored label {IGNORED}"
            )
        try:
            packed = pack(rows, self.length, plan["pad_value"])
        except ERRORS_TO_PLACE as error:
            raise placed(error, field) from error
        if field.holds_labels and self.causal:  # else the sample before would be trained to predict it
            packed.values[(packed.positions == 0) & (packed.segments >= 0)] = IGNORED
        return packed

    def _require_no_padding(self, mask: Field) -> None:
        for item in (mask.result.values == 0).nonzero()[:1, 0].tolist():
            row = int((mask.result.offsets <= item).sum()) - 1
            raise ValueError(
                f"samples[{row}]{mask.label} has a 0, but packed samples are seen whole; pack them without "
                "their padding"
            )

    def join_all(self, rules: Rules, derived: dict[Field, Field]) -> None:
        """Give every field its result. `derived` holds those of `mask_of` and `lengths_of`."""
        for field in rules.fields:
            field.result = join(field, rules, self._read_rows)
        lengths = self._checked_tokens().lengths
        if self.own_mask is not None:
            self._require_no_padding(self.own_mask)
        for field in rules.arrays:
            if isinstance(field.result, Ragged) and field is not self.own_mask:
                field.result = self._pack(field, rules, lengths)
        self._add_all(rules, self.tokens.result)
        for field in derived:
            made = self.tokens.result.segments >= 0 if field.kind == "mask" else lengths
            field.result = tensor(made, rules.plan(field)["dtype"])

    def _checked_tokens(self) -> Ragged:
        rows, label = self.tokens.result, f"samples[:]{self.tokens.label}"
        if not isinstance(rows, Ragged):
            raise TypeError(f"{label} holds things that are no numbers, and cannot be packed")
        if self.tokens.holds_ids and rows.ndim > 2 and bool((rows.lengths == 1).all()):
            raise ShapeError(f"every row of {label} has the shape (1, n); drop that axis to pack them")
        return rows

    def _add_all(self, rules: Rules, packed: Pack) -> None:
        if positions := self.added.get("position_ids"):
            positions.result = tensor(packed.positions, rules.plan(positions)["dtype"])
        if self.mask is not None:
            # Only floats suit every attention: the eager one would add bools to its scores, as 0 and 1.
            dtype = rules.by_field.get("dtype", {}).get(self.mask.path) or BY_NAME["float32"]
            if dtype not in LOWEST:
                raise TypeError(
                    "the attention mask of a pack is added to scores, and cannot be " + literal(dtype)
                )
            self.mask.result = packed._square(self.causal, dtype, 0.0, LOWEST[dtype])
            return
        bounds = packed.cu_seqlens()
        longest = int(bounds.diff().amax()) if len(bounds) > 1 else 0
        for name, result in zip(FLASH_ARGUMENTS, (bounds, bounds, longest, longest), strict=True):
            if name in self.added:
                self.added[name].result = result
