"""Compiles the start-up code that both hosts share into a library, for this machine or another.

The hosts' builders load this file by its path, as setup.py loads them.
"""

import os
import platform
import shlex
import subprocess
import sys
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

_MACHINE = platform.machine().lower()
_PROCESSOR = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(_MACHINE, _MACHINE)
_SYSTEM = {"darwin": "osx", "win32": "win"}.get(sys.platform, sys.platform)
PLATFORM = f"{_SYSTEM}-{_PROCESSOR}"  # as .NET spells it

Compilers = Mapping[str, Sequence[str]]  # the command of a C compiler, by the platform that it builds for

# The library is never unloaded, since Python and its tensors outlive a host's class loader, and call back
# into it. On Windows it sees to that itself.
_POSIX_OPTIONS = ["-fPIC", "-pthread", "-fvisibility=hidden"]
_OPTIONS = {"win": ["-s", "-ladvapi32"], "osx": _POSIX_OPTIONS}
_ELF_OPTIONS = [*_POSIX_OPTIONS, "-s", "-ldl", "-Wl,-z,nodelete"]


def own_compiler() -> Compilers:
    """CC, which builds for this machine unless CTENSOR_TARGET names a platform. Hosts take musl for Linux."""
    target = os.environ.get("CTENSOR_TARGET", PLATFORM).replace("-musl", "")
    windows = _SYSTEM == "win"
    command = f"{os.environ.get('CC') or ('clang' if windows else 'cc')} {os.environ.get('CFLAGS', '')}"
    return {target: shlex.split(command.replace("\\", "/") if windows else command)}


def python_dll(version: str) -> str:
    """The bundled Python's file on Windows. The name is written over `python314t.dll`, and is as long."""
    return f"ct{zlib.crc32(version.encode()):08x}.dll"


def compile_library(
    sources: Path, output: Path, version: str, target: str, compiler: Sequence[str], *more: str | Path
) -> None:
    """`target` is a platform, and `more` holds a host's own C files and options."""
    system = target.partition("-")[0]
    other_layer = "system_posix.c" if system == "win" else "system_windows.c"
    texts = {"VERSION": version, "PLATFORM": target, "PYTHON_DLL": python_dll(version)}
    output.parent.mkdir(parents=True, exist_ok=True)
    command = [
        *compiler,
        *("-std=gnu11", "-O2", "-g0", "-Wall", "-shared"),
        *(f'-DCTENSOR_{name}="{text}"' for name, text in texts.items()),
        *(f"-I{sources / 'include'}", f"-I{sources / 'start'}"),
        *sorted(file for file in sources.glob("start/*.c") if file.name != other_layer),
        *more,
        *("-o", output),
        *_OPTIONS.get(system, _ELF_OPTIONS),
    ]
    done = subprocess.run(list(map(str, command)), capture_output=True, errors="replace")
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}".rstrip())
