"""Options that take one of a few words."""

from collections.abc import Collection

from ctensor._runtime.wording import literal, parameter


def check_choice(value: object, name: str, choices: Collection[str | None]) -> object:
    """`value`, if the option of this name can take it."""
    if (value is None or isinstance(value, str)) and value in choices:
        return value
    *others, last = map(literal, choices)
    message = parameter(name) + " must be " + others[0]
    for other in others[1:]:
        message = message + ", " + other
    raise ValueError(message + " or " + last + ", not " + literal(value))
