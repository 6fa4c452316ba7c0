"""Compiles and runs C# programs against the built assembly."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from ctensor.interop import _dotnet_build

TIME_LIMIT = 300


@dataclass(frozen=True)
class Program:
    machine: object
    dotnet: Path
    assembly: Path

    def command(self, *arguments):
        return self.machine.command(self.dotnet, self.assembly, *arguments)

    def run(self, *arguments, input=None, **changes):
        return subprocess.run(
            self.command(*arguments),
            env=self.machine.environment(**changes),
            input=input,
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT,
        )

    def output(self, *arguments, **changes):
        done = self.run(*arguments, **changes)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture(scope="session")
def sdk(machine):
    if not (_dotnet_build.available() and (machine.libraries / "CTensor.dll").is_file()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "no .NET SDK or assembly; `make test` has both"
        )
    return _dotnet_build.find_sdk()


@pytest.fixture(scope="session")
def compile_program(sdk, machine, bundled_runtime, tmp_path_factory):
    """Takes source files, and source text as strings."""

    def compile_program(*sources, library=machine.libraries / "CTensor.dll", references=()):
        folder = tmp_path_factory.mktemp("csharp é")
        files = [folder / f"{n}.cs" if isinstance(each, str) else each for n, each in enumerate(sources)]
        for file, source in zip(files, sources, strict=True):
            if file is not source:
                file.write_text(source, encoding="utf-8")
        others = [f'-reference:"{shutil.copy(path, folder)}"' for path in references]
        sdk.compile_program(folder / "Program.dll", files, library, "-warnaserror", *others)
        if bundled_runtime:
            (folder / "ctensor-runtime.pack").symlink_to(bundled_runtime)
        return Program(machine, machine.dotnet(sdk.dotnet), folder / "Program.dll")

    return compile_program


@pytest.fixture(scope="session")
def program(compile_program):
    return compile_program(*sorted(Path(__file__).with_name("program").glob("*.cs")))
