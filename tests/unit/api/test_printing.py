"""The layout of a tensor's text is NumPy's, but printing does not load NumPy."""

import math
import subprocess
import sys

import numpy as np
import pytest

import ctensor as ct

pytestmark = pytest.mark.once

SHAPES = [
    (),
    (40,),
    (1000,),
    (1001,),
    (3, 30),
    (2, 3, 25),
    (2, 1, 2, 19),
    (7, 200),
    (5, 8, 50),
    (9, 1, 7, 40),
]


@pytest.mark.parametrize("digits", [1, 2, 5, 9, 18])
@pytest.mark.parametrize("shape", SHAPES)
def test_lines_break_as_in_numpy(shape, digits):
    array = (10 ** (digits - 1) + np.arange(math.prod(shape)) % 9).reshape(shape)
    expected = np.array2string(array, max_line_width=80, separator=", ", prefix="tensor(")
    assert repr(ct.tensor(array)) == f"tensor({expected})"


def test_printing_loads_no_numpy():
    program = "import sys, ctensor as ct; print(ct.arange(2000) / 2, 'numpy' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.startswith("tensor([0.0000e+00, 5.0000e-01,") and printed.endswith("]) False\n")
