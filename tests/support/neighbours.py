"""Libraries that have no wheel for free-threaded Python. On any other, they must be there."""

import importlib
import sysconfig

import pytest

_load = pytest.importorskip if sysconfig.get_config_var("Py_GIL_DISABLED") else importlib.import_module


def polars():
    return _load("polars")


def safetensors():
    return _load("safetensors.numpy")
