"""OpenBLAS crashes under a few hundred callers at once, so ctensor lets only some in."""

import subprocess
import sys

import pytest

pytestmark = [pytest.mark.once, pytest.mark.unsanitized]

# The loop that ctensor calls is swapped for one that counts its callers, and keeps each inside for a while.
COUNTING = """
import ctypes, threading, time
import numpy as np, ctensor as ct

Loop = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4)
loops = ctypes.POINTER(ctypes.c_void_p).from_address(id(np.matmul) + object.__basicsize__ + 16)
real, inside, seen = Loop(loops[np.matmul.types.index("ff->f")]), [], []

@Loop
def counting(*arguments):
    inside.append(None)
    seen.append(len(inside))
    time.sleep(0.05)
    real(*arguments)
    inside.pop()

loops[np.matmul.types.index("ff->f")] = ctypes.cast(counting, ctypes.c_void_p).value
"""

CROWD = """
x, start, right = ct.ones(80, 80), threading.Barrier(800), []

def work():
    start.wait()
    right.append((x @ x).eq(80).all().item())

threads = [threading.Thread(target=work) for _ in range(800)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
assert right == [True] * 800 and len(seen) == 800
assert 1 < max(seen) <= 32, max(seen)
"""

FORKS = """
import os, signal, threading, warnings, ctensor as ct

warnings.simplefilter("ignore", DeprecationWarning)
x, done = ct.ones(200, 200), threading.Event()

def work(call):
    while not done.is_set():
        call()

calls = [lambda: x @ x] * 48 + [lambda: ct.eye(12).norm("nuc")]
[call() for call in calls]
threads = [threading.Thread(target=work, args=[call]) for call in calls]
[thread.start() for thread in threads]
try:
    for _ in range(3):
        if (child := os.fork()) == 0:
            signal.alarm(100)
            os._exit((x @ x)[0, 0].item() != 200 or ct.eye(12).norm("nuc").item() != 12)
        assert os.waitpid(child, 0)[1] == 0
finally:
    done.set()
"""


def run(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=240)
    assert (done.returncode, done.stderr) == (0, "")


def test_800_threads_multiply_with_few_inside_blas_at_once():
    run(COUNTING + CROWD)


@pytest.mark.not_on_windows(lacks="fork")
def test_a_child_multiplies_whatever_the_threads_of_its_parent_were_doing():
    run(FORKS)
