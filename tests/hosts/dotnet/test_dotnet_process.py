"""How a C# program finds Python, starts, lives long and exits."""

import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import ctensor
from ctensor.interop import _dotnet_build

MIB = 1 << 20
OWN_STATUS = 42

pytestmark = pytest.mark.once


@pytest.fixture(scope="module")
def bare_environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare é")
    venv.create(folder, symlinks=True)
    return folder


def refusal(program, **variables):
    """The message of a failed start, which a second attempt must repeat."""
    done = program.run("FirstTensor", **variables)
    assert done.returncode == 1, done.stdout + done.stderr
    first, second = done.stdout.splitlines()
    assert first == second
    return first


@pytest.mark.installed_python
def test_the_interpreter_is_the_named_one_else_the_environments_else_the_first_on_the_path(
    program, bare_environment
):
    bare = {"PYTHONPATH": None, "CTENSOR_PYTHON": None}
    message = f"{bare_environment}/bin/python{{}} cannot import ctensor (No module named 'ctensor'); install"
    assert program.output("FirstTensor", VIRTUAL_ENV=bare_environment) == "2\n"
    assert message.format("") in refusal(program, **bare, VIRTUAL_ENV=bare_environment)
    assert message.format("3") in refusal(program, **bare, VIRTUAL_ENV=None, PATH=bare_environment / "bin")


@pytest.mark.installed_python
def test_a_missing_interpreter_names_the_fix(program, tmp_path):
    assert "Set CTENSOR_PYTHON" in refusal(program, CTENSOR_PYTHON=tmp_path / "python")


@pytest.mark.installed_python
def test_a_program_that_is_no_python_names_the_fix(program):
    assert "Set CTENSOR_PYTHON" in refusal(program, CTENSOR_PYTHON=shutil.which("true"))


@pytest.mark.installed_python
def test_a_broken_package_gives_its_reason(program, bare_environment, tmp_path):
    (tmp_path / "ctensor.py").write_text("raise ImportError('half of it is missing')")
    message = refusal(program, CTENSOR_PYTHON=bare_environment / "bin/python", PYTHONPATH=tmp_path)
    assert "half of it is missing" in message


@pytest.mark.not_on_windows(lacks="a second Python")
@pytest.mark.parametrize("as_plug_in", [0, 1])
def test_a_wrong_interpreter_leaves_the_way_free_for_the_next(
    program, bare_environment, bundled_runtime, as_plug_in
):
    wrong = {"CTENSOR_PYTHON": bare_environment / "bin/python", "PYTHONPATH": None}
    second = None if bundled_runtime else sys.executable
    program.output("RetryWithAnotherPython", as_plug_in, **wrong, SECOND_CHOICE=second)


@pytest.mark.installed_python
def test_a_version_mismatch_names_both_versions(compile_program, tmp_path):
    library = _dotnet_build.build(Path(__file__).parents[3] / "interop", tmp_path, "99.0.0")
    done = compile_program("CTensor.Tensor.From(1);", library=library).run()
    assert f"version 99.0.0, but the Python package is version {ctensor.__version__}" in done.stderr


def test_doctor_runs_a_real_program(sdk):
    done = subprocess.run(
        [sys.executable, "-m", "ctensor", "doctor", "dotnet"], capture_output=True, text=True
    )
    assert "dotnet: ok: .NET " in done.stdout


def test_threads_may_make_the_first_call_together(program):
    program.output("FirstCallsRace")


def test_python_leaves_the_fault_signals_to_the_runtime(program):
    program.output("NullReferencesStillThrow", PYTHONFAULTHANDLER="1")


@pytest.mark.parametrize("scenario", ["ReturnWithoutCleaningUp", "ExitFromAWorker"])
def test_the_process_exits_with_its_own_status_after_pythons_exit_functions(
    program, scenario, tmp_path, bundled_runtime
):
    hook = "import atexit, sys\nif sys.argv != ['-c']: atexit.register(print, 'goodbye')"
    (tmp_path / "sitecustomize.py").write_text(hook)
    path = os.pathsep.join([str(tmp_path), str(Path(ctensor.__file__).parents[1])])
    done = program.run(scenario, PYTHONPATH=path, PYTHONUNBUFFERED=None)
    farewell = "" if bundled_runtime else "goodbye\n"  # PYTHONPATH does not reach the bundled one
    assert (done.returncode, done.stdout, done.stderr) == (OWN_STATUS, farewell, "")


@pytest.mark.not_on_windows(lacks="signals")
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_process(program, sent):
    # A job in the background of a shell ignores SIGINT, and so would its children.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    command = program.command("WorkUntilInterrupted")
    environment = program.machine.environment()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        signal.signal(signal.SIGINT, inherited)
        try:
            assert process.stdout.readline() == "ready\n"
            process.send_signal(sent)
            assert process.wait(timeout=30) in (-sent, 128 + sent)
        finally:
            process.kill()


@pytest.mark.parametrize(("count", "elements"), [(1_000_000, 512), (1_000_000, 1), (2000, 1 << 20)])
def test_tensors_that_are_never_disposed_stay_within_a_fixed_bound(program, count, elements):
    native, resident = map(int, program.output("NeverDispose", count, elements).split())
    assert native < 160 * MIB
    assert resident < 400 * MIB


def test_dead_threads_leave_nothing_behind(program):
    assert int(program.output("ManyShortThreads", 20_000)) < 7 * MIB  # a thread state alone is 400 bytes


def test_a_short_soak(program):
    assert "0 objects and 0 bytes left" in program.output("Soak", 4)


@pytest.mark.large
def test_three_gibibytes_go_in_and_out(program):
    program.output("ThreeGibibytes")


def test_no_public_signature_is_removed(program):
    """After an addition, `make snapshot` records it."""
    recorded = Path(__file__).with_name("public_api.txt").read_text(encoding="utf-8").splitlines()
    assert recorded
    assert sorted(set(recorded) - set(program.output("PublicApi").splitlines())) == []
