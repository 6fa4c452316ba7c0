"""Finds the modules that the runtime must carry: ctensor's, and all that they can import."""

import contextlib
import json
import re
import subprocess
import sys
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

from .parts import Parts

# What some module imports where it is there, or only in functions that ctensor never calls.
UNUSED = """
    _ctypes _hashlib _pyrepl _uuid _wmi argparse asyncio bz2 compression concurrent ctypes decimal doctest
    email fractions ftplib getopt gettext gzip http logging lzma multiprocessing optparse pdb plistlib pydoc
    select selectors signal site socket sqlite3 ssl statistics subprocess sysconfig tarfile test tkinter
    tracemalloc unittest urllib xml
    numpy.ctypeslib numpy.f2py numpy.fft numpy.polynomial numpy.testing
    ctensor.__main__ ctensor.interop
""".split()  # noqa: SIM905
NEEDED_TO_START = ["encodings.aliases", "encodings.utf_8", "importlib.machinery"]
FOUND_BY_NAME = ["encodings.ascii", "encodings.cp437", "encodings.latin_1"]
IMPORT = re.compile(r"^\s*(?:import ([\w.]+)|from (\w[\w.]*) import\b)", re.MULTILINE)

# Compiled modules import others too, which only running them shows. This Python stands for all platforms.
TRACE = """
import importlib, json, sys
unused, wanted = map(json.loads, sys.argv[1:])
class Refuser:
    def find_spec(name, *_):
        if name in unused:
            raise ModuleNotFoundError(f"the bundled runtime leaves out {name}", name=name)
sys.meta_path.insert(0, Refuser)
for name in wanted:
    importlib.import_module(name)
print(json.dumps(list(sys.modules)))
"""


def _is_unused(name: str) -> bool:
    return any(f"{name}.".startswith(f"{unused}.") for unused in UNUSED)


def _is_carried(name: str) -> bool:
    """Others, such as PyTorch and pandas, are imported only to handle their own objects."""
    return name.partition(".")[0] in {*sys.stdlib_module_names, "numpy"}


def _module_name(path: Path, source: Path) -> str:
    return ".".join(path.relative_to(source).with_suffix("").parts).removesuffix(".__init__")


def own_files(source: Path) -> list[Path]:
    """The Python and Cython files of ctensor that a host can reach."""
    files = [path for suffix in ("py", "pyx") for path in source.glob(f"ctensor/**/*.{suffix}")]
    return sorted(path for path in files if not _is_unused(_module_name(path, source)))


def own_modules(source: Path, parts: Parts) -> dict[Path, Path]:
    """Each file of ctensor by its path in the runtime."""
    compiled = {name: file for name, file in parts.extensions.items() if not _is_unused(name)}
    found = {Path(*name.split(".")).with_name(file.name): file for name, file in compiled.items()}
    return found | {path.relative_to(source): path for path in own_files(source) if path.suffix == ".py"}


class _Finder(ModuleFinder):
    """Searches the folders of the runtime's Python, which may be built for another platform."""

    def import_module(self, partname: str, fqname: str, parent: Any) -> Any:
        if _is_unused(fqname) or not _is_carried(fqname):
            return None
        for folder in (parent.__path__ or []) if parent else self.path:
            for compiled in Path(folder).glob(f"{partname}.cp*"):
                if compiled.suffix in (".so", ".pyd"):
                    vars(self.add_module(fqname))["__file__"] = str(compiled)
        return super().import_module(partname, fqname, parent)

    def find_module(self, name: str, path: Any, parent: Any = None) -> Any:
        path = path or self.path
        return super().find_module(name, path, parent)


def outside_modules(source: Path, parts: Parts) -> dict[Path, Path]:
    """Each file of the standard library and of NumPy by its path in the runtime."""
    files = own_files(source)
    texts = [path.read_text(encoding="utf-8") for path in [*files, *source.glob("ctensor/**/*.pxi")]]
    named = {plain or parent for text in texts for plain, parent in IMPORT.findall(text)}
    wanted = [*NEEDED_TO_START, *FOUND_BY_NAME, *sorted(filter(_is_carried, named))]
    # A module that needs PyTorch is there for PyTorch's sake. The others must load without the unused ones.
    wanted += [
        _module_name(path, source)
        for path, text in zip(files, texts, strict=False)
        if not re.search(r"^(import|from) torch", text, re.MULTILINE)
    ]
    trace = [sys.executable, "-c", TRACE, json.dumps(UNUSED), json.dumps(wanted)]
    finder = _Finder(list(map(str, parts.module_path)))
    for name in json.loads(subprocess.check_output(trace)):
        with contextlib.suppress(ImportError):  # ctensor's own, and aliases such as os.path
            finder.import_hook(name)

    found = {}
    for name, module in finder.modules.items():
        if location := vars(module)["__file__"]:
            file, steps = Path(location), name.split(".")
            found[Path(*(steps if vars(module)["__path__"] else steps[:-1]), file.name)] = file
    return found
