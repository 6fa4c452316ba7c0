cimport cython
from libc.stdint cimport int64_t, uint8_t

from ctensor._pack.fill cimport Lengths
from ctensor._pack.padded cimport Padded
from ctensor._runtime.elements cimport MAX_DIMS
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase

# The axes that `dim` names, in its order.
cdef struct Dims:
    int count
    bint is_tuple
    uint8_t axes[MAX_DIMS]


# No user ever holds one of the tensors of lengths.
@cython.no_gc
cdef class BatchBase(Padded):
    cdef TensorBase dense
    cdef TensorBase row_lengths  # on `dims`
    cdef int64_t* row_lengths_data
    cdef Dims dims
    cdef Lengths real
    cdef TensorBase first_lengths  # these two own the memory of `real.by_node`
    cdef dict later_lengths  # by axis; None if there are none


cdef BatchBase new_batch()
cdef int adopt_lengths(BatchBase batch, int axis, TensorBase lengths) except -1
cdef int allocate_lengths(BatchBase batch, int axis) except -1
cdef int measure_rows(BatchBase batch) except -1
cdef int read_values(BatchBase batch, View* view) except -1
cdef object as_nested(BatchBase batch)
cdef int require_room_for_views(int64_t count) except -1


cdef inline bint has_plain_lengths(BatchBase batch) noexcept:
    """Whether `Batch.lengths` is just the lengths on axis 1."""
    return not batch.dims.is_tuple and batch.dims.axes[0] == 1
