"""Runs a command with the tools that it needs, and first installs those that are missing.

    python3 tools/using.py test bridges jdk dotnet -- python -m pytest

A need is a dependency group of pyproject.toml, or one of TOOLCHAINS. `python` in the command is that of
.venv (or of CTENSOR_VENV). With the group `oracle` it is a second environment, which holds PyTorch.
With `python-free` it is the free-threaded CPython of the bundled runtime, and C is compiled for its glibc.
Toolchains and those two environments live in the user's cache folder, where every checkout finds them.
"""

import contextlib
import fcntl
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("ctensor needs Python 3.11 or later. Name one: make PYTHON=python3.11")

import tomllib

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ctensor"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
GROUPS: dict[str, list[str]] = PROJECT["dependency-groups"]
BUILD_REQUIREMENTS: list[str] = PROJECT["build-system"]["requires"] + PROJECT["project"]["dependencies"]
PINS = tomllib.loads((ROOT / "tools/bundle/pins.toml").read_text(encoding="utf-8"))
CROSS_PINS: dict[str, list[str]] = PINS.pop("cross")
OLDEST_GLIBC = "2.28"


def jdk_versions(home: Path) -> list[int]:
    """The major version of the JDK at `home`; none for a bare runtime."""
    release = home / "release"
    if not (release.is_file() and (home / "include/jni.h").is_file()):
        return []
    return [int(major) for major in re.findall(r'JAVA_VERSION="(\d+)', release.read_text(encoding="utf-8"))]


def dotnet_versions(home: Path) -> list[int]:
    """The major version of the newest SDK at `home`, which is the one that `dotnet` picks."""
    return sorted(int(sdk.name.split(".")[0]) for sdk in home.glob("sdk/[0-9]*"))[-1:]


@dataclass(frozen=True)
class Toolchain:
    """A program that is taken from the machine if it is there, and else from conda-forge."""

    folder: str
    packages: list[str]
    program: str  # its path below the home
    home: str = "."  # its path below the conda prefix
    variable: str | None = None
    fits: Callable[[Path], bool] = lambda home: True

    def homes_on_this_machine(self) -> list[Path]:
        homes = []
        if self.variable and os.environ.get(self.variable):
            homes.append(Path(os.environ[self.variable]))
        if on_path := shutil.which(Path(self.program).name):
            homes.append(Path(on_path).resolve().parents[self.program.count("/")])
        if self.variable == "JAVA_HOME":
            homes += sorted(Path("/usr/lib/jvm").glob("*"))
        return homes

    def provide(self) -> Path:
        for home in self.homes_on_this_machine():
            if (home / self.program).is_file() and self.fits(home):
                return home
        return provide_packages(self.folder, self.packages) / self.home


def jdk(lowest: int, highest: int) -> Toolchain:
    def fits(home: Path) -> bool:
        return any(lowest <= version <= highest for version in jdk_versions(home))

    return Toolchain(f"jdk-{lowest}", [f"openjdk={lowest}"], "bin/javac", "lib/jvm", "JAVA_HOME", fits)


def dotnet(lowest: int, highest: int) -> Toolchain:
    def fits(home: Path) -> bool:
        return any(lowest <= version <= highest for version in dotnet_versions(home))

    packages = [f"dotnet-sdk={lowest}"]
    return Toolchain(f"dotnet-{lowest}", packages, "dotnet", "lib/dotnet", "DOTNET_ROOT", fits)


def free_threaded_python() -> Toolchain:
    """Never the machine's own. The folder is named for the pins, so that a new pin installs anew."""
    folder = f"python-free-{zlib.crc32(repr(PINS).encode()):08x}"
    return Toolchain(folder, PINS["conda-forge"], "bin/python3", fits=lambda home: False)


TOOLCHAINS = {
    "jdk": jdk(17, 99),
    "jdk-17": jdk(17, 17),
    "jdk-25": jdk(25, 25),
    "dotnet": dotnet(8, 99),
    "dotnet-8": dotnet(8, 8),
    "dotnet-10": dotnet(10, 10),
    "maven": Toolchain("maven", ["maven"], "bin/mvn"),
    "gradle": Toolchain("gradle", ["gradle"], "bin/gradle"),
    # That of a distribution may be too old to rename symbols.
    "patchelf": Toolchain("patchelf-0.19", ["patchelf=0.19"], "bin/patchelf", fits=lambda home: False),
    "elfutils": Toolchain("elfutils", ["elfutils"], "bin/eu-strip"),
    "bubblewrap": Toolchain("bubblewrap", ["bubblewrap"], "bin/bwrap"),
    "actionlint": Toolchain("actionlint", ["actionlint"], "bin/actionlint"),
    "ccache": Toolchain("ccache", ["ccache"], "bin/ccache"),
    "python-free": free_threaded_python(),
}

QUIET_DOTNET = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_NOLOGO": "1",
    "DOTNET_CLI_USE_MSBUILD_SERVER": "0",
    "MSBUILDDISABLENODEREUSE": "1",
    "UseSharedCompilation": "false",
}


def announce(step: str) -> None:
    print(f"==> {step}", file=sys.stderr, flush=True)


def install(*command: str | Path) -> None:
    """Runs an installer with its progress on stderr, which leaves stdout to the command proper."""
    if subprocess.run(command, stdout=sys.stderr).returncode:
        sys.exit(f"This set-up step failed: {' '.join(map(str, command))}")


