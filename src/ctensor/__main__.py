"""`python -m ctensor`: finds, builds and checks the Java and C# libraries."""

import argparse
import importlib
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import ctensor

_PACKAGE = Path(__file__).resolve().parent
_LIBRARIES = _PACKAGE / "interop/_lib"


@dataclass(frozen=True)
class _Host:
    name: str
    file: str

    @property
    def builder(self) -> ModuleType:
        return importlib.import_module(f"ctensor.interop._{self.name}_build")

    def library(self) -> Path:
        path = _LIBRARIES / self.file
        if not path.is_file():
            raise RuntimeError(f"{self.file} is not built; run `python -m ctensor build {self.name}`")
        return path

    def build(self) -> Path:
        installed, sources = _PACKAGE / "interop/_sources.zip", _PACKAGE.parent.parent / "interop"
        with tempfile.TemporaryDirectory() as folder:
            if installed.is_file():
                shutil.unpack_archive(installed, sources := Path(folder))
            return Path(self.builder.build(sources, _LIBRARIES, ctensor.__version__))


_HOSTS = {host.name: host for host in (_Host("java", "ctensor.jar"), _Host("dotnet", "CTensor.dll"))}
_FAILURES = (RuntimeError, OSError, subprocess.SubprocessError)


def _doctor(hosts: list[_Host]) -> bool:
    """Reports whether each host can start this interpreter and make a tensor."""
    print(f"ctensor {ctensor.__version__} in {_PACKAGE}")
    print(f"python: {sys.executable} ({sys.version.split()[0]})")
    healthy = True
    for host in hosts:
        try:
            print(f"{host.name}: ok: {host.builder.check(host.library())}")
        except _FAILURES as error:
            print(f"{host.name}: not working: {error}")
            healthy = False
    return healthy


def _main() -> None:
    parser = argparse.ArgumentParser("python -m ctensor", description="The Java and C# libraries of ctensor.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("classpath", help="print the path of ctensor.jar").set_defaults(host="java")
    commands.add_parser("assembly", help="print the path of CTensor.dll").set_defaults(host="dotnet")
    commands.add_parser("build", help="compile a host's library").add_argument("host", choices=_HOSTS)
    doctor = commands.add_parser("doctor", help="check that the hosts, or one of them, can use ctensor")
    doctor.add_argument("host", choices=_HOSTS, nargs="?")
    options = parser.parse_args()

    if options.command == "doctor":
        hosts = [_HOSTS[options.host]] if options.host else list(_HOSTS.values())
        sys.exit(0 if _doctor(hosts) else 1)
    try:
        host = _HOSTS[options.host]
        print(host.build() if options.command == "build" else host.library())
    except _FAILURES as error:
        sys.exit(f"ctensor: {error}")


if __name__ == "__main__":
    _main()
