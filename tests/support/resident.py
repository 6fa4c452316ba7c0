"""The memory that this process has in RAM."""

import ctypes
import re
import sys
from pathlib import Path


def _now_and_peak_bytes():
    if sys.platform != "win32":
        status = Path("/proc/self/status").read_text()
        return [int(re.search(rf"{field}:\s*(\d+)", status)[1]) * 1024 for field in ("VmRSS", "VmHWM")]
    counters = (ctypes.c_size_t * 9)()  # PROCESS_MEMORY_COUNTERS
    assert ctypes.windll.psapi.GetProcessMemoryInfo(ctypes.c_void_p(-1), counters, ctypes.sizeof(counters))
    return counters[2], counters[1]


def resident_mib():
    return _now_and_peak_bytes()[0] / 2**20


def peak_resident_mib():
    return _now_and_peak_bytes()[1] / 2**20
