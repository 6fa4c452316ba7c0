"""`__array__`, which NumPy itself passes over for the buffer, but other libraries call."""

import numpy as np
import pytest

import ctensor as ct

pytestmark = pytest.mark.once


def test_it_shares_unless_a_copy_or_a_cast_is_asked_for():
    tensor = ct.tensor([1.5, 2.5])
    assert np.shares_memory(tensor.__array__(), tensor.numpy())
    assert not np.shares_memory(tensor.__array__(copy=True), tensor.numpy())
    np.testing.assert_array_equal(tensor.__array__(np.int8), np.array([1, 2], np.int8), strict=True)
