"""The inner loops. Each module is compiled twice, and this package picks the build to import."""

import os

from ctensor._runtime.threads import has_avx2

_asked = os.environ.get("CTENSOR_ISA", "")
if _asked not in ("", "baseline", "avx2"):
    raise ImportError(f"CTENSOR_ISA is {_asked!r}; set it to 'baseline' or 'avx2', or leave it unset")

ISA = "avx2" if _asked != "baseline" and has_avx2() else "baseline"
if ISA == "avx2":
    __path__.insert(0, os.path.join(__path__[0], "avx2"))
