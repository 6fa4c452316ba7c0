"""Names that load on first use, which keeps `import ctensor` quick."""

from __future__ import annotations

from ctensor._runtime.threads import share_modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    _Homes = dict[str, tuple[str, str]]  # for each name, the module that defines it and its name there


def load(module: str, name: str) -> Any:
    loaded = __import__(module, fromlist=[name])
    share_modules()
    return getattr(loaded, name)


class DeferredMember:
    """Replaces itself with the method or property, so that later uses cost nothing more."""

    __slots__ = ("holder", "home", "is_property", "name")

    def __init__(self, home: tuple[str, str], is_property: bool) -> None:
        self.home, self.is_property = home, is_property

    def __set_name__(self, holder: type, name: str) -> None:
        self.holder, self.name = holder, name

    def __get__(self, instance: object, owner: type | None = None) -> object:
        member = property(load(*self.home)) if self.is_property else load(*self.home)
        setattr(self.holder, self.name, member)
        return member.__get__(instance, owner)


def deferred_class(methods: _Homes, properties: _Homes) -> type:
    """A base class with these members."""
    members = {
        name: DeferredMember(home, name in properties) for name, home in (methods | properties).items()
    }
    return type("NamedMethods", (), {"__slots__": (), **members})
