"""Runs plain Java programs against the jar."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


class Jdk:
    def __init__(self, machine, classes):
        self.machine, self.classes = machine, classes
        self.jar = machine.libraries / "ctensor.jar"

    def tool(self, name):
        home = os.environ.get("JAVA_HOME")
        return Path(home, "bin", name) if home else shutil.which(name)

    def compile(self, *sources):
        subprocess.run([self.tool("javac"), "-cp", self.jar, "-d", self.classes, *sources], check=True)

    def start(self, *arguments, **variables):
        """A variable that is None is unset."""
        options = [
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            self.machine.search_path(self.jar, self.classes),
        ]
        return subprocess.Popen(
            self.machine.command(self.machine.java(self.tool("java")), *options, *arguments),
            env=self.machine.environment(PYTHONUNBUFFERED=None, **variables),
            cwd=self.classes,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def finish(self, process, seconds=120):
        """The exit status, and all output."""
        try:
            output = process.communicate(timeout=seconds)[0]
        except subprocess.TimeoutExpired as late:
            pytest.fail(f"it did not end, with status {process.poll()}, after printing {late.output}")
        finally:
            process.kill()
        return process.returncode, output

    def run(self, *arguments, **variables):
        return self.finish(self.start(*arguments, **variables))


@pytest.fixture(scope="session")
def jdk(jvm, machine, bundled_runtime, tmp_path_factory):
    jdk = Jdk(machine, tmp_path_factory.mktemp("classes"))
    if bundled_runtime:
        folder = jdk.classes / "org/ctensor/native" / bundled_runtime.parent.name
        folder.mkdir(parents=True)
        shutil.copy(bundled_runtime, folder)
    jdk.compile(*Path(__file__).parent.glob("programs/*.java"))
    return jdk
