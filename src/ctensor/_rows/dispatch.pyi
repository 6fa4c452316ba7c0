from collections.abc import Callable
from typing import Any, Self, final

@final
class Dispatcher:
    def __new__(cls, dense: Callable[..., Any], home: tuple[str, str] | None = None) -> Self: ...
    @property
    def __wrapped__(self) -> Callable[..., Any]: ...

def __getattr__(name: str) -> Any: ...
