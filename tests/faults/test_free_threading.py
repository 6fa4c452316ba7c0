"""What the GIL used to guard. These run on every Python, and bite on a free-threaded one."""

import contextlib
import gc
import subprocess
import sys
import sysconfig
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy_model import no_leak

import ctensor as ct
from generate import samples
from generate.description import operations

pytestmark = pytest.mark.once

REFUSALS = (IndexError, TypeError, ValueError, RuntimeError)


def side_by_side(*jobs, seconds=0.4):
    """Repeats each job on a thread of its own."""

    def repeat(job):
        job()
        while time.monotonic() < end:
            job()

    end = time.monotonic() + seconds
    with ThreadPoolExecutor(len(jobs)) as threads:
        list(threads.map(repeat, jobs))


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


def sample_calls():
    for operation in operations():
        for signature in operation.signatures:
            variant = next(iter(signature.variants()))
            plain = samples.sample(
                operation, variant, {"out", "scale_factor", "recompute_scale_factor"}
            ).arguments
            yield operation, variant, plain


def call_every_operation(calls):
    for operation, variant, plain in calls:
        samples.call(operation, variant, samples.live_arguments(variant, plain))


def test_every_operation_runs_on_many_threads():
    calls = list(sample_calls())
    with no_leak():
        side_by_side(*[lambda: call_every_operation(calls)] * 4)


def test_calls_and_their_failures_leave_no_cycle():
    """The hosts' interpreter runs with the cycle collector off, since a collection stops every thread."""
    calls, grid = list(sample_calls()), ct.ones(2, 3)
    failures = [
        lambda: ct.tensor([[1], [2, 3]]),
        lambda: ct.batch([[1, None]]),
        lambda: ct.batch([[1, 2]], length=1),
        lambda: ct.empty(2**60, dtype=ct.uint8),
        lambda: ct.load("no such file.npy"),
        lambda: grid[ct.parse_index("1, :::")],
        lambda: grid + ct.ones(4),
    ]

    def use():
        call_every_operation(calls)
        repr(grid), repr(ct.batch([[1], []])), ct.ragged([[1], []]).to_batch().mask()
        for failure in failures:
            with contextlib.suppress(*REFUSALS, MemoryError, OSError):
                failure()
                pytest.fail("it was not refused")

    use()  # imports make cycles, once
    gc.collect()
    gc.disable()
    try:
        use()
        assert gc.collect() == 0
    finally:
        gc.enable()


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
        with contextlib.suppress(ct.ShapeError):
            seen = read(rows)
            assert ((seen == 1.5) | (seen == 0)).all()

    side_by_side(change, check, check)


def test_lists_of_indices_and_of_tensors_that_change():
    grid, picks, parts = ct.ones(1000, 3), [999], [ct.ones(3)]

    def change():
        picks[:], parts[:] = [int("999") for _ in range(300)], [ct.ones(3) for _ in range(30)]
        picks[:], parts[:] = [int("998")], [ct.ones(3)]

    def check():
        for call in (
            lambda: grid[picks],
            lambda: ct.stack(parts),
            lambda: ct.cat(parts),
            lambda: ct.tensor(parts),
        ):
            with contextlib.suppress(*REFUSALS):
                assert (call() == 1).all()

    side_by_side(change, check, check)


def test_a_small_layout_that_changes_its_rank_and_order():
    tensor = ct.ones(50, 1, 1, 1, 2)

    def change():
        with contextlib.suppress(IndexError, ct.ShapeError):
            tensor.transpose_(0, -1).unsqueeze_(1).squeeze_(1)

    def check():
        for call in (ct.clone, ct.abs, lambda t: t[...], lambda t: t + 0, lambda t: ct.tensor(t.tolist())):
            with contextlib.suppress(*REFUSALS):
                assert call(tensor).sum().item() == 100

    side_by_side(change, change, check, check)


def test_an_empty_out_that_several_threads_resize():
    outs, ones = [ct.empty(0)], ct.ones(4000)

    def write():
        with contextlib.suppress(ct.ShapeError):
            assert ct.add(ones, ones, out=outs[0]).numel() == 4000

    def replace():
        outs[0][...].clone()
        outs[0] = ct.empty(0)

    side_by_side(write, write, replace)


def test_one_generator_gives_each_number_once():
    generator, drawn = ct.Generator().manual_seed(1), []
    side_by_side(*[lambda: drawn.extend(ct.randint(0, 2**62, (3,), generator=generator).tolist())] * 3)
    assert len(set(drawn)) == len(drawn)
