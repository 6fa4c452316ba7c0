"""What `import ctensor` loads, and what it leaves for later."""

import subprocess
import sys

import pytest

import ctensor as ct

PROGRAM = """
import sys
import ctensor as ct
rows = ct.batch([[1], [2, 3]]).values
print(sorted({"numpy", "jpype", "clr", "torch", "ctensor._ops.reductions.reduce"} & set(sys.modules)))
print(rows.sum().item(), ct.Tensor.sum is ct.sum.__wrapped__)
"""


@pytest.mark.once
def test_packing_loads_no_other_library_and_methods_load_when_used():
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], text=True) == "[]\n6 True\n"


def test_every_listed_name_loads_and_no_other():
    assert all(hasattr(ct, name) for name in dir(ct))
    with pytest.raises(AttributeError, match="no attribute 'tensr'"):
        ct.tensr  # noqa: B018
