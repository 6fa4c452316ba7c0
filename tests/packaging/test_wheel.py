"""The Python package that `make dist` built, used in a new environment, away from the checkout.

`make test-dist` installs the wheel. `make test-dist-all` also builds from the sdist and from a git URL, with
the interpreters that PYTHONS names.
"""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from machines import MAIN_JOB_OUTPUT, OWN_WHEEL, ROOT, built

import ctensor

PYTHONS = os.environ.get("PYTHONS", "").split() or [sys.executable]
CHECKOUT_VARIABLES = ("PYTHONPATH", "CTENSOR_PYTHON", "VIRTUAL_ENV")

PYTHON_PROGRAM = """
import ctensor as ct, jpype, pythonnet
jpype.startJVM()
pythonnet.load("coreclr")
import clr, System
rows = [[1, 2], [3, 4, 5]]
in_dotnet = System.Array[System.Array[int]]([System.Array[int](row) for row in rows])
for data in (rows, jpype.JArray(jpype.JInt, 2)(rows), in_dotnet):
    print(*ct.batch(data).values.flatten().tolist(), sep=",")
"""
JAVA_PROGRAM = """
public class Main {
    public static void main(String[] arguments) {
        var batch = org.ctensor.Batch.of(new int[][] {{1, 2}, {3, 4, 5}});
        int[] flat = batch.values().flatten().toArray(int[].class);
        System.out.println(java.util.Arrays.toString(flat).replaceAll("[^0-9,]", ""));
    }
}
"""
CSHARP_PROGRAM = """
var batch = CTensor.Batch.From(new[] { new[] { 1, 2 }, new[] { 3, 4, 5 } });
System.Console.WriteLine(string.Join(",", batch.Values.Flatten().ToArray<int[]>()));
"""
CSHARP_PROJECT = """
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <RestoreSources>{feed}</RestoreSources>
    <RestorePackagesPath>../packages</RestorePackagesPath>
    <UseAppHost>false</UseAppHost>
  </PropertyGroup>
  <ItemGroup>{reference}</ItemGroup>
</Project>
"""


class Installation:
    """A new virtual environment, activated, in a folder whose name trips careless quoting and encoding."""

    def __init__(self, parent, python):
        self.folder = parent / "mes données"
        self.folder.mkdir()
        self.variables = {name: value for name, value in os.environ.items() if name not in CHECKOUT_VARIABLES}
        self.run(python, "-m", "venv", "venv")
        self.variables["VIRTUAL_ENV"] = str(self.folder / "venv")
        self.variables["CTENSOR_CACHE_DIR"] = str(self.folder / "cache")
        self.variables["PATH"] = f"{self.folder / 'venv/bin'}{os.pathsep}{os.environ['PATH']}"

    def attempt(self, *command, **variables):
        options = {"cwd": self.folder, "env": self.variables | variables, "timeout": 1800}
        return subprocess.run(command, capture_output=True, text=True, **options)

    def run(self, *command, **variables):
        done = self.attempt(*command, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def run_java(self, jar):
        (self.folder / "Main.java").write_text(JAVA_PROGRAM)
        return self.run("java", "-cp", jar, "Main.java")

    def run_csharp(self, name, reference, **variables):
        project = self.folder / name
        project.mkdir()
        (project / "Main.cs").write_text(CSHARP_PROGRAM)
        (project / "Main.csproj").write_text(CSHARP_PROJECT.format(feed=ROOT / "dist", reference=reference))
        return self.run("dotnet", "run", "--project", project, **variables)

    def check_main_job(self):
        assert self.run("python", "-c", PYTHON_PROGRAM).split() == [MAIN_JOB_OUTPUT] * 3
        jar, assembly = (self.run("python", "-m", "ctensor", what) for what in ("classpath", "assembly"))
        assert Path(jar).is_relative_to(self.folder)
        assert self.run_java(jar) == MAIN_JOB_OUTPUT
        assert self.run_csharp("by path", f'<Reference Include="{assembly}" />') == MAIN_JOB_OUTPUT
        assert self.run("python", "-m", "ctensor", "doctor").count(": ok: ") == 2


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("wheel"), sys.executable)
    installation.run("pip", "install", f"{built(OWN_WHEEL)}[java,dotnet]")
    return installation


