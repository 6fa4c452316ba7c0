"""The bundled runtime on Windows, where a file that is in use cannot be deleted or replaced."""

import os
import shutil

import pytest
import wine
from machines import MAIN_JOB_OUTPUT

PASSED = (0, MAIN_JOB_OUTPUT)


@pytest.fixture
def java(java_app):
    return [wine.java(), "-cp", java_app / "*", "app.Main"]


@pytest.fixture
def csharp(csharp_app):
    return [wine.dotnet(), csharp_app / "App.dll"]


def runtime_in(cache):
    (folder,) = cache.glob("*-win-x64-*")
    return folder


def test_processes_of_both_hosts_may_unpack_together(java, csharp, folder):
    processes = [wine.start(*command, CTENSOR_CACHE_DIR=folder) for command in [java, csharp] * 3]
    assert list(map(wine.finish, processes)) == [PASSED] * 6


def test_a_second_process_uses_and_mends_the_runtime_that_the_first_has_loaded(java, csharp, folder):
    with wine.start(*csharp, "--twice", CTENSOR_CACHE_DIR=folder) as first:
        assert first.stdout.readline().strip() == MAIN_JOB_OUTPUT
        assert wine.run(*java, CTENSOR_CACHE_DIR=folder) == PASSED
        # A library that others can write is replaced, though it is loaded.
        libraries = list(runtime_in(folder).rglob("*.pyd"))
        for library in libraries:
            library.chmod(0o666)
        assert wine.run(*csharp, CTENSOR_CACHE_DIR=folder) == PASSED
        assert [library for library in libraries if library.stat().st_mode & 0o002] == []
        assert wine.finish(first) == PASSED


@pytest.mark.parametrize("damage", [os.unlink, lambda path: os.truncate(path, 1)], ids=["deleted", "cut"])
def test_damaged_files_are_written_again(csharp, folder, damage):
    assert wine.run(*csharp, CTENSOR_CACHE_DIR=folder) == PASSED
    for path in [path for path in runtime_in(folder).rglob("*") if path.is_file()]:
        damage(path)
    assert wine.run(*csharp, CTENSOR_CACHE_DIR=folder) == PASSED


def test_a_folder_that_others_can_write_is_refused(csharp, folder):
    assert wine.run(*csharp, CTENSOR_CACHE_DIR=folder) == PASSED
    runtime_in(folder).chmod(0o777)
    output = wine.run(*csharp, CTENSOR_CACHE_DIR=folder)[1]
    assert "other users can write to" in output
    assert "CTENSOR_CACHE_DIR" in output


def test_by_default_it_is_among_the_users_local_data(java):
    prefix = wine.environment()["WINEPREFIX"]
    (user,) = set(os.listdir(f"{prefix}/drive_c/users")) - {"Public"}
    cache = f"{prefix}/drive_c/users/{user}/AppData/Local/ctensor"
    shutil.rmtree(cache, ignore_errors=True)
    assert wine.run(*java) == PASSED
    assert [name for name in os.listdir(f"{cache}/runtime") if "-win-x64-" in name]


def test_no_python_setting_reaches_it(java, folder):
    (folder / "numpy.py").write_text("import os; os._exit(9)")
    settings = {"PYTHONHOME": folder, "PYTHONPATH": folder, "PYTHONMALLOC": "bad"}
    assert wine.run(*java, CTENSOR_CACHE_DIR=folder / "cache", **settings) == PASSED


def test_two_class_loaders_and_two_load_contexts_may_start_together(java_app, csharp, folder):
    twice = (0, f"{MAIN_JOB_OUTPUT}\n{MAIN_JOB_OUTPUT}")
    jars = sorted(java_app.glob("*.jar"))
    loaders = [wine.java(), "-cp", java_app / "app.jar", "app.TwoLoaders", *jars]
    assert wine.run(*loaders, CTENSOR_CACHE_DIR=folder / "java") == twice
    assert wine.run(*csharp, "--two-contexts", CTENSOR_CACHE_DIR=folder / "csharp") == twice


def test_a_program_without_the_runtime_is_told_the_platform_and_the_setting(csharp_app, folder):
    app = shutil.copytree(csharp_app, folder / "app", ignore=shutil.ignore_patterns("*.pack"))
    output = wine.run(wine.dotnet(), app / "App.dll")[1]
    assert "no bundled runtime for win-x64" in output
    assert "CTENSOR_PYTHON" in output
