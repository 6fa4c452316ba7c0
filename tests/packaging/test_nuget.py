"""A new C# project is built against the feed in dist/, and runs where no Python can be seen."""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from machines import MAIN_JOB_OUTPUT, ROOT, Machine, all_needed_by, attempt, built, output_of, run

from ctensor.interop._native_build import PLATFORM

DOTNET_HOME = Path(os.environ["DOTNET_ROOT"]).resolve()
DOTNET = DOTNET_HOME / "dotnet"


def dotnet(project, *arguments):
    """The environment leaves ctensor no installed Python to use."""
    variables = {name: value for name, value in os.environ.items() if name != "CTENSOR_PYTHON"}
    variables |= {"VIRTUAL_ENV": "/nonexistent", "RestoreSources": str(ROOT / "dist")}
    variables |= {
        "NUGET_PACKAGES": f"{project.parent}/packages",
        "CTENSOR_CACHE_DIR": f"{project.parent}/cache",
    }
    return run(DOTNET, *arguments, cwd=project, env=variables)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return shutil.copytree(
        Path(__file__).with_name("csharp"), tmp_path_factory.mktemp("nuget") / "mon appli é"
    )


@pytest.fixture(scope="module")
def published(project):
    dotnet(project, "publish", "--output", "../portable")
    return project.parent / "portable"


@pytest.fixture(scope="module")
def dotnet_files():
    return {DOTNET_HOME, *all_needed_by(DOTNET_HOME / "shared")} - {DOTNET_HOME / "shared"}


@pytest.fixture
def start(dotnet_files, tmp_path):
    def start(folder, *arguments, writable=(tmp_path,), **variables):
        machine = Machine(*dotnet_files, folder, tmp_path, writable=writable)
        return machine.attempt(DOTNET, folder / "App.dll", *arguments, HOME=tmp_path, **variables)

    return start


def test_the_package_is_small():
    with zipfile.ZipFile(built("*.nupkg")) as package:
        runtimes = [entry.compress_size for entry in package.infolist() if entry.filename.endswith(".pack")]
    assert max(runtimes) <= 24_000_000
    assert built("*.nupkg").stat().st_size - sum(runtimes) <= 1_000_000


def test_dotnet_run(project, tmp_path):
    assert dotnet(project, "run", "--", tmp_path) == MAIN_JOB_OUTPUT


def test_dotnet_publish(start, published, tmp_path):
    assert (published / f"runtimes/{PLATFORM}/native/ctensor-runtime.pack").is_file()
    assert output_of(start(published, tmp_path)) == MAIN_JOB_OUTPUT


def test_dotnet_publish_for_one_platform(start, project, tmp_path):
    dotnet(project, "publish", "--runtime", PLATFORM, "--no-self-contained", "--output", tmp_path / "app")
    assert output_of(start(tmp_path / "app", tmp_path)) == MAIN_JOB_OUTPUT


def test_two_load_contexts_may_make_their_first_call_together(start, published):
    for _unpacked in (False, True):
        assert output_of(start(published, "--two-contexts")).split() == [MAIN_JOB_OUTPUT] * 2
    installed = attempt(
        DOTNET, published / "App.dll", "--two-contexts", env=os.environ | {"CTENSOR_PYTHON": sys.executable}
    )
    assert output_of(installed).split() == [MAIN_JOB_OUTPUT] * 2


def test_an_image_that_is_unpacked_needs_to_write_nowhere(start, published, tmp_path):
    assert "Set CTENSOR_CACHE_DIR" in start(published, writable=(), CTENSOR_CACHE_DIR=tmp_path).stderr
    output_of(start(published, "--unpack", CTENSOR_CACHE_DIR=tmp_path))
    assert output_of(start(published, writable=(), CTENSOR_CACHE_DIR=tmp_path)) == MAIN_JOB_OUTPUT


def test_a_platform_without_a_runtime_is_named(start, published, tmp_path):
    app = shutil.copytree(published, tmp_path / "app", ignore=shutil.ignore_patterns("runtimes"))
    message = start(app).stderr
    assert f"no bundled runtime for {PLATFORM}" in message
    assert "CTENSOR_PYTHON" in message
    assert not re.search(r"\bpip\b", message)


def test_a_newer_sdk_compiles_against_the_assembly_without_a_warning(tmp_path):
    (tmp_path / "Main.cs").write_text(
        "System.Console.WriteLine(CTensor.Tensor.Ones(3).AsSpan<float>().Length);"
    )
    using = [sys.executable, ROOT / "tools/using.py", "dotnet-10", "--"]
    assert run(*using, "python", ROOT / "tools/run_csharp.py", tmp_path) == "3"
