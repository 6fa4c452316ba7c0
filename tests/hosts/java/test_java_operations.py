"""Calls every generated Java method, and compares its result with Python's."""

from functools import cache

import numpy as np
import pytest

import ctensor as ct
from ctensor.interop import to_java_tensor
from generate import java, samples
from generate.description import Effect, Kind, Result, operations

pytestmark = pytest.mark.once

METHODS = java.methods(operations())


@cache
def java_class(jvm, name):
    to_java_tensor(ct.zeros(1))  # puts the jar on the class path
    return jvm.JClass(f"org.ctensor.{name}")


def erasure(method):
    return (str(method.getName()), *(str(each.getSimpleName()) for each in method.getParameterTypes()))


@cache
def declared_methods(jvm, name):
    methods = java_class(jvm, name).class_.getDeclaredMethods()
    return {erasure(method): method for method in methods if method.getModifiers() & 1}


def to_java_value(jvm, kind, value):
    match kind:
        case Kind.TENSOR | Kind.DATA:
            return to_java_tensor(samples.to_argument(kind, value))
        case Kind.TENSORS | Kind.DATA_LIST:
            return jvm.JClass("java.util.ArrayList")([to_java_value(jvm, Kind.TENSOR, it) for it in value])
        case Kind.INTS | Kind.FLOATS:
            return jvm.JArray(jvm.JLong if kind is Kind.INTS else jvm.JDouble)(value)
        case Kind.DTYPE:
            return java_class(jvm, "DType").valueOf(value.upper())
        case Kind.GENERATOR:
            return java_class(jvm, "Generator").seeded(value)
        case _:
            return value


def to_python(kind, result):
    match kind:
        case Result.TENSOR:
            return ct.as_tensor(result)
        case Result.TENSORS:
            return tuple(map(ct.as_tensor, result))
        case Result.VALUES_INDICES:
            return ct.as_tensor(result.values()), ct.as_tensor(result.indices())
        case _:
            return result


def check(jvm, method):
    omitted = {each.name for each in method.variant.parameters if each not in method.passed}
    sample = samples.sample(method.operation, method.variant, omitted)
    arguments = [to_java_value(jvm, each.kind, sample.arguments[each.name]) for each in method.passed]
    receiver = None if method.static else arguments.pop(0)
    ct.manual_seed(samples.SEED)
    reflected = declared_methods(jvm, "Tensor")[method.erasure]
    result = reflected.invoke(receiver, jvm.JArray(jvm.JObject)(arguments))
    if method.variant.result is Result.GENERATOR:
        drawn = ct.rand(3).tolist()
        assert drawn == ct.rand(3, generator=ct.Generator().manual_seed(sample.result)).tolist()
        return
    if method.operation.effect is Effect.IN_PLACE:
        assert result.equals(receiver)
    plain = samples.to_plain(to_python(method.variant.result, result), "empty" not in method.operation.name)
    np.testing.assert_equal(as_data(plain), as_data(sample.result), err_msg=str(method.erasure))


def as_data(result):
    if isinstance(result, samples.Elements):
        return vars(result)
    return [as_data(item) for item in result] if isinstance(result, tuple) else result


@pytest.mark.parametrize("name", sorted({method.name for method in METHODS}))
def test_each_overload_agrees_with_python(jvm, name):
    with java_class(jvm, "Scope").open():
        for method in METHODS:
            if method.name == name:
                check(jvm, method)


def test_no_method_and_no_operation_is_left_out(jvm):
    assert set(declared_methods(jvm, "Tensor")) >= {method.erasure for method in METHODS}
    covered = {method.operation.name for method in METHODS} | java.BY_HAND
    assert {operation.name for operation in operations()} <= covered
