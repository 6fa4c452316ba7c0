"""New Java and C# programs, built on this machine against dist/, in a folder with a space and an accent."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
import wine
from machines import ROOT, built, run

import ctensor

PROJECTS = ROOT / "tests/packaging"


@pytest.fixture(scope="session")
def home():
    with tempfile.TemporaryDirectory(" de Zoë", dir=wine.drive_c()) as folder:
        yield Path(folder)


@pytest.fixture
def folder(home):
    return Path(tempfile.mkdtemp(dir=home))


@pytest.fixture(scope="session")
def java_app(home):
    """A folder of jars: the program, the library, and the runtime of every platform."""
    app = home / "java app"
    app.mkdir(parents=True)
    for jar in ROOT.glob(f"dist/maven/org/ctensor/*/*/*-{ctensor.__version__}.jar"):
        shutil.copy(jar, app)
    tools, utf8 = Path(os.environ["JAVA_HOME"], "bin"), os.environ | {"LC_ALL": "C.UTF-8"}
    sources = sorted(PROJECTS.glob("java/src/main/java/app/*.java"))
    run(tools / "javac", "--release", "17", "-cp", app / "*", "-d", app / "classes", *sources, env=utf8)
    run(tools / "jar", "--create", "--file", app / "app.jar", "-C", app / "classes", ".", env=utf8)
    return app


@pytest.fixture(scope="session")
def csharp_app(home):
    """What `dotnet publish` leaves for Windows."""
    project = shutil.copytree(PROJECTS / "csharp", home / "csharp project")
    feed = {"RestoreSources": str(built("*.nupkg").parent), "NUGET_PACKAGES": str(home / "packages")}
    options = ["--runtime", "win-x64", "--no-self-contained", "--output", home / "csharp app"]
    run("dotnet", "publish", *options, cwd=project, env=os.environ | feed)
    return home / "csharp app"
