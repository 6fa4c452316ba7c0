"""From tensors to Java and C#, through JPype and pythonnet. A bridge is imported when it is first used."""

from typing import Any

from ctensor._api.tensor import Tensor

__all__ = ["to_dotnet", "to_dotnet_tensor", "to_java", "to_java_tensor"]


def to_java(tensor: Tensor) -> Any:
    """A copy of the tensor as nested Java arrays."""
    from ctensor.interop import _java

    return _java.to_java(tensor)


def to_java_tensor(tensor: Tensor) -> Any:
    """An `org.ctensor.Tensor` that shares the tensor's memory."""
    from ctensor.interop import _java

    return _java.to_java_tensor(tensor)


def to_dotnet(tensor: Tensor, jagged: bool = True) -> Any:
    """A copy of the tensor as a C# `T[][]`, or as a `T[,]` if not `jagged`."""
    from ctensor.interop import _dotnet

    return _dotnet.to_dotnet(tensor, jagged)


def to_dotnet_tensor(tensor: Tensor) -> Any:
    """A `CTensor.Tensor` that shares the tensor's memory."""
    from ctensor.interop import _dotnet

    return _dotnet.to_dotnet_tensor(tensor)
