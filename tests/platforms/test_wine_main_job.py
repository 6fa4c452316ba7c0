"""The packages of dist/ run the main job on Windows, in three languages."""

import subprocess

import pytest
import windows_wheel
import wine
from cross_targets import Python
from machines import MAIN_JOB_OUTPUT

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
    assert wine.run(python, "-c", IN_PYTHON, folder) == MAIN_JOB_OUTPUT


def test_python_takes_the_avx2_loops(python):
    file = wine.run(python, "-c", "import ctensor._kernels.copying.cast as loops; print(loops.__file__)")
    assert file.split("\\")[-2] == "avx2"


def test_java(java_app, folder):
    outcome = wine.run(wine.java(), "-cp", java_app / "*", "app.Main", folder, CTENSOR_CACHE_DIR=folder)
    assert outcome == MAIN_JOB_OUTPUT
    assert list(folder.glob("*-win-x64-*/python/numpy"))


def test_output_may_go_to_a_file_that_python_cannot_open(java_app, folder, tmp_path):
    command = wine.command(wine.java(), "-cp", java_app / "*", "app.Main", folder)
    with (tmp_path / "log").open("w") as log:
        subprocess.run(command, env=wine.environment(CTENSOR_CACHE_DIR=folder), stdout=log, stderr=log)
    assert (tmp_path / "log").read_text().strip() == MAIN_JOB_OUTPUT


def test_csharp(csharp_app, folder):
    assert (
        wine.run(wine.dotnet(), csharp_app / "App.dll", folder, CTENSOR_CACHE_DIR=folder) == MAIN_JOB_OUTPUT
    )
    assert list(folder.glob("*-win-x64-*/python/numpy"))


def test_both_hosts_take_an_installed_python_if_it_is_named(python, java_app, csharp_app, folder):
    chosen = {"CTENSOR_PYTHON": python, "CTENSOR_CACHE_DIR": folder}
    jar = wine.run(python, "-X", "utf8", "-m", "ctensor", "classpath")
    class_path = f"{jar};{wine.windows_text(java_app / 'app.jar')}"
    assert wine.run(wine.java(), "-cp", class_path, "app.Main", **chosen) == MAIN_JOB_OUTPUT
    assert wine.run(wine.dotnet(), csharp_app / "App.dll", **chosen) == MAIN_JOB_OUTPUT
    assert not list(folder.glob("*-win-x64-*"))
