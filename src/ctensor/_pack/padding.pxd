cimport cython
from libc.stdint cimport int64_t, uint32_t

from ctensor._engine.scalars cimport Scalar
from ctensor._pack.batch cimport BatchBase
from ctensor._runtime.elements cimport MAX_DIMS
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase


cdef extern from "<stdint.h>":
    const int64_t NOT_GIVEN "INT64_MIN"

# The options for one axis that `dim` names.
cdef struct Limits:
    int64_t dim
    int64_t length
    int64_t max_length
    int64_t multiple_of


@cython.final
@cython.no_gc
cdef class Padding:
    cdef Scalar pad_value
    cdef readonly bint pads_left
    cdef readonly bint cuts_left
    cdef bint truncates
    cdef TensorBase out
    cdef object allocator  # None, or a function from a shape and a dtype to the memory of the result
    cdef tuple item_shape  # the sizes of the axes after 1, which the packers hold the data to; or None
    cdef bint for_a_part  # of larger nested data, which may be a single row
    cdef int64_t shortest_cut  # the least length to which some axis is cut, or -1
    cdef bint dim_is_given
    cdef bint dim_is_tuple
    cdef int dim_count
    cdef Limits limits[MAX_DIMS]


@cython.final
@cython.no_gc
cdef class Draft:
    cdef BatchBase batch
    cdef TensorBase out
    cdef TensorBase values
    cdef View view
    cdef int64_t** lengths  # by axis: where not NULL, takes the kept length of each node
    cdef uint32_t pads_left  # a bit for each axis
    cdef uint32_t cuts_left
    cdef int64_t pad_element
    cdef int overlong_axis  # 0, or a later axis that is longer than `overlong_limit`
    cdef int64_t overlong_limit

    cdef BatchBase finish(self, bint filled=*)


cdef int read_sizes_by_dim(Padding padding, dim, length, max_length, multiple_of) except -1
cdef tuple as_item_shape(object sizes)
cdef int check_options(Padding padding) except -1
cdef int code_for_out(int code, Padding padding) except -1
cdef int code_of_batch(object dtype, Padding padding) except -1
cdef void cut_extents(Padding padding, View* extents) noexcept
cdef int store_exactly(const Scalar* value, char* element, int code, str what) except -1
cdef Draft open_draft(
    Padding padding, const View* extents, int64_t uneven_axes, int64_t longest_row, bint staged
)
cdef TensorBase open_offsets(View* extents)
cdef object no_room_for_batch(const View* view, int64_t longest_row, int64_t length)
