from libc.stdint cimport int64_t

from ctensor._pack.ragged cimport Offsets, RaggedBase
from ctensor._runtime.tensor cimport TensorBase


cdef int rank_of(object items) except -1
cdef str shape_text(object items)
cdef Offsets even_offsets(int64_t count, int64_t length)
cdef Offsets flat_offsets(Offsets offsets)
cdef Offsets outer_offsets(Offsets offsets, int depth)
cdef object under(Offsets outer, object items)
cdef RaggedBase deepened(object items, int depth)
cdef str name_of_list(Offsets root, int level, int64_t number, int64_t first_row=*)
cdef bint have_same_lengths(Offsets first, Offsets second) noexcept
cdef int require_same_lengths(Offsets offsets, Offsets given, int depth, str what) except -1
cdef TensorBase aligned(object operand, Offsets offsets, int features, str what, bint may_be_even=*)
