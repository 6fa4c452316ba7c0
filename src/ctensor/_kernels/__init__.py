"""The inner loops, compiled for several instruction sets. This package picks the build to import."""

import os

from ctensor._runtime.threads import vector_level

# Each has a folder with the modules that gain from it, which is searched before the earlier ones.
_SETS = ["baseline", "avx2", "avx512"]

_highest = os.environ.get("CTENSOR_ISA") or _SETS[-1]
if _highest not in _SETS:
    raise ImportError(f"CTENSOR_ISA is {_highest!r}; set it to one of {_SETS}, or leave it unset")

ISA = _SETS[min(vector_level(), _SETS.index(_highest))]
__path__[:0] = [os.path.join(__path__[0], name) for name in _SETS[_SETS.index(ISA) : 0 : -1]]
