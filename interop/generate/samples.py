"""Arguments for any variant of any operation, and what Python answers: the hosts' tests compare with it.

Each parameter has candidates, chosen by its name and kind. The first combination that the operation
accepts is the sample, so a new operation seldom needs more than its stub. Candidates differ from the
defaults and from each other, which exposes an argument that a host drops or misplaces.
"""

import itertools
import math
import operator
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

import ctensor as ct
from generate.description import Form, Kind, Operation, Parameter, Signature

SEED = 7
MOST_TRIES = 20_000


@dataclass(frozen=True)
class Elements:
    """A tensor as plain data. `values` are in row-major order, or None where they are unspecified."""

    dtype: str
    shape: tuple[int, ...]
    values: tuple[Any, ...] | None


@dataclass(frozen=True)
class Rows:
    """A Ragged of one uneven axis as plain data."""

    values: Elements
    offsets: tuple[int, ...]


@dataclass(frozen=True)
class Sample:
    """One call, made just after `manual_seed(SEED)`.

    Tensors are Elements, sequences are tuples, a dtype is its name, and a generator is its seed.
    """

    arguments: dict[str, Any]
    result: Any


def ramp(dtype: str, shape: tuple[int, ...], start: int) -> Elements:
    """Small positive values without ties, which every float type holds exactly."""
    steps = [(start + 5 * position) % 17 + 1 for position in range(math.prod(shape))]
    return Elements(dtype, shape, tuple(step / 4 if "float" in dtype else step for step in steps))


def tensors(name: str, position: int) -> list[Elements]:
    if name == "out":  # with no elements, it takes the result's shape
        return [Elements(dtype, (0,), ()) for dtype in ("float32", "float64", "int64", "bool")]
    if name == "images":
        return [ramp("int64", (2, 3), position)]
    if name == "q":
        return [Elements("float32", (2,), (0.25, 0.75))]
    if name == "sorter":
        return [Elements("int64", (3,), (0, 1, 2)), Elements("int64", (2, 3), (0, 1, 2, 0, 1, 2))]
    if name in ("mask", "condition"):
        return [Elements("bool", (2, 3), (True, False, True, False, False, True))]
    if name in ("index", "indices", "repeats", "target"):
        pair, grid = Elements("int64", (2,), (1, 0)), Elements("int64", (2, 3), (1, 0, 1, 0, 1, 0))
        return [pair, grid, Elements("int64", (3,), (1, 0, 2))]
    shapes = [(2, 3), (3, 2), (3,), (2, 2), (2,), (2, 2, 2), (1, 1, 2, 3), (1, 3), ()]
    return [ramp(dtype, shape, position) for dtype in ("float32", "int64") for shape in shapes]


def ragged_rows(name: str, position: int) -> list[Rows]:
    """Two rows, of lengths 3 and 2."""
    if name in ("mask", "condition"):
        values = [Elements("bool", (5,), (True, False, True, False, True))]
    elif name == "index":
        values = [Elements("int64", (5,), (2, 0, 1, 1, 0))]
    else:
        values = [ramp(dtype, shape, position) for shape in [(5,), (5, 1)] for dtype in ("float32", "int64")]
    return [Rows(each, (0, 3, 5)) for each in values]


def beside_rows(name: str, position: int) -> list[Elements]:
    """The tensors for an operation on those rows."""
    if name in ("mask", "condition", "index"):
        return [
            Elements("int64", (2, 1), (1, 0)) if name == "index" else Elements("bool", (2, 1), (True, False))
        ]
    return [ramp(dtype, shape, position) for shape in [(2, 1), (18, 2), ()] for dtype in ("float32", "int64")]


