"""The packages of dist/ run the main job on Windows, in three languages."""

import pytest
import windows_wheel
import wine
from cross_targets import Python
from machines import MAIN_JOB_OUTPUT

PASSED = (0, MAIN_JOB_OUTPUT)
IN_PYTHON = """
import pathlib, sys
import ctensor as ct
values = ct.batch([[1, 2], [3, 4, 5]]).values.flatten()[ct.randperm(6).sort().values]
file = pathlib.Path(sys.argv[1], "all.safetensors")
ct.save({"values": values}, file)
print(*ct.load(file)["values"].tolist(), sep=",")
"""


@pytest.fixture(scope="module")
def python(home):
    return windows_wheel.install(Python(wine.WINDOWS, "3.14t"), home / "python")


def test_python(python, folder):
    assert wine.run(python, "-c", IN_PYTHON, folder) == PASSED


def test_python_takes_the_avx2_loops(python):
    status, file = wine.run(python, "-c", "import ctensor._kernels.cast as loops; print(loops.__file__)")
    assert (status, file.split("\\")[-2]) == (0, "avx2")


def test_java(java_app, folder):
    outcome = wine.run(wine.java(), "-cp", java_app / "*", "app.Main", folder, CTENSOR_CACHE_DIR=folder)
    assert outcome == PASSED
    assert list(folder.glob("*-win-x64-*/python/numpy"))


def test_csharp(csharp_app, folder):
    assert wine.run(wine.dotnet(), csharp_app / "App.dll", folder, CTENSOR_CACHE_DIR=folder) == PASSED
    assert list(folder.glob("*-win-x64-*/python/numpy"))


def test_both_hosts_take_an_installed_python_if_it_is_named(python, java_app, csharp_app, folder):
    chosen = {"CTENSOR_PYTHON": python, "CTENSOR_CACHE_DIR": folder}
    status, jar = wine.run(python, "-X", "utf8", "-m", "ctensor", "classpath")
    assert status == 0, jar
    class_path = f"{jar};{wine.windows_text(java_app / 'app.jar')}"
    assert wine.run(wine.java(), "-cp", class_path, "app.Main", **chosen) == PASSED
    assert wine.run(wine.dotnet(), csharp_app / "App.dll", **chosen) == PASSED
    assert not list(folder.glob("*-win-x64-*"))
