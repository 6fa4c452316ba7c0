"""The methods of Tensor that are written in Python. Most others come from `names.toml`."""

# mypy: disable-error-code="misc"
from __future__ import annotations

from ctensor._api.deferred import NamedMethods
from ctensor._exchange import buffers, dlpack
from ctensor._runtime.casts import Casts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, SupportsIndex

    from ctensor._typing import Tensor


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


class Methods(Sharing, Copying, Casts, NamedMethods):
    __slots__ = ()
