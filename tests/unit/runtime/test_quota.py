"""The memory guard and the thread count follow the process's own cgroup."""

import ctypes
import os
import subprocess
import sys
import time

import pytest
from c_compiler import ROOT, compile_c
from resident import resident_mib

import ctensor as ct

pytestmark = pytest.mark.once

NO_LIMIT = 2**63 - 1
MEMINFO = {"proc/meminfo": "MemTotal: 9000 kB\nMemAvailable: 1000 kB\nSwapFree: 24 kB\n"}
SWAP = 24 * 1024
NESTED = {"proc/self/cgroup": "0::/pod/job\n"}
VERSION_1 = {"proc/self/cgroup": "5:cpuset:/other\n4:cpu,cpuacct:/job\n3:memory:/job\n0::/\n"}


@pytest.fixture(scope="module")
def quota(tmp_path_factory):
    source = ROOT / "src/ctensor/_runtime/quota.c"
    library = ctypes.CDLL(
        compile_c(source, tmp_path_factory.mktemp("quota") / "quota.so", "-shared", "-fPIC")
    )
    library.ct_quota_free_bytes.restype = library.ct_quota_cores.restype = ctypes.c_int64
    return library


def machine(root, files):
    for name, text in files.items():
        path = root / (name if name.startswith("proc") else f"sys/fs/cgroup/{name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return bytes(root)


@pytest.mark.parametrize(
    "files, expected",
    [
        ({}, NO_LIMIT),
        (MEMINFO, 2**20),
        (MEMINFO | NESTED | {"pod/job/memory.max": "max\n", "pod/job/memory.current": "5\n"}, 2**20),
        (MEMINFO | NESTED | {"pod/job/memory.max": "900\n", "pod/job/memory.current": "200\n"}, 700 + SWAP),
        (MEMINFO | NESTED | {"memory.max": "900\n", "memory.swap.max": "0\n"}, 900),
        (
            MEMINFO
            | NESTED
            | {"memory.max": "900\n", "memory.swap.max": "50\n", "memory.swap.current": "20\n"},
            930,
        ),
        (
            MEMINFO
            | VERSION_1
            | {"memory/memory.limit_in_bytes": "900\n", "memory/memory.memsw.limit_in_bytes": "950\n"},
            950,
        ),
        (
            NESTED
            | {"memory.max": "900\n", "memory.current": "800\n"}
            | {"memory.stat": "slab_reclaimable 500\nslab_unreclaimable 100\nslab 600\n"},
            600,
        ),
        (
            VERSION_1
            | {"memory/memory.limit_in_bytes": "900\n", "memory/memory.usage_in_bytes": "800\n"}
            | {"memory/memory.kmem.usage_in_bytes": "500\n"},
            600,
        ),
        (
            NESTED
            | {"pod/job/memory.max": "900\n", "pod/memory.max": "1000\n", "pod/memory.current": "600\n"},
            400,
        ),
        (NESTED | {"memory.max": "900\n", "pod/neighbour/memory.max": "1\n"}, 900),
        (
            NESTED
            | {"memory.max": "900\n", "memory.current": "800\n"}
            | {"memory.stat": "anon 300\nfile 500\ninactive_file 400\nactive_file 100\n"},
            600,
        ),
        (
            VERSION_1
            | {"memory/job/memory.limit_in_bytes": "900\n", "memory/job/memory.usage_in_bytes": "1\n"},
            899,
        ),
        (VERSION_1 | {"memory/memory.limit_in_bytes": "9223372036854771712\n"}, NO_LIMIT),
    ],
)
@pytest.mark.not_on_windows(lacks="cgroups")
def test_free_memory(quota, tmp_path, files, expected):
    assert quota.ct_quota_free_bytes(machine(tmp_path, files)) == expected


@pytest.mark.parametrize(
    "files, expected",
    [
        (NESTED | {"pod/job/cpu.max": "max 100000\n"}, NO_LIMIT),
        (NESTED | {"pod/job/cpu.max": "400000 100000\n", "pod/cpu.max": "150000 100000\n"}, 2),
        (NESTED | {"cpu.max": "1000 100000\n"}, 1),
        (VERSION_1 | {"cpu/job/cpu.cfs_quota_us": "300\n", "cpu/job/cpu.cfs_period_us": "100\n"}, 3),
        (VERSION_1 | {"cpu/job/cpu.cfs_quota_us": "-1\n", "cpu/job/cpu.cfs_period_us": "100\n"}, NO_LIMIT),
    ],
)
@pytest.mark.not_on_windows(lacks="cgroups")
def test_cores(quota, tmp_path, files, expected):
    assert quota.ct_quota_cores(machine(tmp_path, files)) == expected


def default_threads(setting):
    program = "import ctensor; print(ctensor.get_num_threads())"
    environment = os.environ | {"OMP_NUM_THREADS": setting}
    return int(subprocess.check_output([sys.executable, "-c", program], env=environment))


def test_omp_num_threads_sets_the_default():
    assert [default_threads(setting) for setting in ("1", "11,2", "9999")] == [1, 11, 256]
    assert default_threads("0") == default_threads("many") == default_threads("") <= 8


@pytest.mark.unsanitized
def test_idle_spare_buffers_go_back_to_the_system():
    held = ct.ones(200 << 20, dtype=ct.uint8)
    while_held, deadline = resident_mib(), time.monotonic() + 60
    del held
    while resident_mib() > while_held - 150:
        assert time.monotonic() < deadline
        time.sleep(0.1)
