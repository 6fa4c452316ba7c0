from libc.stdint cimport int64_t

from ctensor._pack.ragged cimport Offsets
from ctensor._rows.segments cimport Segments
from ctensor._runtime.tensor cimport TensorBase


cdef int64_t first_empty(Segments rows) noexcept
cdef bint needs_items(str name) noexcept
cdef TensorBase reduce_rows(Segments rows, str name, object default=*, object dtype=*, double correction=*)
cdef Offsets count_true(TensorBase mask, Offsets offsets)
