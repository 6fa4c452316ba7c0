cimport cython

from ctensor._runtime.tensor cimport TensorBase


@cython.no_gc
cdef class DescribedTensor(TensorBase):
    pass
