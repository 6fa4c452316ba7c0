"""When a C# program's native memory is freed, and what that costs it."""

import pytest

MIB = 1 << 20
MADE, LOADED, WRAPPED = range(3)

pytestmark = pytest.mark.once


def test_a_program_that_disposes_and_borrows_causes_no_collection(program):
    assert program.output("ScopeAndBorrow") == "0 0\n"


def test_the_collector_frees_nothing_that_a_span_may_use(program):
    program.output("SpansOutliveCollections")
    program.output("SpansOfADisposedTensorOutliveCollections")


def test_a_copy_through_memory_leaks_nothing(program):
    program.output("CopiesThroughMemoryLeakNothing")


@pytest.mark.parametrize("way", [MADE, LOADED, WRAPPED])
def test_dropped_tensors_stay_within_the_bound_even_after_a_large_one(program, way):
    assert int(program.output("Drop", way, 1, 100)) < 80 * MIB


def test_many_threads_overshoot_the_bound_by_about_a_tensor_each(program):
    assert int(program.output("Drop", MADE, 200, 10)) < (64 + 2 * 200 * 4) * MIB


def test_the_assembly_unloads_and_leaves_nothing(program):
    program.output("UnloadAndLoadAgain")
