"""Calls every generated Java method, and compares its result with Python's."""

import dataclasses

import numpy as np
import pytest

import ctensor as ct
from generate import java, java_calls, samples
from generate.description import Effect, Result, operations, ragged_operations

pytestmark = pytest.mark.once

METHODS = java_calls.all_methods()


def check(jvm, method):
    sample = java_calls.sample_of(method)
    live = samples.live_arguments(method.variant, sample.arguments)
    receiver, arguments = java_calls.bound(method, sample.arguments, live)
    ct.manual_seed(samples.SEED)
    gives_rows = isinstance(sample.result, samples.Rows)
    if method.variant.result is Result.TENSOR_OR_RAGGED and gives_rows != bool(method.suffix):
        with pytest.raises(jvm.JException) as refusal:
            java_calls.reflected(method).invoke(receiver, arguments)
        other = java.camel(method.operation.name) + "Ragged" * gives_rows
        assert f"call {other}()" in str(refusal.value.getCause())
        return
    result = java_calls.reflected(method).invoke(receiver, arguments)
    if method.result is Result.GENERATOR:
        drawn = ct.rand(3).tolist()
        assert drawn == ct.rand(3, generator=ct.Generator().manual_seed(sample.result)).tolist()
        return
    if method.operation.effect is Effect.IN_PLACE:
        assert result.equals(receiver)
    plain = samples.to_plain(
        java_calls.to_python(method.result, result), "empty" not in method.operation.name
    )
    np.testing.assert_equal(as_data(plain), as_data(sample.result), err_msg=str(method.erasure))


def as_data(result):
    if dataclasses.is_dataclass(result):
        return dataclasses.asdict(result)
    return [as_data(item) for item in result] if isinstance(result, tuple) else result


@pytest.mark.parametrize("path", sorted({method.operation.path for method in METHODS}))
def test_each_overload_agrees_with_python(jvm, path):
    with java_calls.java_class("Scope").open():
        for method in METHODS:
            if method.operation.path == path:
                check(jvm, method)


def test_no_operation_is_left_out():
    covered = {method.operation.name for method in METHODS} | java.BY_HAND
    assert {operation.name for operation in operations()} <= covered
    assert {each.path for each in ragged_operations()} <= {method.operation.path for method in METHODS}


@pytest.mark.parametrize(
    "name",
    [
        "Tensor",
        "RaggedOperations",
        "Ragged",
        "Rows",
        "Batch",
        "Batch.Builder",
        "Pack",
        "Buckets",
        "Buckets.Builder",
        "Index",
        "Generator",
        "Images",
        "DataCollator",
        "Fields",
    ],
)
def test_kotlin_can_pass_an_int_for_every_long(jvm, name):
    methods = java_calls.declared_methods(name.replace(".", "$"))
    narrowed = {tuple(each.replace("long", "int") for each in erasure): erasure for erasure in methods}
    has_ints = {
        tuple(each.replace("long", "int") for each in erasure)
        for erasure, method in methods.items()
        if "long" not in erasure[1:] and not (method.isVarArgs() and erasure[-1] == "long[]")
    }
    if name == "Tensor":
        assert {("setLong", "long", "int[]"), ("getInt",), ("setFloat", "float")} <= set(methods)
    assert [
        erasure for narrow, erasure in narrowed.items() if narrow not in has_ints and erasure[0] != "setLong"
    ] == []


def test_the_sweep_times_every_operation(jvm):
    from benchmarks.java_sweep import chosen_methods

    timed = {method.operation.path for method, _ in chosen_methods()}
    assert timed == {method.operation.path for method in METHODS}
