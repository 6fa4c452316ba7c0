"""Reads the real types of the libraries that come with the .NET SDK."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.once


def test_each_type_gives_its_own_conversion_or_is_refused(sdk, compile_program):
    home = sdk.compiler.parents[2]
    libraries = [home / "Newtonsoft.Json.dll", home / "FSharp/FSharp.Core.dll"]
    program = compile_program(Path(__file__).with_name("Neighbours.cs"), references=libraries)
    assert program.output() == ""
