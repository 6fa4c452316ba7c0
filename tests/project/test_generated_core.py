"""The tables from which the package's repetitive code comes."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.once

ROOT = Path(__file__).resolve().parents[2]
ROW = 'CBRT = { name = "cbrt", on = "as_float as_float own", doc = "The cube root." }\n'


@pytest.fixture
def package(tmp_path):
    """A copy of the sources, with one more row."""
    package = tmp_path / "src/ctensor"
    shutil.copytree(ROOT / "src/ctensor", package, ignore=shutil.ignore_patterns("*.so", "interop"))
    (tmp_path / "tools").mkdir()
    shutil.copy(ROOT / "tools/generate_core.py", tmp_path / "tools")
    table = package / "_ops/elementwise/operations.toml"
    table.write_text(table.read_text().replace("\nLOG1P =", f"\n{ROW}LOG1P ="))
    return package


def generate(package, *options):
    command = [sys.executable, package.parents[1] / "tools/generate_core.py", *options]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_row_that_its_kernel_does_not_name_is_refused(package):
    assert "has CBRT, but the kernel floating.pyx does not compute it" in generate(package).stderr


def test_one_row_gives_the_rule_the_functions_the_methods_and_the_stubs(package):
    kernel = package / "_kernels/elementwise/floating.pyx"
    kernel.write_text(kernel.read_text().replace("op.LOG1P", "op.LOG1P or operation == op.CBRT"))
    assert "stale" in generate(package, "--check").stderr
    assert generate(package).returncode == generate(package, "--check").returncode == 0
    for file, text in {
        "_kernels/elementwise/operations.pxd": "    CBRT\n",
        "_ops/elementwise/_rule_table.pxi": 'op.CBRT, "cbrt", floating, AS_FLOAT, AS_FLOAT, OWN',
        "_ops/elementwise/pointwise.pyx": "return unary(op.CBRT, input, input)",
        "_ops/elementwise/pointwise.pyi": "def cbrt(input: Tensor, *, out: Tensor | None = None) -> Tensor",
        "_api/names.py": '"cbrt_": ("ctensor._ops.elementwise.pointwise", "cbrt_")',
        "_api/names.pyi": "cbrt = ctensor._ops.elementwise.pointwise.cbrt",
        "__init__.pyi": '"cbrt",',
    }.items():
        assert text in (package / file).read_text()
