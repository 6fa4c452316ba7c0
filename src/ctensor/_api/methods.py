"""The methods of Tensor that are written in Python. Most others come from `names.toml`."""

# mypy: disable-error-code="misc"
from __future__ import annotations

from ctensor._api.deferred import NamedMethods
from ctensor._exchange import buffers, dlpack
from ctensor._runtime.dtypes import BY_NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, SupportsIndex

    from ctensor._typing import Tensor


def _cast_to(name: str) -> Callable[[Tensor], Tensor]:
    dtype = BY_NAME[name]

    def cast(self: Tensor) -> Tensor:
        return self.to(dtype)

    cast.__doc__ = f"Short for `to({dtype})`."
    return cast


class Sharing:
    __slots__ = ()
    numpy = buffers.to_numpy
    to_torch = dlpack.to_torch
    __dlpack__ = dlpack.to_dlpack
    __dlpack_device__ = dlpack.dlpack_device

    def __array__(self: Tensor, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        shared = buffers.to_numpy(self)
        # NumPy 1 refuses `copy=None`.
        return numpy.asarray(shared, dtype) if copy is None else numpy.array(shared, dtype, copy=copy)

    def __arrow_c_array__(self: Tensor, requested_schema: object = None) -> tuple[object, object]:
        from ctensor._exchange.arrow_export import export_tensor

        return export_tensor(self, None, requested_schema)


class Copying:
    __slots__ = ()

    def __copy__(self: Tensor) -> Tensor:
        return self.detach().requires_grad_(self.requires_grad)

    def __deepcopy__(self: Tensor, memo: dict[int, object]) -> Tensor:
        return self.clone().requires_grad_(self.requires_grad)

    def __reduce_ex__(self: Tensor, protocol: SupportsIndex) -> tuple[Any, ...]:
        from ctensor.pickling import _reduce_tensor

        return _reduce_tensor(self, protocol.__index__())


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


class Methods(Sharing, Copying, Casts, NamedMethods):
    __slots__ = ()
