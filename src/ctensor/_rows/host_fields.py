"""The rules of fields, as Java and C# ask for them: with dotted names, and options as a list."""

from __future__ import annotations

from ctensor._rows.field_rules import ADDED_KINDS, DEFAULTS, Field, Rules, existing_field, unknown_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, TypeAlias

    from ctensor._rows.field_rules import Path
    from ctensor._runtime.dtypes import dtype as DType
    from ctensor._typing import Tensor

    Setting: TypeAlias = tuple[str, str | None, Any]  # an option, its field or None for all, and its value


def _field(name: str, kind: str, column: Any = None) -> Field:
    return Field(tuple(name.split(".")), f".{name}", column, kind)


def _name_of(field: Field) -> str:
    return field.label[1:]


def _path_of(name: str, option: str, fields: Sequence[Field]) -> Path:
    path = tuple(name.split("."))
    if not any(field.path[: len(path)] == path for field in fields):
        raise unknown_field(option, name, list(map(_name_of, fields)))
    return path


def _read_settings(
    rules: Rules, settings: Sequence[Setting], extra: Sequence[Field] = ()
) -> dict[Field, Field]:
    """Returns the fields that they add, each with its source. They may name `extra` fields too."""
    wanted = {name: (option, source) for option, name, source in settings if option in ADDED_KINDS}
    added = {}
    for name, (option, source) in wanted.items():
        field = _field(str(name), ADDED_KINDS[option])
        if any(other.path[: len(field.path)] == field.path for other in (*rules.fields, *extra)):
            raise existing_field(option, name)
        added[field] = rules.source(option, source, _path_of(source, option, rules.fields))
    for option, name, value in settings:
        if option in DEFAULTS:
            rules.set(
                option,
                None if name is None else _path_of(name, option, [*rules.fields, *extra, *added]),
                value,
            )
        elif option not in ADDED_KINDS:
            raise ValueError(f"there is no option {option!r}")
    return added


def plan_fields(
    described: Sequence[tuple[str, str, DType | None, int | None]], settings: Sequence[Setting]
) -> list[dict[str, Any]]:
    """The plan of each field, given as its name, kind, dtype and rank; then those of the added fields."""
    fields = []
    for name, kind, dtype, rank in described:
        if kind not in ("scalars", "arrays", "list"):
            raise ValueError(f"there is no kind of field {kind!r}")
        fields.append(field := _field(name, kind))
        field.dtype, field.rank = dtype, rank
    rules = Rules(fields)
    added = _read_settings(rules, settings)
    rules.check()
    plans = []
    for field in (*fields, *added):
        source = fields.index(added[field]) if field in added else None
        plan = {"name": _name_of(field), "kind": field.kind, "source": source} | rules.plan(field)
        if rules.compares_kinds and field.kind == "arrays" and None in (field.dtype, field.rank):
            plan["needs_data"] = True
        plans.append(plan)
    return plans


def pack_fields(
    columns: Mapping[str, Any],
    settings: Sequence[Setting],
    length: int,
    causal: bool | None,
    square_mask: bool,
) -> dict[str, Tensor]:
    """As `collate(columns, pack=length)`, for columns that are each a Ragged or a Tensor."""
    from ctensor._pack.sources import as_tensor
    from ctensor._rows.pack import Pack
    from ctensor._rows.packed_fields import Packing
    from ctensor._rows.ragged import Ragged

    fields = [
        _field(name, "arrays" if isinstance(column, Ragged) else "scalars", column)
        for name, column in columns.items()
    ]
    packing = Packing(
        fields, length, causal, square_mask, lambda path: _field(".".join(map(str, path)), "added")
    )
    rules, extra = Rules(fields, for_torch=True), list(packing.added.values())
    derived = _read_settings(rules, settings, extra)
    packing.join_all(rules, derived)
    return {
        _name_of(field): field.result.values if isinstance(field.result, Pack) else as_tensor(field.result)
        for field in (*fields, *extra, *derived)
        if field is not packing.dropped
    }
