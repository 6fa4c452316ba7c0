"""Writes the repetitive part of the package from its tables, or with --check fails if that is stale.

It needs no built package, since the build needs what it writes.

A folder's names.toml lists the public names of its modules, as `module.key = "name name"`. Each is loaded
when it is first used, and `public=own` gives a function another public name than its own. The keys are:

    functions   `ctensor.name`; classes go here too
    methods     `tensor.name(...)`, with the tensor as the function's first argument
    both        both of those
    properties  `tensor.name`

Ragged rows take the rows of operations.toml, and the names under two more keys. Each is a method of Ragged,
unless only a function has that name, and the function of that name takes rows too.

    of_rows      the module's own form for rows, which are its first argument
    over_values  the form for tensors, run over the values
"""

import ast
import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "src/ctensor"
OPERATIONS, NAMES = "_ops/elementwise/operations.toml", "names.toml"
DISPATCH = "ctensor._rows.dispatch"
CONSTANTS = ["inf", "nan", "pi"]
DTYPE_ALIASES = ["short", "int", "long", "half", "float", "double"]


@dataclass(frozen=True)
class Operation:
    """A row of operations.toml."""

    constant: str
    kernel: str
    file: str
    name: str
    on: str
    traits: str = ""
    work: int = 0
    operator: str = ""
    doc: str = ""
    takes: str = "tensor"
    second: str = "other"
    lacks: str = ""

    @property
    def parameters(self) -> dict[str, str]:
        return dict(zip(["input", self.second], self.takes.split(), strict=False))

    @property
    def function_names(self) -> list[str]:
        return [self.name] if "in_place" in self.lacks else [self.name, self.name + "_"]


@dataclass(frozen=True, order=True)
class Name:
    public: str
    module: str
    own: str


def read_operations() -> Iterator[Operation]:
    for kernel, section in tomllib.loads((PACKAGE / OPERATIONS).read_text()).items():
        file, shared_traits = section.pop("file"), section.pop("traits", "")
        source = (PACKAGE / f"_kernels/elementwise/{file}.pyx").read_text()
        for constant, row in section.items():
            if not re.search(rf"\bop\.{constant}\b", source):
                sys.exit(f"{OPERATIONS} has {constant}, but the kernel {file}.pyx does not compute it")
            row["traits"] = f"{shared_traits} {row.get('traits', '')}"
            yield Operation(constant, kernel, file, **row)


def read_names(operations: list[Operation]) -> dict[str, list[Name]]:
    """By their keys, save that `both` is spelled out."""
    layers = {
        ".".join(table.parent.relative_to(PACKAGE).parts): tomllib.loads(table.read_text())
        for table in PACKAGE.rglob(NAMES)
    }
    public = [each.function_names for each in operations if each.doc]
    layers["_ops.elementwise"]["pointwise"] = {
        "both": " ".join(names[0] for names in public),
        "methods": " ".join(name for names in public for name in names[1:]),
    }
    found: dict[str, list[Name]] = {"functions": [], "methods": [], "properties": [], "both": []}
    found |= {"of_rows": [], "over_values": [Name(name, "", name) for names in public for name in names]}
    for layer, modules in layers.items():
        for module, forms in modules.items():
            for form, words in forms.items():
                spellings = [word.split("=") for word in words.split()]
                found[form] += [Name(each[0], f"ctensor.{layer}.{module}", each[-1]) for each in spellings]
    both = found.pop("both")
    return {form: sorted(names + both * (form in ("functions", "methods"))) for form, names in found.items()}


@dataclass(frozen=True)
class RowNames:
    """What takes ragged rows."""

    dispatched: dict[
        str, tuple[Name, Name | None]
    ]  # the form for tensors, and that for rows if it has its own
    functions: dict[str, str]  # for each public name, its key in `dispatched`
    methods: list[Name]


def read_row_names(names: dict[str, list[Name]]) -> RowNames:
    functions, methods = ({each.public: each for each in names[form]} for form in ("functions", "methods"))
    rows = RowNames({}, {}, [])
    for each in names.pop("of_rows"):
        if each.public in functions:
            rows.dispatched[each.public], rows.functions[each.public] = (
                (functions[each.public], each),
                each.public,
            )
        if each.public in methods or each.public not in functions:
            rows.methods.append(each)
    for each in names.pop("over_values"):
        if function := functions.get(each.public):
            rows.dispatched[function.own], rows.functions[each.public] = (function, None), function.own
        if method := methods.get(each.public):
            rows.dispatched[method.own] = method, None
            rows.methods.append(Name(each.public, DISPATCH, method.own))
    return rows


