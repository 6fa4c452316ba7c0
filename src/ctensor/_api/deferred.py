"""Public names load on first use, which keeps `import ctensor` quick."""

from __future__ import annotations

from ctensor._api.names import METHODS, PROPERTIES
from ctensor._runtime.threads import share_modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load(module: str, name: str) -> Any:
    loaded = __import__(module, fromlist=[name])
    share_modules()
    return getattr(loaded, name)


class DeferredMember:
    """Replaces itself with the method or property, so that later uses cost nothing more."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type | None = None) -> object:
        name = self.name
        member = load(*METHODS[name]) if name in METHODS else property(load(*PROPERTIES[name]))
        setattr(NamedMethods, name, member)
        return member.__get__(instance, owner)


if TYPE_CHECKING:
    from ctensor._api.names import NamedMethods as NamedMethods
else:
    _members = {name: DeferredMember(name) for name in METHODS | PROPERTIES}
    NamedMethods = type("NamedMethods", (), {"__slots__": (), **_members})
