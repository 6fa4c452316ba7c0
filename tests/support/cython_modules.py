"""Builds one Cython module for a test, in a second or two."""

import functools
import importlib.util
import os
import runpy
import subprocess
import sys
from contextlib import chdir
from importlib.machinery import EXTENSION_SUFFIXES
from unittest import mock

from c_compiler import ROOT, compile_c

SOURCE = ROOT / "src"


@functools.cache
def checked_directives():
    """Those that `make sanitize` gives the kernels."""
    with chdir(ROOT), mock.patch.dict(os.environ, CTENSOR_SANITIZE="address"):
        return runpy.run_path("setup.py")["KERNEL_DIRECTIVES"]


def compile_checked(source, name):
    """Leaves the library beside the .pyx."""
    options = ["-I", SOURCE, "--shared", "ctensor._runtime._cython", "--module-name", name]
    options += ["-X", ",".join(f"{key}={value}" for key, value in checked_directives().items())]
    subprocess.run([sys.executable, "-m", "cython", *options, source], check=True)
    library = source.with_suffix(EXTENSION_SUFFIXES[-1])
    return compile_c(source.with_suffix(".c"), library, "-shared", "-fPIC", "-w", "-I", SOURCE)


def build_checked(source):
    spec = importlib.util.spec_from_file_location(source.stem, compile_checked(source, source.stem))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
