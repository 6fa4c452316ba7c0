"""A new C# project is built against the feed in dist/, and runs where no Python can be seen."""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from machines import (
    MAIN_JOB_OUTPUT,
    ROOT,
    Machine,
    all_needed_by,
    attempt,
    built,
    libraries_of,
    output_of,
    run,
)

from ctensor.interop._native_build import PLATFORM

DOTNET_HOME = Path(os.environ["DOTNET_ROOT"]).resolve()
DOTNET = DOTNET_HOME / "dotnet"


def dotnet(project, *arguments):
    """The environment leaves ctensor no installed Python to use."""
    variables = {name: value for name, value in os.environ.items() if name != "CTENSOR_PYTHON"}
    variables |= {"VIRTUAL_ENV": "/nonexistent", "RestoreSources": str(ROOT / "dist")}
    variables |= {"HOME": str(project.parent)}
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


@pytest.fixture
def without_runtime(published, tmp_path):
    return shutil.copytree(published, tmp_path / "bare", ignore=shutil.ignore_patterns("runtimes"))


def test_a_single_file_is_one_file(dotnet_files, project, tmp_path):
    # The SDK would fetch its analyzers for this.
    offline = ["-p:EnableSingleFileAnalyzer=false", "-p:_RequiresILLinkPack=false"]
    options = ["-p:PublishSingleFile=true", "-p:UseAppHost=true", "-p:DebugType=none", "--no-self-contained"]
    dotnet(project, "publish", "--runtime", PLATFORM, *options, *offline, "--output", tmp_path / "app")
    assert os.listdir(tmp_path / "app") == ["App"]
    machine = Machine(*dotnet_files, *libraries_of(tmp_path / "app/App"), tmp_path, writable=[tmp_path])
    done = machine.attempt(tmp_path / "app/App", tmp_path, HOME=tmp_path, DOTNET_ROOT=DOTNET_HOME)
    assert output_of(done) == MAIN_JOB_OUTPUT


def test_a_plug_in_runs_from_streams(start, project, without_runtime, tmp_path):
    dotnet(project, "publish", "-p:EnableDynamicLoading=true", "--output", tmp_path / "plug-in")
    assert not list((tmp_path / "plug-in").rglob("*.pack"))
    assert output_of(start(without_runtime, "--plug-in", tmp_path / "plug-in")) == MAIN_JOB_OUTPUT


def test_streams_without_a_runtime_name_the_property(start, without_runtime):
    message = start(without_runtime, "--plug-in", without_runtime).stderr
    assert "CTensorEmbedRuntime" in message


def test_an_fsharp_script_takes_the_package(tmp_path):
    feed = f'#i "nuget: {(ROOT / "dist").as_uri()}"\n#r "nuget: CTensor"\n'
    (tmp_path / "script").mkdir()
    (tmp_path / "script/Job.fsx").write_text(feed + 'printfn "%O" (CTensor.Tensor.Ones(2L).Sum())\n')
    assert dotnet(tmp_path / "script", "fsi", "Job.fsx") == "tensor(2.)"


def test_the_solution_builds_and_its_tests_run_on_the_bundled_runtime(tmp_path):
    dotnet(tmp_path, "build", ROOT / "interop/dotnet/CTensor.sln", "--artifacts-path", tmp_path)
    cases = dotnet(tmp_path, tmp_path / "bin/CTensor.Tests/debug/CTensor.Tests.dll").splitlines()
    assert len(cases) > 100


def test_a_platform_without_a_runtime_is_named(start, without_runtime):
    message = start(without_runtime).stderr
    assert f"no bundled runtime for {PLATFORM}" in message
    assert "CTENSOR_PYTHON" in message
    assert not re.search(r"\bpip\b", message)


def test_a_newer_sdk_compiles_against_the_assembly_without_a_warning(tmp_path):
    (tmp_path / "Main.cs").write_text(
        "System.Console.WriteLine(CTensor.Tensor.Ones(3).AsSpan<float>().Length);"
    )
    using = [sys.executable, ROOT / "tools/using.py", "dotnet-10", "--"]
    assert run(*using, "python", ROOT / "tools/run_csharp.py", tmp_path) == "3"
