import sysconfig

import pytest


def polars():
    """It has no wheel for free-threaded Python."""
    return (pytest.importorskip if sysconfig.get_config_var("Py_GIL_DISABLED") else __import__)("polars")
