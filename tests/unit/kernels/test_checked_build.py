"""The checked build catches a stray access in a kernel. Only that kernel is built here."""

import subprocess
import sys

import pytest
from cython_modules import SOURCE, compile_checked

pytestmark = [pytest.mark.once, pytest.mark.unsanitized]

GATHER = SOURCE / "ctensor/_kernels/indexing/gather"
MODULE = "ctensor._kernels.indexing.gather"
# The tensors lie inside larger ones, so that AddressSanitizer would not see one element too many.
PROGRAM = f"""
import importlib.util, sys

class Planted:
    def find_spec(name, path, target=None):
        return importlib.util.spec_from_file_location(name, sys.argv[1]) if name == {MODULE!r} else None

sys.meta_path.insert(0, Planted)
sys.unraisablehook = lambda caught: print(caught.exc_value)
import ctensor as ct

table = ct.arange(40).view(5, 8)[:4, :6]
for call in [
    lambda: table.gather(1, ct.tensor([[0, 5, 1, 0]] * 4)[:, :3]),
    lambda: table.gather(1, ct.tensor([[0, 6]] * 4)),
    lambda: table[ct.tensor([3, 0, 1])[:2]],
    lambda: table[ct.tensor([3, 4])],
]:
    try:
        call()
    except IndexError:
        pass
"""
FAULTS = {
    "none": (".pyx", "", ""),
    "one element too many": (".pyx", "column in range(block.width):", "column in range(block.width + 1):"),
    "an index equal to the size passes": (".pxd", ">= <uint64_t>size", "> <uint64_t>size"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_an_off_by_one_in_gather_is_caught(fault, tmp_path):
    folder = tmp_path / GATHER.parent.relative_to(SOURCE)
    folder.mkdir(parents=True)
    for package in [folder, *folder.parents[:2]]:
        (package / "__init__.py").touch()
    planted_in, right, wrong = FAULTS[fault]
    for suffix in (".pyx", ".pxd"):
        text = GATHER.with_suffix(suffix).read_text()
        if suffix == planted_in:
            assert right in text
            text = text.replace(right, wrong)
        (folder / f"gather{suffix}").write_text(text)
    library = compile_checked(folder / "gather.pyx", MODULE)
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM, library], text=True)
    assert ("Out of bounds on buffer access" in printed) if wrong else (printed == "")
