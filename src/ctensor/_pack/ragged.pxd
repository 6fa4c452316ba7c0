cimport cython

from ctensor._runtime.tensor cimport TensorBase


@cython.no_gc
cdef class Ragged:
    cdef TensorBase joined
    cdef TensorBase fences


cdef Ragged unchecked_ragged(TensorBase values, TensorBase offsets)
cdef Ragged cat_rows(object parts, object dim, object out)
