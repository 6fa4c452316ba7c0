from ctensor._runtime.tensor cimport TensorBase


cdef TensorBase get_item(TensorBase tensor, object index)
cdef int set_item(TensorBase tensor, object index, object value, bint accumulate) except -1
