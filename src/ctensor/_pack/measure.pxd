cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int64_t

from ctensor._engine.scalars cimport Scalar
from ctensor._runtime.elements cimport MAX_DIMS
from ctensor._runtime.layout cimport View


cdef extern from "Python.h":
    PyObject** items_of "PySequence_Fast_ITEMS"(object sequence)
    Py_ssize_t length_of "Py_SIZE"(object sequence)

# Which axes may be uneven.
cdef enum:
    EVEN = 0
    PADDED = 1  # all
    RAGGED = 2  # axis 1

cdef enum:
    SEQUENCE = 0  # a list or a tuple
    ARRAY = 1
    NUMBER = 2

cdef enum:
    STEPS_PER_CHECK = 65536

cdef struct Node:
    int kind
    View view
    Scalar number


@cython.final
@cython.no_gc
cdef class Scan:
    cdef int mode
    cdef int asked_code
    cdef int inferred_code
    cdef bint first_only  # of each sequence
    cdef bint reads_all_numbers
    cdef int rank
    cdef bint found_elements
    cdef int64_t extents[MAX_DIMS]
    cdef int64_t first_row[MAX_DIMS]  # where each axis was first seen
    cdef int64_t uneven_axes
    cdef int64_t longest_row
    cdef int64_t total_length  # of axis 1
    cdef int64_t width_limit  # that axis 1 is cut to, or -1
    cdef const char* out_start  # the memory of `out`
    cdef const char* out_end
    cdef bint overlaps_out
    cdef int64_t path[MAX_DIMS + 1]
    cdef bint row_is_cut
    cdef int64_t steps
    cdef int64_t steps_at_check
    cdef int64_t steps_at_size_check
    cdef object array_type  # the last types met whose objects can be read in place
    cdef object exchange_type
    cdef object scalar_type
    cdef int scalar_code
    cdef dict resolved
    cdef int64_t unchecked_bytes  # of resolved rows


cdef Scan new_scan(int mode, int asked_code)
cdef int measure(Scan scan, object data) except -1
cdef object open_node(Scan scan, object item, int depth, Node* node)
cdef str place(Scan scan, int depth)
cdef int refuse_depth(Scan scan, int depth, bint is_number) except -1
