"""Each call on ragged rows gives what the dense call gives for each row."""

import pytest
from row_by_row import CALLS, DTYPES, compare

import ctensor as ct


@pytest.mark.parametrize("name", CALLS)
def test_like_the_dense_call(name):
    seeds = range(list(CALLS).index(name), 1000)
    compared = sum(
        compare(name, DTYPES[turn % len(DTYPES)], seeds[turn], ct, lambda row: row) for turn in range(91)
    )
    assert compared > 20
