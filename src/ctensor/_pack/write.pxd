from ctensor._pack.measure cimport Outline
from ctensor._pack.padding cimport Padding
from ctensor._runtime.tensor cimport TensorBase


cdef TensorBase pack_even(Outline outline, object data)
cdef object pack_padded(Outline outline, object data, Padding padding)
cdef tuple pack_ragged(Outline outline, object data)
