"""C#'s part of `make sweep`: every generated operation, beside the same call from Python.

The calls are written from the description, so a new operation is timed with no further work.
"""

import argparse
import json
import operator
import os
import random
import subprocess
import tempfile
import timeit
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import ctensor as ct
from benchmarks.results import Result, write_results
from ctensor.interop import _dotnet_build
from generate import csharp_calls, samples
from generate.csharp import Method
from generate.description import Effect, Form, Kind, Operation, Signature
from generate.description import Result as Gives
from generate.samples import Elements, Rows, Sample

ROOT = Path(__file__).resolve().parents[1]
SOURCES = [ROOT / "tests/hosts/dotnet/Reporter.cs", *sorted(ROOT.glob("benchmarks/dotnet/sweep/*.cs"))]
ROUNDS, ROUND_SECONDS = 3, 0.001
REPEATS = [
    (2, 9),
    (3_000, 6_000),
]  # how often a sample's first axis is repeated, for a small and a large cell
REFUSALS = (IndexError, RuntimeError, TypeError, ValueError, MemoryError)
MOST_ELEMENTS = 1 << 21
LISTS = ["IEnumerable<object>", "IEnumerable<Tensor>", "object[]"]
HELD_AS = {"Operand": "Ragged", "object": "Tensor", "Ints": "long[]"} | dict.fromkeys(LISTS, "Tensor[]")


@dataclass(frozen=True)
class Cell:
    method: Method
    sample: Sample
    repeats: dict[str, int]  # of the arguments that grow

    @property
    def name(self) -> str:
        times = max(self.repeats.values(), default=1)
        return f"{self.method.owner}.{self.method.name}, {times} times its sample"

    @property
    def changes_input(self) -> bool:
        return self.method.operation.effect is Effect.IN_PLACE and self.method.operation.form is Form.METHOD

    def in_python(self) -> Any:
        signature = self.method.signature
        arguments = samples.live_arguments(signature, self.sample.arguments)
        arguments |= {name: grown(arguments[name], times) for name, times in self.repeats.items()}
        call = bound(self.method.operation, signature, arguments)
        if not self.changes_input:
            return call
        first, *others = call.args
        return lambda: call.func(first.clone(), *others, **call.keywords)

    def in_csharp(self) -> str:
        given = csharp_calls.expressions(self.method, self.sample)
        made = ""
        for place, argument in enumerate(given):
            times = self.repeats.get(argument.source.name)
            declared = argument.type.rstrip("?")
            made += f"{HELD_AS.get(declared, declared)} a{place} = {given[argument]}; "
            made += f"a{place} = Sweep.Grown(a{place}, {times}); " if times else ""
            given[argument] = f"a{place}"
        if self.changes_input:
            given[self.method.arguments[0]] = "a0.Clone()"
        call = csharp_calls.call(
            self.method, given, lambda _, rest: [f"{a.name}: {x}" for a, x in rest.items()]
        )
        return f"Sweep.Time({json.dumps(self.name)}, () => {{ {made}return () => {call}; }});"


def bound(operation: Operation, signature: Signature, arguments: dict[str, Any]) -> partial[Any]:
    """`samples.call` also seeds the generator, and looks the function up each time."""
    function = operator.attrgetter(operation.path)(ct)
    call, by_position = partial(function.fget if operation.form is Form.PROPERTY else function), True
    for parameter in signature.parameters:
        by_position &= parameter.name in arguments and not parameter.keyword_only
        if by_position:
            value = arguments[parameter.name]
            call = partial(call, *(value if parameter.variadic else [value]))
        elif parameter.name in arguments:
            call = partial(call, **{parameter.name: arguments[parameter.name]})
    return call


def grown(value: Any, times: int) -> Any:
    """As Sweep.cs does it."""
    if isinstance(value, ct.Ragged):
        return ct.cat([value] * times)
    if isinstance(value, ct.Tensor):
        return value.repeat(times, *[1] * (value.ndim - 1))
    return (
        tuple(grown(each, times) for each in value)
        if isinstance(value[0], ct.Tensor)
        else (value[0] * times, *value[1:])
    )


