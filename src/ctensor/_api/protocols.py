"""A tensor as an argument of NumPy's and PyTorch's functions.

Without these, `array += tensor` would fall back on `array = array + tensor`, and leave the array as it was.
"""

from __future__ import annotations

from operator import is_, methodcaller

from ctensor._pack.sources import as_tensor
from ctensor._runtime.dtypes import BY_NAME
from ctensor._runtime.tensor import TensorBase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from ctensor._typing import Tensor

# The method of the right operand, by the ufunc that NumPy calls for an operator.
REFLECTED = {
    "add": "__radd__", "subtract": "__rsub__", "multiply": "__rmul__", "divide": "__rtruediv__",
    "floor_divide": "__rfloordiv__", "remainder": "__rmod__", "power": "__rpow__", "matmul": "__rmatmul__",
    "left_shift": "__rlshift__", "right_shift": "__rrshift__",
    "bitwise_and": "__rand__", "bitwise_or": "__ror__", "bitwise_xor": "__rxor__",
    "equal": "__eq__", "not_equal": "__ne__",
    "less": "__gt__", "less_equal": "__ge__", "greater": "__lt__", "greater_equal": "__le__",
}  # fmt: skip


def _converted(value: Any, convert: Callable[[Any], Any]) -> Any:
    """The value with each tensor in it converted. What holds none is given back as it is."""
    if isinstance(value, TensorBase):
        return convert(value)
    if type(value) is dict:
        return {key: _converted(item, convert) for key, item in value.items()}
    if not isinstance(value, list | tuple):
        return value
    items = [_converted(item, convert) for item in value]
    if all(map(is_, items, value)):
        return value
    return items if isinstance(value, list) else tuple(items)


def _with_arrays(value: Any) -> Any:
    return _converted(value, methodcaller("numpy"))


def call_ufunc(ufunc: Any, method: str, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """NumPy computes, on the tensors' memory. `array + tensor`, which arrives as `np.add`, gives a tensor."""
    import numpy

    left = inputs[0]
    is_operator = method == "__call__" and not options and ufunc.__name__ in REFLECTED
    is_operator = is_operator and isinstance(left, numpy.ndarray | numpy.generic)
    # A NumPy scalar is a number like any other, which leaves the tensor its dtype. NumPy has no bfloat16.
    if is_operator and (left.ndim == 0 or inputs[1].dtype is BY_NAME["bfloat16"]):
        return getattr(inputs[1], REFLECTED[ufunc.__name__])(left)
    result = getattr(ufunc, method)(*_with_arrays(inputs), **_with_arrays(options))
    return as_tensor(result) if is_operator and numpy.asarray(result).dtype.name in BY_NAME else result


def call_numpy(
    function: Callable[..., Any], types: Iterable[type], arguments: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    """NumPy's functions get arrays, or they would call a tensor's methods, whose defaults are PyTorch's."""
    import numpy

    others = tuple(kind for kind in types if not issubclass(kind, TensorBase))
    return numpy.empty(0).__array_function__(function, others, _with_arrays(arguments), _with_arrays(options))


def _layout(tensor: Any) -> tuple[object, ...]:
    return tensor.data_ptr(), tensor.shape, tensor.stride()


class _StandIn:
    """The PyTorch tensor that takes a tensor's place in one call. It may be a copy."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor, self.converted = tensor, tensor.to_torch()
        self.layout = _layout(self.converted)
        # PyTorch's own count of writes misses some, such as those to the statistics of `batch_norm`.
        self.before = None if self.converted.data_ptr() == tensor.data_ptr() else tensor.clone()

    def pass_on_writes(self) -> None:
        if _layout(self.converted) != self.layout:
            raise TypeError("PyTorch cannot change a tensor's shape in place; use the tensor's own method")
        if self.before is not None:
            after, bits = as_tensor(self.converted.detach()), BY_NAME[f"int{8 * self.before.itemsize}"]
            if not after.view(bits).equal(self.before.view(bits)):
                self.tensor.copy_(after)


def call_torch(function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """A write in place reaches the tensor, or raises. `out` is refused, since PyTorch may resize it."""
    stand_ins: list[_StandIn] = []

    def convert(tensor: Tensor) -> Any:
        stand_ins.append(_StandIn(tensor))
        return stand_ins[-1].converted

    _converted(options.get("out"), convert)
    if stand_ins:
        return NotImplemented
    arguments, options = _converted(arguments, convert), _converted(options, convert)
    if not stand_ins:  # the tensor lies in some other container, and PyTorch would only ask again
        return NotImplemented
    result = function(*arguments, **options)
    for stand_in in stand_ins:
        stand_in.pass_on_writes()
    return result
