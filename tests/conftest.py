"""What all tests share: repeatable property tests, the opt-in large ones, and the two bridges."""

import os
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=5000, derandomize=False)
settings.load_profile("quick")


def starts_a_host(test):
    return bool({"jvm", "net"} & set(test.fixturenames))


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(config, items):
    for item in filter(starts_a_host, items):
        item.add_marker(pytest.mark.unsanitized)
        item.add_marker(pytest.mark.bridged)
    # A host's collector frees tensors at any time, so the tests that count them run before one starts.
    items.sort(key=starts_a_host)
    if "large" not in config.getoption("markexpr"):
        large = [item for item in items if item.get_closest_marker("large")]
        items[:] = [item for item in items if not item.get_closest_marker("large")]
        config.hook.pytest_deselected(items=large)


def pytest_runtest_setup(item):
    if sys.platform == "win32" and (marker := item.get_closest_marker("not_on_windows")):
        pytest.skip(f"Windows has no {marker.kwargs['lacks']}")


def runtime_is_missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(f"{reason}; `make test` installs it")


@pytest.fixture(scope="session")
def jvm():
    """The jpype module, with a JVM started as a user would: nothing of ctensor is on its class path."""
    try:
        import jpype

        if not jpype.isJVMStarted():
            jpype.startJVM()
    except (ImportError, ValueError) as error:
        runtime_is_missing(f"no JVM: {error}")
    return jpype


@pytest.fixture(scope="session")
def net():
    """The System namespace of a CLR that pythonnet loaded."""
    try:
        import pythonnet

        pythonnet.load("coreclr")
    except (ImportError, RuntimeError) as error:
        runtime_is_missing(f"no .NET: {error}")
    import clr  # noqa: F401
    import System

    return System
