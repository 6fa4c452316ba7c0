cimport cython
from libc.stdint cimport int64_t

from ctensor._pack.ragged cimport Offsets, RaggedBase
from ctensor._rows.segments cimport Segments
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase


# What the items of an index choose from ragged rows, one axis after the other.
@cython.final
@cython.no_gc
cdef class Selection:
    cdef TensorBase joined
    cdef View view  # of `joined`
    cdef Offsets root
    cdef int64_t first_row  # of `root`, among the user's rows
    cdef int level  # of the next uneven axis
    cdef Offsets offsets  # of that axis; None after the last
    cdef TensorBase chosen  # the lists of that axis, or the items of `joined`; None for all, or for `runs`
    cdef Segments runs  # the items of `joined`, where a slice chose them
    cdef list axes  # of the result, after the first: an Offsets, or for an even one its lists and size
    cdef bint flattens  # `chosen` is a mask that reaches into the features

    cdef Segments lists(self)
    cdef str name_of_chosen(self, int64_t number)
    cdef Offsets kept_axes(self, Offsets last)
    cdef int locate(self, Segments lists, TensorBase indices, Offsets by_list, bint wraps) except -1
    cdef int take_slice(self, slice part) except -1
    cdef int take_numbers(self, object item, bint in_pairs) except -1
    cdef int take_rows(self, RaggedBase index, bint wraps) except -1
    cdef int take(self, object item, bint in_pairs) except -1
    cdef object shaped(self, object items)


cdef int64_t row_number(object index, int64_t count) except -1
cdef object row_numbers(object index, int64_t count)
cdef Selection new_selection(RaggedBase rows, TensorBase numbers, int64_t first_row)
