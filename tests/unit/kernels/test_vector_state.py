"""The AVX2 loops clean up after themselves. If not, the SSE code of Python and of the host stalls."""

import ctypes
import itertools
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from c_compiler import compile_c
from numpy_model import layouts

import ctensor as ct
from ctensor._kernels import ISA

# The sanitizers' build is not optimised enough to clean up.
pytestmark = [
    pytest.mark.once,
    pytest.mark.unsanitized,
    pytest.mark.skipif(ISA == "baseline", reason="no AVX2"),
]

CALLS = {
    "clone": ct.clone,
    "stack": lambda x: ct.stack([x, x], 2),
    "cat": lambda x: ct.cat([x, x], 1),
    "roll": lambda x: x.roll(1, 1),
    "columns": lambda x: x[:, [0, 2, 1]],
    "add": lambda x: x + x,
    "sum": lambda x: x.sum(0),
}


def test_no_call_leaves_the_upper_halves_in_use(tmp_path):
    source = Path(__file__).with_name("vector_state.c")
    library = str(compile_c(source, tmp_path / "probe.so", "-shared", "-fPIC"))
    probe = ctypes.PyDLL(library).leaves_upper_halves
    probe.argtypes = [ctypes.py_object]
    if probe(int) != 0:
        pytest.skip("this processor cannot tell")
    arrays = [np.ones((1000 // width, width), dtype) for width in (3, 8, 100) for dtype in "Bfq"]
    tensors = [ct.from_numpy(each) for array in arrays for each in layouts(array)]
    pairs = itertools.product(CALLS, tensors)
    assert {name for name, x in pairs if all(probe(partial(CALLS[name], x)) for _ in range(3))} == set()
