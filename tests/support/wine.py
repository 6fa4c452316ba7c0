"""Runs Windows builds of Java, .NET and Python under Wine."""

import atexit
import functools
import os
import subprocess
from pathlib import Path

from emulators import WINDOWS, emulator_of, windows_dotnet, windows_jdk

# What would lead a program to this machine's Python, or to its cache.
_OF_LINUX = ("PYTHON", "CTENSOR_PYTHON", "CTENSOR_CACHE_DIR", "VIRTUAL_ENV", "JAVA_HOME", "DOTNET_ROOT")


@functools.cache
def _emulator():
    """Keeps Wine's own services running. Else they start with each program, and write into its output."""
    words, variables = emulator_of(WINDOWS)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    shell = subprocess.Popen([*words, "cmd"], env=os.environ | variables, **pipes)
    shell.stdout.read(1)
    atexit.register(shell.stdin.close)
    return words, variables


def java():
    return windows_jdk() / "bin/java.exe"


def dotnet():
    return windows_dotnet() / "dotnet.exe"


def drive_c():
    """The place for a runtime. Wine shows /tmp as a folder in which anyone may replace anything."""
    return Path(_emulator()[1]["WINEPREFIX"], "drive_c")


def windows_text(value):
    if not isinstance(value, Path):
        return str(value)
    text = f"C:/{value.relative_to(drive_c())}" if value.is_relative_to(drive_c()) else f"Z:{value}"
    return text.replace("/", "\\")


def command(program, *arguments):
    # A program that measures its memory asks Linux, since Wine's own figures are rough.
    with_pid = ["bash", "-c", 'LINUX_PID=$$ exec "$@"', "bash"]
    return [*with_pid, *_emulator()[0], program, *map(windows_text, arguments)]


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_OF_LINUX)}
    own = {name: windows_text(value) for name, value in variables.items() if value is not None}
    return inherited | _emulator()[1] | own


def start(program, *arguments, cwd=None, **variables):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(
        command(program, *arguments), cwd=cwd, env=environment(**variables), errors="replace", **pipes
    )


def finish(process, succeeds=True):
    """All its output."""
    try:
        output = process.communicate(timeout=900)[0]
    finally:
        process.kill()
    assert (process.returncode == 0) == succeeds, output
    return output.strip()


def run(program, *arguments, **variables):
    return finish(start(program, *arguments, **variables))


def refusal(program, *arguments, **variables):
    return finish(start(program, *arguments, **variables), succeeds=False)