@contextlib.contextmanager
def cache_lock(name: str = "lock") -> Iterator[None]:
    """Other checkouts install into the same cache."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / name).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def install_from_debian(packages: list[str]) -> None:
    if os.geteuid() or not shutil.which("apt-get"):
        sys.exit(f"Install these with your system's package manager: {' '.join(packages)}")
    announce(f"Installing {', '.join(packages)} with apt-get")
    install("apt-get", "update")
    install("apt-get", "install", "--yes", "--no-install-recommends", *packages)


def provide_packages(folder: str, packages: list[str], platform: str = "") -> Path:
    """A folder of the cache that holds these conda-forge packages, for this platform or the one named."""
    prefix = CACHE / folder
    installed = prefix / ".installed"  # written last, so that an interrupted install is made again
    with cache_lock("conda.lock"):
        if not installed.exists():
            install_from_conda_forge(packages, prefix, platform)
            installed.touch()
    return prefix


def install_from_conda_forge(packages: list[str], prefix: Path, platform: str) -> None:
    announce(f"Installing {', '.join(packages)} from conda-forge into {prefix}")
    shutil.rmtree(prefix, ignore_errors=True)
    oldest = ["env", f"CONDA_OVERRIDE_GLIBC={OLDEST_GLIBC}", "CONDA_OVERRIDE_OSX=11.0"] if platform else []
    if shutil.which("micromamba"):
        options = ["--override-channels", "-c", "conda-forge"]
        options += ["--platform", platform, "--no-pyc"] if platform else []
        install(*oldest, "micromamba", "create", "-y", "-p", prefix, *options, *packages)
    else:
        python = provide_environment(CACHE / "rattler", ["py-rattler>=0.15"])
        install(*oldest, python, ROOT / "tools/conda_install.py", prefix, platform, *packages)


def install_missing(requirements: list[str], folder: Path, python: str | Path, *options: str) -> None:
    """Runs pip for the requirements that `folder` has no record of."""
    record = folder / "requirements.txt"
    met = record.read_text(encoding="utf-8").splitlines() if record.exists() else []
    if missing := [requirement for requirement in requirements if requirement not in met]:
        announce(f"Installing {', '.join(missing)} into {folder}")
        # Into a --target, pip sees nothing installed, and would replace a pinned package that another needs.
        install(python, "-m", "pip", "install", *options, *(met + missing if options else missing))
        record.write_text("\n".join(met + missing) + "\n", encoding="utf-8")


def provide_environment(folder: Path, requirements: list[str], base: Path | None = None) -> Path:
    """The interpreter of a virtual environment that meets `requirements`, for `base` or this Python."""
    python = folder / "bin/python"
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    if not (python.exists() and ((folder / "bin/pip") if base else (packages / "pip")).exists()):
        announce(f"Creating {folder}")
        clear = ["--clear"] if (folder / "pyvenv.cfg").exists() else []
        install(base or sys.executable, "-m", "venv", *clear, folder)
    if folder.is_relative_to(ROOT):
        (packages / "ctensor.pth").write_text(f"{ROOT / 'src'}\n", encoding="utf-8")
    install_missing(requirements, folder, python)
    return python


def compiler_variables(prefix: Path) -> dict[str, str]:
    """Makes the machine's compiler build for the old glibc that was installed below `prefix`."""
    (sysroot,) = prefix.glob("*-conda-linux-gnu/sysroot")
    compiler = os.environ.get("CC") or "cc"
    target = shlex.join([f"--sysroot={sysroot}", f"-B{sysroot}/usr/lib64", f"-L{sysroot}/usr/lib64"])
    return {"CC": compiler, "LDSHARED": f"{compiler} -shared", "CFLAGS": f"-DNDEBUG {target}"}


def with_free_threaded_wheels(requirements: list[str]) -> list[str]:
    return [line for line in requirements if not line.startswith(("jpype1", "polars", "safetensors"))]


def environment_for(needs: list[str]) -> dict[str, str]:
    """The variables under which every one of `needs` is found first."""
    own = Path(os.environ.get("CTENSOR_VENV", ROOT / ".venv")).absolute()
    folder = CACHE / "oracle" if "oracle" in needs else own
    requirements = BUILD_REQUIREMENTS + [line for need in needs for line in GROUPS.get(need, [])]
    base, variables = None, {}
    if "python-free" in needs:
        prefix = TOOLCHAINS["python-free"].provide()
        base, folder, variables = prefix / "bin/python3", prefix / "venv", compiler_variables(prefix)
        requirements = with_free_threaded_wheels(requirements) + PINS["pypi"]
    with cache_lock():
        python = provide_environment(folder, requirements, base)

    variables |= {"VIRTUAL_ENV": str(folder), "CTENSOR_PYTHON": str(python)}
    variables["PYTHONPATH"] = os.pathsep.join([str(ROOT / "src"), str(ROOT / "interop")])
    path = [str(python.parent)]
    toolchains = [TOOLCHAINS[need] for need in needs if need in TOOLCHAINS and need != "python-free"]
    # Maven may bring a JDK of its own, which must come after the one that was asked for.
    for toolchain in sorted(toolchains, key=lambda toolchain: toolchain.variable is None):
        home = toolchain.provide()
        path.append(str((home / toolchain.program).parent))
        if toolchain.variable:
            variables[toolchain.variable] = str(home)
    variables["PATH"] = os.pathsep.join([*path, os.environ["PATH"]])
    return {**QUIET_DOTNET, **os.environ, **variables}


def main(arguments: list[str]) -> None:
    if "--" not in arguments[:-1]:
        sys.exit(__doc__)
    split = arguments.index("--")
    needs, command = arguments[:split], arguments[split + 1 :]
    known = [*GROUPS, *TOOLCHAINS]
    if unknown := [need for need in needs if need not in known]:
        sys.exit(f"Unknown need {unknown[0]!r}. Choose from: {', '.join(known)}")
    os.execvpe(command[0], command, environment_for(needs))


if __name__ == "__main__":
    main(sys.argv[1:])
