"""The one description of the operations: types from the stubs, names and docs from the built package."""

import ast
import importlib
import inspect
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any

from generate.public import public_members


class Kind(Enum):
    """What a parameter takes. The values are the spellings in the stubs."""

    TENSOR = "Tensor"
    RAGGED = "Ragged"
    BOOL = "bool"
    INT = "int"
    FLOAT = "float"
    NUMBER = "Number"  # a bool, an int or a float; which one it is decides the result's dtype
    DATA = "Data"  # a tensor, or anything that `ctensor.tensor` takes
    INTS = "Sequence[int]"
    FLOATS = "Sequence[float]"
    TENSORS = "Sequence[Tensor]"
    DATA_LIST = "Sequence[Data]"
    DTYPE = "dtype"
    DEVICE = "DeviceLike"
    GENERATOR = "Generator"
    TEXT = "str"


class Result(Enum):
    TENSOR = "Tensor"
    TENSORS = "tuple[Tensor, ...]"
    VALUES_INDICES = "ValuesIndices"
    RAGGED = "Ragged"
    RAGGED_VALUES_INDICES = "RaggedValuesIndices"
    TENSOR_OR_RAGGED = "TensorOrRagged"  # a Ragged if an uneven axis is left
    GENERATOR = "Generator"
    BOOL = "bool"
    INT = "int"
    NONE = "None"


class Form(Enum):
    FUNCTION = "function"
    METHOD = "method"  # of Tensor or of Ragged; the first parameter is the object itself
    PROPERTY = "property"  # likewise


class Effect(Enum):
    COPY = "copy"
    VIEW = "view"
    VIEW_OR_COPY = "view or copy"
    IN_PLACE = "in place"  # the result is the first argument


REQUIRED: Any = inspect.Parameter.empty
ALIASES = {"DTypeLike": "dtype", "Operand": "Tensor | Number", "Dims": "int | Sequence[int]"}
SEQUENCE_OF = {Kind.INT: Kind.INTS, Kind.TENSOR: Kind.TENSORS, Kind.DATA: Kind.DATA_LIST}
EFFECTS = {"Tensor": Effect.COPY, "View": Effect.VIEW, "ViewOrCopy": Effect.VIEW_OR_COPY}
NUMBERS = {Kind.INT, Kind.FLOAT, Kind.NUMBER}
NUMPY_NAMES = {"axis", "keepdims"}  # Python's second names for `dim` and `keepdim`
NOT_FOR_HOSTS = {"index_put", "index_put_", "max", "min"}  # of Ragged: they have `set`, `amax` and `argmax`
LOOSE_NUMBERS = {"dim", "dims", "pad", "shape", "size"}  # hosts spell these out, as in `mean(2, 3)`


@dataclass(frozen=True)
class Parameter:
    name: str
    kinds: tuple[Kind, ...]  # the alternatives
    default: Any = REQUIRED
    nullable: bool = False
    keyword_only: bool = False
    variadic: bool = False  # `*size: int` has the kind INTS, and each item is an argument of its own
    choices: tuple[Any, ...] = ()  # of a TEXT or a BOOL, where the stub lists them

    @property
    def kind(self) -> Kind:
        """The one kind of a parameter of a variant."""
        (kind,) = self.kinds
        return kind

    @property
    def required(self) -> bool:
        return self.default is REQUIRED


@dataclass(frozen=True)
class Signature:
    parameters: tuple[Parameter, ...]
    result: Result
    effect: Effect = Effect.COPY

    def variants(self) -> list["Signature"]:
        """The signatures that give each parameter just one of its kinds."""
        options = [[replace(each, kinds=(kind,)) for kind in each.kinds] for each in self.parameters]
        return [replace(self, parameters=chosen) for chosen in itertools.product(*options)]


def misleads(signature: Signature, passed: Sequence[Parameter]) -> bool:
    """Whether two loose numbers in a row look like one argument, as the axes in `std(2, 3)` would.

    `passed` are the parameters of a host's overload, with one kind each. A pair that PyTorch also takes
    by position, such as that of `split(2, 1)`, is read as it is there.
    """
    take_several = {each.name for each in signature.parameters if {Kind.INTS, Kind.FLOATS} & set(each.kinds)}
    return any(
        first.name in take_several
        and {first.kind, second.kind} <= NUMBERS
        and (second.keyword_only or first.name in LOOSE_NUMBERS)
        for first, second in itertools.pairwise(passed)
    )


@dataclass(frozen=True)
class Operation:
    path: str  # for the table's `lookup`: "zeros", "Tensor.add_", "nn.functional.pad"
    form: Form
    family: str  # the module in _ops
    signatures: tuple[Signature, ...]  # one for each overload
    doc: str  # without its example, which is Python's

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def effect(self) -> Effect:
        return Effect.IN_PLACE if self.name.endswith("_") else self.signatures[0].effect


def alternatives(annotation: ast.expr) -> list[ast.expr]:
    """The members of a union, with aliases spelled out."""
    if isinstance(annotation, ast.BinOp):
        return alternatives(annotation.left) + alternatives(annotation.right)
    if alias := ALIASES.get(ast.unparse(annotation)):
        return alternatives(ast.parse(alias, mode="eval").body)
    return [annotation]


