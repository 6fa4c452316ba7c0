"""Compiles the start-up code that both hosts share into a library for this machine.

The hosts' builders load this file by its path, as setup.py loads them.
"""

import os
import platform
import shlex
import subprocess
import sys
from pathlib import Path

_PROCESSOR = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
PLATFORM = f"{'osx' if sys.platform == 'darwin' else sys.platform}-{_PROCESSOR}"  # as .NET spells it


def compile_library(sources: Path, output: Path, version: str, *more: str | Path) -> None:
    """`more` holds a host's own C files and options."""
    output.parent.mkdir(parents=True, exist_ok=True)
    # It is never unloaded, since Python and its tensors outlive a host's class loader, and call back into it.
    linking = [] if sys.platform == "darwin" else ["-ldl", "-Wl,-z,nodelete"]
    command = [
        *shlex.split(os.environ.get("CC") or "cc"),
        *("-std=gnu11", "-O2", "-Wall", "-shared", "-fPIC", "-pthread", "-fvisibility=hidden"),
        *shlex.split(os.environ.get("CFLAGS", "")),
        *(f'-DCTENSOR_VERSION="{version}"', f'-DCTENSOR_PLATFORM="{PLATFORM}"'),
        *(f"-I{sources / 'include'}", f"-I{sources / 'start'}"),
        *sorted(sources.glob("start/*.c")),
        *more,
        f"-o{output}",
        *linking,
    ]
    done = subprocess.run(list(map(str, command)), capture_output=True, errors="replace")
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}".rstrip())
