"""Calls every generated C# method, and compares its result with Python's."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from ctensor._runtime.wording import dtype_constant
from generate import csharp, samples
from generate.csharp_names import member_of
from generate.description import Form, Kind, operations
from generate.samples import Elements

METHODS = {
    f"{method.owner}.{method.name}({', '.join(each.type for each in method.declared)})": method
    for method in csharp.methods(operations())
}
HEADER = "using System; using System.Collections.Generic; using CTensor; using static Reporter;"
REPORTER = Path(__file__).with_name("Reporter.cs")

pytestmark = pytest.mark.once


def dtype_of(name):
    return dtype_constant(name).csharp


def expression(kind, value):
    if isinstance(value, Elements):
        values = ", ".join(str(float(each)) for each in value.values)
        return f"Make({dtype_of(value.dtype)}, {list(value.shape)}, [{values}])"
    if isinstance(value, tuple):
        return f"[{', '.join(expression(kind, item) for item in value)}]"
    if kind is Kind.GENERATOR:
        return f"new Generator().ManualSeed({value})"
    return dtype_of(value) if kind is Kind.DTYPE else json.dumps(value)


def sample_with(method, passed, numbers=()):
    """None if the operation takes no such call: some options exclude each other, and some need one."""
    parameters = tuple(
        replace(each, kinds=(Kind.NUMBER,)) if each.name in numbers else each
        for each in method.signature.parameters
    )
    omit = {each.name for each in parameters} - passed
    try:
        return samples.sample(method.operation, replace(method.signature, parameters=parameters), omit)
    except ValueError:
        return None


def samples_of(method):
    """Calls with every argument, with numbers in place of tensors, and with only the required arguments."""
    names = {argument.source.name for argument in method.arguments} - {"out"}
    required = {argument.source.name for argument in method.arguments if argument.source.required}
    numbers = [argument.source.name for argument in method.declared if argument.takes_numbers]
    found = [sample_with(method, names)]
    if found == [None]:
        found = [sample_with(method, required | {name}) for name in sorted(names - required)]
    if any(argument.source.name == "out" for argument in method.arguments):
        found.append(sample_with(method, names | {"out"}))
    if numbers:
        found.append(sample_with(method, names, numbers))
    if required != names:
        found.append(sample_with(method, required))
    return list(filter(None, found))


def call(method, sample, spell):
    given = {
        argument: expression(argument.source.kind, sample.arguments[argument.source.name])
        for argument in method.arguments
        if argument.source.name in sample.arguments
    }
    receiver = method.owner if method.is_static else given.pop(method.arguments[0])
    arguments = "" if method.operation.form is Form.PROPERTY else f"({', '.join(spell(method, given))})"
    return f"{receiver}.{method.name}{arguments}"


def as_enum(argument, text):
    return f"{argument.enum}.{member_of(json.loads(text))}" if argument.enum else text


def exactly(method, given):
    """Names and casts pick this very overload."""
    return [f"{argument.name}: ({argument.type})({as_enum(argument, text)})" for argument, text in given.items()]


def naturally(method, given):
    """Bare literals by position, as people write them: the compiler must find the same operation."""
    by_position = True
    for position, (argument, text) in enumerate(given.items()):
        by_position &= argument == method.declared[position] and argument.source.name != "out"
        by_position &= not argument.by_name
        yield text if by_position else f"{argument.name}: {text}"


def with_zeros(method, given):
    """A literal 0 is the hardest for overload resolution, since it also converts to an enum."""
    return naturally(method, {argument: re.sub(r"^-?[\d.]+$", "0", text) for argument, text in given.items()})


SPELLINGS = [exactly, naturally]


def plain(result):
    if isinstance(result, Elements):
        values = None if result.values is None else [str(float(value)) for value in result.values]
        return {"dtype": result.dtype, "shape": list(result.shape), "values": values}
    return [plain(item) for item in result] if isinstance(result, tuple) else result


def comparable(reported, expected):
    """Spells numbers as `plain` does, and drops the elements that Python leaves unspecified."""
    if isinstance(reported, dict) and isinstance(expected, dict):
        values = [str(float(value)) for value in reported["values"]]
        return reported | {"values": None if expected["values"] is None else values}
    if isinstance(reported, list) and isinstance(expected, list) and len(reported) == len(expected):
        return list(map(comparable, reported, expected))
    return reported


@pytest.fixture(scope="module")
def expected():
    return {name: samples_of(method) for name, method in METHODS.items()}


@pytest.fixture(scope="module")
def reported(compile_program, expected):
    lines = [
        f"Report({json.dumps(name)}, {samples.SEED}, () => {call(METHODS[name], sample, spell)});"
        for name, found in expected.items()
        for spell in SPELLINGS
        for sample in found
    ]
    results = {name: [] for name in METHODS}
    for line in compile_program("\n".join([HEADER, *lines]), REPORTER).output().splitlines():
        name, result = json.loads(line)
        results[name].append(result)
    return results


@pytest.mark.parametrize("name", METHODS)
def test_method_gives_pythons_result(name, expected, reported):
    wanted = [plain(sample.result) for sample in expected[name]] * len(SPELLINGS)
    assert wanted, "the operation accepts no sample"
    assert comparable(reported[name], wanted) == wanted


def test_no_natural_call_is_ambiguous(compile_program, expected):
    calls = {call(METHODS[name], sample, with_zeros) for name, found in expected.items() for sample in found}
    assert len(calls) > 100
    compile_program(
        "\n".join([HEADER, *(f'Report("", 0, () => {each});' for each in sorted(calls))]), REPORTER
    )
