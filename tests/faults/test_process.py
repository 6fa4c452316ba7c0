"""What needs a process of its own: the soak, a memory cap, a failing Python allocator, and Ctrl-C."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.once


def run_python(*arguments):
    path = os.pathsep.join([*sys.path, str(Path(__file__).parents[1])])
    environment = {**os.environ, "PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
    environment["MIMALLOC_ARENA_RESERVE"] = "0"  # or free-threaded Python has a gigabyte that no cap sees
    environment["MALLOC_ARENA_MAX"] = "1"  # or any thread may take 64 MiB of the room under a cap
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, timeout=240
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_short_soak():
    assert "steps in 2 s" in run_python("-m", "soak", "2")


# Each case gets a cap of its own, since the interpreter keeps more or less of the last one's memory.
CAPPED = """
import contextlib, os, resource, pytest, ctensor as ct
from ctensor._runtime.storage import allocated_bytes

MIB = 2**20

@contextlib.contextmanager
def room_for(size):
    usual = resource.getrlimit(resource.RLIMIT_AS)
    in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + size, usual[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, usual)
"""

TOO_LARGE = """
row, wide = [1.0] * 10**4, ct.ones(1, 1).expand(10**4, 10**4)
for call in (
    lambda: ct.tensor([row] * 10**5),
    lambda: ct.batch([row] + [[1.0]] * 10**5),
    lambda: ct.tensor(range(10**8)),
    lambda: [ct.ones(MIB) for _ in range(200)],
    lambda: [ct.ones(10_000) for _ in range(20_000)],
    wide.contiguous,
    wide.tolist,
    lambda: wide[list(range(10**4))],
    lambda: wide.sort(),
):
    with room_for(100 * MIB), pytest.raises(MemoryError):
        call()
    assert allocated_bytes() == 4
    assert ct.tensor([row] * 100).sum().item() == 10**6
"""

A_LIST_TOO_LONG = """
long, refusals = ct.ones(1, dtype=ct.bool).expand(7 * MIB), []
litter = [slice(10**6 + i, 10**7 + i) for i in range(100_000)]  # new lists reuse the memory of these
del litter[::2]
with room_for(16 * MIB):
    for _ in range(1000):
        try:
            long.tolist()
        except MemoryError:
            refusals.append([[]])  # so that no freed list waits for reuse
assert len(refusals) == 1000
"""

SPARES_GIVE_WAY = """
freed = [ct.empty(5 * MIB) for _ in range(10)]
with room_for(16 * MIB):
    del freed
    made = [ct.empty({size}) for _ in range({count})]
assert allocated_bytes() == 4 * {size} * {count}
"""

SPARES_GIVE_WAY_TO_TWO_THREADS = """
from concurrent.futures import ThreadPoolExecutor

turns, made = [0, 0], []

def allocate(thread):
    turns[thread] += 1
    while min(turns) < turns[thread]:  # a barrier would wake the two too far apart
        pass
    return ct.empty(4 * MIB)

with ThreadPoolExecutor(1) as other:
    other.submit(int).result()
    for _ in range(30):
        freed = ct.ones(20 * MIB)
        with room_for(12 * MIB):
            del freed
            theirs = other.submit(allocate, 1)
            made += allocate(0), theirs.result()
"""

WORKERS_WITHOUT_A_STACK = """
result = ct.empty(10 * MIB)
ct.set_num_threads(256)
with room_for(4 * MIB):
    result.fill_(1)
assert len(os.listdir("/proc/self/task")) < 100
assert result.sum().item() == 10 * MIB
"""


@pytest.mark.unsanitized
@pytest.mark.not_on_windows(lacks="setrlimit")
@pytest.mark.parametrize(
    "program",
    [
        pytest.param(TOO_LARGE, id="refusals"),
        pytest.param(A_LIST_TOO_LONG, id="a list too long"),
        pytest.param(SPARES_GIVE_WAY.format(size=20 * 2**20, count=1), id="one large request"),
        pytest.param(SPARES_GIVE_WAY.format(size=10_000, count=2000), id="many small requests"),
        pytest.param(SPARES_GIVE_WAY_TO_TWO_THREADS, id="two requests at once"),
        pytest.param(WORKERS_WITHOUT_A_STACK, id="workers without a stack"),
    ],
)
def test_under_a_memory_cap(program):
    assert run_python("-c", CAPPED + program + "print('went on')") == "went on\n"


WITH_A_FAILING_ALLOCATOR = """
import gc, _testcapi, numpy as np, ctensor as ct
from ctensor._runtime.storage import allocated_bytes

deep, array = ct.ones([2] * 7), np.ones((2, 2), ">f4")
CALLS = [
    lambda: ct.tensor([[1, 2.5], range(2), array[0]]),
    lambda: ct.batch([[[1]], [[2, 3], []]]).mask(3),
    lambda: deep[0].unsqueeze_(0).tolist(),
    lambda: ct.ones([1] * 5).unsqueeze_(0),
    lambda: ct.add(deep, 1, out=ct.empty(0)),
    lambda: memoryview(deep).release(),
    lambda: ct.from_dlpack(deep.__dlpack__()),
    lambda: ct.from_blob(bytearray(8), [2], ct.int32),
    lambda: deep[ct.parse_index("{}, :, {}", [0], [True, False])],
    lambda: ct.cat(deep.split(1)),
]
refusals, live = 0, allocated_bytes()
for call in CALLS:
    call()
    for position in range(300):
        _testcapi.set_nomemory(position, position + 1)
        try:
            call()
        except MemoryError:
            refusals += 1
        finally:
            _testcapi.remove_mem_hooks()
    call()
gc.collect()
assert allocated_bytes() == live
print(refusals)
"""


def test_each_allocation_of_a_python_object_may_fail():
    pytest.importorskip("_testcapi", reason="this Python was built without its test modules")
    assert int(run_python("-c", WITH_A_FAILING_ALLOCATOR)) > 100


# Each call would take a gigabyte or more, so the peak memory tells whether it ran to its end.
INTERRUPTED = """
import ctypes, signal, sys, numpy as np, pytest, ctensor as ct
from ctensor._runtime.storage import allocated_bytes
from resident import peak_resident_mib

def interrupt_soon():
    if sys.platform == "win32":  # as the console does it: from a thread that knows nothing of Python
        timer, interrupt = ctypes.byref(ctypes.c_void_p()), ctypes.pythonapi.PyErr_SetInterrupt
        assert ctypes.windll.kernel32.CreateTimerQueueTimer(timer, None, interrupt, None, 20, 0, 0)
    else:
        signal.signal(signal.SIGVTALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)

row, short = [1] * 10_000, np.ones((1, 1), np.uint8)
for call in (
    lambda: ct.tensor([row] * 100_000, ct.uint8),
    lambda: ct.tensor([[[[1]] * 1000] * 1000] * 1000, ct.uint8),
    lambda: ct.batch([[short] * 32_000] * 32_000),
    lambda: ct.batch(np.broadcast_to(short, (120_000_000, 1))),
    lambda: ct.tensor(range(30_000_000)),
    lambda: ct.ones(1).expand(40_000_000).tolist(),
):
    with pytest.raises(KeyboardInterrupt):
        interrupt_soon()
        call()
    assert allocated_bytes() == 0
print(peak_resident_mib())
"""


@pytest.mark.unsanitized
def test_ctrl_c_stops_a_long_conversion():
    assert float(run_python("-c", INTERRUPTED)) < 580
