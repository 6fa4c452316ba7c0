"""Makes the runtime's shared libraries stand alone on Linux: with glibc, and apart from other Pythons."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

GLIBC = re.compile(r"lib(c|m|dl|rt|util|pthread)\.so\.\d|ld-linux.*")
OLDEST_GLIBC = (2, 28)
DECOMPRESSOR = Path("lib/libunzstd.so")
LIBPYTHON = Path("lib/libpython.so")
NUMPY_LIBRARIES = Path("python/numpy.libs")


def _output(*command: str | Path) -> list[str]:
    return subprocess.check_output(command, text=True).split()


def _libraries(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.so*"))


def strip_standard_modules(tree: Path) -> None:
    _output("strip", *(tree / "python").glob("*.so"))


def add_decompressor(tree: Path, prefix: Path) -> None:
    """Zstandard's, with one export, so that another version of it in the process cannot get mixed in."""
    exports = tree / "exports"
    exports.write_text("{ global: ZSTD_decompress; local: *; };", encoding="utf-8")
    compiler = shlex.split(f"{os.environ['LDSHARED']} {os.environ['CFLAGS']}")
    linking = f"-Wl,--undefined=ZSTD_decompress,--version-script={exports},--gc-sections,-Bsymbolic"
    _output(*compiler, "-s", "-pthread", linking, prefix / "lib/libzstd.a", "-o", tree / DECOMPRESSOR)
    exports.unlink()


def add_python(tree: Path, prefix: Path, version: str) -> None:
    """Renames its symbols, so that they meet those of no other Python. interop/start/bundled.c knows how."""
    libpython = tree / LIBPYTHON
    _output("strip", "-o", libpython, prefix / f"lib/libpython{sysconfig.get_config_var('LDVERSION')}.so")
    names = _output("nm", "--dynamic", "--defined-only", "--format=just-symbols", libpython)
    renames = tree / "renames"
    renames.write_text(
        "".join(f"{name} ctensor_{version}_{name}\n" for name in names if "Py" in name or "PY" in name),
        encoding="utf-8",
    )
    users = [path for path in _libraries(tree / "python") if ".cpython-" in path.name]
    _output("patchelf", "--rename-dynamic-symbols", renames, libpython, *users)
    _output("patchelf", "--set-soname", f"libctensor-python-{version}.so", libpython)
    renames.unlink()


def add_dependencies(tree: Path, prefix: Path) -> list[Path]:
    """Copies in what the libraries need besides glibc, and gives the originals."""
    originals = []
    waiting = _libraries(tree)
    while waiting:
        library = waiting.pop()
        needs = [name for name in _output("patchelf", "--print-needed", library) if not GLIBC.fullmatch(name)]
        # NumPy's wait with NumPy until it is needed.
        of_numpy = library.relative_to(tree).as_posix().startswith("python/numpy")
        folder = tree / (NUMPY_LIBRARIES if of_numpy else "lib")
        for name in needs:
            if not (folder / name).exists():
                originals.append((prefix / "lib" / name).resolve(strict=True))
                shutil.copyfile(originals[-1], folder / name)
                _output("strip", folder / name)
                waiting.append(folder / name)
        if needs:
            way = os.path.relpath(folder, library.parent)
            _output("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{way}", library)
        elif _output("patchelf", "--print-rpath", library):
            _output("patchelf", "--remove-rpath", library)
    return originals


def require_old_glibc(name: str, content: bytes) -> None:
    versions = [(int(major), int(minor)) for major, minor in re.findall(rb"\0GLIBC_(\d+)\.(\d+)", content)]
    if max(versions, default=OLDEST_GLIBC) > OLDEST_GLIBC:
        raise RuntimeError(f"{name} needs glibc {max(versions)}; build it with `tools/using.py python-free`")
