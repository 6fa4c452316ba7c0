"""C# data that reaches Python through pythonnet, and tensors that go back.

The packer is C# code in CTensor.dll, so a conversion is one bridge call whatever the number of rows.
"""

import struct
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import ctensor
from ctensor._capi import table

_ASSEMBLY = Path(__file__).with_name("_lib") / "CTensor.dll"
_INFER = -1
_NONE, _BOOL, _INT, _UINT, _FLOAT = range(5)  # the kinds of a ct_value


@cache
def _bridge() -> Any:
    # Importing clr unasked would start a runtime of pythonnet's choice, which is Mono.
    if "clr" not in sys.modules:
        raise RuntimeError('.NET is not running; call pythonnet.load("coreclr") first')
    import clr
    import System

    if System.Environment.Version.Major < 8:
        raise RuntimeError(
            'ctensor needs .NET 8 or later; call pythonnet.load("coreclr") before importing clr'
        )
    # The user's own code may have loaded its copy already, and must see the same types as we do.
    loaded = [
        each for each in System.AppDomain.CurrentDomain.GetAssemblies() if each.GetName().Name == "CTensor"
    ]
    if not loaded and not _ASSEMBLY.is_file():
        raise RuntimeError("CTensor.dll is not built; run `python -m ctensor build dotnet`")
    assembly = loaded[0] if loaded else clr.AddReference(str(_ASSEMBLY))
    bridge = System.Activator.CreateInstance(assembly.GetType("CTensor.Bridge"))
    if bridge.TableAddress() != table.table_address():
        raise RuntimeError(
            "CTensor.dll already runs on its bundled runtime; "
            "start Python before the first call of CTensor, or set CTENSOR_PYTHON"
        )
    return bridge


@cache
def _method(name: str) -> Callable[..., Any]:
    method: Callable[..., Any] = getattr(_bridge(), name)
    return method


def _call(name: str, *arguments: object) -> Any:
    """Calls the bridge. Our errors become Python's; those from the user's C# code pass as they are."""
    method = _method(name)
    try:
        return method(*arguments)
    except sys.modules["System"].Exception as error:
        if not (status := _bridge().StatusOf(error)):
            raise
        raise table.error_for(status, _bridge().MessageOf(error)) from None


def _code(dtype: ctensor.dtype | None) -> int:
    return _INFER if dtype is None else dtype._code


def _number(value: float | None) -> tuple[int, int]:
    """The kind and the bits of a ct_value."""
    if value is None:
        return _NONE, 0
    if isinstance(value, float) or not -(2**63) <= value < 2**64:
        return _FLOAT, struct.unpack("q", struct.pack("d", value))[0]
    if value >= 2**63:
        return _UINT, value - 2**64
    return _BOOL if isinstance(value, bool) else _INT, int(value)


def _take_tensor(handle: int) -> ctensor.Tensor:
    taken: ctensor.Tensor = table.take(handle)
    return taken


def tensor(data: object, dtype: ctensor.dtype | None, null_value: float | None = None) -> ctensor.Tensor:
    return _take_tensor(_call("Dense", data, _code(dtype), *_number(null_value)))


def share(data: object) -> ctensor.Tensor | None:
    handle = _call("Share", data)
    return _take_tensor(handle) if handle else None


def batch(data: object, dtype: ctensor.dtype | None, padding: Any, null_value: float | None = None) -> Any:
    _bridge()  # fails before there is a handle to lose
    null = _number(null_value)
    return table.take(_call("Padded", data, _code(dtype), table.give(padding), *null))


def ragged(
    data: object, dtype: ctensor.dtype | None, null_value: float | None = None
) -> tuple[ctensor.Tensor, ctensor.Tensor]:
    rows = table.take(_call("Ragged", data, _code(dtype), *_number(null_value)))
    return rows.values, rows.offsets


def gather(rows: list[Any]) -> object:
    system = sys.modules["System"]
    return system.Array[system.Object](rows)


def _give_tensor(source: ctensor.Tensor) -> int:
    if not isinstance(source, ctensor.Tensor):
        raise TypeError(f"expected a ctensor.Tensor, not {type(source).__name__}")
    _bridge()
    return table.give(source)


def to_dotnet(source: ctensor.Tensor, jagged: bool = True) -> Any:
    if isinstance(source, ctensor.Tensor) and source.ndim == 0:
        return source.item()
    return _call("Unpack", _give_tensor(source), bool(jagged))


def to_dotnet_tensor(source: ctensor.Tensor) -> Any:
    return _call("Adopt", _give_tensor(source))
