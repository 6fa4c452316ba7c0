from collections.abc import Callable
from typing import Any

def call_lapack(function: Callable[..., Any], *arguments: Any) -> Any: ...
