"""A tensor as an argument of NumPy's and PyTorch's functions.

Without these, `array += tensor` would fall back on `array = array + tensor`, and leave the array as it was.
"""

from __future__ import annotations

from ctensor._runtime.tensor import TensorBase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

# The method of the right operand, by the ufunc that NumPy calls for an operator.
REFLECTED = {
    "add": "__radd__", "subtract": "__rsub__", "multiply": "__rmul__", "divide": "__rtruediv__",
    "floor_divide": "__rfloordiv__", "remainder": "__rmod__", "power": "__rpow__", "matmul": "__rmatmul__",
    "left_shift": "__rlshift__", "right_shift": "__rrshift__",
    "bitwise_and": "__rand__", "bitwise_or": "__ror__", "bitwise_xor": "__rxor__",
    "equal": "__eq__", "not_equal": "__ne__",
    "less": "__gt__", "less_equal": "__ge__", "greater": "__lt__", "greater_equal": "__le__",
}  # fmt: skip


def _converted(value: Any, method: str) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_converted(item, method) for item in value)
    if type(value) is dict:
        return {key: _converted(item, method) for key, item in value.items()}
    return getattr(value, method)() if isinstance(value, TensorBase) else value


def call_ufunc(ufunc: Any, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """`array + tensor` gives a tensor. All else is NumPy's to compute, on the tensors' memory."""
    import numpy

    is_operator = method == "__call__" and not options and ufunc.__name__ in REFLECTED
    if is_operator and isinstance(inputs[0], numpy.ndarray | numpy.generic):
        return getattr(inputs[1], REFLECTED[ufunc.__name__])(inputs[0])
    return getattr(ufunc, method)(*_converted(inputs, "numpy"), **_converted(options, "numpy"))


def call_numpy(
    function: Callable[..., Any], types: Iterable[type], arguments: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    """NumPy's functions get arrays, or they would call a tensor's methods, whose defaults are PyTorch's."""
    import numpy

    others = tuple(kind for kind in types if not issubclass(kind, TensorBase))
    with_arrays = _converted(arguments, "numpy"), _converted(options, "numpy")
    return numpy.empty(0).__array_function__(function, others, *with_arrays)


def call_torch(function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """A tensor is refused as `out`, since `to_torch` may give a copy."""
    out = options.get("out")
    if any(isinstance(each, TensorBase) for each in (out if isinstance(out, list | tuple) else [out])):
        return NotImplemented
    return function(*_converted(arguments, "to_torch"), **_converted(options, "to_torch"))