def can_grow(method: Method, sample: Sample) -> list[str]:
    def is_data(value: Any) -> bool:
        return isinstance(value, Elements | Rows) or (
            isinstance(value, tuple) and isinstance(value[0], Elements)
        )

    data = [name for name, value in sample.arguments.items() if is_data(value)]
    shapes = [each.source.name for each in method.arguments if each.source.kind is Kind.INTS]
    return data or [name for name in shapes if name in sample.arguments]


def is_accepted(cell: Cell) -> bool:
    """An outer product of two large vectors is too large, so a tenth of the size is tried first."""
    try:
        tenth = replace(cell, repeats={name: times // 10 + 1 for name, times in cell.repeats.items()})
        result = tenth.in_python()()
        parts = result if isinstance(result, tuple) else [result]
        if sum(part.numel() for part in parts if isinstance(part, ct.Tensor)) > MOST_ELEMENTS // 10:
            return False
        cell.in_python()()
    except REFUSALS:
        return False
    return True


def simplest_calls() -> dict[str, tuple[Method, Sample]]:
    """For each operation, a method and the fewest arguments that it works with."""
    found: dict[str, tuple[Method, Sample]] = {}
    every = csharp_calls.all_methods()
    for method in every:
        if method.operation.path in found or (method.has_twin and method.signature.result is Gives.RAGGED):
            continue
        required = {each.source.name for each in method.arguments if each.source.required}
        options = [set(), *({each.source.name} for each in method.arguments if each.source.name != "out")]
        if sample := next(
            filter(None, (csharp_calls.sample_with(method, required | more) for more in options)), None
        ):
            found[method.operation.path] = method, sample
    if missing := {method.operation.path for method in every} - set(found):
        raise ValueError(f"these have no timing, since they take none of the samples: {sorted(missing)}")
    return found


def cells(seed: int) -> Iterator[Cell]:
    for path, (method, sample) in simplest_calls().items():
        draws, names = random.Random(f"{path} {seed}"), can_grow(method, sample)
        ways = [names, names[:1], names[1:]] if names else []
        sized = [
            next(
                filter(is_accepted, (Cell(method, sample, dict.fromkeys(way, times)) for way in ways if way)),
                None,
            )
            for times in [draws.randint(*bounds) for bounds in REPEATS]
        ]
        yield from list(filter(None, sized)) or [Cell(method, sample, {})]


def python_seconds(cell: Cell) -> list[float]:
    time = partial(timeit.timeit, cell.in_python())
    calls = max(1, round(ROUND_SECONDS * 3 / time(number=3)))
    return [time(number=calls) / calls for _ in range(ROUNDS)]


def csharp_seconds(timed: list[Cell], seed: int, rows: str) -> dict[str, dict[str, list[float]]]:
    sdk, library = _dotnet_build.find_sdk(), Path(_dotnet_build.__file__).with_name("_lib") / "CTensor.dll"
    lines = [csharp_calls.HEADER, *(cell.in_csharp() for cell in timed)]
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "Main.cs"), Path(folder, "Sweep.dll")
        source.write_text(
            "\n".join([*lines, "SourceSweep.Run(int.Parse(args[0]), args[1]);"]), encoding="utf-8"
        )
        sdk.compile_program(program, [source, *SOURCES], library)
        # No cell runs long enough for the JIT's last tier.
        optimised = os.environ | {"DOTNET_TieredCompilation": "0"}
        output = subprocess.check_output([sdk.dotnet, program, str(seed), rows], env=optimised, text=True)
    return dict(map(json.loads, output.splitlines()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", default="", help="keep the cells whose names hold this")
    options = parser.parse_args()

    timed = [cell for cell in cells(options.seed) if options.rows.lower() in cell.name.lower()]
    seconds = csharp_seconds(timed, options.seed, options.rows)
    table = "H. C#, beside the same call from Python"
    results = [
        Result(table, each.name, None, seconds.pop(each.name) | {"Python": python_seconds(each)})
        for each in timed
    ]
    results += [
        Result("H. C#, sources beside a float[][]", name, None, each) for name, each in seconds.items()
    ]
    write_results(results, options.output)


if __name__ == "__main__":
    main()
