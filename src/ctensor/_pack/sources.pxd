from ctensor._pack.padding cimport Padding
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase


cdef TensorBase share(object data)
cdef TensorBase pack(object data, int code)
cdef TensorBase to_tensor(object data, int code)
cdef object batch_with(object rows, object dtype, Padding padding)
cdef TensorBase shared_or_packed(object data, int code)
