"""Builds for another platform, and runs programs there under Wine or QEMU. It installs what it needs.

    python3 tools/cross.py build win-x64 --python 3.13
    python3 tools/cross.py run linux-arm64 --with test -- python -m pytest tests/unit/pack

build    compiles the package into build/TARGET-PYTHON/lib
wheel    makes a wheel in dist/
run      runs a command; `python` is the target's, and finds what `build` made
cc       prints the path of the target's C compiler
prefix   prints the folder of the target's Python with NumPy, or of the conda-forge packages after `--`
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import using
from cross_targets import TARGETS, Python
from emulators import emulator_of
from using import ROOT


def folder_of(python: Python) -> Path:
    return ROOT / "build" / python.name


def set_up(python: Python, optimize: str, *arguments: str | Path, needs: tuple[str, ...] = ()) -> None:
    """Runs setup.py on this machine's Python, with the target's compiler, headers and file names."""
    compiler = str(python.target.compiler())
    folder_of(python).mkdir(parents=True, exist_ok=True)
    environment = using.environment_for(["ccache", *needs]) | {
        "CC": shlex.join(["ccache", compiler]),
        "LDSHARED": shlex.join([compiler, "-shared", *python.link_flags(folder_of(python))]),
        "CFLAGS": shlex.join(["-DNDEBUG", *python.compile_flags()]),
        "SETUPTOOLS_EXT_SUFFIX": python.extension_suffix,
        "CTENSOR_TARGET": python.target.name,
        "CTENSOR_OPTIMIZE": optimize,
        "CCACHE_BASEDIR": str(ROOT),
        "CCACHE_NOHASHDIR": "1",
    }
    command = ["python", "setup.py", "--quiet", *arguments]
    if status := subprocess.run(command, cwd=ROOT, env=environment).returncode:
        sys.exit(status)


def build(python: Python, optimize: str) -> None:
    folder = folder_of(python)
    # setuptools compiles again for a new source, but not for new flags.
    record = folder / "options"
    options = repr([optimize, python.prefix(), python.target.compiler()])
    if not record.exists() or record.read_text(encoding="utf-8") != options:
        shutil.rmtree(folder / "lib", ignore_errors=True)
    outputs = shutil.ignore_patterns("*.so", "__pycache__", "_lib")
    shutil.copytree(ROOT / "src/ctensor", folder / "lib/ctensor", ignore=outputs, dirs_exist_ok=True)
    record.write_text(options, encoding="utf-8")
    set_up(python, optimize, "build_ext", "--build-lib", folder / "lib", "--build-temp", folder / "temp")


def wheel(python: Python, optimize: str, output: Path) -> None:
    """Starts from an empty folder, so that nothing stale gets in. ccache has the objects of `build`."""
    with tempfile.TemporaryDirectory() as work:
        steps = ["build", "--build-base", work, "bdist_wheel", "--skip-build", "--dist-dir", work]
        set_up(python, optimize, *steps, needs=("dist", "jdk-17", "dotnet-8"))
        (made,) = Path(work).glob("*.whl")
        tags = [f"--python-tag={python.tag.rstrip('t')}", f"--abi-tag={python.tag}"]
        tags += [f"--platform-tag={python.target.wheel_tag}"]
        retag = ["python", "-m", "wheel", "tags", "--remove", *tags, str(made)]
        subprocess.run(retag, env=using.environment_for(["dist"]), check=True)
        (tagged,) = Path(work).glob("*.whl")
        output.mkdir(parents=True, exist_ok=True)
        shutil.copy(tagged, output)


def run(python: Python, groups: list[str], command: list[str]) -> None:
    python.install([line for group in groups for line in using.GROUPS[group]])
    if command[0] == "python":
        command[0] = str(python.program())
    emulator, variables = emulator_of(python.target)
    paths = [folder_of(python) / "lib", ROOT / "interop"]
    variables["PYTHONPATH"] = python.target.search_path(paths)
    command = [*emulator, *command]
    os.execvpe(command[0], command, os.environ | variables)


def main(arguments: list[str]) -> None:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["build", "wheel", "run", "cc", "prefix"])
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--python", default="3.14t", choices=["3.11", "3.12", "3.13", "3.14", "3.14t"])
    parser.add_argument("--optimize", default="all", choices=["all", "kernels", "none"])
    parser.add_argument("--output", default=ROOT / "dist", type=Path, help="the folder of the wheel")
    parser.add_argument("--with", dest="groups", default=[], action="append", choices=using.GROUPS)
    options, rest = parser.parse_args(arguments[:split]), arguments[split + 1 :]
    target = TARGETS[options.target]
    python = Python(target, options.python)
    match options.action:
        case "build":
            build(python, options.optimize)
        case "wheel":
            wheel(python, options.optimize, options.output)
        case "run":
            run(python, options.groups, rest or parser.error("give the command after --"))
        case "cc":
            print(target.compiler())
        case "prefix" if rest:
            print(target.provide(rest))
        case "prefix":
            python.install([])
            print(python.prefix())


if __name__ == "__main__":
    main(sys.argv[1:])
