"""`float()`, `long()` and their kin, for each class that has `to`."""

from __future__ import annotations

from ctensor._runtime.dtypes import BY_NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    _T = TypeVar("_T")


def _cast_to(name: str) -> Callable[[_T], _T]:
    dtype = BY_NAME[name]

    def cast(self: Any) -> Any:
        return self.to(dtype)

    cast.__doc__ = f"Short for `to({dtype})`."
    return cast


class Casts:
    __slots__ = ()
    bool = _cast_to("bool")
    byte = _cast_to("uint8")
    char = _cast_to("int8")
    short = _cast_to("int16")
    int = _cast_to("int32")
    long = _cast_to("int64")
    half = _cast_to("float16")
    bfloat16 = _cast_to("bfloat16")
    float = _cast_to("float32")
    double = _cast_to("float64")
