"""Makes the runtime's shared libraries stand alone on Linux: with glibc, and apart from other Pythons."""

import os
import re
import subprocess
from pathlib import Path

from .parts import folder_for_needs

GLIBC = re.compile(r"lib(c|m|dl|rt|util|pthread)\.so\.\d|ld-linux.*")
OLDEST_GLIBC = (2, 28)
DECOMPRESSOR = [Path("lib/libzstd.so")]
LIBPYTHON = Path("lib/libpython.so")


def _output(*command: str | Path) -> list[str]:
    return subprocess.check_output(command, text=True).split()


def _libraries(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.so*"))


def _copy(original: Path, copy: Path) -> Path:
    _output("eu-strip", "-o", copy, original)  # the strip of binutils knows only this machine's processor
    return original.resolve()


def _set_apart(library: Path, users: list[Path], pattern: str, version: str) -> None:
    """Renames the symbols that match, so that they meet none of another copy in the process."""
    names = _output("nm", "--dynamic", "--defined-only", "--format=just-symbols", library)
    renames = library.with_name("renames")
    lines = [f"{name} ctensor_{version}_{name}\n" for name in names if re.search(pattern, name)]
    renames.write_text("".join(lines), encoding="utf-8")
    _output("patchelf", "--rename-dynamic-symbols", renames, library, *users)
    _output("patchelf", "--set-soname", f"libctensor-{library.stem[3:]}-{version}.so", library)
    renames.unlink()


def add_libraries(tree: Path, prefix: Path, version: str) -> list[Path]:
    """Copies in Python, the decompressor and all that is needed besides glibc, and gives the originals."""
    for module in (tree / "python").glob("*.so"):
        _output("eu-strip", module)
    (python,) = prefix.glob("lib/libpython3.*t.so")
    originals = [_copy(python, tree / LIBPYTHON), _copy(prefix / "lib/libzstd.so.1", tree / DECOMPRESSOR[0])]
    modules = [path for path in _libraries(tree / "python") if ".cpython-" in path.name]
    _set_apart(tree / LIBPYTHON, modules, "Py|PY", version)
    _set_apart(tree / DECOMPRESSOR[0], [], "^(?!ZSTD_decompress$)", version)
    originals += _add_dependencies(tree, prefix)
    for library in _libraries(tree):
        require_old_glibc(library.name, library.read_bytes())
    return originals


def _add_dependencies(tree: Path, prefix: Path) -> list[Path]:
    originals = []
    waiting = _libraries(tree)
    while waiting:
        library = waiting.pop()
        needs = [name for name in _output("patchelf", "--print-needed", library) if not GLIBC.fullmatch(name)]
        folder = folder_for_needs(library, tree)
        for name in needs:
            if not (folder / name).exists():
                originals.append(_copy(prefix / "lib" / name, folder / name))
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
