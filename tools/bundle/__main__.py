"""The steps of tools/dist.mk.

    python -m tools.bundle runtime [PLATFORM PREFIX PACKAGE]
    python -m tools.bundle jni|dotnet [PLATFORM=COMPILER ...]

Without arguments they are for this machine alone. PREFIX holds the other platform's Python and NumPy, and
PACKAGE is ctensor as built for it. Each runtime is left in a folder of its own below build/bundle.
"""

import runpy
import shutil
import sys
import sysconfig
from pathlib import Path

import ctensor
from ctensor.interop import _dotnet_build, _java_build, _native_build

from . import elf, runtime
from .parts import Parts

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build/bundle"
VERSION = ctensor.__version__


def extensions_in(folder: Path, ending: str, platform: str) -> dict[str, Path]:
    """setup.py tells its extensions from stale ones."""
    setup = runpy.run_path(str(ROOT / "setup.py"))
    names = [extension.name for extension in setup["extensions"]()]
    names = [name for name in names if platform.endswith("x64") or not setup["VARIANT"].search(name)]
    return {name: folder / (name.replace(".", "/") + ending) for name in names}


def own_parts() -> Parts:
    platform = _native_build.PLATFORM
    extensions = extensions_in(ROOT / "src", sysconfig.get_config_var("EXT_SUFFIX"), platform)
    return Parts(platform, Path(sys.base_prefix).resolve(), Path(sysconfig.get_path("platlib")), extensions)


def other_parts(platform: str, prefix: str, package: str) -> Parts:
    (numpy,) = Path(prefix).resolve().glob("[Ll]ib/**/site-packages/numpy")
    (sample,) = Path(package).glob("_runtime/_cython.*")
    extensions = extensions_in(Path(package).parent, "".join(sample.suffixes), platform)
    return Parts(platform, Path(prefix).resolve(), numpy.parent, extensions)


def build_runtime(*other: str) -> None:
    parts = other_parts(*other) if other else own_parts()
    runtime.build(ROOT, VERSION, parts, WORK / parts.platform)


def compilers(others: tuple[str, ...]) -> _native_build.Compilers:
    pairs = [other.split("=", 1) for other in others]
    return {**_native_build.own_compiler(), **{platform: [compiler] for platform, compiler in pairs}}


def build_jni(*others: str) -> None:
    for platform, compiler in compilers(others).items():
        _java_build.build_library(ROOT / "interop", WORK / "jni", VERSION, platform, compiler)
    for library in (WORK / "jni").rglob("*.so"):
        elf.require_old_glibc(library.name, library.read_bytes())


def build_dotnet(*others: str) -> None:
    """Lays out what CTensor.csproj embeds and packs."""
    parts = WORK / "dotnet"
    shutil.rmtree(parts, ignore_errors=True)
    for platform, compiler in compilers(others).items():
        start = _dotnet_build.build_library(ROOT / "interop", parts / "start", VERSION, platform, compiler)
        elf.require_old_glibc(start.name, start.read_bytes())
        native = parts / "runtimes" / platform / "native"
        native.mkdir(parents=True)
        shutil.copyfile(WORK / platform / runtime.PACK, native / f"ctensor-{runtime.PACK}")
        shutil.copytree(WORK / platform / runtime.LICENCES, parts / "licenses" / platform)


{"runtime": build_runtime, "jni": build_jni, "dotnet": build_dotnet}[sys.argv[1]](*sys.argv[2:])
