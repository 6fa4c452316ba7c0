from typing import Final, TypeGuard, final

from ctensor import _typing

def is_tensor(obj: object, /) -> TypeGuard[_typing.Tensor]: ...

@final
class finfo:
    dtype: Final[str]
    bits: Final[int]
    eps: Final[float]
    max: Final[float]
    min: Final[float]
    resolution: Final[float]
    smallest_normal: Final[float]
    tiny: Final[float]
    def __init__(self, type: _typing.dtype | None = None) -> None: ...

@final
class iinfo:
    dtype: Final[str]
    bits: Final[int]
    min: Final[int]
    max: Final[int]
    def __init__(self, type: _typing.dtype) -> None: ...
