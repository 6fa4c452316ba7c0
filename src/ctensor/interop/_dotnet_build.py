"""Compiles CTensor.dll, and checks that a C# program can use it.

This is the assembly of a `pip install`; the NuGet package comes from interop/dotnet/CTensor.sln. It calls
the SDK's compiler directly, which needs no package restore and no writable source folder.
setup.py loads this file by its path, so it imports only the standard library.
"""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

_NATIVE = runpy.run_path(str(Path(__file__).with_name("_native_build.py")))
_OLDEST = 8
_NO_SDK = f"no .NET SDK {_OLDEST} or later was found; set DOTNET_ROOT, or put dotnet on PATH"
_CHECK_PROGRAM = """
try
{
    using var tensor = CTensor.Tensor.From(new[] { new[] { 1, 2 }, new[] { 3, 4 } });
    System.Console.WriteLine(System.Runtime.InteropServices.RuntimeInformation.FrameworkDescription);
    return tensor.Item<int>(1, 0) == 3 ? 0 : 1;
}
catch (System.Exception error)
{
    System.Console.Error.WriteLine(error.Message);
    return 1;
}
"""


def _version(folder: Path) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", folder.name))


def _supported(folders: Iterable[Path]) -> list[Path]:
    """Those that are named for a supported version, oldest first."""
    return sorted((folder for folder in folders if _version(folder) >= (_OLDEST,)), key=_version)


def _run(*command: str | Path, **variables: str) -> str:
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(
            (done.stdout + done.stderr).strip() or f"{command[1]} gave status {done.returncode}"
        )
    return done.stdout.strip()


@dataclass(frozen=True)
class Sdk:
    dotnet: Path
    compiler: Path
    framework: Path  # the oldest at hand, so that the assembly runs on as many runtimes as it can

    def compile(self, output: Path, sources: Iterable[Path], *options: str) -> None:
        references = [f'-reference:"{path}"' for path in sorted(self.framework.glob("ref/*/*.dll"))]
        common = ["-nologo", "-noconfig", "-optimize", "-deterministic", "-unsafe", "-nullable:enable"]
        arguments = [f'-out:"{output}"', *options, *references, *(f'"{path}"' for path in sources)]
        with tempfile.TemporaryDirectory() as folder:  # on Windows they are too long for a command line
            listing = Path(folder, "arguments")
            listing.write_text("\n".join(arguments), encoding="utf-8-sig")
            _run(self.dotnet, self.compiler, *common, f"@{listing}")

    def compile_program(self, output: Path, sources: Iterable[Path], library: Path, *options: str) -> None:
        """Leaves a program that `dotnet` runs, with the library beside it."""
        # CS1701 only says that the library was built for an older framework, which is as it should be.
        self.compile(output, sources, f'-reference:"{library}"', "-nowarn:CS1701", *options)
        shutil.copyfile(library, output.with_name(library.name))
        framework = {"name": "Microsoft.NETCore.App", "version": f"{_version(self.framework)[0]}.0.0"}
        settings = {"runtimeOptions": {"framework": framework, "rollForward": "Major"}}
        output.with_suffix(".runtimeconfig.json").write_text(json.dumps(settings), encoding="utf-8")


def _sdks() -> Iterable[Sdk]:
    roots = [Path(root)] if (root := os.environ.get("DOTNET_ROOT")) else []
    if on_path := shutil.which("dotnet"):
        roots.append(Path(on_path).resolve().parent)
    for home in roots:
        compilers = _supported(home.glob("sdk/*"))
        frameworks = _supported(home.glob("packs/Microsoft.NETCore.App.Ref/*"))
        if compilers and frameworks:
            yield Sdk(home / "dotnet", compilers[-1] / "Roslyn/bincore/csc.dll", frameworks[0])


def find_sdk() -> Sdk:
    for sdk in _sdks():
        return sdk
    raise RuntimeError(_NO_SDK)


def available() -> bool:
    return any(_sdks())


def build_library(sources: Path, folder: Path, version: str, platform: str, compiler: Sequence[str]) -> Path:
    """The start-up code for one platform. Its name in the assembly is that of the platform."""
    library = folder / f"{platform}.{'dll' if platform.startswith('win') else 'so'}"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:  # a linker may leave other files beside its output
        _NATIVE["compile_library"](sources, Path(work, library.name), version, platform, compiler)
        return Path(shutil.copyfile(Path(work, library.name), library))


def build(sources: Path, target: Path, version: str) -> Path:
    sdk = find_sdk()
    project = sources.resolve() / "dotnet/CTensor"
    files = sorted(
        path for path in project.rglob("*.cs") if path.relative_to(project).parts[0] not in ("bin", "obj")
    )
    release = re.split(r"[^\d.]", version)[0].rstrip(".")
    target.mkdir(parents=True, exist_ok=True)
    # Built aside and then renamed: a running process may have the old assembly mapped.
    with tempfile.TemporaryDirectory(dir=target) as folder:
        scratch = Path(folder).resolve()
        attributes = scratch / "Attributes.cs"
        attributes.write_text(
            f'[assembly: System.Reflection.AssemblyVersion("{release}")]\n'
            f'[assembly: System.Reflection.AssemblyInformationalVersion("{version}")]\n'
            "[assembly: System.Runtime.Versioning.TargetFramework("
            f'".NETCoreApp,Version=v{_version(sdk.framework)[0]}.0")]\n',
            encoding="utf-8",
        )
        options = ["-target:library", "-langversion:12", f'-doc:"{scratch / "CTensor.xml"}"']
        for platform, compiler in _NATIVE["own_compiler"]().items():
            start = build_library(sources, scratch, version, platform, compiler)
            options.append(f'-resource:"{start}",start/{platform}')
        sdk.compile(scratch / "CTensor.dll", [*files, attributes], *options)
        for name in ("CTensor.xml", "CTensor.dll"):
            (scratch / name).replace(target / name)
    return target / "CTensor.dll"


def check(library: Path) -> str:
    """Runs a C# program that starts this Python and makes a tensor, and gives its runtime's version."""
    sdk = find_sdk()
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "Check.cs"), Path(folder, "Check.dll")
        source.write_text(_CHECK_PROGRAM, encoding="utf-8")
        sdk.compile_program(program, [source], library)
        return _run(sdk.dotnet, program, CTENSOR_PYTHON=sys.executable)
