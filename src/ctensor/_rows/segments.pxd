cimport cython
from libc.stdint cimport int64_t

from ctensor._kernels.rows.segments cimport Bounds
from ctensor._pack.ragged cimport Offsets, RaggedBase
from ctensor._runtime.layout cimport View
from ctensor._runtime.storage cimport Storage
from ctensor._runtime.tensor cimport TensorBase


# Row `i` is `values[begins[i]:ends[i]]`. No user can reach the bounds.
@cython.final
@cython.no_gc
cdef class Segments:
    cdef TensorBase values  # keeps the memory of `view` alive
    cdef View view
    cdef int64_t width  # the elements of one item
    cdef int64_t count
    cdef int64_t total  # of the lengths
    cdef int64_t* begins
    cdef int64_t* ends
    cdef int64_t step  # 1; or, only to be copied or located, from each of a row's items to the next
    cdef Storage bounds

    cdef int measure(self) except -1
    cdef Bounds for_kernel(self) noexcept
    cdef TensorBase new_items(self, int64_t count, int code)
    cdef int copy_to(self, char* target, const int64_t* places, int64_t room=*) except -1
    cdef Offsets offsets(self)
    cdef TensorBase locate(self, Offsets offsets)
    cpdef RaggedBase gather(self)
    cpdef TensorBase number(self, bint by_row, int64_t elsewhere)


cdef Segments new_segments(TensorBase values, const View* view, int64_t count)
cdef Segments segments_between(TensorBase values, const View* view, Offsets offsets)
cpdef Segments segments_of(RaggedBase rows)
cdef TensorBase spread(TensorBase by_row, Offsets offsets)
cpdef int64_t as_count(object value, str name) except -1
