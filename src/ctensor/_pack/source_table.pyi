from collections.abc import Callable
from typing import TypeVar, final

from ctensor._typing import Data

_T = TypeVar("_T")

@final
class Source: ...

def register_source(type: type[_T], function: Callable[[_T], Data]) -> None: ...
