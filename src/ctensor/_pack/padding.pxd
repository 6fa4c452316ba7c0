cimport cython
from libc.stdint cimport int64_t

from ctensor._engine.scalars cimport Scalar
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase


@cython.final
cdef class Padding:
    cdef Scalar pad_value
    cdef int64_t length  # -1 if none was given
    cdef int64_t multiple_of
    cdef readonly bint pads_left
    cdef readonly bint cuts_left
    cdef readonly bint truncates
    cdef readonly TensorBase out
    cdef int64_t shortest_cut
    cdef bint for_a_part  # of larger nested data, which may be a single row


@cython.final
cdef class Frame:
    cdef Padding padding
    cdef TensorBase values
    cdef View view
    cdef tuple lengths  # of the axes from 1 on, as `gaps` describes
    cdef int64_t pad_element


cdef int code_of_batch(object dtype, Padding padding) except -1
cdef object no_room_for_batch(const View* view, int64_t longest_row, int64_t length)


cdef class Draft:
    cdef Frame frame
    cdef View view
    cdef unsigned pads_left, cuts_left
    cdef int64_t pad_element
    cdef int64_t* lengths[32]
    cdef object finish(self, bint filled)


cdef Draft open_draft(Padding padding, const View* extents, int64_t uneven_axes, int64_t longest_row, bint staged)
cdef void cut_extents(Padding padding, View* view) noexcept
cdef int store_exactly(const Scalar* value, char* element, int code, str what) except -1