def read_parameter(node: ast.arg, default: ast.expr | None, keyword_only: bool = False) -> Parameter:
    assert node.annotation, f"{node.arg} has no annotation"
    kinds, choices, nullable = [], [], False
    for member in alternatives(node.annotation):
        spelling = ast.unparse(member)
        if spelling == "None":
            nullable = True
        elif spelling.startswith("Literal["):
            choices += [each.value for each in ast.walk(member) if isinstance(each, ast.Constant)]
            kinds.append(Kind(type(choices[-1]).__name__))
        else:
            kinds.append(Kind(spelling))
    value = REQUIRED if default is None else ast.literal_eval(default)
    return Parameter(node.arg, tuple(kinds), value, nullable, keyword_only, choices=tuple(choices))


def read_signature(function: ast.FunctionDef) -> Signature:
    assert function.returns, "the result has no annotation"
    arguments = function.args
    positional = arguments.posonlyargs + arguments.args
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    parameters = list(map(read_parameter, positional, defaults))
    if arguments.vararg:
        item = read_parameter(arguments.vararg, None)
        parameters.append(replace(item, kinds=(SEQUENCE_OF[item.kinds[0]],), variadic=True))
    parameters += map(read_parameter, arguments.kwonlyargs, arguments.kw_defaults, itertools.repeat(True))
    result = ast.unparse(function.returns)
    alias = next((word for word in re.findall(r"\w+", result) if word in EFFECTS), "Tensor")
    return Signature(tuple(parameters), Result(result.replace(alias, "Tensor")), EFFECTS[alias])


def without_numpy_names(signatures: Iterable[Signature]) -> Iterator[Signature]:
    for signature in signatures:
        kept = tuple(each for each in signature.parameters if each.name not in NUMPY_NAMES)
        if not any(each.required for each in signature.parameters if each not in kept):
            yield replace(signature, parameters=kept)


@dataclass(frozen=True)
class Declaration:
    """A function of a module in _ops, with its `def`s in the stub."""

    family: str
    name: str
    function: Any
    overloads: list[ast.FunctionDef]

    def describe(self, path: str, form: Form) -> Operation:
        try:
            on_rows = "_rows" in self.function.__module__
            kept = [each for each in self.overloads if not on_rows or "Ragged" in ast.unparse(each)]
            signatures = tuple(without_numpy_names(map(read_signature, kept)))
        except (AssertionError, KeyError, ValueError) as error:
            raise ValueError(f"cannot describe {self.name} of _ops/{self.family}: {error}") from None
        doc = " ".join((inspect.getdoc(self.function) or "").partition(">>>")[0].split())
        return Operation(path, form, self.family, signatures, doc)


def declarations(package: str = "ctensor._ops") -> Iterator[Declaration]:
    folder = Path(importlib.import_module(package).__path__[0])
    sources = {path.stem: path for pattern in ("*/[!_]*.py", "*/[!_]*.pyi") for path in folder.glob(pattern)}
    for family, source in sorted(sources.items()):
        module = importlib.import_module(f"{package}.{source.parent.name}.{family}")
        tree = ast.parse(source.read_text(encoding="utf-8"))
        functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
        for name, group in itertools.groupby(functions, key=lambda node: node.name):
            nodes = list(group)
            overloads = [node for node in nodes if node.decorator_list] or nodes
            yield Declaration(family, name, getattr(module, name), overloads)


@cache
def operations() -> list[Operation]:
    """Every public function, method and property that a module in _ops declares, in the order of paths."""
    declared = {id(declaration.function): declaration for declaration in declarations()}
    found = []
    for path, member in public_members():
        form = Form.METHOD if path.startswith("ctensor.Tensor.") else Form.FUNCTION
        if isinstance(member, property):
            form, member = Form.PROPERTY, member.fget
        if id(member) in declared and "._" not in path and not path.startswith("ctensor.Ragged."):
            found.append(declared[id(member)].describe(path.removeprefix("ctensor."), form))
    return sorted(found, key=lambda operation: operation.path)


def over_rows(signature: Signature) -> Signature:
    """That of an elementwise method of Tensor, for Ragged."""
    first, *others = (each for each in signature.parameters if each.name != "out")
    others = [replace(each, kinds=(Kind.TENSOR,)) if each.kinds == (Kind.DATA,) else each for each in others]
    others = [
        replace(each, kinds=(Kind.RAGGED, *each.kinds)) if takes_rows(each) else each for each in others
    ]
    result = Result.RAGGED if signature.result is Result.TENSOR else signature.result
    return Signature((replace(first, kinds=(Kind.RAGGED,)), *others), result, signature.effect)


def takes_rows(parameter: Parameter) -> bool:
    return Kind.TENSOR in parameter.kinds and parameter.name != "value"  # which is a single number


@cache
def ragged_operations() -> list[Operation]:
    """The methods of Ragged that hosts generate, and the embeddings of rows, in the order of paths."""
    dense = {id(each.function): each for each in declarations()}
    own = {id(each.function): each for each in declarations("ctensor._rows")}
    found = []
    for path, member in public_members():
        path = path.removeprefix("ctensor.")
        is_method = path.startswith("Ragged.") and path.removeprefix("Ragged.") not in NOT_FOR_HOSTS
        if is_method and id(member) in dense:
            operation = dense[id(member)].describe(path, Form.METHOD)
            found.append(replace(operation, signatures=tuple(map(over_rows, operation.signatures))))
        elif id(member) in own and (is_method or path.startswith("nn.")):
            found.append(own[id(member)].describe(path, Form.METHOD if is_method else Form.FUNCTION))
    return sorted(found, key=lambda operation: operation.path)
