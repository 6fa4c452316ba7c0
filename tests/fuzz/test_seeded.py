import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from numpy_model import no_leak

from fuzz import FUZZERS

CASES = {"chains": 150, "calls": 10_000}


@pytest.mark.parametrize("name", FUZZERS)
def test_the_first_cases_of_each_fuzzer_pass(name):
    with no_leak():
        for seed in range(CASES.get(name, 2000)):
            try:
                FUZZERS[name](Random(seed))
            except BaseException as failure:
                failure.add_note(f"the seed was {seed}")
                raise


@pytest.mark.unsanitized
def test_calls_fit_a_quarter_of_a_windows_thread_stack():
    def run_cases():
        for name, count in (("chains", 30), ("calls", 1000)):
            for seed in range(count):
                FUZZERS[name](Random(seed))

    usual = threading.stack_size(256 << 10)
    try:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(run_cases).result()
    finally:
        threading.stack_size(usual)
