"""What becomes of each field of some samples. Python's `collate` and the hosts' collators all ask here."""

from __future__ import annotations

import re
from functools import lru_cache

from ctensor._runtime.dtypes import BY_NAME
from ctensor._runtime.wording import Phrase, function_name, literal, parameter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Any, TypeAlias

    from ctensor._rows.batch import Batch
    from ctensor._runtime.dtypes import dtype as DType

    Path: TypeAlias = tuple[Hashable, ...]  # from a sample to a field

IGNORED = -100  # the label that PyTorch's losses pass over
INT32, INT64 = BY_NAME["int32"], BY_NAME["int64"]
DEFAULTS: dict[str, Any] = {"pad_value": 0, "multiple_of": 1, "side": "right"}
DEFAULTS |= dict.fromkeys(
    ["dtype", "length", "max_length", "truncate", "dim", "null_value", "item_shape", "out"]
)
ADDED_KINDS = {"mask_of": "mask", "lengths_of": "lengths"}
SIZES = ("length", "max_length", "multiple_of")
# Hugging Face's conventions, by the last words of a name. The first that fits holds.
PAD_BY_ENDING = {
    ("labels",): IGNORED,
    ("label",): IGNORED,
    ("special", "tokens", "mask"): 1,
    ("mask",): 0,
    ("masks",): 0,
    ("position", "ids"): 0,
    ("token", "type", "ids"): 0,
}
WORD_BREAK = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


@lru_cache(maxsize=1024)
def read_name(name: Hashable) -> tuple[tuple[str, ...], int | None]:
    """The words of a name in any spelling, and the pad value that its convention asks for, if it has one."""
    words = tuple(re.findall(r"[^\W_]+", WORD_BREAK.sub("_", name).lower())) if isinstance(name, str) else ()
    return words, next((pad for end, pad in PAD_BY_ENDING.items() if words[-len(end) :] == end), None)


class Field:
    """`kind` is "scalars", "arrays" or "list", or for a field that is added, "mask", "lengths" or "added".

    `dtype` is that of the data, and `rank` that of one sample's value; both are None until they are known.
    """

    __slots__ = ("column", "dtype", "kind", "label", "path", "rank", "result", "usual_pad", "words")

    def __init__(self, path: Path, label: str, column: Any, kind: str) -> None:
        self.path, self.label, self.column, self.kind = path, label, column, kind
        self.words, self.usual_pad = read_name(path[-1] if path else None)
        self.dtype: DType | None = None
        self.rank: int | None = None
        self.result: Any = None  # what stands for the field in the end

    @property
    def holds_labels(self) -> bool:
        return self.usual_pad == IGNORED

    @property
    def holds_ids(self) -> bool:
        return self.words[-1:] == ("ids",)


def unknown_field(option: str, key: Hashable, names: Sequence[Hashable]) -> ValueError:
    return ValueError(
        function_name(option) + " names the field " + literal(key) + f", but the samples' fields are {names}"
    )


def existing_field(option: str, key: Hashable) -> ValueError:
    return ValueError(
        function_name(option) + " adds the field " + literal(key) + ", but the samples have it already"
    )


def require_uneven_dim(rows: Batch, name: Hashable) -> None:
    """Where no `dim` was given: the mask or lengths of a tokenizer's (1, n) results would say nothing."""
    if rows._is_squeezable():
        raise ValueError(
            "every row of "
            + literal(name)
            + " has size 1 on axis 1, and a later axis is uneven; pass dim, to "
            "say which axis its mask or lengths are of"
        )


def ids_of(field: Field, fields: Sequence[Field]) -> Field | None:
    """The tokens that a mask or labels belong to: `chosen_input_ids` or `chosen_ids` for `chosen_labels`."""
    found, longest = None, -1
    for other in fields:
        if other.holds_ids and other.usual_pad is None and other.path[:-1] == field.path[:-1]:
            is_input = other.words[-2:] == ("input", "ids")
            prefix = other.words[: -2 if is_input else -1]
            if (is_input or prefix) and field.words[: len(prefix)] == prefix:
                fit = 2 * len(prefix) + is_input
                found, longest = (other, fit) if fit > longest else (found, longest)
    return found