def constants(operations: list[Operation]) -> Iterator[str]:
    yield "cdef enum:"
    yield from (f"    {each.constant}" for each in operations)
    yield "    OPERATION_COUNT"


def rules(operations: list[Operation]) -> Iterator[str]:
    for file, kernel in sorted({(each.file, each.kernel) for each in operations}):
        yield f"from ctensor._kernels.elementwise.{file} cimport {kernel}"
    yield ""
    for each in operations:
        bools, integers, floats = (f"op.{way}" if way.isupper() else way.upper() for way in each.on.split())
        traits = " | ".join(each.traits.upper().split()) or "0"
        yield f'_rule(\n    op.{each.constant}, "{each.name}", {each.kernel}, {bools}, {integers}, {floats},'
        yield f"    {traits}, {each.work},\n)"


def call(operation: Operation, *arguments: str) -> str:
    arity = "unary" if len(operation.parameters) == 1 else "binary"
    return f"{arity}(op.{operation.constant}, {', '.join(arguments)})"


def functions(operations: list[Operation]) -> Iterator[str]:
    yield '"""The elementwise functions that have no options."""\n'
    yield "cimport ctensor._kernels.elementwise.operations as op"
    yield "from ctensor._ops.elementwise._rules cimport binary, unary"
    yield "from ctensor._runtime.tensor cimport TensorBase"
    for each in filter(lambda each: each.doc, operations):
        names = each.parameters
        typed = [f"TensorBase {name} not None" if names[name] == "tensor" else name for name in names]
        option, out = ("", "None") if "out" in each.lacks else (", *, out=None", "out")
        yield f'\n\ndef {each.name}({", ".join(typed)}{option}):\n    """{each.doc}"""'
        yield f"    return {call(each, *names, out)}"
        if "in_place" not in each.lacks:
            yield f"\n\ndef {each.name}_({', '.join(['TensorBase input not None', *typed[1:]])}):"
            yield f'    """`{each.name}` in place."""\n    return {call(each, *names, "input")}'


def function_stubs(operations: list[Operation]) -> Iterator[str]:
    yield "from ctensor._typing import Operand, Tensor\n"
    for each in filter(lambda each: each.doc, operations):
        later = [f"{name}: {kind.title()}" for name, kind in each.parameters.items()][1:]
        for name in each.function_names:
            option = [] if "out" in each.lacks or name != each.name else ["*", "out: Tensor | None = None"]
            yield f"def {name}({', '.join(['input: Tensor', *later, *option])}) -> Tensor: ..."


def operator_forms(operations: list[Operation]) -> Iterator[tuple[str, str]]:
    """The name and the body of each special method."""
    for each in filter(lambda each: each.operator, operations):
        if len(each.parameters) == 1:
            yield each.operator, call(each, "self", "None")
            continue
        yield each.operator, f"operate(op.{each.constant}, self, other)"
        if "gives_bool" not in each.traits:
            yield f"r{each.operator}", f"operate(op.{each.constant}, other, self)"
            yield f"i{each.operator}", f"operate(op.{each.constant}, self, other, self)"


def operators(operations: list[Operation], base: str) -> Iterator[str]:
    yield f"@cython.no_gc\ncdef class _Operators({base}):"
    yield "    def __hash__(self):  # a class inherits this and the comparisons only together"
    yield "        return <Py_ssize_t><void*>self >> 4"
    for name, body in operator_forms(operations):
        yield f"\n    def __{name}__(self{', other' * ('other' in body)}):\n        return {body}"


def operator_stubs(operations: list[Operation], operand: str, result: str) -> Iterator[str]:
    for name, body in operator_forms(operations):
        modulus = ", mod: None = None" * (name in ("pow", "rpow"))
        other = f", other: {operand}{modulus}, /" * ("other" in body)
        yield f"    def __{name}__(self{other}) -> {result}: ..."


def refused_operators(operations: list[Operation]) -> Iterator[str]:
    yield "@cython.no_gc\ncdef class Padded:"
    yield "    __array_ufunc__ = None  # NumPy then leaves its operators to these"
    yield "\n    def __hash__(self):\n        return <Py_ssize_t><void*>self >> 4"
    forms = {name: "other" in body for name, body in operator_forms(operations)}
    for name, is_binary in {**forms, "matmul": True, "rmatmul": True}.items():
        other = ", other" * is_binary
        yield f"\n    def __{name}__(self{other}):\n        return _refuse(self{other})"