def candidates(parameter: Parameter, position: int, on_rows: bool) -> list[Any]:
    name = parameter.name
    match parameter.kind:
        case Kind.RAGGED:
            return ragged_rows(name, position)
        case Kind.TENSOR if on_rows:
            return beside_rows(name, position)
        case Kind.INT if on_rows and name == "dim":
            return [-1, 2]
        case Kind.NUMBER if name == "default":
            return [1]
        case Kind.INTS if on_rows:
            return [(1,)]
        case Kind.TENSOR | Kind.DATA:
            return tensors(name, position)
        case Kind.TENSORS | Kind.DATA_LIST if name == "indices":
            return [(index,) for index in tensors(name, position)]
        case Kind.TENSORS | Kind.DATA_LIST:
            return list(zip(tensors(name, position), tensors(name, position + 1), strict=True))
        case Kind.BOOL:
            return list(parameter.choices) or [not parameter.default, bool(parameter.default)]
        case Kind.INT:
            usual = [1, 0, -1] if "dim" in name or "axis" in name else [position + 1, 2, 1, 0, 20]
            return sorted(dict.fromkeys(usual), key=lambda value: value == parameter.default)
        case Kind.FLOAT | Kind.NUMBER:
            return [position + 1.5, position + 2] if parameter.kind is Kind.NUMBER else [position + 1.5, 0.25]
        case Kind.INTS if "dim" in name or name in ("source", "destination"):
            return [(1, 0), (1,)] if name != "destination" else [(0, 1), (0,)]
        case Kind.INTS:
            return [(3, 2), (2, 3), (1, 2), (2, 1), (2, 2, 3), (2,)]
        case Kind.FLOATS if name in ("mean", "std"):
            return [(0.5, 1.5, position)]
        case Kind.FLOATS:
            return [(0.5, 1.5), (0.5, 1.5, 2.0), (0.5,)]
        case Kind.DTYPE:
            return ["float64", "int32", "float32"]
        case Kind.DEVICE:
            return ["cpu"]
        case Kind.GENERATOR:
            return [SEED + 1]
        case Kind.TEXT if name == "equation":
            return ["ij,kj->ik"]
        case Kind.TEXT:
            return sorted(parameter.choices, key=lambda choice: choice == parameter.default)


def to_argument(kind: Kind, value: Any) -> Any:
    if isinstance(value, Elements):
        return ct.tensor(np.array(value.values, value.dtype).reshape(value.shape))
    if isinstance(value, Rows):
        return ct.Ragged(to_argument(kind, value.values), value.offsets)
    if isinstance(value, tuple):
        return tuple(to_argument(kind, item) for item in value)
    if kind is Kind.DTYPE:
        return getattr(ct, value)
    return ct.Generator().manual_seed(value) if kind is Kind.GENERATOR else value


def to_plain(result: Any, specified: bool) -> Any:
    if isinstance(result, ct.Tensor):
        values = tuple(np.ravel(result.tolist()).tolist()) if specified else None
        return Elements(str(result.dtype).rpartition(".")[2], tuple(result.shape), values)
    if isinstance(result, ct.Ragged):
        return Rows(to_plain(result.values, specified), tuple(result.offsets.tolist()))
    if isinstance(result, tuple):
        return tuple(to_plain(item, specified) for item in result)
    return result.initial_seed() if isinstance(result, ct.Generator) else result


def live_arguments(variant: Signature, plain: dict[str, Any]) -> dict[str, Any]:
    kinds = {parameter.name: parameter.kind for parameter in variant.parameters}
    return {name: to_argument(kinds[name], value) for name, value in plain.items()}


def call(operation: Operation, variant: Signature, arguments: dict[str, Any]) -> Any:
    positional: list[Any] = []
    keywords = {}
    skipped = False
    for parameter in variant.parameters:
        if parameter.name not in arguments:
            skipped = True
            continue
        argument = arguments[parameter.name]
        if skipped or parameter.keyword_only:
            keywords[parameter.name] = argument
        else:
            positional += argument if parameter.variadic else [argument]
    function = operator.attrgetter(operation.path)(ct)
    ct.manual_seed(SEED)
    return (function.fget if operation.form is Form.PROPERTY else function)(*positional, **keywords)


def sample(operation: Operation, variant: Signature, omit: Collection[str] = ()) -> Sample:
    """A call that passes every parameter of `variant` but those in `omit`."""
    options = {
        parameter.name: candidates(parameter, position, variant.parameters[0].kind is Kind.RAGGED)
        for position, parameter in enumerate(variant.parameters)
        if parameter.name not in omit
    }
    refusal = None
    for values in itertools.islice(itertools.product(*options.values()), MOST_TRIES):
        arguments = dict(zip(options, values, strict=True))
        try:
            result = call(operation, variant, live_arguments(variant, arguments))
            return Sample(arguments, to_plain(result, specified="empty" not in operation.name))
        except (IndexError, RuntimeError, TypeError, ValueError) as error:
            refusal = refusal or error
    raise ValueError(f"{operation.path} takes none of the candidates for {list(options)}") from refusal
