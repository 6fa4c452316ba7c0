"""Walks the public Python API of the built package."""

import importlib
import inspect
import re
from collections.abc import Iterator
from typing import Any

MODULES = ["ctensor", "ctensor.interop", "ctensor.linalg", "ctensor.nn.functional", "ctensor.pickling"]
# Special methods count, but for those that no user calls and those that depend on the version of Python.
INCIDENTAL = "pyx|new|init|delitem|getstate|setstate|buffer|release_buffer|replace|annotate"
PUBLIC_MEMBER = re.compile(rf"[^_]\w*|__(?!{INCIDENTAL})\w+__")


def undispatched(member: Any) -> Any:
    """Of a function that takes ragged rows too, the form for tensors."""
    return member.__wrapped__ if type(member).__name__ == "Dispatcher" else member


def members_of(cls: type) -> Iterator[tuple[str, Any]]:
    inspect.getmembers(cls)  # loads the deferred methods
    for name, member in inspect.getmembers_static(cls):
        owner = next((base for base in cls.__mro__ if name in vars(base)), object)
        is_ours = owner.__module__.startswith("ctensor")
        if is_ours and PUBLIC_MEMBER.fullmatch(name) and (callable(member) or not name.startswith("_")):
            yield name, undispatched(member)


def public_members() -> Iterator[tuple[str, Any]]:
    """What the modules export, and the members of those classes, by their dotted paths."""
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            path, exported = f"{module.__name__}.{name}", undispatched(getattr(module, name))
            yield path, exported
            if inspect.isclass(exported):
                yield from ((f"{path}.{name}", member) for name, member in members_of(exported))


def takes_arguments(cls: Any) -> bool:
    initializer = cls.__init__
    if cls.__text_signature__:  # a compiled class
        return True
    return inspect.isfunction(initializer) and len(inspect.signature(initializer).parameters) > 1


def spell(path: str, member: Any) -> str:
    """The path, and for a function the parameters that its caller passes, with their defaults."""
    is_constructor = inspect.isclass(member) and takes_arguments(member)
    if not (is_constructor or (inspect.isroutine(member) and callable(member))) or path.endswith("__"):
        return path
    parameters = [
        each.replace(annotation=each.empty) for each in inspect.signature(member).parameters.values()
    ]
    is_method = path.rpartition(".")[0] not in MODULES and not isinstance(member, staticmethod)
    signature = str(inspect.Signature(parameters[1:] if is_method else parameters))
    return path + re.sub(r"<.*? at 0x\w+>", "...", signature)  # a sentinel's address differs in each run
