from ctensor._pack.padding cimport Padding
from ctensor._runtime.tensor cimport TensorBase


cdef TensorBase pack_even(object data, int code, object null_value)
cdef object pack_padded(object data, int code, Padding padding, object null_value)
cdef tuple pack_ragged(object data, int code, object null_value)