def name_tables(names: dict[str, list[Name]]) -> Iterator[str]:
    yield '"""For each public name, the module that defines it and its name there."""'
    for form, entries in names.items():
        yield f"\n{form.upper()} = {{"
        yield from (f'    "{each.public}": ("{each.module}", "{each.own}"),' for each in entries)
        yield "}"


def member_stubs(names: dict[str, list[Name]], operations: list[Operation]) -> Iterator[str]:
    yield '# mypy: disable-error-code="misc, override"\nfrom typing import type_check_only\n'
    yield from sorted({f"import {each.module}" for each in names["methods"] + names["properties"]})
    yield "from ctensor._typing import Operand, Tensor\n"
    yield from (f"{form.upper()}: dict[str, tuple[str, str]]" for form in names)
    yield "\n@type_check_only\nclass NamedMethods:"
    yield from (f"    {each.public} = {each.module}.{each.own}" for each in names["methods"])
    yield from (f"    @property\n    def {each.public}(self) -> Tensor: ..." for each in names["properties"])
    yield "\n@type_check_only\nclass Operators:"
    yield from operator_stubs(operations, "Operand", "Tensor")


def row_tables(rows: RowNames) -> Iterator[str]:
    def home(name: Name | None) -> str:
        return f'("{name.module}", "{name.own}")' if name else "None"

    yield '"""What takes ragged rows."""'
    yield "\n# The homes of the form for tensors, and of that for rows if it has its own.\nFUNCTIONS = {"
    for key, forms in sorted(rows.dispatched.items()):
        yield f'    "{key}": (\n        {home(forms[0])},\n        {home(forms[1])},\n    ),'
    yield "}\n\nMETHODS = {"
    yield from (
        f'    "{each.public}": {home(each)},' for each in sorted(rows.methods) if each.module != DISPATCH
    )
    yield "}\n\n# The other methods, by their keys in FUNCTIONS.\nOVER_VALUES = {"
    yield from (
        f'    "{each.public}": "{each.own}",' for each in sorted(rows.methods) if each.module == DISPATCH
    )
    yield "}"


def stubs_of(name: Name, generated: dict[str, str]) -> list[str]:
    """Its overloads, each on one line and without a decorator."""
    path = name.module.removeprefix("ctensor.").replace(".", "/")
    file = PACKAGE / f"{path}.pyi" if (PACKAGE / f"{path}.pyi").exists() else PACKAGE / f"{path}.py"
    nodes = ast.parse(generated.get(f"{path}.pyi") or file.read_text()).body
    found = [node for node in nodes if isinstance(node, ast.FunctionDef) and node.name == name.own]
    overloads = [node for node in found if node.decorator_list] or found
    return [f"({ast.unparse(node.args)}) -> {ast.unparse(node.returns or node)}" for node in overloads]


def over_rows(stub: str) -> str:
    """The signature of an elementwise operation, for rows."""
    stub = re.sub(r"-> (Tensor|View|ViewOrCopy)$", "-> Ragged", stub).replace("out: Tensor", "out: Ragged")
    return re.sub(r": (Tensor|Operand)\b", r": Ragged | \1", stub)


def row_stubs(rows: RowNames, operations: list[Operation], generated: dict[str, str]) -> Iterator[str]:
    yield '# mypy: disable-error-code="misc, override"\n# ruff: noqa: E501\n# fmt: off'
    yield "from typing import Literal, type_check_only\n"
    yield from sorted({f"import {each.module}" for each in rows.methods if each.module != DISPATCH})
    yield "from ctensor._rows.ragged import Ragged"
    yield "from ctensor._typing import Data, Number, Operand, Tensor\n"
    yield "FUNCTIONS: dict[str, tuple[tuple[str, str], tuple[str, str] | None]]"
    yield "METHODS: dict[str, tuple[str, str]]\nOVER_VALUES: dict[str, str]"
    yield "\n@type_check_only\nclass NamedMethods:"
    for each in sorted(rows.methods):
        if each.module == DISPATCH:
            (stub,) = stubs_of(rows.dispatched[each.own][0], generated)
            yield f"    def {each.public}{over_rows(stub.replace('input: Tensor', 'self', 1))}: ..."
        else:
            yield f"    {each.public} = {each.module}.{each.own}"
    yield "\n@type_check_only\nclass Operators:"
    yield from operator_stubs(operations, "Ragged | Operand", "Ragged")