def test_the_wheel_is_small_and_portable():
    wheel = built(OWN_WHEEL)
    assert "manylinux" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        assert sum(entry.file_size for entry in archive.infolist()) <= 14_000_000
        assert b".NETCoreApp,Version=v8.0" in archive.read("ctensor/interop/_lib/CTensor.dll")
        assert {"ctensor/py.typed", "ctensor/_ops/creation/create.pyi"} <= set(archive.namelist())


def test_the_main_job_runs_from_the_wheel(from_wheel):
    from_wheel.check_main_job()


def test_the_jar_and_the_nupkg_work_with_the_wheel(from_wheel):
    assert (
        from_wheel.run_java(built(f"maven/org/ctensor/ctensor/*/ctensor-{ctensor.__version__}.jar"))
        == MAIN_JOB_OUTPUT
    )
    reference = '<PackageReference Include="CTensor" Version="*" />'
    assert from_wheel.run_csharp("by package", reference, CTENSOR_PYTHON="python") == MAIN_JOB_OUTPUT
    assert not (from_wheel.folder / "cache").exists()


@pytest.mark.parametrize(
    "example, text", [("ReplayMemory", "states: 64 x 4"), ("TokenBatches", "pooled: 3 x 4")]
)
def test_the_csharp_examples_run_against_the_wheel(from_wheel, example, text):
    project = from_wheel.folder / example
    shutil.copytree(ROOT / "examples/csharp" / example, project, ignore=shutil.ignore_patterns("bin", "obj"))
    variables = {
        "CTENSOR_ASSEMBLY": from_wheel.run("python", "-m", "ctensor", "assembly"),
        "NUGET_PACKAGES": str(from_wheel.folder / "packages"),
    }
    feed = f"--property:RestoreSources={ROOT / 'dist'}"
    assert text in from_wheel.run("dotnet", "run", "--project", project, feed, **variables)


@pytest.mark.parametrize("host, query", [("java", "classpath"), ("dotnet", "assembly")])
def test_a_missing_library_is_named_and_can_be_built(from_wheel, host, query):
    command = ["python", "-m", "ctensor"]
    Path(from_wheel.run(*command, query)).unlink()
    for failure in (from_wheel.attempt(*command, query), from_wheel.attempt(*command, "doctor")):
        assert failure.returncode == 1
        assert f"python -m ctensor build {host}" in failure.stdout + failure.stderr
    from_wheel.run(*command, "build", host)
    assert f"{host}: ok: " in from_wheel.run(*command, "doctor", host)


@pytest.mark.large
@pytest.mark.parametrize("python", PYTHONS)
def test_the_main_job_runs_from_the_sdist(python, tmp_path):
    installation = Installation(tmp_path, python)
    installation.run("pip", "install", "--no-cache-dir", f"{built('*.tar.gz')}[java,dotnet]")
    installation.check_main_job()


@pytest.mark.large
def test_a_git_url_installs_without_toolchains_and_builds_them_later(tmp_path):
    installation = Installation(tmp_path, PYTHONS[-1])
    programs = tmp_path / "programs"
    programs.mkdir()
    for name in ("as", "cc", "ccache", "gcc", "git", "ld", "uname", "x86_64-linux-gnu-gcc"):
        if path := shutil.which(name):
            (programs / name).symlink_to(path)
    pip = installation.folder / "venv/bin/pip"
    packages = [f"git+{ROOT.as_uri()}", "jpype1", "pythonnet"]
    installation.run(pip, "install", *packages, PATH=str(programs), JAVA_HOME="", DOTNET_ROOT="")

    assert "python -m ctensor build java" in installation.attempt("python", "-c", PYTHON_PROGRAM).stderr
    for host in ("java", "dotnet"):
        installation.run("python", "-m", "ctensor", "build", host)
    installation.check_main_job()