class Rules:
    """The options that were given, for all fields or by field, and the conventions that complete them.

    With `for_torch`, labels and ids get a dtype that PyTorch's losses and embeddings take.
    """

    def __init__(self, fields: Sequence[Field], for_torch: bool = False) -> None:
        self.fields, self.for_torch = fields, for_torch
        self.arrays = [field for field in fields if field.kind == "arrays"]
        self.for_all: dict[str, Any] = {}
        self.by_field: dict[str, dict[Path, Any]] = {}

    def set(self, option: str, path: Path | None, value: Any) -> None:
        if path is not None:
            self.by_field.setdefault(option, {})[path] = value
        elif value is DEFAULTS[option] or (type(value) in (int, str) and value == DEFAULTS[option]):
            self.for_all.pop(option, None)
        else:
            self.for_all[option] = value

    def names(self, option: str, field: Field) -> bool:
        return field.path in self.by_field.get(option, ())

    def given(self, field: Field) -> dict[str, Any]:
        """A key that names a nested record holds for all in it, save where a longer key says otherwise."""
        options = DEFAULTS | self.for_all
        for option, values in self.by_field.items():
            for depth in range(1, len(field.path) + 1):
                options[option] = values.get(field.path[:depth], options[option])
        return options

    def plan(self, field: Field) -> dict[str, Any]:
        """Every option of `batch`, and three keys more.

        `empty_dtype` replaces `dtype` if the field has no element. `if_padded` is the message of an error
        that any padding must raise. `needs_data` says that `dtype` may change once the field's own is known.
        """
        plan = self.given(field)
        if field.kind != "arrays" and not self.names("out", field):
            plan["out"] = None
        is_fixed = plan["out"] is not None or self.names("dtype", field)
        if field.kind in ("mask", "lengths", "added"):
            plan["dtype"] = plan["dtype"] if is_fixed else None
        is_free = not is_fixed and field.kind in ("scalars", "arrays")
        is_open = is_free and plan["dtype"] is None
        is_index = field.holds_ids or (self.for_torch and field.holds_labels)
        plan["empty_dtype"] = INT64 if is_open and is_index else None
        may_widen = field.holds_labels or (self.for_torch and field.holds_ids)
        plan["needs_data"] = is_open and may_widen and field.dtype is None
        if is_free and may_widen and self._is_too_narrow(field, plan["dtype"]):
            plan["dtype"] = INT64
        plan["if_padded"] = None
        if field.usual_pad is not None and field.kind == "arrays":
            self._follow_convention(field, plan)
        return plan

    def _is_too_narrow(self, field: Field, asked: DType | None) -> bool:
        dtype = asked or field.dtype
        if dtype is None or dtype is INT64 or dtype.is_floating_point or dtype is BY_NAME["bool"]:
            return False
        if field.holds_labels:
            return not dtype.is_signed or (self.for_torch and asked is None)
        return asked is None and dtype is not INT32

    def _follow_convention(self, field: Field, plan: dict[str, Any]) -> None:
        if "side" in self.by_field and not self.names("side", field) and (ids := ids_of(field, self.arrays)):
            plan["side"] = self.given(ids)["side"]
        if self.names("pad_value", field):
            return
        plan["pad_value"] = field.usual_pad
        dtype = plan["dtype"] or getattr(plan["out"], "dtype", field.dtype)
        if field.holds_labels and dtype is not None and not getattr(dtype, "is_signed", True):
            plan["pad_value"] = 0
            plan["if_padded"] = (
                f"samples[:]{field.label} needs padding, but "
                + literal(dtype)
                + f" cannot hold the ignored label {IGNORED}; give this field a signed dtype, or its own "
                + parameter("pad_value")
            )

    @property
    def compares_kinds(self) -> bool:
        """Whether `check` wants the dtype and rank of the arrays."""
        return len(self.arrays) > 1 and not self.for_all.keys().isdisjoint(SIZES)

    def check(self) -> None:
        """Refuse an option for all fields that suits only some: a length for tokens would pad images."""
        if "out" in self.for_all and len(self.arrays) != 1:
            raise ValueError(f"one out cannot take {len(self.arrays)} fields; give one for each field")
        if not self.compares_kinds:
            return
        kinds = {
            field: f"rank {field.rank} and {'floats' if field.dtype.is_floating_point else 'integers'}"
            for field in self.arrays
            if field.dtype is not None and field.rank is not None
        }
        if len(set(kinds.values())) > 1:
            name = next(name for name in SIZES if name in self.for_all)
            path = min(kinds, key=kinds.__getitem__).path
            example = {path[0] if len(path) == 1 else path: self.for_all[name]}
            raise ValueError(
                "one "
                + parameter(name)
                + " cannot suit fields that differ: "
                + ", ".join(f"samples[:]{field.label} has {kind}" for field, kind in kinds.items())
                + "; name the fields that it is for"
                + Phrase(f", as in {name}={example}", "")
            )

    def source(self, option: str, key: Hashable, path: Path) -> Field:
        """The field whose mask or lengths `option` adds."""
        for field in self.arrays:
            if field.path == path:
                return field
        raise ValueError(
            function_name(option) + " names the field " + literal(key) + ", which holds no rows of numbers"
        )