def dispatch_stubs(rows: RowNames, generated: dict[str, str]) -> Iterator[str]:
    """Each function's overloads for tensors and for rows."""
    yield '# mypy: disable-error-code="overload-cannot-match, overload-overlap"'
    yield "# ruff: noqa: E501, I001\n# fmt: off\nfrom collections.abc import Callable, Sequence"
    yield "from typing import Any, Literal, Self, final, overload\n"
    yield "from ctensor._args.values_indices import ValuesIndices"
    yield "from ctensor._ops.creation._generator import Generator\nfrom ctensor._rows.ragged import Ragged"
    stubs = {}
    for key, (dense, own) in sorted(rows.dispatched.items()):
        on_tensors = stubs_of(dense, generated)
        elementwise = [over_rows(stub) for stub in on_tensors if "-> tuple" not in stub]
        stubs[key] = stubs_of(own, generated) + on_tensors if own else on_tensors + elementwise
    aliases = re.findall(
        r"^(?:class )?([A-Z]\w+)(?:: TypeAlias|\()", (PACKAGE / "_typing.py").read_text(), re.M
    )
    used = [name for name in [*aliases, "Tensor"] if re.search(rf"\b{name}\b", str(stubs))]
    yield "from ctensor._typing import ("
    yield from (f"    {name}," for name in sorted(used))
    yield ")\n\n@final\nclass Dispatcher:"
    yield "    def __new__(cls, dense: Callable[..., Any], home: tuple[str, str] | None = None) -> Self: ..."
    yield "    @property\n    def __wrapped__(self) -> Callable[..., Any]: ...\n"
    yield "FUNCTIONS: dict[str, tuple[tuple[str, str], tuple[str, str] | None]]\n"
    for key, overloads in stubs.items():
        yield from (f"@overload\ndef {key}{stub}: ..." for stub in overloads)


def package_stub(exported: list[Name]) -> Iterator[str]:
    table = (PACKAGE / "_runtime/dtype_table.h").read_text()
    dtypes = re.findall(r'ROW\(\w+, +\d+, "(\w+)"', table) + DTYPE_ALIASES
    yield "# ruff: noqa: I001\nimport builtins\nfrom ctensor import interop as interop"
    yield "from ctensor import linalg, nn"
    exported = [Name("Tensor", "ctensor._api.tensor", "Tensor"), *exported]
    for each in exported:
        yield f"from {each.module} import {each.own}" + f" as {each.public}" * (each.own != each.public)
    yield "\n__version__: str"
    yield from (f"{name}: dtype" for name in dtypes)
    yield from (f"{name}: builtins.float" for name in CONSTANTS)
    yield "\n__all__ = ["
    names = ["linalg", "nn", *CONSTANTS, *dtypes, *(each.public for each in exported)]
    yield from (f'    "{name}",' for name in sorted(names))
    yield "]"


def files() -> Iterator[tuple[Path, str]]:
    operations = list(read_operations())
    names = read_names(operations)
    rows = read_row_names(names)
    dispatched = {name: Name(name, DISPATCH, key) for name, key in rows.functions.items()}
    names["functions"] = [dispatched.get(each.public, each) for each in names["functions"]]
    generated = {"_ops/elementwise/pointwise.pyi": "\n".join(function_stubs(operations))}
    for file, table, lines in [
        ("_kernels/elementwise/operations.pxd", OPERATIONS, constants(operations)),
        ("_ops/elementwise/_rule_table.pxi", OPERATIONS, rules(operations)),
        ("_ops/elementwise/pointwise.pyx", OPERATIONS, functions(operations)),
        ("_ops/elementwise/pointwise.pyi", OPERATIONS, function_stubs(operations)),
        ("_api/operators.pxi", OPERATIONS, operators(operations, "DescribedTensor")),
        ("_rows/operators.pxi", OPERATIONS, operators(operations, "RaggedBase")),
        ("_rows/dispatch.pyi", NAMES, dispatch_stubs(rows, generated)),
        ("_rows/names.py", NAMES, row_tables(rows)),
        ("_rows/names.pyi", NAMES, row_stubs(rows, operations, generated)),
        ("_pack/refusals.pxi", OPERATIONS, refused_operators(operations)),
        ("_api/names.py", NAMES, name_tables(names)),
        ("_api/names.pyi", NAMES, member_stubs(names, operations)),
        ("__init__.pyi", NAMES, package_stub(names["functions"])),
    ]:
        header = f"# Generated by `make generate` from {table}. Do not edit."
        yield PACKAGE / file, "\n".join([header, *lines, ""])


if __name__ == "__main__":
    stale = {path: text for path, text in files() if not path.exists() or path.read_text() != text}
    if stale and "--check" in sys.argv:
        sys.exit("\n".join(["These files are stale; run `make generate`:", *map(str, stale)]))
    for path, text in stale.items():
        path.write_text(text)
        print(f"Wrote {path.relative_to(PACKAGE.parents[1])}")
