"""The platforms of tools/cross.py: the compiler and the Pythons of each."""

import os
import re
import shlex
import zlib
from dataclasses import dataclass
from pathlib import Path

import using
from using import CACHE

GLIBC = using.OLDEST_GLIBC


@dataclass(frozen=True)
class Target:
    name: str  # as .NET spells it
    triple: str  # as Zig does
    conda: str
    wheel_tag: str
    suffix: str  # of an extension, after the Python's version

    @property
    def is_windows(self) -> bool:
        return self.conda == "win-64"

    def compiler(self) -> Path:
        """Zig's Clang, which has the C library of every target. One file, as ccache wants a compiler."""
        zig = using.provide_packages("zig-0.15.2", ["zig=0.15.2"]) / "bin/zig"
        # Zig by itself would sanitize at -O0, keep frame pointers, and put its cache in the working folder.
        flags = ["-fno-sanitize=undefined", "-fomit-frame-pointer"]
        command = shlex.join([str(zig), "cc", "-target", self.triple, *flags])
        folder = shlex.quote(str(CACHE / "zig-cache"))
        text = f'#!/bin/sh\nZIG_GLOBAL_CACHE_DIR={folder} ZIG_LOCAL_CACHE_DIR={folder} exec {command} "$@"\n'
        script = CACHE / "compilers" / f"{zlib.crc32(text.encode()):08x}" / f"{self.name}-clang"
        with using.cache_lock():
            if not os.access(script, os.X_OK):
                script.parent.mkdir(parents=True, exist_ok=True)
                script.write_text(text, encoding="utf-8")
                script.chmod(0o755)
        return script

    def provide(self, packages: list[str]) -> Path:
        """The folder with the target's build of these conda-forge packages."""
        first = re.sub(r"[^\w.]+", "-", packages[0])
        folder = f"{self.conda}/{first}-{zlib.crc32(repr(packages).encode()):08x}"
        return using.provide_packages(folder, packages, self.conda)

    def search_path(self, folders: list[Path]) -> str:
        return ";".join(f"Z:{path}" for path in folders) if self.is_windows else ":".join(map(str, folders))


_MANYLINUX = f"manylinux_{GLIBC.replace('.', '_')}"
# fmt: off
TARGETS = {target.name: target for target in [
    Target("win-x64", "x86_64-windows-gnu", "win-64", "win_amd64", "win_amd64.pyd"),
    Target("linux-arm64", f"aarch64-linux-gnu.{GLIBC}", "linux-aarch64", f"{_MANYLINUX}_aarch64",
           "aarch64-linux-gnu.so"),
    Target("linux-x64", f"x86_64-linux-gnu.{GLIBC}", "linux-64", f"{_MANYLINUX}_x86_64",
           "x86_64-linux-gnu.so"),
    Target("osx-arm64", "aarch64-macos.11.0", "osx-arm64", "macosx_11_0_arm64", "darwin.so"),
    Target("osx-x64", "x86_64-macos.11.0", "osx-64", "macosx_11_0_x86_64", "darwin.so"),
    # conda-forge has no Python for musl, so the headers are those of one for glibc.
    Target("linux-musl-x64", "x86_64-linux-musl", "linux-64", "musllinux_1_2_x86_64",
           "x86_64-linux-musl.so"),
]}
# fmt: on


@dataclass(frozen=True)
class Python:
    target: Target
    version: str  # such as 3.13 or 3.14t

    @property
    def name(self) -> str:
        return f"{self.target.name}-{self.version}"

    @property
    def digits(self) -> str:
        return self.version.replace(".", "")

    @property
    def tag(self) -> str:
        return f"cp{self.digits}"

    @property
    def is_free_threaded(self) -> bool:
        return self.version.endswith("t")

    @property
    def extension_suffix(self) -> str:
        return f".{'cp' if self.target.is_windows else 'cpython-'}{self.digits}-{self.target.suffix}"

    def prefix(self) -> Path:
        if self.is_free_threaded and self.target.name in using.CROSS_PINS:
            return self.target.provide(using.CROSS_PINS[self.target.name])
        build = "cpython" if self.version < "3.13" else self.tag
        libraries = ["libstdcxx"] if self.target.conda.startswith("linux") else []  # for NumPy's wheel
        return self.target.provide([f"python={self.version.rstrip('t')}.*=*_{build}", *libraries])

    def program(self) -> Path:
        return self.prefix() / ("python.exe" if self.target.is_windows else "bin/python3")

    def packages(self) -> Path:
        library = "Lib" if self.target.is_windows else f"lib/python{self.version}"
        return self.prefix() / library / "site-packages"

    def compile_flags(self) -> list[str]:
        if not self.target.is_windows:
            return [f"-I{self.prefix()}/include/python{self.version}"]
        # On Windows, pyconfig.h leaves these two to the build.
        return [f"-I{self.prefix()}/include", "-DMS_WIN64=", *["-DPy_GIL_DISABLED=1"] * self.is_free_threaded]

    def link_flags(self, scratch: Path) -> list[str]:
        if self.target.is_windows:
            return [f"{self.prefix()}/libs/python{self.digits}.lib", f"-Wl,--out-implib={scratch}/unused.lib"]
        return ["-Wl,-undefined,dynamic_lookup"] if self.target.conda.startswith("osx") else []

    def install(self, requirements: list[str]) -> None:
        """Adds NumPy and these wheels, with this machine's pip."""
        wanted = [*(using.PINS["pypi"] if self.is_free_threaded else ["numpy"]), *requirements]
        if self.is_free_threaded:
            wanted = using.with_free_threaded_wheels(wanted)
        if self.target.is_windows and requirements:
            wanted += ["colorama", "tzdata"]  # pip reads markers as if the target were this machine
        processor = self.target.triple.partition("-")[0]
        platforms = [self.target.wheel_tag]
        if platforms[0].startswith(_MANYLINUX):
            platforms += [f"manylinux_2_{minor}_{processor}" for minor in range(17, int(GLIBC[2:]))]
            platforms += [f"manylinux2014_{processor}"]
        options = ["--only-binary=:all:", "--no-compile", "--upgrade", f"--target={self.packages()}"]
        options += ["--ignore-requires-python"]  # pip would compare it with the version of its own Python
        options += [f"--python-version={self.version.rstrip('t')}", f"--abi={self.tag}"]
        options += [f"--platform={platform}" for platform in platforms]
        pip = using.environment_for([])["CTENSOR_PYTHON"]
        with using.cache_lock():
            using.install_missing(wanted, self.prefix(), pip, *options)
