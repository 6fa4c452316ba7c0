"""Compiles the C parts of tests. Under Wine, CC is a cross-compiler of the Linux around it."""

import ctypes
import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
IS_WINDOWS = sys.platform == "win32"


def compile_c(source, output, *flags):
    compiler = shlex.split(os.environ.get("CC", "cc"))
    includes = ["-I", Path(sysconfig.get_path("include")), "-I", ROOT / "interop/include"]
    command = [*compiler, "-Wall", "-Wextra", "-Werror", *includes, "-pthread", source, *flags]
    if IS_WINDOWS:
        output = output.with_suffix(output.suffix or ".exe")
        _run_outside_wine([*command, *_windows_flags(), "-o", output])
    else:
        # A sanitized run preloads the system's C++ library, which may be too old for ccache.
        subprocess.run([*command, "-o", output], check=True, env={**os.environ, "LD_PRELOAD": ""})
    return output


def _windows_flags():
    library = Path(sys.base_prefix, "libs", f"python{sys.winver.replace('.', '')}.lib")
    # Without -s, the compiler would first build its C library a second time.
    return ["-s", "-DMS_WIN64=", *["-DPy_GIL_DISABLED=1"] * sys.winver.endswith("t"), library]


def _run_outside_wine(command):
    """`subprocess` could start a Linux program, but not wait for it."""
    unix_name = ctypes.cdll.kernel32.wine_get_unix_file_name
    unix_name.restype = ctypes.c_char_p
    words = [unix_name(str(word)) if isinstance(word, Path) else word.encode() for word in command]
    assert ctypes.cdll.ntdll["__wine_unix_spawnvp"]((ctypes.c_char_p * (len(words) + 1))(*words), True) == 0


def embedding_flags():
    if IS_WINDOWS:
        return []
    folder, version = sysconfig.get_config_vars("LIBDIR", "LDVERSION")
    return [f"-L{folder}", f"-Wl,-rpath,{folder}", f"-lpython{version}"]


def embedding_variables():
    """What a program that was linked with those flags needs to find this Python and its packages."""
    if not IS_WINDOWS:
        return {}
    path = os.pathsep.join([sys.base_prefix, os.environ["PATH"]])
    return {"PATH": path, "PYTHONHOME": sys.base_prefix, "PYTHONPATH": os.pathsep.join(sys.path)}


if __name__ == "__main__":
    print(f"-I{sysconfig.get_path('include')}", *embedding_flags())
