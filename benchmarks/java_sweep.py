"""Java's part of `make sweep`: each generated method beside Python's own call, and each kind of source.

    python -m benchmarks.java_sweep CLASS_PATH SEED ROWS OUTPUT

Both contestants run one core in one process, so a ratio under 1 is what Java's way into the core costs.
"""

import operator
import random
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import jpype

import ctensor as ct
from benchmarks.results import OWN, Result, write_results
from generate import java, java_calls, samples
from generate.description import Effect, Form, Kind
from generate.description import Result as Gives

ROUNDS = 3
SECONDS = 0.002


def chosen_methods() -> Iterator[tuple[java.Method, samples.Sample]]:
    """The shortest overload of each operation."""
    seen = set()
    for method in java_calls.all_methods():
        if method.operation.path not in seen:
            sample = java_calls.sample_of(method)
            gives_rows = isinstance(sample.result, samples.Rows)
            if method.variant.result is not Gives.TENSOR_OR_RAGGED or gives_rows == bool(method.suffix):
                seen.add(method.operation.path)
                yield method, sample


def enlarged(argument: Any, times: int) -> Any:
    """The samples have two rows. This has that many times more."""
    if isinstance(argument, ct.Ragged):
        return ct.cat([argument] * times)
    if isinstance(argument, ct.Tensor) and argument.ndim > 1 and len(argument) == 2:
        return ct.cat([argument] * times)
    return tuple(enlarged(item, times) for item in argument) if isinstance(argument, tuple) else argument


def python_call(method: java.Method, live: dict[str, Any]) -> Callable[[], Any]:
    positional: list[Any] = []
    keywords = {}
    for position, each in enumerate(method.passed):
        if each.keyword_only or each != method.variant.parameters[position]:
            keywords[each.name] = live[each.name]
        else:
            positional += live[each.name] if each.variadic else [live[each.name]]
    function = operator.attrgetter(method.operation.path)(ct)
    function = function.fget if method.operation.form is Form.PROPERTY else function
    if method.operation.effect is Effect.IN_PLACE:
        target, *rest = positional
        return lambda: function(target.clone(), *rest, **keywords)
    return partial(function, *positional, **keywords)


def seconds_of(call: Callable[[], Any], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


def time_method(
    sweep: Any, method: java.Method, sample: samples.Sample, times: int
) -> dict[str, list[float]]:
    """An operation in place works on a new copy each time. Arguments that do not grow stay as they are."""
    live = samples.live_arguments(method.variant, sample.arguments)
    try:
        larger = {name: enlarged(value, times) for name, value in live.items()}
        python_call(method, larger)()
        live = larger
    except (IndexError, RuntimeError, ValueError):
        pass
    call = python_call(method, live)
    count = max(1, int(SECONDS / seconds_of(call, 2)))
    with java_calls.java_class("Scope").open():
        receiver, arguments = java_calls.bound(method, sample.arguments, live)
        copies = method.operation.effect is Effect.IN_PLACE
        in_java = partial(sweep.time, java_calls.reflected(method), receiver, arguments, copies, count)
        in_java()
        rounds = [(float(in_java()), seconds_of(call, count)) for _ in range(ROUNDS)]
    return {OWN: [own for own, _ in rounds], "Python": [peer for _, peer in rounds]}


def main(class_path: str, seed: str, wanted: str, output: str) -> None:
    jpype.startJVM("--enable-native-access=ALL-UNNAMED", classpath=class_path.split(":"))
    java_calls.java_class("Tensor")
    sweep, draws = jpype.JClass("bench.Sweep"), random.Random(int(seed))
    sweep.warmUp()
    results = []
    for method, sample in chosen_methods():
        grows = any(each.kind in (Kind.TENSOR, Kind.RAGGED, Kind.DATA) for each in method.passed)
        for times in (draws.randrange(1, 8), draws.randrange(300, 1000))[: 1 + grows]:
            name = f"{method.operation.path}, {2 * times} rows"
            if wanted.lower() in name.lower():
                results.append(
                    Result("H. Java's operations", name, None, time_method(sweep, method, sample, times))
                )
    for rows in (draws.randrange(4, 64), draws.randrange(2000, 8000)):
        width = draws.randrange(4, 64)
        for source, (own, peer) in sweep.timeSources(rows, width, wanted).items():
            seconds = {OWN: list(own), "cloning the rows": list(peer)}
            results.append(Result("H. Java's sources", f"{source}, {rows} x {width}", None, seconds))
    write_results(results, Path(output))


if __name__ == "__main__":
    main(*sys.argv[1:])
