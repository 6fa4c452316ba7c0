"""Builds one Cython module for a test, in a second or two."""

import importlib.util
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES

from c_compiler import ROOT, compile_c

SOURCE = ROOT / "src"


def build_checked(source):
    """Compiles a .pyx beside itself, with the checks that the sanitizer build gives the kernels."""
    checks = "boundscheck=True,initializedcheck=True,wraparound=False,cdivision=True"
    options = ["-3", "-I", SOURCE, "-X", f"{checks},freethreading_compatible=True"]
    options += ["--shared", "ctensor._runtime._cython"]
    subprocess.run([sys.executable, "-m", "cython", *options, source], check=True)
    library = source.with_suffix(EXTENSION_SUFFIXES[-1])
    compile_c(source.with_suffix(".c"), library, "-shared", "-fPIC", "-w", "-I", SOURCE)
    spec = importlib.util.spec_from_file_location(source.stem, library)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
