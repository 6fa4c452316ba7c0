"""What the GIL used to guard. These run on every Python, and bite on a free-threaded one."""

import subprocess
import sys
import sysconfig
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from every_call import call_every_operation, sample_calls
from numpy_model import no_leak
from racing import ENOUGH, PATIENCE, succeeds

import ctensor as ct

pytestmark = pytest.mark.once

REFUSALS = (IndexError, TypeError, ValueError, RuntimeError)


def side_by_side(*jobs, refusals=(), seconds=0.4):
    """Repeats each job on a thread of its own, until the time is up and each has succeeded a few times."""
    successes, start = [0] * len(jobs), time.monotonic()

    def repeat(place):
        while time.monotonic() < start + (seconds if min(successes) >= ENOUGH else PATIENCE) and not failures:
            try:
                successes[place] += succeeds(jobs[place], refusals)
            except Exception as failure:
                failures.append(failure)

    failures = []
    with ThreadPoolExecutor(len(jobs)) as threads:
        threads.map(repeat, range(len(jobs)))
    if failures:
        raise failures[0]
    assert min(successes) >= ENOUGH, successes


def test_no_module_turns_the_gil_on():
    program = """
import importlib, pkgutil, sys, ctensor
for module in pkgutil.walk_packages(ctensor.__path__, "ctensor."):
    if module.name.startswith("ctensor._") and "__main__" not in module.name:
        importlib.import_module(module.name)
print(getattr(sys, "_is_gil_enabled", lambda: True)())
"""
    has_gil = subprocess.check_output([sys.executable, "-W", "error", "-c", program], text=True) == "True\n"
    assert has_gil == (not sysconfig.get_config_var("Py_GIL_DISABLED"))


def test_every_operation_runs_on_many_threads():
    calls = list(sample_calls())
    with no_leak():
        side_by_side(*[lambda: call_every_operation(calls)] * 4)


@pytest.mark.parametrize(
    "read", [ct.tensor, lambda rows: ct.batch(rows).values, lambda rows: ct.ragged(rows).values]
)
def test_lists_of_numbers_that_are_replaced_and_resized(read):
    def fresh_row(length=200):
        return [float("1.5") for _ in range(length)]  # each number an object that dies with its row

    rows = [fresh_row() for _ in range(20)]

    def change():
        rows[3] = fresh_row()
        rows[7][:] = fresh_row(3000)
        rows[7][:] = fresh_row()
        rows.extend([rows[0]] * 500)
        del rows[20:]

    def check():
        seen = read(rows)
        assert ((seen == 1.5) | (seen == 0)).all()

    side_by_side(change, check, check, refusals=(ct.ShapeError,))


def test_lists_of_indices_and_of_tensors_that_change():
    grid, picks, parts = ct.ones(1000, 3), [999], [ct.ones(3)]

    def change():
        picks[:], parts[:] = [int("999") for _ in range(300)], [ct.ones(3) for _ in range(30)]
        picks[:], parts[:] = [int("998")], [ct.ones(3)]

    def check(call):
        assert (call() == 1).all()

    calls = lambda: grid[picks], lambda: ct.stack(parts), lambda: ct.cat(parts), lambda: ct.tensor(parts)
    side_by_side(change, *[partial(check, call) for call in calls], refusals=REFUSALS)


def test_parts_that_shrink_are_joined_as_they_were_at_one_moment():
    one = ct.ones(1)
    parts, more = [one], [one] * 8

    def change():
        for _ in range(1000):
            parts.extend(more)
            del parts[1:]

    def check():
        assert all(len(ct.cat(parts)) in (1, 9) for _ in range(1000))

    side_by_side(change, check)


def test_a_small_layout_that_changes_its_rank_and_order():
    tensor = ct.ones(50, 1, 1, 1, 2)

    def change():
        tensor.transpose_(0, -1).unsqueeze_(1).squeeze_(1)

    def check(call):
        assert call(tensor).sum().item() == 100

    calls = ct.clone, ct.abs, lambda t: t[...], lambda t: t + 0, lambda t: ct.tensor(t.tolist())
    side_by_side(change, change, *[partial(check, call) for call in calls], refusals=REFUSALS)


def test_an_empty_out_that_several_threads_resize():
    outs, ones = [ct.empty(0)], ct.ones(4000)

    def write():
        assert ct.add(ones, ones, out=outs[0]).numel() == 4000

    def replace():
        outs[0][...].clone()
        outs[0] = ct.empty(0)

    side_by_side(write, write, replace, refusals=(ct.ShapeError,))


def test_an_array_that_was_shared_can_be_resized_again():
    array = np.ones(4)
    assert ct.from_numpy(array).sum().item() == ct.as_tensor(array).sum().item() == 4
    array.resize(2)
    assert array.tolist() == [1, 1]


def test_one_generator_gives_each_number_once():
    generator, drawn = ct.Generator().manual_seed(1), []
    side_by_side(*[lambda: drawn.extend(ct.randint(0, 2**62, (3,), generator=generator).tolist())] * 3)
    assert len(set(drawn)) == len(drawn)
