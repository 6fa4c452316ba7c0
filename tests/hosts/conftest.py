"""`--bundled` runs the Java and C# programs on the runtime that `make dist` packed."""

import os
from pathlib import Path

import pytest

from ctensor.interop._native_build import PLATFORM

BUNDLE = Path(__file__).resolve().parents[2] / "build/bundle"


def pytest_addoption(parser):
    parser.addoption("--bundled", action="store_true", help=__doc__)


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


@pytest.fixture(scope="session")
def bundled_runtime(request):
    """The pack that a program must be given, or None."""
    return BUNDLE / PLATFORM / "runtime.pack" if request.config.getoption("bundled", False) else None
