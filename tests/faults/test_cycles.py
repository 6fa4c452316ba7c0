"""A call leaves no reference cycle. One would keep tensors alive until a collection, which hosts seldom run."""

import contextlib
import gc

import pytest
from every_call import call_every_operation, sample_calls

import ctensor as ct

pytestmark = pytest.mark.once

REFUSALS = (IndexError, TypeError, ValueError, RuntimeError, MemoryError, OSError)


def garbage_of(use):
    use()  # imports make cycles, once
    gc.collect()
    gc.disable()
    try:
        use()
        return gc.collect()
    finally:
        gc.enable()


def test_the_operations():
    calls = list(sample_calls())
    assert garbage_of(lambda: call_every_operation(calls)) == 0
