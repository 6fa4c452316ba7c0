"""C# source that calls the generated methods with the arguments of samples.py, for the tests and the sweep.

It relies on `Make` and `MakeRows` of tests/hosts/dotnet/Reporter.cs.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any

from ctensor._runtime.wording import dtype_constant
from generate import samples
from generate.csharp import Argument, Method, methods
from generate.csharp_names import literal, member_of
from generate.description import Form, Kind, operations, ragged_operations
from generate.samples import Elements, Rows, Sample

HEADER = "using System; using System.Collections.Generic; using CTensor; using static Reporter;"
Spelling = Callable[[Method, dict[Argument, str]], Iterable[str]]


def all_methods() -> list[Method]:
    return methods([*operations(), *ragged_operations()])


def expression(kind: Kind, value: Any) -> str:
    if isinstance(value, Rows):
        return f"MakeRows({expression(kind, value.values)}, {list(value.offsets)})"
    if isinstance(value, Elements):
        values = ", ".join(str(float(each)) for each in value.values or ())
        return f"Make({dtype_constant(value.dtype).csharp}, {list(value.shape)}, [{values}])"
    if isinstance(value, tuple):
        return f"[{', '.join(expression(kind, item) for item in value)}]"
    if kind is Kind.GENERATOR:
        return f"new Generator().ManualSeed({value})"
    return dtype_constant(value).csharp if kind is Kind.DTYPE else literal(value)


def sample_with(method: Method, passed: set[str], numbers: Collection[str] = ()) -> Sample | None:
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


def expressions(method: Method, sample: Sample) -> dict[Argument, str]:
    given = [argument for argument in method.arguments if argument.source.name in sample.arguments]
    return {each: expression(each.source.kind, sample.arguments[each.source.name]) for each in given}


def call(method: Method, given: dict[Argument, str], spell: Spelling) -> str:
    given = dict(given)
    receiver = method.owner if method.is_static else given.pop(method.arguments[0])
    arguments = "" if method.operation.form is Form.PROPERTY else f"({', '.join(spell(method, given))})"
    return f"{receiver}.{method.name}{arguments}"


def exactly(_: Method, given: dict[Argument, str]) -> Iterable[str]:
    """Names and casts pick this very overload. An option is a member of its enum."""
    for argument, text in given.items():
        value = f"{argument.enum}.{member_of(text[1:-1])}" if argument.enum else text
        yield f"{argument.name}: ({argument.type})({value})"
