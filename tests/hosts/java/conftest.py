"""Runs plain Java programs against the jar."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ctensor


class Jdk:
    jar = Path(ctensor.__file__).parent / "interop/_lib/ctensor.jar"

    def __init__(self, classes):
        self.classes = classes

    def tool(self, name):
        home = os.environ.get("JAVA_HOME")
        return Path(home, "bin", name) if home else shutil.which(name)

    def compile(self, *sources):
        subprocess.run([self.tool("javac"), "-cp", self.jar, "-d", self.classes, *sources], check=True)

    def start(self, *arguments, **variables):
        """A variable that is None is unset."""
        environment = {"CTENSOR_PYTHON": sys.executable, **os.environ, "PYTHONUNBUFFERED": None, **variables}
        classpath = f"{self.jar}{os.pathsep}{self.classes}"
        return subprocess.Popen(
            [self.tool("java"), "--enable-native-access=ALL-UNNAMED", "-cp", classpath, *arguments],
            env={name: str(value) for name, value in environment.items() if value is not None},
            cwd=self.classes,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def finish(self, process, seconds=120):
        """The exit status, and all output."""
        try:
            output = process.communicate(timeout=seconds)[0]
        finally:
            process.kill()
        return process.returncode, output

    def run(self, *arguments, **variables):
        return self.finish(self.start(*arguments, **variables))


@pytest.fixture(scope="session")
def jdk(jvm, bundled_runtime, tmp_path_factory):
    jdk = Jdk(tmp_path_factory.mktemp("classes"))
    if bundled_runtime:
        folder = jdk.classes / "org/ctensor/native" / bundled_runtime.parent.name
        folder.mkdir(parents=True)
        shutil.copy(bundled_runtime, folder)
    jdk.compile(*Path(__file__).parent.glob("programs/*.java"))
    return jdk
