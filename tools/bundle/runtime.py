"""Lays out the runtime of this platform, from the Python that runs this file, and packs it."""

import py_compile
import shutil
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from . import elf, licences, modules, pack

PACK = "runtime.pack"
LICENCES = "licenses"


def _add_module(tree: Path, place: Path, file: Path) -> None:
    target = tree / "python" / place
    target.parent.mkdir(parents=True, exist_ok=True)
    if file.suffix == ".py":
        unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
        py_compile.compile(str(file), f"{target}c", str(place), doraise=True, invalidation_mode=unchecked)
    else:
        shutil.copyfile(file, target)


def build(root: Path, version: str, platform: str, output: Path) -> None:
    """Leaves the pack and the licences in `output`."""
    prefix = Path(sys.base_prefix).resolve()
    boot = Path(__file__).with_name("_ctensor_boot.py")
    files = (
        {Path(boot.name): boot} | modules.own_modules(root / "src") | modules.outside_modules(root / "src")
    )
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder)
        for place, file in files.items():
            _add_module(tree, place, file)
        shutil.copytree(
            str(metadata.distribution("numpy").locate_file("numpy.libs")), tree / elf.NUMPY_LIBRARIES
        )
        (tree / "lib").mkdir()
        elf.strip_standard_modules(tree)
        elf.add_decompressor(tree, prefix)
        elf.add_python(tree, prefix, version)
        carried = [
            prefix / "lib/libzstd.a",
            Path(sys.executable).resolve(),
            *elf.add_dependencies(tree, prefix),
        ]
        for library in tree.rglob("*.so*"):
            elf.require_old_glibc(library.name, library.read_bytes())
        licences.gather(tree / LICENCES, root, prefix, carried)

        shutil.rmtree(output, ignore_errors=True)
        shutil.copytree(tree / LICENCES, output / LICENCES)
        pack.write(tree, elf.DECOMPRESSOR, version, platform, output / PACK)
