"""Compiles the C parts of tests."""

import os
import shlex
import subprocess
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def compile_c(source, output, *flags):
    compiler = shlex.split(os.environ.get("CC", "cc"))
    includes = [f"-I{sysconfig.get_path('include')}", f"-I{ROOT / 'interop/include'}"]
    warnings = ["-Wall", "-Wextra", "-Werror"]
    subprocess.run([*compiler, *warnings, *includes, "-pthread", source, "-o", output, *flags], check=True)
    return output


def embedding_flags():
    folder, version = sysconfig.get_config_vars("LIBDIR", "LDVERSION")
    return [f"-L{folder}", f"-Wl,-rpath,{folder}", f"-lpython{version}"]


if __name__ == "__main__":
    print(f"-I{sysconfig.get_path('include')}", *embedding_flags())
