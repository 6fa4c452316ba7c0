cimport cython
from libc.stdint cimport int64_t

from ctensor._pack.padded cimport Padded
from ctensor._rows.segments cimport Segments
from ctensor._runtime.tensor cimport TensorBase


@cython.final
@cython.no_gc
cdef class Pack(Padded):
    cdef TensorBase dense
    cdef int64_t rows
    cdef int64_t length
    cdef Segments sources  # among the places of the flattened pack; it has no values of its own
    cdef TensorBase numbers  # of the source rows, once rows were chosen; else None
    cdef tuple directory  # for choosing rows; made on first use
