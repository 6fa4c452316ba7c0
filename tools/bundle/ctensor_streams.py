"""Keeps the bundled Python away from the host's standard streams: it would not start on one that it dislikes.

No setting turns them off. But Python imports their encoding just before it opens them, and
interop/start/bundled.c names this module as that encoding.
"""

import _io
import builtins
import sys
from encodings.utf_8 import getregentry as getregentry

_open = _io.open


class _Unused(_io.BytesIO):
    @property
    def raw(self) -> "_Unused":
        return self


def forget_streams() -> None:
    """Comes once Python has started, which took its `open` from `_io` too."""
    for module in (_io, builtins):
        vars(module)["open"] = _open
    vars(sys).update(stdin=None, stdout=None, stderr=None)


vars(_io)["open"] = lambda file, *options: _Unused() if file in (0, 1, 2) else _open(file, *options)
