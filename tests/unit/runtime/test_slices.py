"""`_runtime/slices.h` fills in Cython's own struct. These fail if a new Cython reads it otherwise."""

import sys
from pathlib import Path

import numpy as np
import pytest
from cython_modules import build_checked

pytestmark = [pytest.mark.once, pytest.mark.unsanitized]

PROBE = '''
from libc.stdint cimport int32_t, int64_t

from ctensor._runtime.slices cimport grid, item_t, line, span, spans


cdef extern from *:
    """
    static int entries;
    #define PyGILState_Ensure() (entries++, PyGILState_Ensure())
    """
    int entries


cdef int64_t _last(const int32_t[:] part) noexcept nogil:
    return part[part.shape[0] - 1]


cdef int64_t _width(const item_t* first) noexcept nogil:
    cdef const item_t[::1] items = span(first, 1)
    return items.strides[0]


def read(size_t address, int form, int64_t i, int64_t j):
    cdef const int32_t* first = <const int32_t*>address
    cdef int64_t found
    with nogil:
        if form == 0:
            found = span(first, 12)[j]
        elif form == 1:
            found = line(first + 11, 4, -12)[j]
        elif form == 2:
            found = spans(first, 3, 16, 2)[i, j]
        elif form == 3:
            found = grid(first, 4, 4, 3, 16)[i, j]
        else:
            found = _last(grid(first, 4, 4, 3, 16)[i, :j])
    return found


def entries_to_the_interpreter():
    return entries
'''
NUMBERS = np.arange(100, 112, dtype=np.int32)
TABLE = NUMBERS.reshape(3, 4)
FORMS = [NUMBERS[None], NUMBERS[None, ::-3], TABLE[:, :2], TABLE.T]


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    source = tmp_path_factory.mktemp("slices") / "slices_probe.pyx"
    source.write_text(PROBE)
    return build_checked(source)


@pytest.mark.parametrize("form", range(len(FORMS)))
def test_each_form_reads_what_numpy_reads(probe, form):
    for (i, j), value in np.ndenumerate(FORMS[form]):
        assert probe.read(NUMBERS.ctypes.data, form, i, j) == value


@pytest.mark.parametrize("form", range(len(FORMS)))
def test_bounds_are_checked(probe, form):
    rows, width = FORMS[form].shape
    for place in [(0, width), (0, -1), *[(rows, 0)] * (rows > 1)]:
        with pytest.raises(IndexError):
            probe.read(NUMBERS.ctypes.data, form, *place)


def test_making_slicing_and_passing_one_involves_no_python(probe):
    address, entries = NUMBERS.ctypes.data, probe.entries_to_the_interpreter()
    references = sys.getrefcount(None)
    for _ in range(1000):
        found = probe.read(address, 4, 1, 2)
    assert abs(sys.getrefcount(None) - references) < 100
    assert found == TABLE.T[1, 1]
    assert probe.entries_to_the_interpreter() == entries
    with pytest.raises(IndexError):  # which shows that an entry is counted
        probe.read(address, 0, 0, 12)
    assert probe.entries_to_the_interpreter() > entries


def test_the_header_comes_in_time_to_have_the_counting_inlined(probe):
    text = Path(probe.__file__).with_name("slices_probe.c").read_text("utf-8")
    included = text.index('#include "ctensor/_runtime/slices.h"')
    for needed in ("#define __PYX_INC_MEMVIEW", "void __Pyx_INC_MEMVIEW(", "void __Pyx_XCLEAR_MEMVIEW("):
        assert text.index(needed) < included
