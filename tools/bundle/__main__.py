"""`python -m tools.bundle runtime|maven|nuget`, as tools/dist.mk calls it.

Each platform's runtime is left in a folder of its own below build/bundle, and a package takes all of them.
"""

import sys
import zipfile
from pathlib import Path

import ctensor
from ctensor.interop import _dotnet_build, _java_build, _native_build

from . import elf, maven, nuget, runtime

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build/bundle"
DIST = ROOT / "dist"
VERSION = ctensor.__version__


def runtimes() -> list[Path]:
    return sorted(pack.parent for pack in WORK.glob(f"*/{runtime.PACK}"))


def build_runtime() -> None:
    runtime.build(ROOT, VERSION, _native_build.PLATFORM, WORK / _native_build.PLATFORM)


def build_maven() -> None:
    jar = _java_build.build(ROOT / "interop", WORK, VERSION)
    with zipfile.ZipFile(jar) as archive:
        for name in archive.namelist():
            elf.require_old_glibc(name, archive.read(name))
    maven.write(DIST / "maven", ROOT, VERSION, jar, runtimes())


def build_nuget() -> None:
    assembly = _dotnet_build.build(ROOT / "interop", WORK, VERSION)
    elf.require_old_glibc(assembly.name, assembly.read_bytes())
    nuget.write(DIST, ROOT, VERSION, assembly, runtimes())


DIST.mkdir(exist_ok=True)
{"runtime": build_runtime, "maven": build_maven, "nuget": build_nuget}[sys.argv[1]]()
