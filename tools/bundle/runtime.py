"""Lays out the runtime of a platform, and packs it. The Python that runs this must be of the same version."""

import py_compile
import shutil
import tempfile
from pathlib import Path

from . import elf, licences, modules, pack, pe
from .parts import NUMPY_LIBRARIES, Parts

PACK = "runtime.pack"
LICENCES = "licenses"
FIRST_MODULES = [Path("encodings/ctensor_streams.py"), Path("_ctensor_boot.py")]


def _add_module(tree: Path, place: Path, file: Path) -> None:
    target = tree / "python" / place
    target.parent.mkdir(parents=True, exist_ok=True)
    if file.suffix == ".py":
        unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
        py_compile.compile(str(file), f"{target}c", str(place), doraise=True, invalidation_mode=unchecked)
    else:
        shutil.copyfile(file, target)


def build(root: Path, version: str, parts: Parts, output: Path) -> None:
    """Leaves the pack and the licences in `output`."""
    source = root / "src"
    files = modules.own_modules(source, parts) | modules.outside_modules(source, parts)
    files |= {place: Path(__file__).with_name(place.name) for place in FIRST_MODULES}
    libraries = pe if parts.is_windows else elf
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder)
        for place, file in files.items():
            _add_module(tree, place, file)
        shutil.copytree(parts.packages / NUMPY_LIBRARIES.name, tree / NUMPY_LIBRARIES)
        (tree / "lib").mkdir()
        carried = libraries.add_libraries(tree, parts.prefix, version)
        licences.gather(tree / LICENCES, root, parts, carried)

        shutil.rmtree(output, ignore_errors=True)
        shutil.copytree(tree / LICENCES, output / LICENCES)
        pack.write(tree, libraries.DECOMPRESSOR, version, parts.platform, output / PACK)
