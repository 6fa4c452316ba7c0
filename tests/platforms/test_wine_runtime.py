"""The bundled runtime on Windows, where a file that is in use cannot be deleted or replaced."""

import os
import shutil

import pytest
import wine
from machines import MAIN_JOB_OUTPUT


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
    assert list(map(wine.finish, processes)) == [MAIN_JOB_OUTPUT] * 6


def test_a_second_process_uses_and_mends_the_runtime_that_the_first_has_loaded(java, csharp, folder):
    with wine.start(*csharp, "--twice", CTENSOR_CACHE_DIR=folder) as first:
        assert first.stdout.readline().strip() == MAIN_JOB_OUTPUT
        assert wine.run(*java, CTENSOR_CACHE_DIR=folder) == MAIN_JOB_OUTPUT
        # A library that others can write is replaced, though it is loaded.
        libraries = list(runtime_in(folder).rglob("*.pyd"))
        for library in libraries:
            library.chmod(0o666)
        assert wine.run(*csharp, CTENSOR_CACHE_DIR=folder) == MAIN_JOB_OUTPUT
        assert [library for library in libraries if library.stat().st_mode & 0o002] == []
        assert wine.finish(first) == MAIN_JOB_OUTPUT


@pytest.mark.parametrize("damage", [os.unlink, lambda path: os.truncate(path, 1)], ids=["deleted", "cut"])
def test_damaged_files_are_written_again(csharp, folder, damage):
    assert wine.run(*csharp, CTENSOR_CACHE_DIR=folder) == MAIN_JOB_OUTPUT
    for path in [path for path in runtime_in(folder).rglob("*") if path.is_file()]:
        damage(path)
    assert wine.run(*csharp, CTENSOR_CACHE_DIR=folder) == MAIN_JOB_OUTPUT


def test_a_folder_that_others_can_write_is_refused(csharp, folder):
    assert wine.run(*csharp, CTENSOR_CACHE_DIR=folder) == MAIN_JOB_OUTPUT
    runtime_in(folder).chmod(0o777)
    output = wine.refusal(*csharp, CTENSOR_CACHE_DIR=folder)
    assert "other users can write to" in output
    assert "CTENSOR_CACHE_DIR" in output


def test_by_default_it_is_among_the_users_local_data(java):
    (local,) = wine.drive_c().glob("users/*/AppData/Local")
    shutil.rmtree(local / "ctensor", ignore_errors=True)
    assert wine.run(*java) == MAIN_JOB_OUTPUT
    assert runtime_in(local / "ctensor/runtime")


def test_no_python_setting_reaches_it(java, folder):
    (folder / "numpy.py").write_text("import os; os._exit(9)")
    settings = {"PYTHONHOME": folder, "PYTHONPATH": folder, "PYTHONMALLOC": "bad"}
    assert wine.run(*java, CTENSOR_CACHE_DIR=folder / "cache", **settings) == MAIN_JOB_OUTPUT


def test_two_class_loaders_and_two_load_contexts_may_start_together(java_app, csharp, folder):
    twice = f"{MAIN_JOB_OUTPUT}\n{MAIN_JOB_OUTPUT}"
    jars = sorted(java_app.glob("*.jar"))
    loaders = [wine.java(), "-cp", java_app / "app.jar", "app.TwoLoaders", *jars]
    assert wine.run(*loaders, CTENSOR_CACHE_DIR=folder / "java") == twice
    assert wine.run(*csharp, "--two-contexts", CTENSOR_CACHE_DIR=folder / "csharp") == twice


def test_a_program_without_the_runtime_is_told_the_platform_and_the_setting(csharp_app, folder):
    app = shutil.copytree(csharp_app, folder / "app", ignore=shutil.ignore_patterns("*.pack"))
    output = wine.refusal(wine.dotnet(), app / "App.dll")
    assert "no bundled runtime for win-x64" in output
    assert "CTENSOR_PYTHON" in output
