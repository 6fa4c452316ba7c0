"""The inner loops, compiled for several instruction sets. This package picks the build to import."""

import os

from ctensor._runtime.threads import vector_level

# In a family's folder, each has one with the modules that gain from it.
_SETS = ["baseline", "avx2", "avx512"]

_highest = os.environ.get("CTENSOR_ISA") or _SETS[-1]
if _highest not in _SETS:
    raise ImportError(f"CTENSOR_ISA is {_highest!r}; set it to one of {_SETS}, or leave it unset")

ISA = _SETS[min(vector_level(), _SETS.index(_highest))]


def prefer_this_cpu(path: list[str]) -> None:
    """Makes a family search the folders of the instruction sets first, from the highest down."""
    path[:0] = [os.path.join(path[0], name) for name in _SETS[_SETS.index(ISA) : 0 : -1]]
