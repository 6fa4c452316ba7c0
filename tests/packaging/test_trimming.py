"""A program that is trimmed with the library and the framework gives what it gave before.

The trimmer of .NET 8 comes only from NuGet. That of .NET 7 is in its SDK, and trims later assemblies too.
"""

import os
import shutil
from pathlib import Path

from machines import run
from using import provide_packages

from ctensor.interop import _dotnet_build


def test_trimming_changes_no_result(tmp_path):
    sdk = _dotnet_build.find_sdk()
    library = Path(_dotnet_build.__file__).with_name("_lib") / "CTensor.dll"
    program = tmp_path / "Program.dll"
    sdk.compile_program(program, [Path(__file__).with_name("Trimmed.cs")], library)
    *whole, refusal = run(sdk.dotnet, program).splitlines()
    assert not [line for line in whole if "Exception" in line]
    assert "has a shape of its own" in refusal

    # A .NET of its own, in which only the native files are whole.
    home, original = tmp_path / "dotnet", max(sdk.dotnet.parent.glob("shared/Microsoft.NETCore.App/*"))
    framework = home / original.relative_to(sdk.dotnet.parent)
    shutil.copytree(original, framework, ignore=shutil.ignore_patterns("*.dll"))
    shutil.copytree(sdk.dotnet.parent / "host", home / "host")
    (trimmer,) = provide_packages("dotnet-7", ["dotnet-sdk=7"]).rglob("net7.0/illink.dll")
    options = ["--trim-mode", "link", "--action", "link", "--skip-unresolved", "true", "-out", framework]
    options += ["-d", original, "-d", tmp_path, "-a", program, "entrypoint"]
    run(sdk.dotnet, "exec", "--roll-forward", "Major", trimmer, *options)
    assert (framework / "CTensor.dll").stat().st_size < library.stat().st_size * 0.75
    for name in ("Program.dll", "CTensor.dll"):
        (framework / name).replace(tmp_path / name)

    # conda-forge's .NET finds its libraries by their place.
    libraries = {"LD_LIBRARY_PATH": str(sdk.dotnet.resolve().parents[1])}
    *trimmed, refusal = run(shutil.copy(sdk.dotnet, home), program, env=os.environ | libraries).splitlines()
    assert trimmed == whole
    assert "the trimmer may have removed" in refusal and "RegisterSource<Grid>" in refusal
