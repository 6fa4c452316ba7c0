"""Methods whose module loads when they are first looked up, which keeps `import ctensor` quick."""

from __future__ import annotations


class DeferredMethod:
    """Replaces itself with the function, so that later calls cost nothing more."""

    def __init__(self, module: str, function: str) -> None:
        self._module, self._function = module, function

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, instance: object, owner: type | None = None) -> object:
        function = getattr(__import__(self._module, fromlist=[self._function]), self._function)
        setattr(self._owner, self._name, function)
        return function.__get__(instance, owner)


class DeferredFamily:
    """Stands for a module of `_ops` in a class body."""

    def __init__(self, name: str) -> None:
        self._module = f"ctensor._ops.{name}"

    def __getattr__(self, function: str) -> DeferredMethod:
        return DeferredMethod(self._module, function)
