"""A plain Java program starts Python, stays within its memory, and exits as it would without ctensor."""

import signal
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from ctensor.interop import _java_build, _native_build

pytestmark = pytest.mark.once


@pytest.mark.parametrize(("way", "status"), [("return", 0), ("return-busy", 0), ("exit", 7)])
def test_the_jvm_exits_with_its_own_status(jdk, way, status):
    assert jdk.run("Lifecycle", way) == (status, "")


@pytest.mark.not_on_windows(lacks="signals")
def test_ctrl_c_ends_the_jvm(jdk):
    # A shell starts background jobs with SIGINT ignored, which the JVM would inherit.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = jdk.start("Lifecycle", "wait")
    signal.signal(signal.SIGINT, previous)
    assert process.stdout.readline() == "waiting\n"
    process.send_signal(signal.SIGINT)
    assert jdk.finish(process, seconds=20) == (128 + signal.SIGINT, "")


def test_first_use_may_be_on_many_threads_at_once_or_in_a_shutdown_hook(jdk):
    assert jdk.run("Lifecycle", "race") == (0, "6\n" * 9)
    assert jdk.run("Lifecycle", "hook") == (0, "6\n")


@pytest.mark.installed_python
def test_pythons_exit_functions_run_and_its_output_is_flushed(jdk, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import atexit; atexit.register(print, 'farewell')")
    assert jdk.run("Lifecycle", "return", PYTHONPATH=f"{tmp_path}:{jdk.jar.parents[3]}") == (0, "farewell\n")


@pytest.mark.parametrize("variable", ["PYTHONFAULTHANDLER", "PYTHONDEVMODE"])
def test_the_jvm_keeps_its_signals(jdk, variable):
    assert jdk.run("Lifecycle", "null-pointers", **{variable: "1"}) == (0, "6\n100\n")


@pytest.mark.installed_python
def test_the_interpreter_is_the_virtual_environments_or_on_the_path(jdk):
    folder = Path(sys.executable).parent
    found = jdk.run("Lifecycle", "hook", CTENSOR_PYTHON=None, VIRTUAL_ENV=folder.parent, PATH="")
    assert found == jdk.run("Lifecycle", "hook", CTENSOR_PYTHON=None, VIRTUAL_ENV=None, PATH=folder)
    assert found == (0, "6\n")


def assert_refused_twice(outcome, *words):
    status, output = outcome
    assert (status, output.count("refused: ")) == (0, 2), output
    assert all(word in output for word in words), output


@pytest.mark.installed_python
def test_a_missing_interpreter_names_the_fix(jdk, tmp_path):
    outcome = jdk.run("Lifecycle", "retry", CTENSOR_PYTHON=tmp_path / "nothing")
    assert_refused_twice(outcome, "nothing cannot be run", "CTENSOR_PYTHON")


@pytest.mark.installed_python
def test_an_interpreter_that_cannot_start_is_an_exception(jdk, tmp_path):
    assert_refused_twice(jdk.run("Lifecycle", "retry", PYTHONHOME=tmp_path), "did not start")


@pytest.mark.installed_python
def test_a_missing_package_names_the_fix(jdk, tmp_path):
    venv.create(tmp_path, symlinks=True)
    outcome = jdk.run("Lifecycle", "retry", CTENSOR_PYTHON=tmp_path / "bin/python", PYTHONPATH=None)
    assert_refused_twice(outcome, "No module named 'ctensor'", "pip")


@pytest.mark.installed_python
def test_a_jar_of_another_version_names_the_fix(jdk, tmp_path):
    (compiler,) = _native_build.own_compiler().items()
    _java_build.build_library(Path(__file__).parents[3] / "interop", tmp_path, "0.0.1", *compiler)
    outcome = jdk.run("-cp", f"{tmp_path}:{jdk.jar}:.", "Lifecycle", "retry")
    assert_refused_twice(outcome, "ctensor.jar is version 0.0.1", "python -m ctensor classpath")


@pytest.mark.installed_python
def test_doctor_runs_a_real_program(jdk):
    assert _java_build.check(jdk.jar).startswith("Java ")


@pytest.mark.installed_python
def test_python_exits_cleanly_with_java_holding_tensors(jdk):
    program = """if True:
        import sys, jpype, ctensor as ct
        jpype.startJVM(classpath=[sys.argv[1]])
        held = jpype.JClass("org.ctensor.Tensor").ones(jpype.JLong(3))
        shared = ct.as_tensor(jpype.JClass("java.nio.ByteBuffer").allocateDirect(8))
        sys.exit(int(ct.as_tensor(held).sum().item()))
    """
    assert subprocess.run([sys.executable, "-c", program, jdk.jar], timeout=60).returncode == 3
