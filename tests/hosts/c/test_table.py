"""The C table, as a C host and the Python bridges use it."""

import os
import re
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
from c_compiler import compile_c, embedding_flags, embedding_variables

import ctensor as ct
from ctensor._capi import table

pytestmark = pytest.mark.once

ROOT = Path(__file__).resolve().parents[3]
HOST = Path(__file__).with_name("host.c")
CASES = re.findall(r"CASE\((?!name)(\w+)\)", HOST.read_text())


def compile_host(source, output):
    return compile_c(source, output, *embedding_flags())


def run(*command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    environment |= embedding_variables()
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment)
    return done.returncode, done.stdout, done.stderr


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return compile_host(HOST, tmp_path_factory.mktemp("capi") / "host")


@pytest.fixture(scope="module")
def threads(tmp_path_factory):
    """Python source that leaves C threads calling the table."""
    library = compile_c(HOST, tmp_path_factory.mktemp("capi") / "host.so", "-shared", "-fPIC")
    return f"""
import ctypes
from ctensor._capi import table
library = ctypes.CDLL({str(library)!r})
library.keep_calling(ctypes.c_void_p(table.table_address()))
"""


@pytest.mark.parametrize("case", [case for case in CASES if case != "exit"])
def test_from_c(host, case):
    assert run(host, sys.executable, case) == (0, "passed\n", "")


@pytest.mark.parametrize("attempt", range(5))
def test_a_host_exits_with_threads_in_calls(host, attempt):
    assert run(host, sys.executable, "exit") == (42, "exit function\n", "")


@pytest.mark.parametrize("attempt", range(5))
def test_python_exits_with_threads_in_calls(threads, attempt):
    assert run(sys.executable, "-c", threads + "raise SystemExit(42)") == (42, "", "")


def test_the_table_outlasts_every_exit_function(threads):
    program = f"""
import atexit
def use_table():
    library.call_from_new_thread()
    print("called")
atexit.register(use_table)
{threads}"""
    assert run(sys.executable, "-c", program) == (0, "called\n", "")


def test_the_example_of_the_manual(tmp_path):
    source, shown = re.findall(
        r"```(?:c|text)\n(.*?)```", (ROOT / "docs/c-api.md").read_text("utf-8"), re.DOTALL
    )
    (tmp_path / "example.c").write_text(source)
    assert run(compile_host(tmp_path / "example.c", tmp_path / "example"), sys.executable) == (0, shown, "")


def test_the_table_is_loaded_only_on_demand():
    program = "import sys, ctensor; print('ctensor._capi' in sys.modules, type(ctensor._C_API).__name__)"
    assert run(sys.executable, "-c", program) == (0, "False PyCapsule\n", "")


def test_a_handle_keeps_its_object_until_taken():
    things = {1}
    alive = weakref.ref(things)
    handle = table.give(things)
    del things
    assert table.peek(handle) == {1}
    assert table.take(handle) == {1}
    assert alive() is None
    for use in (table.peek, table.take):
        with pytest.raises(ValueError, match="closed"):
            use(handle)


def test_a_handle_may_come_back_signed():
    """Java has no unsigned long."""
    with pytest.raises(ValueError, match="closed"):
        table.peek(-1)


@pytest.mark.parametrize(
    "status, expected",
    [
        (1, ct.RaggedError),
        (2, ct.ShapeError),
        (3, TypeError),
        (4, ValueError),
        (5, IndexError),
        (6, MemoryError),
        (8, OverflowError),
        (9, ZeroDivisionError),
        (10, OSError),
        (11, RuntimeError),
        (99, RuntimeError),
    ],
)
def test_a_status_becomes_its_error(status, expected):
    error = table.error_for(status, "why")
    assert (type(error), str(error)) == (expected, "why")
