from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")

def copy_access(from_descriptor: int, to_descriptor: int) -> None: ...
def when_file_is_free(action: Callable[[], _Result]) -> _Result: ...
