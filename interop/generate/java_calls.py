"""Calls a generated Java method through JPype with a sample's arguments, for the tests and the sweep."""

from functools import cache
from typing import Any

import jpype

import ctensor as ct
from ctensor.interop import to_java_tensor
from generate import java, samples
from generate.description import Kind, Result, operations, ragged_operations


@cache
def all_methods() -> list[java.Method]:
    return [*java.methods(operations()), *java.methods(ragged_operations())]


@cache
def java_class(name: str) -> Any:
    to_java_tensor(ct.zeros(1))  # puts the jar on the class path
    return jpype.JClass(f"org.ctensor.{name}")


@cache
def declared_methods(name: str) -> dict[tuple[str, ...], Any]:
    """By their erasures."""
    methods = [method for method in java_class(name).class_.getDeclaredMethods() if method.getModifiers() & 1]
    return {
        (str(method.getName()), *(str(each.getSimpleName()) for each in method.getParameterTypes())): method
        for method in methods
    }


def reflected(method: java.Method) -> Any:
    on_rows = method.variant.parameters and method.variant.parameters[0].kind is Kind.RAGGED
    return declared_methods("RaggedOperations" if on_rows else "Tensor")[method.erasure]


def sample_of(method: java.Method) -> samples.Sample:
    omitted = {each.name for each in method.variant.parameters if each not in method.passed}
    return samples.sample(method.operation, method.variant, omitted)


def _to_java(kind: Kind, plain: Any, live: Any) -> Any:
    match kind:
        case Kind.TENSOR | Kind.DATA:
            return to_java_tensor(live)
        case Kind.RAGGED:
            return java_class("Ragged").wrap(to_java_tensor(live.values), to_java_tensor(live.offsets))
        case Kind.TENSORS | Kind.DATA_LIST:
            return jpype.JClass("java.util.ArrayList")([to_java_tensor(each) for each in live])
        case Kind.INTS | Kind.FLOATS:
            return jpype.JArray(jpype.JLong if kind is Kind.INTS else jpype.JDouble)(plain)
        case Kind.DTYPE:
            return java_class("DType").valueOf(plain.upper())
        case Kind.GENERATOR:
            return java_class("Generator").seeded(plain)
        case _:
            return plain


def bound(method: java.Method, plain: dict[str, Any], live: dict[str, Any]) -> tuple[Any, Any]:
    """The receiver, or None, and the array of the other arguments. They share the memory of `live`."""
    arguments = [_to_java(each.kind, plain[each.name], live[each.name]) for each in method.passed]
    receiver = None if method.static else arguments.pop(0)
    return receiver, jpype.JArray(jpype.JObject)(arguments)


def to_python(kind: Result, result: Any) -> Any:
    match kind:
        case Result.TENSOR:
            return ct.as_tensor(result)
        case Result.RAGGED:
            return ct.Ragged(ct.as_tensor(result.values()), ct.as_tensor(result.offsets()))
        case Result.TENSORS:
            return tuple(map(ct.as_tensor, result))
        case Result.VALUES_INDICES | Result.RAGGED_VALUES_INDICES:
            part = Result.TENSOR if kind is Result.VALUES_INDICES else Result.RAGGED
            return to_python(part, result.values()), to_python(part, result.indices())
        case _:
            return result
