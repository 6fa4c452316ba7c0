cimport cython
from libc.stdint cimport int64_t

from ctensor._pack.padding cimport Padding
from ctensor._pack.ragged cimport RaggedBase
from ctensor._runtime.elements cimport MAX_DIMS
from ctensor._runtime.tensor cimport TensorBase

# The lists of one axis, end to end.
cdef struct Lists:
    int64_t count
    int64_t longest
    const int64_t* offsets  # count + 1 of them, from 0; NULL if each list is as long as the longest


@cython.final
cdef class Chunk:
    cdef int64_t first_row  # in the whole data
    cdef int rank
    cdef Lists axes[MAX_DIMS]  # axis 0 is one list of all rows
    cdef int64_t item_count  # in all lists of the last axis
    cdef int last_ragged_axis  # the axes up to it are uneven by their type, whatever their lengths
    cdef list held_offsets
    cdef TensorBase elements  # `item_count` of them, in a view that no one else holds


cdef Chunk new_chunk(int64_t first_row, int64_t rows)
cdef int add_even_axis(Chunk chunk, int64_t length) except -1
cdef int64_t add_axis(Chunk chunk, TensorBase offsets, int64_t available) except -1
cdef str place_of(Chunk chunk, int depth, int64_t position)
cdef Chunk ragged_chunk(RaggedBase rows)
cdef TensorBase join_even(list chunks, int code, bint may_share)
cdef object join_padded(list chunks, int code, Padding padding)
cdef tuple join_ragged(list chunks, int code)
