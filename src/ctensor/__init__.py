"""Nested Python, Java or C# data into dense or padded tensors, with PyTorch's names and semantics."""

from ctensor._api import deferred as _deferred
from ctensor._api.names import FUNCTIONS as _FUNCTIONS
from ctensor._api.tensor import Tensor
from ctensor._runtime.dtypes import BY_NAME as _BY_NAME

__version__ = "0.2.0"

inf, nan, pi = float("inf"), float("nan"), 3.141592653589793  # importing `math` would take longer

_ALIASES = {"short": "int16", "int": "int32", "long": "int64"}
_ALIASES |= {"half": "float16", "float": "float32", "double": "float64"}
globals().update(_BY_NAME, **{alias: _BY_NAME[name] for alias, name in _ALIASES.items()})

__all__ = ["Tensor", "inf", "linalg", "nan", "nn", "pi"]
__all__ += [*_BY_NAME, *_ALIASES, *_FUNCTIONS]


def __getattr__(name: str) -> object:
    if name in ("interop", "linalg", "nn"):
        __import__(f"ctensor.{name}")
        return _deferred.load("ctensor", name)
    if name == "_C_API":
        return _deferred.load("ctensor._capi.table", "capsule")
    if name not in _FUNCTIONS:
        raise _deferred.load("ctensor._api.absent", "attribute_error")(__name__, name)
    found = globals()[name] = _deferred.load(*_FUNCTIONS[name])
    return found


def __dir__() -> list[str]:
    return [*__all__, "__version__", "interop"]


_deferred.share_modules()
