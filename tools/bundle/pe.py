"""Makes the runtime's DLLs stand alone on Windows: with the system's own, and apart from other Pythons."""

import re
import shutil
from pathlib import Path

import pefile  # type: ignore[import-not-found,import-untyped,unused-ignore]

from ctensor.interop._native_build import python_dll

from .parts import folder_for_needs

WINDOWS = re.compile(r"api-ms-win-.*|(advapi32|bcrypt|kernel32|version|ws2_32)\.dll")
PYTHON = re.compile(r"python3\d+t\.dll")
DECOMPRESSOR = [Path("lib/zstd.dll"), Path("lib/vcruntime140.dll")]


def _rename_python_in(library: Path, new_name: str) -> list[str]:
    """Windows joins a module to any loaded DLL of the name it asks for. Gives its other needs."""
    content = bytearray(library.read_bytes())
    image = pefile.PE(data=bytes(content), fast_load=True)
    image.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]])
    needs = []
    for entry in image.DIRECTORY_ENTRY_IMPORT:
        name = entry.dll.decode().lower()
        if PYTHON.fullmatch(name):
            start = image.get_offset_from_rva(entry.struct.Name)
            memoryview(content)[start : start + len(name)] = new_name.encode()
            library.write_bytes(content)
        elif not WINDOWS.fullmatch(name):
            needs.append(name)
    return needs


def add_libraries(tree: Path, prefix: Path, version: str) -> list[Path]:
    """Copies in Python, the decompressor and all that is needed besides Windows, and gives the originals."""
    available = {
        file.name.lower(): file for folder in ("Library/bin", ".") for file in prefix.glob(f"{folder}/*.dll")
    }
    (python,) = filter(PYTHON.fullmatch, available)
    copies = {tree / "lib" / python_dll(version): available[python]}
    copies |= {tree / place: available[place.name] for place in DECOMPRESSOR}
    for copy, original in copies.items():
        shutil.copyfile(original, copy)

    # Python comes first. What it needs is loaded with it, and is all that a module will find in lib.
    waiting = [*tree.rglob("*.pyd"), *tree.rglob("*.dll"), tree / "lib" / python_dll(version)]
    while waiting:
        library = waiting.pop()
        for name in _rename_python_in(library, python_dll(version)):
            copy = folder_for_needs(library, tree) / name
            if copy.exists() or (tree / "lib" / name).exists():
                continue
            if library.suffix == ".pyd" and copy.parent.name == "lib":
                raise RuntimeError(f"{library.name} would not find {name}")
            copies[copy] = available[name]
            waiting.append(shutil.copyfile(available[name], copy))
    return list(copies.values())
