"""Sets up Wine and QEMU, and the other platforms' Java and .NET."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import using
from cross_targets import GLIBC, TARGETS, Target
from using import CACHE

WINDOWS = TARGETS["win-x64"]
# Wine 8 lacks this function of Windows 10, which wheels written in Rust need.
PROCESS_PRNG = b"""
unsigned char SystemFunction036(void *bytes, unsigned long count);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) {
    return SystemFunction036(bytes, count);
}
"""


def emulator_of(target: Target) -> tuple[list[str], dict[str, str]]:
    """The words that go before a command, and its variables."""
    if target.is_windows:
        # Python under Wine cannot start if its output goes straight to a file.
        pipes = "[ -f /dev/stdout ] && exec > >(cat); [ -f /dev/stderr ] && exec 2> >(cat >&2)"
        return ["bash", "-c", f'{pipes}; exec wine "$@"', "wine"], wine_variables()
    if target.name == "linux-arm64":
        # This build also emulates the programs that the first one starts, with no help from the kernel.
        qemu = using.provide_packages("qemu-10", ["qemu-execve-aarch64=10"]) / "bin/qemu-execve-aarch64"
        root = target.provide([f"sysroot_linux-aarch64={GLIBC}"]) / "aarch64-conda-linux-gnu/sysroot"
        return [str(qemu)], {"QEMU_EXECVE": str(qemu), "QEMU_LD_PREFIX": str(root), "QEMU_CPU": "neoverse-n1"}
    if target.name == "linux-x64":
        return [], {}
    sys.exit(f"Programs for {target.name} cannot be run here.")


def wine_variables() -> dict[str, str]:
    prefix = CACHE / "wine"
    variables = {"WINEPREFIX": str(prefix), "WINEDEBUG": os.environ.get("WINEDEBUG", "-all")}
    variables |= {"LC_ALL": "C.UTF-8"}
    # Wine has no ICU. And with code mapped twice, any program that reflects and then collects may crash.
    variables |= {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "DOTNET_EnableWriteXorExecute": "0"}
    # NumPy needs Microsoft's C library in place of Wine's.
    library = WINDOWS.provide(["ucrt"]) / "ucrtbase.dll"
    compiler, system = WINDOWS.compiler(), prefix / "drive_c/windows/system32"
    with using.cache_lock():
        if not shutil.which("wine"):
            using.install_from_debian(["wine", "wine64"])
        if not (prefix / ".installed").exists():
            using.announce(f"Creating {prefix}")
            without_add_ons = os.environ | variables | {"WINEDLLOVERRIDES": "mscoree=d;mshtml=d"}
            subprocess.run(["wine", "winecfg", "-v", "win10"], env=without_add_ons, check=True)
            subprocess.run(["wineserver", "--wait"], env=without_add_ons, check=True)
            shutil.copy(library, system)
            command: list[str | Path] = [compiler, "-shared", "-s", "-O2", "-x", "c", "-", "-ladvapi32", "-o"]
            subprocess.run([*command, system / "bcryptprimitives.dll"], input=PROCESS_PRNG, check=True)
            (prefix / ".installed").touch()
    # Wine's WMI aborts when Python's `platform` asks it. A crash is not to wait in a debugger.
    return variables | {"WINEDLLOVERRIDES": "ucrtbase=n,b;wbemprox=d;winedbg.exe=d"}


def windows_jdk() -> Path:
    return WINDOWS.provide(["openjdk=17"]) / "Library/lib/jvm"


def windows_dotnet() -> Path:
    return WINDOWS.provide(["dotnet-runtime=10"]) / "dotnet"


def debian_arm64_root(package: str) -> Path:
    """A folder with Debian's arm64 build of a package and of all that it needs. This machine's own stay."""
    home = CACHE / f"debian-arm64-{package}"
    root, installed = home / "root", home / ".installed"
    with using.cache_lock():
        if installed.exists():
            return root
        using.announce(f"Unpacking Debian's arm64 {package} into {root}")
        shutil.rmtree(home, ignore_errors=True)
        for folder in ("lists/partial", "archives/partial"):
            (home / folder).mkdir(parents=True)
        (home / "status").touch()
        settings = {"APT::Architecture": "arm64", "APT::Architectures": "arm64", "Debug::NoLocking": "1"}
        settings |= {"Dir::State": str(home), "Dir::State::status": f"{home}/status", "Dir::Cache": str(home)}
        apt = ["apt-get", "--quiet", *(f"-o{name}={value}" for name, value in settings.items())]
        using.install(*apt, "update")
        using.install(*apt, "install", "--yes", "--download-only", "--no-install-recommends", package)
        for archive in home.glob("archives/*.deb"):
            using.install("dpkg-deb", "--extract", archive, root)
        for link in [path for path in root.rglob("*") if path.is_symlink()]:
            if (target := link.readlink()).is_absolute():
                link.unlink()
                link.symlink_to(root / target.relative_to("/"))
        installed.touch()
    return root
