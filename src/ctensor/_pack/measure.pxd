cimport cython
from libc.stdint cimport int64_t

from ctensor._engine.scalars cimport Scalar
from ctensor._exchange.dlpack cimport Describe
from ctensor._pack.numbers cimport Intake
from ctensor._pack.padding cimport Padding
from ctensor._runtime.elements cimport MAX_DIMS
from ctensor._runtime.layout cimport View

cdef enum:
    EVEN = 0
    PADDED = 1
    RAGGED = 2

cdef enum:
    SEQUENCE = 0  # a list or a tuple
    ARRAY = 1
    NUMBER = 2
    MISSING = 3  # a number or a row

cdef enum:
    STEPS_PER_CHECK = 65536

cdef struct Node:
    int kind
    View view
    Scalar number


@cython.final
@cython.no_gc
cdef class Outline:
    # What is asked.
    cdef int mode
    cdef int asked_code
    cdef object null_value
    cdef bint drops_gradients  # else it refuses a tensor that has them
    cdef int last_free_axis  # no later one may be uneven
    cdef tuple item_shape  # or None
    cdef Padding padding
    cdef int64_t shortest_cut  # no shorter row is cut; -1 if none is
    cdef const char* out_start  # the memory of `out`
    cdef const char* out_end
    cdef Intake out_intake
    cdef bint first_only  # of each sequence
    cdef bint reads_all_numbers

    # What was found.
    cdef int inferred_code
    cdef int empty_code  # of the arrays that have no elements
    cdef int rank
    cdef bint found_elements
    cdef int64_t extents[MAX_DIMS]
    cdef int64_t first_row[MAX_DIMS]  # where each axis was first seen
    cdef int64_t uneven_axes
    cdef int64_t missing_depths  # a bit for each
    cdef int64_t longest_row
    cdef int64_t totals[MAX_DIMS]  # the lengths on each axis, added up
    cdef bint spares_out  # the rows lie in `out`, or may yet be refused

    # Where the walk is.
    cdef object rows
    cdef int64_t path[MAX_DIMS + 1]
    cdef int64_t cut_depths  # a bit for each sequence on the path that may be cut
    cdef int64_t steps
    cdef int64_t steps_at_check
    cdef int64_t steps_at_size_check
    cdef object array_type  # the last types met whose objects can be read in place
    cdef object list_type
    cdef object buffer_type
    cdef object exchange_type
    cdef Describe describe
    cdef object scalar_type
    cdef int scalar_code
    cdef dict resolved
    cdef int64_t unchecked_bytes  # of resolved rows


cdef Outline new_outline(int mode, int asked_code, object null_value, bint drops_gradients)
cdef int fix_items(Outline outline, tuple item_shape) except -1
cdef int measure(Outline outline, object data, View* extents) except -1
cdef object open_node(Outline outline, object item, int depth, Node* node)
cdef str place(Outline outline, int depth)
cdef int refuse_depth(Outline outline, int depth, bint is_number) except -1
cdef int refuse_change(Outline outline, int depth) except -1
cdef object spell_missing(object item)
