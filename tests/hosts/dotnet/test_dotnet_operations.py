"""Calls every generated C# method, and compares its result with Python's."""

import json
import re
from pathlib import Path

import pytest

from generate import samples
from generate.csharp_calls import HEADER, all_methods, call, exactly, expressions, sample_with
from generate.description import Result
from generate.samples import Elements, Rows

METHODS = {
    f"{method.owner}.{method.name}({', '.join(each.type for each in method.declared)})": method
    for method in all_methods()
}
REPORTER = Path(__file__).with_name("Reporter.cs")

pytestmark = pytest.mark.once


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


def source(name, sample, spell):
    return call(METHODS[name], expressions(METHODS[name], sample), spell)


def plain(result):
    if isinstance(result, Rows):
        return [plain(result.values), list(result.offsets)]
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
        f"Report({json.dumps(name)}, {samples.SEED}, () => {source(name, sample, spell)});"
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
    method = METHODS[name]
    assert expected[name], "the operation accepts no sample"
    for sample, result in zip(expected[name] * len(SPELLINGS), reported[name], strict=True):
        if method.has_twin and isinstance(sample.result, Rows) != (method.signature.result is Result.RAGGED):
            assert re.search(r"uneven axis; use \w+\(\)", result)
        else:
            assert comparable(result, plain(sample.result)) == plain(sample.result)


def test_no_natural_call_is_ambiguous(compile_program, expected):
    calls = {source(name, sample, with_zeros) for name, found in expected.items() for sample in found}
    assert len(calls) > 100
    compile_program(
        "\n".join([HEADER, *(f'Report("", 0, () => {each});' for each in sorted(calls))]), REPORTER
    )
