cimport cython
from libc.stdint cimport int64_t

from ctensor._pack.batch cimport BatchBase
from ctensor._runtime.tensor cimport TensorBase


@cython.final
@cython.no_gc
cdef class Batch(BatchBase):
    pass


cdef TensorBase mask_of(BatchBase batch, int64_t ndim, int code)
