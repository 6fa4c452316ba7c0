"""Installs a Windows wheel of dist/ under Wine, as a user would, and runs pytest on what was installed.

    python3 tools/windows_wheel.py 3.13 tests/unit/pack

The environment and the tests' files lie in a folder with a space and an accent in its name.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import cross
import using
from cross_targets import Python
from emulators import WINDOWS, emulator_of, windows_jdk
from using import ROOT

MAKE_ENVIRONMENT = """
import _winapi, sys, venv
vars(_winapi).pop("CopyFile2", None)  # Wine 8 lacks it
venv.create(sys.argv[1], system_site_packages=True)
"""


def under_wine(program: Path, *arguments: str) -> None:
    emulator, variables = emulator_of(WINDOWS)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    environment = inherited | variables | {"CC": str(WINDOWS.compiler())}  # for the tests' own C
    environment |= {"JAVA_HOME": f"Z:{windows_jdk()}"}
    subprocess.run([*emulator, program, *arguments], cwd=ROOT, env=environment, check=True)


def install(python: Python, home: Path, *others: str) -> Path:
    """The interpreter of a new environment with the wheel, which sees the `others` too."""
    shutil.rmtree(home, ignore_errors=True)
    (wheel,) = ROOT.glob(f"dist/*-{python.tag}-{WINDOWS.wheel_tag}.whl")
    python.install(["pip", *others])
    under_wine(python.program(), "-c", MAKE_ENVIRONMENT, f"Z:{home}")
    under_wine(home / "Scripts/python.exe", "-m", "pip", "install", "--no-index", f"Z:{wheel}")
    return home / "Scripts/python.exe"


def main(version: str, *tests: str) -> None:
    python = Python(WINDOWS, version)
    home = cross.folder_of(python) / "carnet de Zoë"
    program = install(python, home / "venv", "jpype1", *using.GROUPS["test"])
    under_wine(program, "-m", "pytest", "--quiet", f"--basetemp=Z:{home}/temp", *tests)


if __name__ == "__main__":
    main(*sys.argv[1:])
