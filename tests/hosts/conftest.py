"""Lets the Java and C# programs run on the runtimes that `make dist` packed."""

import os
import sys
from pathlib import Path

import pytest

import ctensor
from ctensor.interop._native_build import PLATFORM

BUNDLE = Path(__file__).resolve().parents[2] / "build/bundle"


def pytest_addoption(parser):
    parser.addoption("--bundled", action="store_true", help="use this platform's bundled runtime")
    parser.addoption("--wine", action="store_true", help="with --bundled: use that of Windows, under Wine")


def pytest_configure(config):
    config.addinivalue_line("markers", "installed_python: is about a Python other than the bundled one")
    if config.getoption("bundled", False):
        # The missing environment leaves the hosts nothing to fall back on.
        os.environ.update(CTENSOR_PYTHON="", VIRTUAL_ENV="/nonexistent", CTENSOR_CACHE_DIR=f"{BUNDLE}/cache")


def starts_its_own_python(test):
    fixtures = set(test.fixturenames)
    return "bundled_runtime" in fixtures and "net" not in fixtures and "installed_python" not in test.keywords


def pytest_collection_modifyitems(config, items):
    if config.getoption("bundled", False):
        items[:] = filter(starts_its_own_python, items)
    if config.getoption("wine", False):
        items[:] = [item for item in items if "not_on_windows" not in item.keywords]


class Native:
    """Starts a program of this machine."""

    libraries = Path(ctensor.__file__).parent / "interop/_lib"
    platform = PLATFORM
    drift = 0

    def java(self, own):
        return own

    def dotnet(self, own):
        return own

    def search_path(self, *paths):
        return os.pathsep.join(map(str, paths))

    def command(self, program, *arguments):
        return [program, *map(str, arguments)]

    def environment(self, **changes):
        """A value of None removes its variable."""
        variables = {"CTENSOR_PYTHON": sys.executable} | os.environ | changes
        return {name: str(value) for name, value in variables.items() if value is not None}


class UnderWine:
    libraries = BUNDLE
    platform = "win-x64"
    drift = 4  # MiB by which the memory of any program with many threads comes and goes

    def __init__(self):
        import wine  # not on Windows itself, where the C tests load this file

        self.wine, self.command = wine, wine.command

    def java(self, own):
        return self.wine.java()

    def dotnet(self, own):
        return self.wine.dotnet()

    def search_path(self, *paths):
        return ";".join(map(self.wine.windows_text, paths))

    def environment(self, **changes):
        return self.wine.environment(CTENSOR_CACHE_DIR=self.wine.drive_c() / "cache de Zoë", **changes)


@pytest.fixture(scope="session")
def machine(request):
    return UnderWine() if request.config.getoption("wine", False) else Native()


@pytest.fixture(scope="session")
def bundled_runtime(request, machine):
    """The pack that a program must be given, or None."""
    return BUNDLE / machine.platform / "runtime.pack" if request.config.getoption("bundled", False) else None
